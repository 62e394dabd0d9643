wg_component(binary wg_base wg::ZSTD wg::LZ4)
