/* The functions of gpu/hooks.def. */
#pragma once

#include "gpu/call.h"

wg_hook wg_hook_get_address, wg_hook_initialise;
wg_hook wg_hook_destroy_context, wg_hook_retain_primary_context, wg_hook_end_primary_context;
wg_hook wg_hook_allocate, wg_hook_allocate_managed, wg_hook_allocate_pinned,
    wg_hook_allocate_pitched, wg_hook_allocate_in_stream, wg_hook_register, wg_hook_unregister,
    wg_hook_free, wg_hook_free_in_stream, wg_hook_destroy_pool, wg_hook_get_memory_info,
    wg_hook_get_address_range, wg_hook_map, wg_hook_begin_capture, wg_hook_end_capture;
wg_hook wg_hook_copy, wg_hook_fill;
wg_hook wg_hook_load, wg_hook_unload;
wg_hook wg_hook_get_kernel, wg_hook_get_function_of_kernel, wg_hook_get_module_of_library;
wg_hook wg_hook_launch, wg_hook_launch_configured;
wg_hook wg_hook_instantiate, wg_hook_update_graph, wg_hook_destroy_graph, wg_hook_launch_graph;
