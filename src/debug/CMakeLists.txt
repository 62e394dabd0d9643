wg_component(debug wg_launch wg_check PkgConfig::JANSSON ${CMAKE_DL_LIBS})
