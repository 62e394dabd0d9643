pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest pytest-3)
if(NOT CMOCKA_FOUND OR NOT PYTEST)
  message(STATUS "cmocka or pytest is missing: the tests are left out")
  return()
endif()

set(environment "WARPGLASS_BUILD=${PROJECT_BINARY_DIR}")
if(WARPGLASS_SANITIZE AND WARPGLASS_TERSE)
  list(APPEND environment ASAN_OPTIONS=handle_sigill=2) # ASan prints where UBSan stopped
endif()

# unit/COMPONENT_SUBJECT_test.c is a cmocka program that links src/COMPONENT.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  string(REGEX REPLACE "_.*" "" component "${name}")
  add_executable(${name} "${source}")
  target_link_libraries(${name} wg_${component} PkgConfig::CMOCKA m)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

# Occupancy is checked against the toolkit's calculator, where there is one.
find_program(NVCC nvcc)
if(NVCC)
  get_filename_component(nvcc_file "${NVCC}" REALPATH)
  get_filename_component(nvcc_folder "${nvcc_file}" DIRECTORY)
  target_include_directories(program_occupancy_test SYSTEM PRIVATE "${nvcc_folder}/../include")
endif()

add_executable(run_ptx cli/run_ptx.c)
target_include_directories(run_ptx PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(run_ptx PRIVATE cudart13)

add_executable(rewrite_ptx cli/rewrite_ptx.c)
target_link_libraries(rewrite_ptx PRIVATE wg_gpu)

add_executable(walk_binary cli/walk_binary.c)
target_link_libraries(walk_binary PRIVATE libwarpglass)

# cli/test_SUBJECT.py drives the real command line.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)

# Starting pytest costs as much as a small file's tests. So in CI the files of one initial, such as
# test_d*.py, are one test.
foreach(source IN LISTS cli_tests)
  get_filename_component(name "${source}" NAME_WE)
  if(WARPGLASS_TERSE)
    string(SUBSTRING ${name} 0 6 name)
  endif()
  list(APPEND names ${name})
  list(APPEND files_of_${name} "${source}")
endforeach()
list(REMOVE_DUPLICATES names)
foreach(name IN LISTS names)
  add_test(NAME ${name} COMMAND "${PYTEST}" -q ${files_of_${name}})
  list(LENGTH files_of_${name} count) # the largest start first
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" COST ${count})
endforeach()
add_subdirectory(fuzz)
