cmake_minimum_required(VERSION 3.18)
project(warpglass VERSION 0.1.0 LANGUAGES C)

option(WARPGLASS_WERROR "Treat warnings as errors" OFF)
option(WARPGLASS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WARPGLASS_TERSE "Leave out variables' debug information and UBSan's messages" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions guard our own mistakes, which a checker must not hide, so they stay in.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

add_compile_definitions(_GNU_SOURCE WG_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla
                    -Wformat-security -Wwrite-strings -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(WARPGLASS_WERROR)
  add_compile_options(-Werror)
endif()
if(WARPGLASS_SANITIZE)
  # Reports need only lines, and tracking variables takes a third of the time to compile.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
endif()
if(WARPGLASS_TERSE)
  # For CI. The checks are the same, but UBSan stops at an illegal instruction. Its messages are
  # two thirds of our library, and with its runtime a third of the time that a short run takes.
  add_compile_options(-g1)
  if(WARPGLASS_SANITIZE)
    # -Og compiles a quarter faster than -O1, and removes fewer accesses before ASan sees them.
    add_compile_options(-fsanitize-undefined-trap-on-error -Og)
    # Libraries keep the runtime for its libstdc++, which ASan must find at the start if a program
    # is to load C++ later.
    set(is_executable $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    add_link_options($<${is_executable}:-fsanitize-undefined-trap-on-error>)
  endif()
  set_property(GLOBAL PROPERTY RULE_MESSAGES OFF) # each is a process
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Component.cmake)
file(GLOB components CONFIGURE_DEPENDS src/*/CMakeLists.txt src/inspect/*/CMakeLists.txt)
foreach(component IN LISTS components)
  get_filename_component(folder "${component}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

add_subdirectory(examples)
include(cmake/Install.cmake)
include(cmake/Package.cmake)
include(cmake/Wheel.cmake)

enable_testing()
add_subdirectory(tests)
