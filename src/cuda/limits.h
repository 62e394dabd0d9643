/* The device's limits, which cudaDeviceSetLimit changes. */
#pragma once

#include "cuda/context.h"
#include "program/gpu.h"
#include "ptx/module.h"

static inline uint64_t wg_most_persisting(const struct wg_gpu *gpu)
{
    return gpu->l2_cache / 8 * 5;
}

void wg_limits_restore(struct wg_context *context);

/* A bit for each limit that cannot change once this kernel, which is lowered, has been launched. */
unsigned wg_limits_fixed_by(const struct wg_ptx_module *module,
                            const struct wg_ptx_function *kernel);
