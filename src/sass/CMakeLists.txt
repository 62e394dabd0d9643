file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.c)
add_executable(compile_sass_tables ${compiler_sources})
target_link_libraries(compile_sass_tables PRIVATE wg_base)

file(GLOB tables CONFIGURE_DEPENDS tables/*.txt)
set(diagram "${CMAKE_CURRENT_BINARY_DIR}/diagram.bin")
add_custom_command(OUTPUT "${diagram}" COMMAND compile_sass_tables "${diagram}" ${tables}
                   DEPENDS compile_sass_tables ${tables} COMMENT "Compiling the SASS tables")

wg_component(sass wg_base m)
target_sources(wg_sass PRIVATE "${diagram}")
set_source_files_properties(diagram.c PROPERTIES OBJECT_DEPENDS "${diagram}"
                            COMPILE_DEFINITIONS "WG_SASS_DIAGRAM=\"${diagram}\"")
