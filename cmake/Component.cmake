# wg_component(NAME [LIBRARY...]): the C files of this folder as the static library wg_NAME.
function(wg_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(wg_${name} STATIC ${sources})
  target_include_directories(wg_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(wg_${name} PUBLIC ${ARGN})
endfunction()
