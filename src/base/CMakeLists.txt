wg_component(base)
