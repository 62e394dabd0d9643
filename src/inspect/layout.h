/* Laying out a listed function: its source, its PTX or both, as text and as JSON. */
#pragma once

#include "inspect/answer.h"
#include "inspect/listing.h"

/* Set the first two and leave the rest zero. */
struct wg_layout {
    const struct wg_question *question;
    struct wg_answer *answer;
    struct wg_map source_lines; /* by place */
};

void wg_layout_text(struct wg_layout *layout, struct wg_listing *listing,
                    const struct wg_listed_function *function);
void wg_layout_json(struct wg_layout *layout, struct wg_listing *listing,
                    const struct wg_listed_function *function, json_t *functions);
void wg_layout_clear(struct wg_layout *layout);
