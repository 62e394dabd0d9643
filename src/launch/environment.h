/* The environment that brings our library into a program and its children. */
#pragma once

#include "base/error.h"
#include "events/invitation.h"
#include "launch/launch.h"

/* Changes this process's own environment, for the program to inherit. */
enum wg_status wg_environment_prepare(const struct wg_invitation *invitation,
                                      const struct wg_run_request *request, struct wg_error *err);
