/* A mangled symbol as text, or as a tree of terms from which a short name can be picked. */
#pragma once

#include "base/arena.h"

/* What a term is to its parent. */
enum wg_term_role {
    WG_TERM_SCOPE,     /* the namespace, class or function that it lies in */
    WG_TERM_NUMBER,    /* of a lambda, among those of its scope */
    WG_TERM_ARGUMENT,  /* of a template */
    WG_TERM_PARAMETER, /* of a function or lambda */
    WG_TERM_ROLES
};

struct wg_term {
    const char *text;   /* "device_ptr", "lambda", "int", "4" */
    const char *suffix; /* " const*", or "" */
    bool is_plain;      /* a built-in type or a value: nobody's own name */
    bool is_lambda;
    bool is_method; /* as far as a symbol tells: const, an operator, a constructor or destructor */
    enum wg_term_role role;
    struct wg_term *parent;
    struct wg_term *children[WG_TERM_ROLES]; /* the first in each role */
    struct wg_term *next;                    /* in the same role */
    struct wg_term **ends[WG_TERM_ROLES];    /* where the next child would go, once there is one */

    /* For whoever picks the name; they start as false. */
    bool is_shown, is_tiebreak;
    bool is_data; /* the symbol has a pointer to this type somewhere */
};

/* A symbol that is not mangled, or is beyond the demangler, comes back as it is or as one term. */
const char *wg_demangle(struct wg_arena *arena, const char *symbol);
struct wg_term *wg_demangle_terms(struct wg_arena *arena, const char *symbol);
