wg_component(check wg_cpu wg_device)
