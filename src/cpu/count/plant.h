/* Where lowering puts the probes of cpu/count/probe.h. Only for a kernel that has a tally. */
#pragma once

#include "cpu/lower/draft.h"

/* What a function's lowering remembers from one instruction to the next. */
struct wg_planter {
    const struct wg_ptx_body *body;
    bool *starts_stretch; /* by instruction */
    uint32_t stretch_word;
};

/* `is_join` is by instruction. The caller frees `starts_stretch`. */
struct wg_planter wg_planter_for(const struct wg_ptx_body *body, const bool *is_join);

/* Before the drafts of lowering->instruction, which has this index; and after them. */
void wg_plant_before(struct wg_lowering *lowering, struct wg_planter *planter, uint32_t index);
void wg_plant_after(struct wg_lowering *lowering, const struct wg_planter *planter, uint32_t index);
