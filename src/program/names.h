/* Names for people, from mangled symbols. A symbol that is not mangled comes back as it is. */
#pragma once

#include "base/arena.h"

/* In full: "kept(unsigned int*)". */
const char *wg_name_full(struct wg_arena *arena, const char *symbol);

/*
 * Of a function or variable, on the host or the device, without parameters and library plumbing:
 * "kept", "for_each<lambda>", "scale::operator()". Two symbols may share it: for a kernel,
 * program/program.h has a name that is unique in its file.
 */
const char *wg_name_brief(struct wg_arena *arena, const char *symbol);

/* Gives each symbol its brief name, plus the least that tells it from different symbols. */
void wg_names_shorten(struct wg_arena *arena, const char *const *symbols, size_t count,
                      const char **out);
