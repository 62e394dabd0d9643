/* Writes one function with its checks. */
#pragma once

#include "gpu/rewrite/plan.h"

/* From its opening brace on. */
void wg_write_body(const struct wg_plans *plans, const struct wg_plan *plan, struct wg_text *out);
