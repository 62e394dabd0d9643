wg_component(report wg_events PkgConfig::JANSSON)
