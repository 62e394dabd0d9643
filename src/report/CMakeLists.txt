wg_component(report wg_events wg_program PkgConfig::JANSSON)

set(style "${CMAKE_CURRENT_SOURCE_DIR}/html.css")
set_property(SOURCE html.c PROPERTY OBJECT_DEPENDS "${style}")
set_property(SOURCE html.c PROPERTY COMPILE_DEFINITIONS "WG_STYLE=\"${style}\"")

file(GLOB profile CONFIGURE_DEPENDS profile/*.c)
target_sources(wg_report PRIVATE ${profile})
