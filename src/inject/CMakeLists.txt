wg_component(inject wg_base)
