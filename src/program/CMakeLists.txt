wg_component(program wg_binary wg_ptx Threads::Threads ${IBERTY_LIBRARY})
