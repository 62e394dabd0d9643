/* What did these kernels compile to? */
#pragma once

#include "inspect/answer.h"

/* Fails if it can show none of the kernels; those that it leaves out otherwise get a note. */
enum wg_status wg_show(const struct wg_question *question, struct wg_error *err,
                       struct wg_answer *answer);
