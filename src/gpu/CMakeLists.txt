wg_component(gpu wg_check wg_inject wg_program ${CMAKE_DL_LIBS})
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(wg_gpu PRIVATE ${parts})

file(GLOB support rewrite/*.ptx)
set_property(SOURCE rewrite/support.c PROPERTY OBJECT_DEPENDS ${support})
set_property(SOURCE rewrite/support.c
             PROPERTY COMPILE_DEFINITIONS "WG_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/rewrite\"")

wg_preloaded_library(warpglass-gpu wg_gpu)
