wg_component(launch wg_report wg_device wg_program PkgConfig::DW ${CMAKE_DL_LIBS})
configure_file(python/sitecustomize.py "${PROJECT_BINARY_DIR}/lib/warpglass/python/sitecustomize.py"
               COPYONLY)

# A sanitized library loads into an ordinary program only after the sanitizer's runtime.
if(WARPGLASS_SANITIZE)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_definitions(wg_launch PRIVATE WG_SANITIZER_RUNTIME="${runtime}")
endif()
