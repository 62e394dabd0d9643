wg_component(events wg_base Threads::Threads)
