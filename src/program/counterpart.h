/* The machine instruction that does what a PTX instruction does to memory, or makes its call. */
#pragma once

#include "program/machine_code.h"

/*
 * For the instruction at `ptx_line` of the map's PTX, as the kernel with this symbol runs it. Gives
 * the routine that holds it, or NULL unless exactly one instruction is known to be the one.
 */
const struct wg_routine *wg_counterpart_find(struct wg_machine_code *code,
                                             struct wg_source_map *map, const char *kernel,
                                             uint32_t ptx_line, struct wg_sass_instruction *out);
