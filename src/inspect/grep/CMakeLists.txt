wg_component(grep wg_inspect PkgConfig::PCRE2)
