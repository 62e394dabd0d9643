/* The error of the call in progress. */
#pragma once

#include "device/errors.h"

/* As the API that is being called has it. */
struct wg_api_error wg_error_of_call(int code);
