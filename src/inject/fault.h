/* Watching a process's segmentation faults without changing what they do to it. */
#pragma once

#include "base/common.h"

struct wg_fault {
    uint64_t address;
    const void *instruction;
    bool is_write;
};

/*
 * From now on `observe` runs in the signal handler of each faulting access. Then the signal goes
 * where it would have gone: to the handler that the program had at this call, or to the default.
 * Call it once. A handler that the program installs later takes the place of ours.
 */
void wg_fault_watch(void (*observe)(const struct wg_fault *fault));
