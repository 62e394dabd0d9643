/* The limits that every launch must keep. Each of these fails with WG_USAGE, and says which. */
#pragma once

#include "program/gpu.h"

enum wg_status wg_check_grid(const uint32_t grid[3], struct wg_error *err);
enum wg_status wg_check_block(const uint32_t block[3], struct wg_error *err);

/* `limit` is the kernel's own, on dynamic shared memory. */
enum wg_status wg_check_shared(const struct wg_gpu *gpu, uint64_t fixed, uint64_t dynamic,
                               uint64_t limit, struct wg_error *err);
