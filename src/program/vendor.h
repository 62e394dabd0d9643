/* NVIDIA's closed libraries, whose kernels, calls and memory are not the user's to mend. */
#pragma once

#include "base/common.h"

/* `path` may be NULL. */
bool wg_object_is_closed_library(const char *path);
