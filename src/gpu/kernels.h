/* The kernels behind the driver's handles, and the launches that each has had. Take the lock. */
#pragma once

#include "gpu/loading.h"

enum {
    WG_SIGHTING_WORDS = 16,
    WG_MOST_SIGHTINGS = 16,
};

/* The latest launch of a kernel from one place, with one shape. */
struct wg_sighting {
    const struct wg_trace *trace; /* NULL if it stands for all those that there was no room for */
    uint32_t grid[3], block[3];
    uint64_t number;                   /* 0 if it was only captured so far */
    uint64_t words[WG_SIGHTING_WORDS]; /* of its parameters, those that point to an allocation */
    bool is_captured;
};

struct wg_gpu_kernel {
    struct wg_gpu_module *module;
    const char *name;                  /* mangled */
    const struct wg_ptx_function *ptx; /* NULL unless it has checks */
    void *library_handle;              /* or NULL */
    bool was_launched, is_selected;
    WG_ARRAY(struct wg_sighting) sightings;
};

/* Never NULL, even for a handle that is none. */
struct wg_gpu_kernel *wg_kernel_with_handle(void *handle);

/* The first time, this lists the kernel as unchecked if it is so. */
void wg_kernel_note_launch(struct wg_gpu_kernel *kernel);

/* The one that such a launch is to be written into. With no trace, one that was captured, or NULL.
 */
struct wg_sighting *wg_kernel_sighting(struct wg_gpu_kernel *kernel, const struct wg_trace *trace,
                                       const uint32_t grid[3], const uint32_t block[3]);

/* What can be told of the launch that wrote a record. What is in doubt is NULL. */
struct wg_launch_guess {
    const struct wg_ptx_function *kernel;
    const struct wg_trace *trace;
    uint64_t number;
};

/* `function` is the outermost that the record knows of. Launches up to that number were over. */
struct wg_launch_guess wg_guess_launch(const struct wg_gpu_module *module,
                                       const struct wg_ptx_function *function,
                                       const struct wg_record *record, uint64_t finished_through);

/* Of a handle of either kind, in the current context; 0 if the driver will not say. */
uint32_t wg_kernel_attribute(void *handle, int attribute);
