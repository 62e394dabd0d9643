wg_component(binary wg_base PkgConfig::ELF wg::ZSTD wg::LZ4)
