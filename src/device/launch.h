/* The record of one kernel launch. */
#pragma once

#include "device/module.h"
#include "device/past.h"

struct wg_launch {
    uint64_t number; /* from 1, in each process */
    /*
     * Tells which of the host's calls came before it. This is its number, unless it got that late:
     * as a kernel's child, or in the body of a conditional node. Then it is the last number given
     * out when the host submitted what led to it.
     */
    uint64_t host_order;
    struct wg_module *module;
    const struct wg_ptx_function *kernel;
    uint32_t grid[3], block[3]; /* within the GPU's limits */
    uint32_t cluster[3];        /* divides the grid; zeros unless the launch has clusters */
    uint32_t dynamic_shared;
    uint32_t stack_limit; /* cudaLimitStackSize */
    uint32_t depth; /* how many launches by kernels are pending for its sake, itself included */
    bool is_cooperative;
    struct wg_bytes parameters;   /* laid out by wg_ptx_parameter_offset */
    const struct wg_trace *trace; /* for a graph's kernel, of the call that made its node */
    const struct wg_observers *observers;
    const struct wg_standing *standing; /* NULL if it comes after all other work */
    struct wg_device_runtime *runtime;  /* serves its calls of CUDA; NULL if it makes none */
};

/* A directive's missing dimensions count as 1; with none given, the result is 0. */
static inline uint64_t wg_volume(const uint32_t extent[3])
{
    return (uint64_t)extent[0] * WG_MAX(extent[1], 1) * WG_MAX(extent[2], 1);
}

static inline uint32_t wg_cluster_size(const struct wg_launch *launch)
{
    return launch->cluster[0] ? (uint32_t)wg_volume(launch->cluster) : 1;
}

/* The x, y and z of the thread or block with this linear index. */
static inline void wg_coordinates(const uint32_t extent[3], uint64_t index, uint32_t out[3])
{
    out[0] = (uint32_t)(index % extent[0]);
    out[1] = (uint32_t)(index / extent[0] % extent[1]);
    out[2] = (uint32_t)(index / extent[0] / extent[1]);
}
