/* The page of `profile -o heat.html`: that of `show`, with the counts laid over it. */
#pragma once

#include "base/error.h"
#include "report/profile/profile.h"

/* `report` is that of the profile's run. heat.js says what the data looks like. */
enum wg_status wg_heat_page(const struct wg_profile *profile, const struct wg_report *report,
                            struct wg_error *err, struct wg_text *out);
