# docs/fuzzing.md describes both uses of the targets.
file(STRINGS targets.def targets REGEX "^FUZZ_TARGET")
list(TRANSFORM targets REPLACE "FUZZ_TARGET\\((.*)\\)" "\\1")
list(TRANSFORM targets APPEND .c OUTPUT_VARIABLE sources)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS targets.def)
# These need nothing else of the engine, which takes most of the time of a build.
set(parsers cpu/library/format.c check/debug/expression.c check/debug/naming.c
            check/debug/packing.c check/debug/types.c)
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/src/")
add_library(fuzz_targets STATIC fuzz.c ${sources} ${parsers})
target_link_libraries(fuzz_targets PUBLIC wg_device wg_program wg_report)

if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_executable(fuzz_replay replay.c)
  target_link_libraries(fuzz_replay fuzz_targets)
  foreach(target IN LISTS targets)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${target}/*)
    add_test(NAME fuzz_${target} COMMAND fuzz_replay ${target} 2000 ${inputs})
    set_tests_properties(fuzz_${target} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
  return()
endif()

set(WARPGLASS_FUZZ_SECONDS 600 CACHE STRING "How long libFuzzer runs each target")
add_custom_target(fuzz)
foreach(target IN LISTS targets)
  add_executable(fuzz_${target} libfuzzer.c)
  target_compile_definitions(fuzz_${target} PRIVATE CHOSEN_TARGET=fuzz_${target})
  target_link_libraries(fuzz_${target} fuzz_targets)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/corpus/${target}")
  add_custom_target(run_fuzz_${target}
                    fuzz_${target} -max_total_time=${WARPGLASS_FUZZ_SECONDS} -timeout=30
                    -verbosity=0 -print_funcs=0 -print_final_stats=1
                    -artifact_prefix=${target}- corpus/${target}
                    "${CMAKE_CURRENT_SOURCE_DIR}/inputs/${target}")
  add_dependencies(fuzz run_fuzz_${target})
endforeach()
