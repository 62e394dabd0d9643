# find_package(warpglass) gives the target warpglass::warpglass, which is the C library.
include("${CMAKE_CURRENT_LIST_DIR}/warpglass-targets.cmake")
