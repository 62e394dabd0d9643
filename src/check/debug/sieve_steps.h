/*
 * What a sieve is made of. A row has a number for each lane, in the form of wg_value's `bits`. A
 * step computes a row from up to two others, `a` and `b`. It does so for all lanes, but can fail
 * only for those that are live: the ones for which C would evaluate it.
 */
#pragma once

#include "check/debug/sieve.h"
#include "check/debug/value.h"

enum {
    WG_SIEVE_ROWS = 32,
    WG_SIEVE_DEPTH = 32, /* of IF and UNLESS within each other */
};

enum wg_sieve_action {
    /* These read `size` bytes at `offset`. */
    WG_SIEVE_REGISTER,
    WG_SIEVE_LOCAL,
    WG_SIEVE_PARAMETER,
    WG_SIEVE_BLOCK_INDEX,
    WG_SIEVE_BLOCK_EXTENT,
    WG_SIEVE_GRID_EXTENT,
    WG_SIEVE_THREAD_INDEX,
    WG_SIEVE_PREDICATE,
    WG_SIEVE_MEMORY, /* from the address a */

    WG_SIEVE_LANE,
    WG_SIEVE_ADDRESS, /* of `variable` at `offset` */

    /* Arithmetic, from here to IF. */
    WG_SIEVE_MAKE_GENERIC, /* the address a, which may be counted from the window b */
    WG_SIEVE_WRAP,
    WG_SIEVE_ADD,
    WG_SIEVE_SUBTRACT,
    WG_SIEVE_MULTIPLY,
    WG_SIEVE_DIVIDE,
    WG_SIEVE_REMAINDER,
    WG_SIEVE_AND,
    WG_SIEVE_OR,
    WG_SIEVE_XOR,
    WG_SIEVE_SHIFT_LEFT,
    WG_SIEVE_SHIFT_RIGHT,
    WG_SIEVE_EQUAL,
    WG_SIEVE_UNEQUAL,
    WG_SIEVE_LESS,
    WG_SIEVE_AT_MOST,

    WG_SIEVE_REAL_ADD,
    WG_SIEVE_REAL_SUBTRACT,
    WG_SIEVE_REAL_MULTIPLY,
    WG_SIEVE_REAL_DIVIDE,
    WG_SIEVE_REAL_EQUAL,
    WG_SIEVE_REAL_UNEQUAL,
    WG_SIEVE_REAL_LESS,
    WG_SIEVE_REAL_AT_MOST,

    WG_SIEVE_DECODE, /* a has the bytes of a real of `type`, which is no double */
    WG_SIEVE_ROUND,  /* to a float */
    WG_SIEVE_SIGNED_TO_REAL,
    WG_SIEVE_UNSIGNED_TO_REAL,
    WG_SIEVE_REAL_TO_INTEGER,

    /* These leave live the lanes for which a is, or is not, true. With none, they skip steps. */
    WG_SIEVE_IF,
    WG_SIEVE_UNLESS,
    WG_SIEVE_ELSE,  /* the other lanes of the innermost IF become live */
    WG_SIEVE_JOIN,  /* ends it, and gives b for the lanes that were live and a for the rest */
    WG_SIEVE_DOUBT, /* fails */
};

/* What a step reads may differ only... */
enum wg_sieve_span {
    WG_BY_BLOCK,
    WG_BY_THREAD, /* as do indices, and registers that are written once */
    WG_BY_MOMENT,
};

struct wg_sieve_row {
    const uint64_t *constant; /* NULL if a step computes it */
    unsigned index;
    bool is_uniform; /* all lanes have the same number */
};

/* The bits that an integer has, and the top one if it is signed. */
struct wg_sieve_width {
    uint64_t mask, sign;
};

struct wg_sieve_step {
    enum wg_sieve_action action;
    unsigned out;
    enum wg_sieve_span varies;
    bool is_scalar;  /* it is arithmetic on uniform rows, so one lane does for all */
    bool is_omitted; /* its register is: see wg_debug_restore */
    struct wg_sieve_row a, b;
    struct wg_sieve_width width;
    uint64_t offset;
    wg_slot slot;          /* of a register */
    uint32_t size, stride; /* the latter from one lane's bytes to the next's */
    size_t skipped;
    const struct wg_type *type;
    const struct wg_ptx_variable *variable;
};

struct wg_sieve_outcome {
    uint32_t lanes;
    enum wg_sieve_span varies; /* the most of the steps that ran */
};

typedef struct wg_sieve_outcome wg_sieve_runner(const struct wg_sieve *sieve,
                                                const struct wg_warp *warp);

struct wg_sieve {
    wg_sieve_runner *run;
    const struct wg_sieve_step *steps;
    size_t step_count;
    struct wg_sieve_row result;
    uint32_t id;
};

/* For the vector instructions that the engine uses. */
wg_sieve_runner *wg_sieve_choose_runner(void);
