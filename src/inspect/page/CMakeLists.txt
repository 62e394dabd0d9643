wg_component(page wg_explain wg_inspect PkgConfig::ZLIB)

# The page's policy admits its style and script by their hashes, so an edit configures anew.
set(scripts common.js model.js colour.js heat.js pane.js page.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css ${scripts})

set(html "${CMAKE_CURRENT_SOURCE_DIR}/page.html")
set(style "${CMAKE_CURRENT_SOURCE_DIR}/page.css")
set(script "${CMAKE_CURRENT_BINARY_DIR}/script.js")
file(WRITE "${script}" "")
foreach(part IN LISTS scripts)
  file(READ "${CMAKE_CURRENT_SOURCE_DIR}/${part}" text)
  file(APPEND "${script}" "${text}")
endforeach()

file(SHA256 "${style}" style_hash)
file(SHA256 "${script}" script_hash)
string(REGEX REPLACE ".." "0x\\0," style_hash "${style_hash}")
string(REGEX REPLACE ".." "0x\\0," script_hash "${script_hash}")
set_property(SOURCE document.c PROPERTY OBJECT_DEPENDS "${html}" "${style}" "${script}")
set_property(SOURCE document.c PROPERTY COMPILE_DEFINITIONS
             "WG_HTML=\"${html}\"" "WG_STYLE=\"${style}\"" "WG_SCRIPT=\"${script}\""
             "WG_STYLE_HASH=${style_hash}" "WG_SCRIPT_HASH=${script_hash}")
