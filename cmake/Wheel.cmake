# The component `wheel`, which goes into a wheel's data folder with the component `manual`.
#
# `pip install --target` drops whatever a wheel puts under lib/. So the command lies in
# libexec/warpglass with its libraries beside it, as in a build. A wheel holds no links, so a
# program that only executes the command is in their place.
set(wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS warpglass RUNTIME DESTINATION libexec/warpglass ${wheel})
wg_install_preloaded(libexec/warpglass/lib/warpglass ${wheel})

function(wg_forwarder name target)
  add_executable(${name} tools/wheel/forward.c)
  target_compile_definitions(${name} PRIVATE "WG_TARGET=\"${target}\"")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${made}")
  target_link_options(${name} PRIVATE -s)
endfunction()

wg_forwarder(forward_from_bin ../libexec/warpglass/warpglass)
install(PROGRAMS $<TARGET_FILE:forward_from_bin> RENAME warpglass DESTINATION bin ${wheel})

wg_forwarder(forward_from_libexec warpglass)
foreach(name IN LISTS stand_in_names)
  install(PROGRAMS $<TARGET_FILE:forward_from_libexec> RENAME ${name}
          DESTINATION libexec/warpglass ${wheel})
endforeach()

# All that the two components hold, without the tests and the C library.
add_custom_target(for_wheel)
add_dependencies(for_wheel warpglass manual forward_from_bin forward_from_libexec ${preloaded})
