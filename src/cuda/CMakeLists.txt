wg_component(cuda wg_check wg_inject wg_cpu wg_program ${CMAKE_DL_LIBS})
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(wg_cuda PRIVATE ${parts})
target_include_directories(wg_cuda PRIVATE "${PROJECT_SOURCE_DIR}/include")

# The launcher puts this folder first on the search path.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpglass")

wg_preloaded_library(warpglass-cpu wg_cuda)

# wg_stand_in(NAME SOVERSION SYMBOL_VERSION): the target NAMESOVERSION, which builds
# libNAME.so.SOVERSION. It loads warpglass-cpu, so it works with no launcher too.
function(wg_stand_in name soversion symbol_version)
  set(target ${name}${soversion})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(GENERATE OUTPUT "${script}" CONTENT "${symbol_version} { global: cu*; __cu*; local: *; };\n")
  add_library(${target} SHARED "${PROJECT_SOURCE_DIR}/src/inject/stand_in/stand_in.c")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(${target} PRIVATE WG_NAMES="lib${name}.def" WG_SOVERSION=${soversion})
  target_link_libraries(${target} PRIVATE -Wl,--no-as-needed warpglass-cpu -Wl,--as-needed)
  target_link_options(${target} PRIVATE "LINKER:--version-script,${script}")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${soversion}
                                             INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
endfunction()

wg_stand_in(cudart 12 libcudart.so.12)
wg_stand_in(cudart 13 libcudart.so.13)
wg_stand_in(cuda 1 "")

# The driver also goes by the name that `-lcuda` and some programs' dlopen look for.
add_custom_command(TARGET cuda1 POST_BUILD COMMAND "${CMAKE_COMMAND}" -E create_symlink
                   libcuda.so.1 "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcuda.so")
