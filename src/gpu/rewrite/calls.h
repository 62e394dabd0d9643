/* Calls, traps and their arguments: twins get more of them, and printf, assert and free are heard.
 */
#pragma once

#include "gpu/rewrite/writer.h"

/* Whether it reads the result of a malloc, which must be heard before it is looked up. */
bool wg_reads_allocation(const struct wg_writer *writer,
                         const struct wg_ptx_instruction *instruction);

/* Writes that, or any instruction that no region can hold. */
void wg_write_single(struct wg_writer *writer, const struct wg_ptx_instruction *instruction);

/* Such as ".func (.param .b32 r) f$twin(.param .b64 p, ...)". */
void wg_write_twin_head(const struct wg_plan *plan, struct wg_text *out);
