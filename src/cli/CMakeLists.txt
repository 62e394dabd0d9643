file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(warpglass ${sources})
target_link_libraries(warpglass PRIVATE wg_list wg_page wg_diff wg_cuobjdump wg_explain wg_grep wg_inspect wg_launch wg_lint wg_debug)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
