/* A kernel's attributes, and how much of it a GPU can hold. */
#pragma once

#include "cuda/abi.h"
#include "cuda/library.h"

/* The most threads that a block of this kernel can have: for its registers alone, and in all. */
uint32_t wg_function_threads_by_registers(const struct wg_function *function);
uint32_t wg_function_max_threads(const struct wg_function *function);

/* Its own, or the one that a preference about the cache stands for. */
int wg_function_carveout(const struct wg_function *function);

/* How many blocks of this size fit on one multiprocessor. */
uint32_t wg_function_occupancy(const struct wg_function *function, uint32_t threads,
                               uint64_t dynamic_shared);

struct wg_function_attributes wg_function_describe(const struct wg_function *function);

/* Serves a call. Both APIs number the attributes alike. */
int wg_function_set_attribute(struct wg_function *function, int attribute, int value);
