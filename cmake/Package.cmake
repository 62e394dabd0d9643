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

# Debian has its own places for the licence, and for the completions of a package.
install(FILES LICENSE RENAME copyright TYPE DOC COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES "${made}/warpglass.zsh" RENAME _warpglass DESTINATION share/zsh/vendor-completions
        COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" warpglass ALL /
                                 "${PROJECT_BINARY_DIR}" warpglass debian /)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
