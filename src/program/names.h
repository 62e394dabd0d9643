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

/* Whether the function lies in the namespace of a library such as Thrust, CUB or the standard's. */
bool wg_name_is_library(const char *symbol);

/* Whether it is the operator() of a lambda or a class that lies in no such namespace. */
bool wg_name_is_users_functor(const char *symbol);

struct wg_naming {
    const char *symbol;
    const char *file; /* where it is defined, or NULL: tells apart static namesakes */
    const char *short_name;
};

/* Sets each short name: the brief name, plus the least that makes it unique. At most 80 bytes. */
void wg_names_shorten(struct wg_arena *arena, struct wg_naming *namings, size_t count);
