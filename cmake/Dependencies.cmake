# The libraries that the build needs. One message names all that are missing, and their packages.
include(CheckCSourceCompiles)
find_package(Threads REQUIRED)
find_package(PkgConfig)

set(debian_packages "")
set(fedora_packages "")
macro(wg_lack debian fedora)
  string(APPEND debian_packages " ${debian}")
  string(APPEND fedora_packages " ${fedora}")
endmacro()

# wg_need(NAME MODULE DEBIAN FEDORA): the target PkgConfig::NAME.
macro(wg_need name module debian fedora)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(NOT ${name}_FOUND)
    wg_lack(${debian} ${fedora})
  endif()
endmacro()

if(NOT PKG_CONFIG_FOUND)
  wg_lack(pkg-config pkgconf-pkg-config)
endif()
wg_need(DW libdw libdw-dev elfutils-devel)
wg_need(JANSSON jansson libjansson-dev jansson-devel)
wg_need(LZ4 liblz4 liblz4-dev lz4-devel)
wg_need(PCRE2 libpcre2-8 libpcre2-dev pcre2-devel)
wg_need(ZIP libzip libzip-dev libzip-devel)
wg_need(ZLIB zlib zlib1g-dev zlib-devel)
wg_need(ZSTD libzstd libzstd-dev libzstd-devel)
find_library(IBERTY_LIBRARY iberty)
if(NOT IBERTY_LIBRARY)
  wg_lack(libiberty-dev binutils-devel)
endif()

if(debian_packages)
  message(FATAL_ERROR "Warpglass needs packages that this system lacks. On Debian or Ubuntu:\n"
                      "  sudo apt install${debian_packages}\n"
                      "On Fedora or RHEL:\n"
                      "  sudo dnf install${fedora_packages}\n")
endif()

# wg_hide_when_preloaded(NAME LIBRARY FUNCTION): the target wg::NAME, which is PkgConfig::NAME but
# for a preloaded library. That takes a hidden copy from the archive, since the shared library would
# answer in place of the program's own version of it.
function(wg_hide_when_preloaded name library function)
  add_library(wg::${name} INTERFACE IMPORTED)
  find_library(${name}_ARCHIVE lib${library}.a HINTS ${${name}_LIBRARY_DIRS})
  if(${name}_ARCHIVE)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_LIBRARIES "${${name}_ARCHIVE}")
    set(CMAKE_REQUIRED_LINK_OPTIONS -shared LINKER:--exclude-libs,ALL LINKER:-u,${function})
    check_c_source_compiles("int main(void) { return 0; }" ${name}_ARCHIVE_IS_PIC)
  endif()
  if(${name}_ARCHIVE_IS_PIC)
    set(is_preloaded "$<BOOL:$<TARGET_PROPERTY:WG_PRELOADED>>")
    target_link_libraries(wg::${name}
                          INTERFACE "$<IF:${is_preloaded},${${name}_ARCHIVE},PkgConfig::${name}>")
  else()
    message(STATUS "No position-independent lib${library}.a: programs will get lib${library}.so")
    target_link_libraries(wg::${name} INTERFACE PkgConfig::${name})
  endif()
endfunction()

wg_hide_when_preloaded(LZ4 lz4 LZ4_decompress_safe)
wg_hide_when_preloaded(ZSTD zstd ZSTD_decompress)

# The Debian packages of the archives that we link, whose licences go with our binaries.
set(archive_packages libiberty-dev liblz4-dev libzstd-dev)
