/*
 * The types and numbers of the CUDA runtime's ABI that we need, so that building takes no toolkit.
 * They are the same in CUDA 12 and 13. A pointer to memory that may be the device's is a uint64_t.
 */
#pragma once

#include "base/common.h"

struct wg_dim3 {
    uint32_t x, y, z;
};

struct wg_fatbin_wrapper {
    uint32_t magic, version;
    const uint8_t *container;
    const uint8_t *const *units; /* in version 2, the containers that -rdc linked; NULL ends them */
};

struct wg_launch_attribute {
    int id;
    union {
        int value;
        struct wg_dim3 cluster;
        uint64_t padding[8];
    };
};

struct wg_launch_config {
    struct wg_dim3 grid, block;
    size_t shared;
    void *stream;
    const struct wg_launch_attribute *attributes;
    unsigned attribute_count;
};

struct wg_function_attributes {
    size_t shared_size, constant_size, local_size;
    int max_threads, registers, ptx_version, binary_version, caches_in_l1;
    int max_dynamic_shared, carveout;
    int needs_cluster, cluster[3], cluster_policy, allows_large_cluster;
    int reserved[16];
};

struct wg_pointer_attributes {
    int type, device;
    uint64_t device_address, host_address;
};

struct wg_mem_location {
    int type, id;
};

struct wg_extent {
    size_t width, height, depth;
};

struct wg_pitched_pointer {
    uint64_t address;
    size_t pitch, width, height;
};

struct wg_copy_3d {
    struct wg_copy_3d_side {
        void *array;
        size_t x, y, z;
        struct wg_pitched_pointer pointer;
    } from, to;
    struct wg_extent extent;
    int kind;
};
