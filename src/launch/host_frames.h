/* Which frames of a host stack are the user's, and which the system's or nvcc's. */
#pragma once

#include "report/finding.h"

/* For a frame with no file. Its function is still mangled, here and below. */
bool wg_frame_is_library(const struct wg_frame *frame);

/*
 * A host stack without the frames that nvcc put between the user's call and the runtime, and
 * without those that start the program or thread. `kernel` is the one that it launches, or "".
 */
struct wg_stack wg_host_stack_trim(struct wg_stack stack, const char *kernel);
