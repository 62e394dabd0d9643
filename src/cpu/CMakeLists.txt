wg_component(cpu wg_device Threads::Threads m)
file(GLOB parts CONFIGURE_DEPENDS lower/*.c library/*.c math/*.c)
target_sources(wg_cpu PRIVATE ${parts})
# A register is read as several types, and PTX says where multiplies and adds are fused.
set(exact -fno-strict-aliasing -ffp-contract=off)
target_compile_options(wg_cpu PRIVATE ${exact})

# The handlers are compiled once for each vector instruction set; cpu/isa.c chooses at start-up.
file(GLOB handlers CONFIGURE_DEPENDS ops/*.c)
function(wg_handlers isa)
  add_library(wg_ops_${isa} OBJECT ${handlers})
  target_include_directories(wg_ops_${isa} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(wg_ops_${isa} PRIVATE WG_ISA=${isa})
  target_compile_options(wg_ops_${isa} PRIVATE ${ARGN} ${exact} -fno-math-errno -fno-trapping-math)
  if(WARPGLASS_SANITIZE)
    # Reports need only lines, and tracking variables takes a third of the time to compile.
    target_compile_options(wg_ops_${isa} PRIVATE -g1)
  else()
    target_compile_options(wg_ops_${isa} PRIVATE -O3)
  endif()
  target_sources(wg_cpu PRIVATE $<TARGET_OBJECTS:wg_ops_${isa}>)
endfunction()

wg_handlers(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
  wg_handlers(avx2 ${avx2})
  wg_handlers(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
endif()
