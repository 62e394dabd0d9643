wg_component(program wg_binary wg_ptx ${IBERTY_LIBRARY})
