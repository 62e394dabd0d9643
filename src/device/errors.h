/* What the two APIs call their errors. They use the same numbers. */
#pragma once

#include "device/observer.h"

struct wg_api_error wg_runtime_error(int code);

/* Its name is NULL if the driver has no such code. */
struct wg_api_error wg_driver_error(int code);
