/*
 * The types and numbers of the CUDA runtime's ABI that we need, so that building takes no toolkit.
 * They are the same in CUDA 12 and 13. A pointer to memory that may be the device's is a uint64_t.
 */
#pragma once

#include "base/common.h"

/* The errors that we give; device/errors.h knows them all. The driver API uses the same numbers. */
enum wg_cuda_code {
    WG_CUDA_SUCCESS = 0,
    WG_CUDA_INVALID_VALUE = 1,
    WG_CUDA_OUT_OF_MEMORY = 2,
    WG_CUDA_INITIALIZATION_ERROR = 3,
    WG_CUDA_UNLOADING = 4,
    WG_CUDA_INVALID_CONFIGURATION = 9,
    WG_CUDA_INVALID_PITCH = 12,
    WG_CUDA_INVALID_SYMBOL = 13,
    WG_CUDA_INVALID_DIRECTION = 21,
    WG_CUDA_MISSING_CONFIGURATION = 52,
    WG_CUDA_TOO_MANY_PENDING = 69,
    WG_CUDA_INVALID_FUNCTION = 98,
    WG_CUDA_NO_DEVICE = 100,
    WG_CUDA_INVALID_DEVICE = 101,
    WG_CUDA_INVALID_IMAGE = 200,
    WG_CUDA_INVALID_CONTEXT = 201,
    WG_CUDA_NO_IMAGE = 209,
    WG_CUDA_UNSUPPORTED_LIMIT = 215,
    WG_CUDA_PEER_UNSUPPORTED = 217,
    WG_CUDA_INVALID_PTX = 218,
    WG_CUDA_UNSUPPORTED_AFFINITY = 224,
    WG_CUDA_FILE_NOT_FOUND = 301,
    WG_CUDA_OPERATING_SYSTEM = 304,
    WG_CUDA_INVALID_HANDLE = 400,
    WG_CUDA_ILLEGAL_STATE = 401,
    WG_CUDA_LOSSY_QUERY = 402,
    WG_CUDA_SYMBOL_NOT_FOUND = 500,
    WG_CUDA_NOT_READY = 600,
    WG_CUDA_ILLEGAL_ADDRESS = 700,
    WG_CUDA_OUT_OF_RESOURCES = 701,
    WG_CUDA_PEER_NOT_ENABLED = 705,
    WG_CUDA_CONTEXT_DESTROYED = 709,
    WG_CUDA_ASSERT = 710,
    WG_CUDA_ALREADY_REGISTERED = 712,
    WG_CUDA_NOT_REGISTERED = 713,
    WG_CUDA_MISALIGNED_ADDRESS = 716,
    WG_CUDA_LAUNCH_FAILURE = 719,
    WG_CUDA_COOPERATIVE_TOO_LARGE = 720,
    WG_CUDA_NOT_PERMITTED = 800,
    WG_CUDA_NOT_SUPPORTED = 801,
    WG_CUDA_CAPTURE_UNSUPPORTED = 900,
    WG_CUDA_CAPTURE_INVALIDATED = 901,
    WG_CUDA_CAPTURE_MERGE = 902,
    WG_CUDA_CAPTURE_UNMATCHED = 903,
    WG_CUDA_CAPTURE_UNJOINED = 904,
    WG_CUDA_CAPTURE_ISOLATION = 905,
    WG_CUDA_CAPTURE_IMPLICIT = 906,
    WG_CUDA_CAPTURED_EVENT = 907,
    WG_CUDA_CAPTURE_WRONG_THREAD = 908,
    WG_CUDA_UPDATE_FAILURE = 910,
    WG_CUDA_INVALID_CLUSTER_SIZE = 912,
    WG_CUDA_UNKNOWN = 999,
};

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

struct wg_dim3 {
    uint32_t x, y, z;
};

struct wg_fatbin_wrapper {
    uint32_t magic;
    uint32_t version; /* 2 if it was linked from relocatable device code */
    const void *container;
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
    WG_LAUNCH_STARTED_EVENT = 12,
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

struct wg_launch_attribute {
    int id;
    union {
        int value;
        struct wg_dim3 cluster;
        void *event;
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
