/* From a kernel's PTX to ops. */
#pragma once

#include "cpu/isa.h"
#include "cpu/kernel.h"

/* Fills kernel->functions, and the banks that they read. The shared memory is laid out already. */
enum wg_status wg_lower(struct wg_kernel *kernel, struct wg_isa isa,
                        struct wg_ptx_function *const *functions, size_t count,
                        struct wg_error *err);
