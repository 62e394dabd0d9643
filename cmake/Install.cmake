# What `cmake --install` copies. Each part finds the others by a relative path, so a prefix can move.
include(CMakePackageConfigHelpers)

set(made "${PROJECT_BINARY_DIR}/install")
file(MAKE_DIRECTORY "${made}")
list(JOIN archive_packages "\n" lines)
file(WRITE "${made}/archive-packages.txt" "${lines}\n") # for tools/wheel/bundle.py

# wg_install_preloaded(FOLDER [OPTION...]): what the command loads into a program.
set(preloaded warpglass-cpu warpglass-gpu warpglass-naming cudart12 cudart13 cuda1)
function(wg_install_preloaded folder)
  install(TARGETS ${preloaded} LIBRARY DESTINATION ${folder} ${ARGN})
  install(FILES "${PROJECT_BINARY_DIR}/lib/warpglass/libcuda.so" DESTINATION ${folder} ${ARGN})
  install(FILES src/launch/python/sitecustomize.py DESTINATION ${folder}/python ${ARGN})
endfunction()

# The command looks in ../lib/warpglass, whatever the system calls its folder of libraries.
install(TARGETS warpglass RUNTIME DESTINATION bin)
wg_install_preloaded(lib/warpglass)

# Not in bin/, where they would shadow NVIDIA's tools unasked. The build has such a folder too.
set(stand_in_names cuobjdump compute-sanitizer cuda-memcheck)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/warpglass")
foreach(name IN LISTS stand_in_names)
  file(CREATE_LINK ../../warpglass "${PROJECT_BINARY_DIR}/libexec/warpglass/${name}" SYMBOLIC)
  file(CREATE_LINK ../../bin/warpglass "${made}/${name}" SYMBOLIC)
  install(FILES "${made}/${name}" DESTINATION libexec/warpglass)
endforeach()

# The C library, and how CMake and pkg-config find it.
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/warpglass")
install(TARGETS libwarpglass EXPORT warpglass LIBRARY
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES include/warpglass/warpglass.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/warpglass")
install(EXPORT warpglass NAMESPACE warpglass:: FILE warpglass-targets.cmake DESTINATION "${package}")
write_basic_package_version_file("${made}/warpglass-config-version.cmake"
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/warpglass-config.cmake "${made}/warpglass-config-version.cmake"
        DESTINATION "${package}")

file(RELATIVE_PATH pkgconfig_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/warpglass.pc.in "${made}/warpglass.pc" @ONLY)
install(FILES "${made}/warpglass.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# The rest is the component `manual`, which a wheel has too.
install(FILES README.md LICENSE TYPE DOC COMPONENT manual)
install(DIRECTORY docs examples TYPE DOC COMPONENT manual PATTERN CMakeLists.txt EXCLUDE)
install(SCRIPT cmake/InstallLinked.cmake
        CODE "wg_install_linked([[${PROJECT_SOURCE_DIR}]] [[${CMAKE_INSTALL_DOCDIR}]])"
        COMPONENT manual)

# The man page and the completions come from the command's own --help.
file(GLOB generator CONFIGURE_DEPENDS tools/manual/*)
set(manual "${made}/warpglass.1" "${made}/warpglass.bash" "${made}/warpglass.zsh")
add_custom_command(OUTPUT ${manual}
                   COMMAND "${CMAKE_COMMAND}" "-DWARPGLASS=$<TARGET_FILE:warpglass>" "-DTO=${made}"
                           -P "${PROJECT_SOURCE_DIR}/tools/manual/generate.cmake"
                   DEPENDS warpglass ${generator} VERBATIM
                   COMMENT "Writing the man page and the completions")
add_custom_target(manual ALL DEPENDS ${manual})
install(FILES "${made}/warpglass.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT manual)
install(FILES "${made}/warpglass.bash" RENAME warpglass COMPONENT manual
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES "${made}/warpglass.zsh" RENAME _warpglass COMPONENT manual
        DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
