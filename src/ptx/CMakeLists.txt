wg_component(ptx wg_base)
