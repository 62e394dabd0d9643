/* The demangler is large, so it is a library of its own, which only a debugged process loads. */
#pragma once

#include "base/error.h"
#include "program/demangle.h"

/* As program/names.h and program/demangle.h have them. */
struct wg_namer {
    const char *(*brief)(struct wg_arena *arena, const char *symbol);
    const char *(*full)(struct wg_arena *arena, const char *symbol);
    struct wg_term *(*terms)(struct wg_arena *arena, const char *symbol);
};

/* Set by wg_namer_load. */
extern const struct wg_namer *wg_namer;

enum wg_status wg_namer_load(struct wg_error *err);

/*
 * Of a type or an enumerator, which nvcc may mangle in DWARF: "shapes::Kind::Round". Scopes that
 * cannot be written, a function or an anonymous namespace, are left out.
 */
const char *wg_name_in_source(struct wg_arena *arena, const char *name);
