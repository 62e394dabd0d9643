/* A finished profile as JSON. `report` is that of its run. */
#pragma once

#include "report/profile/profile.h"

/* The run's own report, with the profile's members added. */
void wg_profile_json(const struct wg_profile *profile, const struct wg_report *report,
                     struct wg_text *out);
