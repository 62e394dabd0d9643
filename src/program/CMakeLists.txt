wg_component(program wg_binary ${IBERTY_LIBRARY})
