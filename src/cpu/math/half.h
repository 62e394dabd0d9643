/* For atomics on f16, bf16 and their x2 forms: rounded to the nearest, with subnormals kept. */
#pragma once

#include "ptx/types.h"

uint32_t wg_half_add(enum wg_ptx_type type, uint32_t a, uint32_t b);
uint32_t wg_half_min(enum wg_ptx_type type, uint32_t a, uint32_t b);
uint32_t wg_half_max(enum wg_ptx_type type, uint32_t a, uint32_t b);
