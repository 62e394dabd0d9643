/* The real driver. Calls through this table do not come back to our hooks. */
#pragma once

#include "device/abi.h"
#include "inject/inject.h"
#include "program/gpu.h"

/* From cuda.h. */
enum {
    WG_DEVICE_MAJOR = 75,
    WG_DEVICE_MINOR = 76,
    WG_DEVICE_REACHES_PAGEABLE = 88,
    WG_FUNCTION_SHARED = 1,
    WG_FUNCTION_REGISTERS = 4,
    WG_FUNCTION_MOST_DYNAMIC_SHARED = 8,
    WG_CONTEXT_STACK = 0,
    WG_CONTEXT_HEAP = 2,
};

extern struct wg_driver {
#define DRIVER(ours, its, ...) int (*(ours))(__VA_ARGS__);
#include "gpu/driver.def"
#undef DRIVER
} wg_cu;

/* Keeps one of the driver's exports, if the table has a row for it. */
void wg_driver_learn(const char *name, wg_function *function);

/* NULL if we do not know the device's architecture. */
const struct wg_gpu *wg_driver_gpu(int device);

/* -1 if it cannot be had. */
int wg_driver_attribute(int device, int attribute);

/* NULL if the thread has none. */
void *wg_driver_context(void);

bool wg_driver_is_capturing(void *stream);
