# wg_component(NAME [LIBRARY...]): the C files of this folder as the static library wg_NAME.
function(wg_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(wg_${name} STATIC ${sources})
  target_include_directories(wg_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(wg_${name} PUBLIC ${ARGN})
endfunction()

# wg_preloaded_library(NAME COMPONENT): libNAME.so, which the launcher loads into a user's process.
function(wg_preloaded_library name component)
  add_library(${name} SHARED $<TARGET_OBJECTS:${component}>
              "${PROJECT_SOURCE_DIR}/src/inject/start/start.c")
  target_link_libraries(${name} PRIVATE ${component})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
  if(NOT WARPGLASS_SANITIZE) # Clang leaves its sanitizers' symbols to the executable.
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${name} PROPERTIES WG_PRELOADED ON LIBRARY_OUTPUT_DIRECTORY
                                           "${PROJECT_BINARY_DIR}/lib/warpglass")
endfunction()
