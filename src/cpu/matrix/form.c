#include "cpu/matrix/form.h"

#include <stdio.h>

enum family {
    DENSE,
    SPARSE,
    WMMA,
};

/* Factors of one kind may be mixed. */
static enum wg_ptx_type kind_of(enum wg_ptx_type type)
{
    if (type == WG_PTX_U8 || type == WG_PTX_U4)
        return type == WG_PTX_U8 ? WG_PTX_S8 : WG_PTX_S4;
    return type == WG_PTX_E5M2 ? WG_PTX_E4M3 : type;
}

/* clang-format off */
static const struct factors {
    enum wg_ptx_type kind, sum, narrow_sum;
    const char *shapes[3]; /* by family */
} all_factors[] = {
#define SHAPES_OF_K16 "m16n16k16 m32n8k16 m8n32k16"
    {WG_PTX_F16,  WG_PTX_F32, WG_PTX_F16, {"m8n8k4 m16n8k8 m16n8k16",         "m16n8k16 m16n8k32",  SHAPES_OF_K16}},
    {WG_PTX_BF16, WG_PTX_F32, WG_PTX_F32, {"m16n8k8 m16n8k16",                "m16n8k16 m16n8k32",  SHAPES_OF_K16}},
    {WG_PTX_TF32, WG_PTX_F32, WG_PTX_F32, {"m16n8k4 m16n8k8",                 "m16n8k8 m16n8k16",   "m16n16k8"}},
    {WG_PTX_E4M3, WG_PTX_F32, WG_PTX_F16, {"m16n8k16 m16n8k32",               "m16n8k64",           ""}},
    {WG_PTX_F64,  WG_PTX_F64, WG_PTX_F64, {"m8n8k4 m16n8k4 m16n8k8 m16n8k16", "",                   "m8n8k4"}},
    {WG_PTX_S8,   WG_PTX_S32, WG_PTX_S32, {"m8n8k16 m16n8k16 m16n8k32",       "m16n8k32 m16n8k64",  SHAPES_OF_K16}},
    {WG_PTX_S4,   WG_PTX_S32, WG_PTX_S32, {"m8n8k32 m16n8k32 m16n8k64",       "m16n8k64 m16n8k128", "m8n8k32"}},
    {WG_PTX_B1,   WG_PTX_S32, WG_PTX_S32, {"m8n8k128 m16n8k128 m16n8k256",    "",                   "m8n8k128"}},
#undef SHAPES_OF_K16
};
/* clang-format on */

unsigned wg_matrix_bits(enum wg_ptx_type type)
{
    return type == WG_PTX_B1 ? 32 : wg_ptx_type_bits(type);
}

static bool has_types(const struct factors *factors, const enum wg_ptx_type *types)
{
    for (enum wg_matrix matrix = 0; matrix < WG_MATRIX_COUNT; matrix++) {
        enum wg_ptx_type type = types[matrix];
        bool fits = matrix < WG_MATRIX_C ? kind_of(type) == factors->kind
                                         : type == factors->sum || type == factors->narrow_sum;
        if (type && !fits)
            return false;
    }
    return true;
}

/* The types and `is_wmma` are set; this sets the shape and what follows from it. */
static bool find_shape(const struct wg_ptx_form *form, unsigned sm, struct wg_matrix_form *out)
{
    out->is_sparse = wg_ptx_choice(form, "sp sp::ordered_metadata") >= 0;
    enum family family = out->is_wmma ? WMMA : out->is_sparse ? SPARSE : DENSE;
    for (size_t i = 0; i < WG_COUNT(all_factors); i++) {
        const struct factors *factors = &all_factors[i];
        const char *shape = factors->shapes[family];
        int index = wg_ptx_choice(form, shape);
        if (index < 0 || !has_types(factors, out->types))
            continue;
        for (; index > 0; index--)
            shape = strchr(shape, ' ') + 1;
        sscanf(shape, "m%un%uk%u", &out->m, &out->n, &out->k); /* NOLINT(cert-err34-c): our own */
        out->k /= factors->kind == WG_PTX_B1 ? 32 : 1;
        out->is_batch = factors->kind == WG_PTX_F16 && out->k == 4;
        out->is_by_quad = out->is_batch || (factors->kind == WG_PTX_F16 && sm < 75);
        /* Before sm_80, integers are multiplied in tiles of 8 by 8, which fit either way. */
        out->is_transposed = out->n == 32 && (factors->kind != WG_PTX_S8 || sm >= 80);
        return true;
    }
    return false;
}

static bool has_only_sound_modifiers(const struct wg_ptx_form *form,
                                     const struct wg_matrix_form *product)
{
    enum wg_ptx_type factor = product->types[WG_MATRIX_A];
    bool is_row_by_column =
        !product->is_column_major[WG_MATRIX_A] && product->is_column_major[WG_MATRIX_B];
    bool takes_any_layouts =
        product->is_batch || (product->is_wmma && wg_ptx_type_bits(factor) >= 8);
    bool is_of_bits = factor == WG_PTX_B1;
    return (is_row_by_column || takes_any_layouts) &&
           (wg_ptx_choice(form, "and xor") >= 0) == is_of_bits &&
           wg_ptx_has(form, "popc") == is_of_bits &&
           (wg_ptx_choice(form, "rn rz rm rp") < 0 || factor == WG_PTX_F64) &&
           (!wg_ptx_has(form, "satfinite") ||
            (product->types[WG_MATRIX_D] == WG_PTX_S32 && !is_of_bits));
}

/* mma may mix its factors' types, and wmma those of its sums. */
static bool mixes_only_what_it_may(const struct wg_matrix_form *product)
{
    const enum wg_ptx_type *types = product->types;
    if (product->is_wmma)
        return types[WG_MATRIX_A] == types[WG_MATRIX_B];
    return types[WG_MATRIX_C] == types[WG_MATRIX_D] ||
           (product->is_batch && types[WG_MATRIX_D] == WG_PTX_F32);
}

bool wg_matrix_form_of_product(const struct wg_ptx_form *form, unsigned sm,
                               struct wg_matrix_form *out)
{
    const enum wg_ptx_type *types = form->types;
    *out = (struct wg_matrix_form){.types = {types[1], types[2], types[3], types[0]},
                                   .is_wmma = form->opcode == WG_PTX_OP_WMMA_MMA};
    if (out->is_wmma && !types[2]) {
        out->types[WG_MATRIX_A] = out->types[WG_MATRIX_B] = WG_PTX_F16;
        out->types[WG_MATRIX_C] = types[1];
    }
    bool a_is_column_major = wg_ptx_choice(form, "row col") == 1;
    bool layouts_differ = wg_ptx_has(form, "row") && wg_ptx_has(form, "col");
    out->is_column_major[WG_MATRIX_A] = a_is_column_major;
    out->is_column_major[WG_MATRIX_B] = a_is_column_major != layouts_differ;
    return out->types[WG_MATRIX_C] && find_shape(form, sm, out) &&
           has_only_sound_modifiers(form, out) && mixes_only_what_it_may(out);
}

bool wg_matrix_form_of_access(const struct wg_ptx_form *form, unsigned sm, enum wg_matrix matrix,
                              struct wg_matrix_form *out)
{
    *out = (struct wg_matrix_form){.is_wmma = true};
    out->types[matrix] = form->type;
    out->is_column_major[matrix] = wg_ptx_has(form, "col");
    bool runs_along_k = out->is_column_major[matrix] == (matrix == WG_MATRIX_B);
    return form->type && (runs_along_k || wg_ptx_type_bits(form->type) >= 8) &&
           find_shape(form, sm, out);
}
