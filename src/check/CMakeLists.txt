wg_component(check wg_cpu wg_device)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(wg_check PRIVATE ${parts})

add_library(warpglass-naming MODULE debug/naming/library.c)
target_link_libraries(warpglass-naming PRIVATE wg_program)
target_link_options(warpglass-naming PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(warpglass-naming PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                  "${PROJECT_BINARY_DIR}/lib/warpglass")
