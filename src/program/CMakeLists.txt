wg_component(program wg_binary wg_ptx wg_sass Threads::Threads ${IBERTY_LIBRARY})
