/* The types and numbers that both APIs have for graphs. */
#pragma once

#include "cuda/driver/abi.h"

enum wg_node_type {
    WG_NODE_KERNEL,
    WG_NODE_COPY,
    WG_NODE_MEMSET,
    WG_NODE_HOST,
    WG_NODE_CHILD,
    WG_NODE_EMPTY,
    WG_NODE_WAIT,
    WG_NODE_RECORD,
    WG_NODE_SIGNAL_SEMAPHORE,
    WG_NODE_WAIT_SEMAPHORE,
    WG_NODE_ALLOCATE,
    WG_NODE_FREE,
    WG_NODE_VALUES,
    WG_NODE_CONDITIONAL,
    WG_NODE_TYPE_COUNT
};

/* With any of these set, an edge lets a kernel start early. We still run it afterwards. */
struct wg_edge_data {
    uint8_t from_port, to_port, type, reserved[5];
};

enum {
    WG_PORT_PROGRAMMATIC = 1,
    WG_PORT_LAUNCH_COMPLETION = 2,
    WG_EDGE_PROGRAMMATIC = 1,
};

struct wg_memset_node {
    uint64_t address;
    size_t pitch;
    unsigned value, element_size;
    size_t width, height;
};

struct wg_host_node {
    void (*function)(void *data);
    void *data;
};

struct wg_allocation_node {
    struct wg_pool_properties properties;
    const struct wg_cu_access *accesses;
    size_t access_count, size;
    uint64_t address;
};

struct wg_value_step {
    int operation;
    uint64_t address, value;
    unsigned flags;
    uint64_t padding[2];
};

struct wg_values_node {
    void *context;
    unsigned count;
    const struct wg_value_step *steps;
    unsigned flags;
};

enum wg_conditional_type {
    WG_CONDITIONAL_IF,
    WG_CONDITIONAL_WHILE,
    WG_CONDITIONAL_SWITCH,
};

struct wg_conditional_node {
    uint64_t handle;
    int type;
    unsigned body_count;
    void **bodies;
};

struct wg_any_node {
    int type, reserved[3];
    union {
        int64_t padding[29];
        struct wg_cu_kernel_node kernel;
        struct {
            int flags, reserved[3];
            union {
                struct wg_copy_3d of_runtime;
                struct wg_cu_copy_3d of_driver;
            };
        } copy;
        struct wg_memset_node memset;
        struct wg_host_node host;
        struct {
            void *graph;
            int is_moved;
        } child;
        void *event;
        struct wg_allocation_node allocation;
        uint64_t freed;
        struct wg_values_node values;
        struct wg_conditional_node conditional;
    };
    int64_t last_reserved;
};

struct wg_instantiation {
    uint64_t flags;
    void *stream, *bad_node;
    int result;
};

struct wg_update_result {
    int result;
    void *node, *from_node;
};
