/* Whether this machine has a GPU for --gpu. */
#pragma once

#include "base/error.h"

/* It asks in a child process, since a process that has started CUDA is no use to its children. */
enum wg_status wg_probe_gpu(struct wg_error *err);
