/* Laying out a function: any of its source, its PTX and its SASS, as text and as JSON. */
#pragma once

#include "inspect/disassembly.h"

struct wg_shown_function {
    const char *symbol;
    struct wg_glossary *glossary;
    const struct wg_listed_function *ptx; /* NULL if there is none */
    struct wg_disassembly sass;           /* may be empty */
};

/* Set the first two and leave the rest zero. */
struct wg_layout {
    const struct wg_question *question;
    struct wg_answer *answer;
    struct wg_map source_lines; /* by place */
};

void wg_layout_text(struct wg_layout *layout, const struct wg_shown_function *function);
void wg_layout_json(struct wg_layout *layout, const struct wg_shown_function *function,
                    json_t *functions);
void wg_layout_clear(struct wg_layout *layout);

/* Says why the file's lines could not be read, or are in doubt. */
void wg_layout_note_source(struct wg_answer *answer, const char *file, bool has_lines);
