/* What both the CPU's CUDA and the layer over a GPU's need of its ABI. See cuda/abi.h. */
#pragma once

#include "base/common.h"

/* The errors that we give or look for; device/errors.h knows them all. The driver API uses the same
 * numbers. */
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
    WG_CUDA_UNAVAILABLE = 46,
    WG_CUDA_INCOMPATIBLE_CONTEXT = 49,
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
    WG_CUDA_LAUNCH_TIMEOUT = 702,
    WG_CUDA_PEER_ALREADY_ENABLED = 704,
    WG_CUDA_PEER_NOT_ENABLED = 705,
    WG_CUDA_CONTEXT_DESTROYED = 709,
    WG_CUDA_ASSERT = 710,
    WG_CUDA_ALREADY_REGISTERED = 712,
    WG_CUDA_NOT_REGISTERED = 713,
    WG_CUDA_HARDWARE_STACK = 714,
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

struct wg_dim3 {
    uint32_t x, y, z;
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

struct wg_cu_launch_config {
    struct wg_dim3 grid, block;
    unsigned shared;
    void *stream;
    const struct wg_launch_attribute *attributes;
    unsigned attribute_count;
};

struct wg_kernel_node {
    const void *kernel;
    struct wg_dim3 grid, block;
    unsigned shared;
    void **arguments, **extra;
};

/* The driver's, since CUDA 12. */
struct wg_cu_kernel_node {
    struct wg_kernel_node common;
    const void *library_kernel; /* if there is no other */
    void *context;
};
