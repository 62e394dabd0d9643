wg_component(check wg_cpu wg_device)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(wg_check PRIVATE ${parts})
