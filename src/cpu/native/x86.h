/* Encodes the few x86-64 instructions that native code is made of, for AVX2 or AVX-512. */
#pragma once

#include "base/array.h"

#include <stdint.h>

enum wg_x86_general {
    WG_RAX,
    WG_RCX,
    WG_RDX,
    WG_RSI = 6,
    WG_RDI,
    WG_R8, /* and the three after it */
};

enum {
    WG_X86_VECTOR_COUNT = 16,
    WG_X86_UNUSED = 0, /* for a first source that an instruction does not have */
};

/* A register, or the memory at an offset from one. */
struct wg_x86_operand {
    bool is_memory;
    uint8_t reg;
    int32_t offset;
};

static inline struct wg_x86_operand wg_x86_register(unsigned reg)
{
    return (struct wg_x86_operand){false, (uint8_t)reg, 0};
}

static inline struct wg_x86_operand wg_x86_memory(enum wg_x86_general base, size_t offset)
{
    return (struct wg_x86_operand){true, (uint8_t)base, (int32_t)offset};
}

/* As in Intel's manual: the W bit, the implied prefix, the opcode map and the opcode. */
#define WG_X86_CODE(w, prefix, map, opcode) \
    ((w) << 12 | WG_X86_PREFIX_##prefix << 10 | WG_X86_MAP_##map << 8 | (opcode))

enum {
    WG_X86_PREFIX_NP,
    WG_X86_PREFIX_66,
    WG_X86_PREFIX_F3,
    WG_X86_MAP_0F = 1,
    WG_X86_MAP_0F38,
    WG_X86_MAP_0F3A,
};

/* clang-format off */
enum wg_x86_vector {
    WG_VMOVUPS      = WG_X86_CODE(0, NP, 0F,   0x10),
    WG_VMOVUPS_OUT  = WG_X86_CODE(0, NP, 0F,   0x11),
    WG_VPBROADCASTD = WG_X86_CODE(0, 66, 0F38, 0x58),
    WG_VPMOVSXDQ    = WG_X86_CODE(0, 66, 0F38, 0x25),
    WG_VPERMD       = WG_X86_CODE(0, 66, 0F38, 0x36),
    WG_VSHUFPS      = WG_X86_CODE(0, NP, 0F,   0xc6),
    WG_VPAND        = WG_X86_CODE(0, 66, 0F,   0xdb),
    WG_VPOR         = WG_X86_CODE(0, 66, 0F,   0xeb),
    WG_VPXOR        = WG_X86_CODE(0, 66, 0F,   0xef),
    WG_VPADDD       = WG_X86_CODE(0, 66, 0F,   0xfe),
    WG_VPADDQ       = WG_X86_CODE(1, 66, 0F,   0xd4),
    WG_VPSUBD       = WG_X86_CODE(0, 66, 0F,   0xfa),
    WG_VPSUBQ       = WG_X86_CODE(1, 66, 0F,   0xfb),
    WG_VPMULLD      = WG_X86_CODE(0, 66, 0F38, 0x40),
    WG_VPMULDQ      = WG_X86_CODE(1, 66, 0F38, 0x28),
    WG_VPMULUDQ     = WG_X86_CODE(1, 66, 0F,   0xf4),
    WG_VPMINSD      = WG_X86_CODE(0, 66, 0F38, 0x39),
    WG_VPMINUD      = WG_X86_CODE(0, 66, 0F38, 0x3b),
    WG_VPMAXSD      = WG_X86_CODE(0, 66, 0F38, 0x3d),
    WG_VPMAXUD      = WG_X86_CODE(0, 66, 0F38, 0x3f),
    WG_VPSLLVD      = WG_X86_CODE(0, 66, 0F38, 0x47),
    WG_VPSLLVQ      = WG_X86_CODE(1, 66, 0F38, 0x47),
    WG_VPSRLVD      = WG_X86_CODE(0, 66, 0F38, 0x45),
    WG_VPSRLVQ      = WG_X86_CODE(1, 66, 0F38, 0x45),
    WG_VPSRAVD      = WG_X86_CODE(0, 66, 0F38, 0x46),
    WG_VPCMPEQD     = WG_X86_CODE(0, 66, 0F,   0x76),
    WG_VPCMPEQQ     = WG_X86_CODE(1, 66, 0F38, 0x29),
    WG_VPCMPGTD     = WG_X86_CODE(0, 66, 0F,   0x66),
    WG_VPCMPGTQ     = WG_X86_CODE(1, 66, 0F38, 0x37),
    WG_VCMPPS       = WG_X86_CODE(0, NP, 0F,   0xc2),
    WG_VADDPS       = WG_X86_CODE(0, NP, 0F,   0x58),
    WG_VSUBPS       = WG_X86_CODE(0, NP, 0F,   0x5c),
    WG_VMULPS       = WG_X86_CODE(0, NP, 0F,   0x59),
    WG_VDIVPS       = WG_X86_CODE(0, NP, 0F,   0x5e),
    WG_VSQRTPS      = WG_X86_CODE(0, NP, 0F,   0x51),
    WG_VFMADD231PS  = WG_X86_CODE(0, 66, 0F38, 0xb8),
    WG_VADDPD       = WG_X86_CODE(1, 66, 0F,   0x58),
    WG_VDIVPD       = WG_X86_CODE(1, 66, 0F,   0x5e),
    WG_VCVTDQ2PS    = WG_X86_CODE(0, NP, 0F,   0x5b),
    WG_VCVTTPS2DQ   = WG_X86_CODE(0, F3, 0F,   0x5b),
    WG_VCVTDQ2PD    = WG_X86_CODE(0, F3, 0F,   0xe6),
    WG_VCVTTPD2DQ   = WG_X86_CODE(1, 66, 0F,   0xe6),
};

/* The opcode, and above it the digit that some have in place of a register. */
enum wg_x86_scalar {
    WG_MOV           = 0x8b,
    WG_LEA           = 0x8d,
    WG_AND_IN        = 0x23,
    WG_XOR_IN        = 0x33,
    WG_XOR_OUT       = 0x31,
    WG_CMP           = 0x3b,
    WG_ADD_IMMEDIATE = 0x081,
    WG_AND_IMMEDIATE = 0x481,
    WG_CMP_IMMEDIATE = 0x781,
    WG_SHL_IMMEDIATE = 0x4c1,
    WG_JMP           = 0x4ff,
};
/* clang-format on */

enum wg_x86_condition {
    WG_IF_BELOW = 2,
    WG_IF_NOT_BELOW = 3,
    WG_IF_EQUAL = 4,
    WG_IF_NOT_EQUAL = 5,
};

struct wg_x86 {
    WG_ARRAY(uint8_t) code;
    unsigned vector_size; /* 32 or 64 */
};

void wg_x86_add(struct wg_x86 *x86, const void *bytes, size_t size);

/* An immediate, where it has one, is for the caller to add. */
void wg_x86_vector(struct wg_x86 *x86, enum wg_x86_vector instruction, unsigned result,
                   unsigned first, struct wg_x86_operand second);

/* Gives -1 or 0 in each element. Only vcmpps takes the predicate. */
void wg_x86_compare(struct wg_x86 *x86, enum wg_x86_vector instruction, unsigned result,
                    unsigned first, struct wg_x86_operand second, uint8_t predicate);

/* Puts words of `with` where the vector has NaNs. It may overwrite `spare`. */
void wg_x86_replace_nans(struct wg_x86 *x86, unsigned vector, struct wg_x86_operand with,
                         unsigned spare);

/* As wg_x86_jump_if, if none of the vectors has a NaN. It may overwrite `spare` and the next. */
size_t wg_x86_jump_if_no_nans(struct wg_x86 *x86, const unsigned *vectors, size_t count,
                              unsigned spare);

/* With AVX-512 only. The first reads 16 bits; the second loads the words whose bits were clear. */
void wg_x86_note_clear_bits(struct wg_x86 *x86, struct wg_x86_operand bits);
void wg_x86_load_noted_words(struct wg_x86 *x86, unsigned vector, struct wg_x86_operand from);

/* Leaves the sign bits of a vector's words in eax. */
void wg_x86_take_signs(struct wg_x86 *x86, unsigned vector);

/* `size` is 4 or 8. */
void wg_x86_scalar(struct wg_x86 *x86, enum wg_x86_scalar instruction, unsigned size, unsigned reg,
                   struct wg_x86_operand operand);
void wg_x86_immediate(struct wg_x86 *x86, enum wg_x86_scalar instruction, unsigned size,
                      struct wg_x86_operand operand, uint32_t value);

/* Of a place in the code. */
void wg_x86_load_address(struct wg_x86 *x86, enum wg_x86_general reg, size_t place);

/* Gives what wg_x86_land takes, to make the jump go to the end of the code as it then is. */
size_t wg_x86_jump_if(struct wg_x86 *x86, enum wg_x86_condition condition);
void wg_x86_land(struct wg_x86 *x86, size_t jump);

/* Overwrites rax. */
void wg_x86_jump_far(struct wg_x86 *x86, uintptr_t address);
void wg_x86_clear_upper_halves(struct wg_x86 *x86);
void wg_x86_return(struct wg_x86 *x86);
