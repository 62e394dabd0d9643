/*
 * The types and numbers of the CUDA runtime's ABI that we need, so that building takes no toolkit.
 * They are the same in CUDA 12 and 13. A pointer to memory that may be the device's is a uint64_t.
 */
#pragma once

#include "device/abi.h"
#include "device/registered.h"

enum wg_copy_kind {
    WG_HOST_TO_HOST,
    WG_HOST_TO_DEVICE,
    WG_DEVICE_TO_HOST,
    WG_DEVICE_TO_DEVICE,
    WG_COPY_DEFAULT,
};

enum wg_limit {
    WG_LIMIT_STACK,
    WG_LIMIT_PRINTF_BUFFER,
    WG_LIMIT_HEAP,
    WG_LIMIT_SYNC_DEPTH,
    WG_LIMIT_PENDING_LAUNCHES,
    WG_LIMIT_L2_FETCH,
    WG_LIMIT_PERSISTING_L2,
    WG_LIMIT_COUNT
};

/* Handles that name a stream without its being created; so does 0. */
enum {
    WG_STREAM_LEGACY = 1,
    WG_STREAM_PER_THREAD = 2,
};

/* In place of a device's number. */
enum {
    WG_CPU_DEVICE = -1,
    WG_NO_DEVICE = -2,
};

enum {
    WG_ATTACH_GLOBAL = 1,
    WG_ATTACH_HOST = 2,
    WG_ATTACH_SINGLE = 4,
};

enum {
    WG_PRIORITY_GREATEST = -5,
    WG_CACHE_CONFIG_COUNT = 4,
    WG_BANK_CONFIG_COUNT = 3,
};

/* What we say that we are. */
enum {
    WG_RUNTIME_VERSION_12 = 12090,
    WG_RUNTIME_VERSION_13 = 13000,
    WG_DRIVER_VERSION = 13000,
};

#define WG_DEVICE_UUID "Warpglass GPU 0"

/* Of cudaDeviceProp, whose members are in attributes.def. */
enum {
    WG_PROPERTIES_SIZE_12 = 1032,
    WG_PROPERTIES_SIZE_13 = 1008,
};

enum wg_launch_attribute_id {
    WG_LAUNCH_WINDOW = 1,
    WG_LAUNCH_COOPERATIVE,
    WG_LAUNCH_SYNC_POLICY,
    WG_LAUNCH_CLUSTER,
    WG_LAUNCH_CLUSTER_POLICY,
    WG_LAUNCH_OVERLAPS,
    WG_LAUNCH_EARLY_EVENT,
    WG_LAUNCH_PRIORITY,
    WG_LAUNCH_DOMAIN_MAP,
    WG_LAUNCH_DOMAIN,
    WG_LAUNCH_PREFERRED_CLUSTER,
    WG_LAUNCH_STARTED_EVENT,
    WG_LAUNCH_UPDATABLE_NODE,
    WG_LAUNCH_CARVEOUT,
    WG_LAUNCH_LINK_SCHEDULING = 16,
    WG_LAUNCH_ATTRIBUTE_COUNT
};

struct wg_access_window {
    uint64_t address;
    size_t size;
    float hit_ratio;
    int on_hit, on_miss;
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

/* CUDA 13 adds reserved space. */
struct wg_pointer_attributes {
    int type, device;
    uint64_t device_address, host_address;
};

struct wg_mem_location {
    int type, id;
};

struct wg_pool_properties {
    int type;
    unsigned handle_types;
    struct wg_mem_location location;
    void *for_windows;
    size_t most;
    uint16_t usage;
    uint8_t reserved[54];
};

struct wg_extent {
    size_t width, height, depth;
};

struct wg_pitched_pointer {
    uint64_t address;
    size_t pitch, width, height;
};

struct wg_copy_3d_side {
    void *array;
    size_t x, y, z;
    struct wg_pitched_pointer pointer;
};

struct wg_copy_3d {
    struct wg_copy_3d_side from, to;
    struct wg_extent extent;
    int kind;
};

struct wg_peer_copy_3d {
    struct {
        struct wg_copy_3d_side side;
        int device;
    } from, to;
    struct wg_extent extent;
};

struct wg_copy_attributes {
    int source_order;
    struct wg_mem_location hints[2];
    unsigned flags;
};

struct wg_batched_box {
    struct wg_batched_side {
        int type;
        union {
            struct {
                uint64_t address;
                size_t row_length, height;
                struct wg_mem_location hint;
            } pointer;
            struct {
                void *handle;
                size_t x, y, z;
            } array;
        };
    } from, to;
    struct wg_extent extent;
    int source_order;
    unsigned flags;
};
