/* Sets of types, for tables of instructions. Only those include this, so its names are short. */
#pragma once

#include "ptx/types.h"

enum {
#define TYPE(id, text, bits, class) id = UINT64_C(1) << WG_PTX_##id,
    WG_PTX_TYPES(TYPE)
#undef TYPE
    ANY16 = B16 | U16 | S16,
    ANY32 = B32 | U32 | S32,
    ANY64 = B64 | U64 | S64,
    SIGNED = S16 | S32 | S64,
    INTEGERS = SIGNED | U16 | U32 | U64,
    F16S = F16 | F16X2,
    BF16S = BF16 | BF16X2,
};
