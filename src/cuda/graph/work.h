/* What a node does. */
#pragma once

#include "cuda/graph/abi.h"
#include "cuda/hints.h"
#include "cuda/launch.h"

/* A conditional handle is the address of a word on the device, which kernels store to. */
struct wg_condition {
    const struct wg_allocation *word;
    unsigned initial;
    bool is_reset, is_used; /* at each launch; by a node */
};

struct wg_work {
    enum wg_node_type type;
    struct wg_operation operation; /* of a kernel, copy, memset, host function or free */
    struct wg_graph **bodies;      /* a child, or those of a conditional */
    size_t body_count;
    union {
        struct {
            struct wg_kernel_node given; /* its arguments point into the operation's */
            struct wg_hints hints;
        } kernel;
        struct {
            struct wg_copy_3d given; /* its extent is zero unless that is how it came */
        } copy;
        const void *event;
        struct {
            const struct wg_allocation *held;
            struct wg_pool_properties properties;
        } memory;
        struct wg_values_node values; /* owns its steps */
        struct {
            struct wg_condition condition;
            enum wg_conditional_type type;
            void **handles;      /* of the bodies, for the program */
            uint64_t host_order; /* of the bodies' launches, once the graph is launched */
        } conditional;
    };
};

const char *wg_node_type_name(enum wg_node_type type);

struct wg_work wg_work_copy(const struct wg_work *work, bool has_handles);
void wg_work_clear(struct wg_work *work);

/* From a copy, memset or host function that is checked. */
struct wg_work wg_work_of_operation(const struct wg_operation *operation);

/* Takes over the graphs, and the array. */
struct wg_work wg_work_of_graphs(enum wg_node_type type, struct wg_graph **graphs, size_t count);

/* These serve a call. Of the request, the hints replace the attributes. */
int wg_work_of_kernel(const void *kernel, struct wg_launch_request request,
                      const struct wg_hints *hints, struct wg_work *out);
int wg_work_of_allocation(const struct wg_pool_properties *properties, size_t size,
                          struct wg_work *out);
int wg_work_of_free(uint64_t address, struct wg_work *out);
