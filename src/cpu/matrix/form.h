/* What the spelling of an mma or wmma instruction says of D = A * B + C. */
#pragma once

#include "ptx/opcode.h"

enum wg_matrix {
    WG_MATRIX_A, /* m by k */
    WG_MATRIX_B, /* k by n */
    WG_MATRIX_C, /* m by n, as is D */
    WG_MATRIX_D,
    WG_MATRIX_COUNT
};

struct wg_matrix_form {
    unsigned m, n, k;                        /* the k of .b1 counts words, not bits */
    enum wg_ptx_type types[WG_MATRIX_COUNT]; /* a load or store has only one of them */
    bool is_column_major[WG_MATRIX_COUNT];
    bool is_wmma;
    bool is_sparse;  /* half of A's elements are zeros, which its fragments leave out */
    bool is_by_quad; /* the first tensor cores' way, where eight lanes hold each 8 by 8 of D */
    bool is_batch;   /* mma.m8n8k4.f16: four products, with their A and D stacked and B abreast */
    bool is_transposed; /* the hardware works out the transposed product, with B as first factor */
};

/* False if PTX has no such form. `sm` is the GPU that runs it. */
bool wg_matrix_form_of_product(const struct wg_ptx_form *form, unsigned sm,
                               struct wg_matrix_form *out);
bool wg_matrix_form_of_access(const struct wg_ptx_form *form, unsigned sm, enum wg_matrix matrix,
                              struct wg_matrix_form *out);

/* Of an element, which for .b1 is a word. */
unsigned wg_matrix_bits(enum wg_ptx_type type);
