wg_component(binary wg_base PkgConfig::ELF PkgConfig::ZSTD PkgConfig::LZ4)
