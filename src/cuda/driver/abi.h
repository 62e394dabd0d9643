/* The types and numbers of the driver API that cuda/abi.h lacks. */
#pragma once

#include "cuda/abi.h"

enum wg_cu_memory_type {
    WG_CU_HOST = 1,
    WG_CU_DEVICE,
    WG_CU_ARRAY,
    WG_CU_UNIFIED,
};

enum wg_location_type {
    WG_LOCATION_NONE,
    WG_LOCATION_DEVICE,
    WG_LOCATION_HOST,
    WG_LOCATION_HOST_NUMA,
    WG_LOCATION_NEAREST_NUMA,
};

struct wg_cu_context_parameters {
    const void *affinities;
    int affinity_count;
    const void *graphics;
};

struct wg_cu_affinity {
    int type;
    unsigned multiprocessors;
};

struct wg_cu_copy_2d {
    struct wg_cu_copy_2d_side {
        size_t x, y;
        int type;
        uint64_t host, device;
        void *array;
        size_t pitch;
    } from, to;
    size_t width, height;
};

struct wg_cu_copy_3d {
    struct wg_cu_copy_3d_side {
        size_t x, y, z, level;
        int type;
        uint64_t host, device;
        void *array;
        void *context; /* only in a copy between peers */
        size_t pitch, height;
    } from, to;
    struct wg_extent extent;
};

struct wg_cu_allocation_properties {
    int type;
    unsigned handle_types;
    struct wg_mem_location location;
    void *for_windows;
    uint8_t compression, is_for_rdma;
    uint16_t usage;
    uint8_t reserved[4];
};

struct wg_cu_access {
    struct wg_mem_location location;
    int rights;
};
