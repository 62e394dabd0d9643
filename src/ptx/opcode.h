/* Opcodes, and the forms that their modifiers make of them. The table is ptx/opcodes.def. */
#pragma once

#include "ptx/types.h"

enum wg_ptx_opcode {
    WG_PTX_UNKNOWN,
#define WG_PTX_OP(id, text, operands, types, modifiers, effect, selector) WG_PTX_OP_##id,
#include "ptx/opcodes.def"
    WG_PTX_OPCODE_COUNT
};

/* What an instruction does beside computing its results from its sources. */
enum wg_ptx_effect {
    WG_PTX_PURE,
    WG_PTX_ACTS,  /* on memory, or with other threads */
    WG_PTX_JUMPS, /* to a label */
    WG_PTX_ENDS,  /* the function or the thread */
};

struct wg_ptx_opcode_row {
    const char *text, *operands, *types, *modifiers;
    enum wg_ptx_effect effect;
};

enum {
    WG_PTX_MOST_TYPES = 4
};

/* One spelling, such as ld.global.v4.f32, taken apart. Instructions that share it share this. */
struct wg_ptx_form {
    const char *spelling;
    enum wg_ptx_opcode opcode;    /* WG_PTX_UNKNOWN also if the row lacks a type or modifier */
    enum wg_ptx_type type;        /* the first that is spelled */
    enum wg_ptx_type source_type; /* the second, or else the first */
    enum wg_ptx_type types[WG_PTX_MOST_TYPES]; /* as they are spelled; then WG_PTX_NO_TYPE */
    enum wg_ptx_space space;
    unsigned vector;     /* 1, 2, 4 or 8 */
    const char *refusal; /* of one that is unknown only because of its operands: why */
};

const struct wg_ptx_opcode_row *wg_ptx_opcode_row(enum wg_ptx_opcode opcode);

/* The form borrows `spelling`. */
struct wg_ptx_form wg_ptx_form_decode(const char *spelling);

/* Whether it has the modifier, given without its dot. */
bool wg_ptx_has(const struct wg_ptx_form *form, const char *modifier);

/* Which of the space-separated modifiers it has first, counted from 0; -1 for none. */
int wg_ptx_choice(const struct wg_ptx_form *form, const char *modifiers);

/* Whether a load or store is meant to be seen by, or to see, threads that are running. */
bool wg_ptx_is_strong(const struct wg_ptx_form *form);
