/* Which kernels are in this file? */
#pragma once

#include "inspect/answer.h"

enum wg_status wg_list(const struct wg_question *question, struct wg_error *err,
                       struct wg_answer *answer);
