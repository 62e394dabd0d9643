/* The names that a listing uses for symbols. Zero is the empty glossary. */
#pragma once

#include "base/map.h"
#include "program/program.h"

struct wg_glossary {
    struct wg_map names; /* by symbol */
    struct wg_arena arena;
};

/*
 * Names a container's functions, which may repeat, so that overloads are told apart and a kernel
 * is called what `list` calls it.
 */
void wg_glossary_add(struct wg_glossary *glossary, const struct wg_program *program,
                     struct wg_bytes container, const char *const *symbols, size_t count);

/* A symbol that was not added gets its brief name. */
const char *wg_glossary_name(struct wg_glossary *glossary, struct wg_view symbol);

void wg_glossary_clear(struct wg_glossary *glossary);
