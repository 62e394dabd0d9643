file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(libwarpglass SHARED ${sources})
target_include_directories(libwarpglass PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(libwarpglass PRIVATE wg_inspect)
target_link_options(libwarpglass PRIVATE "LINKER:--version-script,${exports}")
set_target_properties(libwarpglass PROPERTIES
  OUTPUT_NAME warpglass VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}"
  EXPORT_NAME warpglass LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_library(wg_api ALIAS libwarpglass)
