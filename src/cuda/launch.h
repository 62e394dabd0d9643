/* What a GPU allows a launch, and putting one in its stream. */
#pragma once

#include "cuda/abi.h"
#include "cuda/library.h"

/* The most threads that a block of this kernel can have. */
uint32_t wg_function_max_threads(const struct wg_function *function);

/* How many blocks of this size fit on one multiprocessor. */
uint32_t wg_function_occupancy(const struct wg_function *function, uint32_t threads,
                               uint64_t dynamic_shared);

/* Serves a call. The configuration's attributes are the caller's business. */
int wg_launch_submit(const void *kernel, const struct wg_launch_config *config, bool is_cooperative,
                     void **arguments);

/* CUDA 12 has an error of its own for a grid or block that no kernel could have. */
void wg_launch_use_cuda_12_errors(void);
