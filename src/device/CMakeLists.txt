wg_component(device wg_program wg_events wg_ptx Threads::Threads)
