/*
 * NVRTC and nvJitLink make machine code, and we need PTX. So they are given -lineinfo, with which a
 * cubin keeps the PTX of each of its units, that of link-time optimisation too, and its source
 * lines. It is still all their own work: if a program caches it, it serves a later run without us.
 */
#pragma once

#include "inject/inject.h"

typedef int wg_compile_function(void *handle, int count, const char *const *options);

int wg_add_line_info(wg_compile_function *original, void *handle, int count,
                     const char *const *options);

/* Python wheels rename libraries, and nvJitLink's names come with a version and without. */
#define WG_WRAP_NVRTC                                                                   \
    {                                                                                   \
        "libnvrtc*", "nvrtcCompileProgram", .function = (wg_function *)wg_add_line_info \
    }
#define WG_WRAP_NVJITLINK                                                                 \
    {                                                                                     \
        "libnvJitLink*", "*nvJitLinkCreate*", .function = (wg_function *)wg_add_line_info \
    }
