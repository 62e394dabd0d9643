/* `warpglass --stand-ins`: the folder in which we go by the names of NVIDIA's tools. */
#pragma once

#include "base/error.h"

enum wg_status wg_stand_in_folder_print(struct wg_error *err);
