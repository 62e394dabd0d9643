# `cpack` in the build folder makes a .deb of what Install.cmake installs, under /usr.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Warpglass maintainers" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "inspect, run and check CUDA programs, with or without a GPU")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Shows what CUDA kernels compiled to, and runs unmodified programs to find bad
accesses, races, uninitialised values, misused barriers and hangs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These two are loaded with dlopen: for the host's stacks, and for the debugger's prompt.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgcc-s1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libedit2)

# With the first, a package that links libwarpglass learns to depend on this one.
file(WRITE "${made}/shlibs" "libwarpglass 0 warpglass (>= ${PROJECT_VERSION})\n")
file(WRITE "${made}/triggers" "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${made}/shlibs" "${made}/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(debian COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES cmake/debian-copyright RENAME copyright TYPE DOC ${debian})
foreach(package IN LISTS archive_packages)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.copyright TYPE DOC ${debian})
endforeach()
# Debian compresses man pages, and has its own place for the completions of a package.
install(CODE [[
  set(share "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share")
  execute_process(COMMAND gzip -9nf "${share}/man/man1/warpglass.1")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
]] ${debian})

# By name, since installing them all at once would replace the install_manifest.txt of a real
# installation with paths under /usr.
foreach(component Unspecified manual debian)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" warpglass ${component} /)
endforeach()

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
