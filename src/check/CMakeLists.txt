wg_component(check wg_device)
