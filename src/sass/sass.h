/*
 * Decoding SASS, the machine code of NVIDIA's GPUs, by the tables in tables/.
 *
 *     const struct wg_sass_decoder *decoder = wg_sass_decoder(90);
 *     struct wg_sass_walk walk = {.sm = 90, .code = section};
 *     struct wg_sass_word word;
 *     struct wg_sass_instruction instruction;
 *     while (wg_sass_next(&walk, &word)) {
 *         wg_sass_decode(decoder, &word, &instruction);
 *         wg_sass_print(&instruction, NULL, &text);
 *     }
 */
#pragma once

#include "base/text.h"

enum {
    WG_SASS_MAX_OPERANDS = 16,
    WG_SASS_MAX_VALUES = 24,
    WG_SASS_MAX_SPELLING = 240,
    WG_SASS_NO_BARRIER = 7,
    WG_SASS_VALUE_MARK = 1,
    WG_SASS_SCHEDULE_BIT = 105,
    WG_SASS_FIRST_WIDE_SM = 70, /* from here on an instruction has 16 bytes, not 8 */
};

/* Before sm_70, `low` is the instruction and `high` holds its share of a control word. */
struct wg_sass_word {
    uint64_t low, high;
    uint64_t address; /* its offset in the code */
    bool is_wide;     /* has 16 bytes */
};

struct wg_sass_walk {
    unsigned sm;
    struct wg_bytes code;
    size_t position; /* 0, or the address of any instruction */
};

/* Steps over control words. False at the end, or if only part of a word is left. */
bool wg_sass_next(struct wg_sass_walk *walk, struct wg_sass_word *out);

enum wg_sass_format {
    WG_SASS_R, /* registers, by number; RZ and URZ are WG_SASS_ZERO_REGISTER */
    WG_SASS_UR,
    WG_SASS_P, /* predicates, by number; PT and UPT are 7 */
    WG_SASS_UP,
    WG_SASS_B,
    WG_SASS_SB,
    WG_SASS_SR,
    WG_SASS_UNSIGNED,
    WG_SASS_SIGNED,
    WG_SASS_TARGET, /* an address in the same code */
    WG_SASS_F16,    /* floats, as their bits */
    WG_SASS_F32,
    WG_SASS_F64,
};

enum {
    WG_SASS_ZERO_REGISTER = -1,
    WG_SASS_TRUE_PREDICATE = 7,
};

struct wg_sass_value {
    enum wg_sass_format format;
    int64_t number;
};

/* A stretch of an instruction's `spelling`, and the run of its `values` that are marked there. */
struct wg_sass_part {
    uint8_t start, length;
    uint8_t first_value, value_count;
};

struct wg_sass_schedule {
    uint8_t stall; /* cycles */
    bool yields;
    uint8_t write_barrier, read_barrier; /* 0 to 5, or WG_SASS_NO_BARRIER */
    uint8_t wait_mask;                   /* a bit for each barrier */
    uint8_t reuse;                       /* a bit for each source slot */
};

struct wg_sass_instruction {
    struct wg_sass_word word;
    struct wg_sass_schedule schedule;
    bool is_known; /* if not, there are no parts and no values */

    struct wg_sass_part guard;     /* "@!P0"; empty if there is none */
    struct wg_sass_part opcode;    /* "LDG" */
    struct wg_sass_part modifiers; /* ".E.64" */
    struct wg_sass_part operands[WG_SASS_MAX_OPERANDS];
    uint8_t operand_count, value_count, length;
    struct wg_sass_value values[WG_SASS_MAX_VALUES];
    char spelling[WG_SASS_MAX_SPELLING]; /* the text, with WG_SASS_VALUE_MARK for each value */
};

/* The one for sm_NN, whatever its suffix; NULL if we have none. */
const struct wg_sass_decoder *wg_sass_decoder(unsigned sm);

/* Allocates nothing. To a NULL decoder every word is unknown. */
void wg_sass_decode(const struct wg_sass_decoder *decoder, const struct wg_sass_word *word,
                    struct wg_sass_instruction *out);

static inline struct wg_view wg_sass_spelling(const struct wg_sass_instruction *instruction,
                                              struct wg_sass_part part)
{
    return (struct wg_view){instruction->spelling + part.start, part.length};
}

static inline bool wg_sass_is(const struct wg_sass_instruction *instruction, const char *opcode)
{
    return wg_view_is(wg_sass_spelling(instruction, instruction->opcode), opcode);
}

enum wg_sass_operand_kind {
    WG_SASS_OPERAND_REGISTER,  /* -R5.reuse, UR4 */
    WG_SASS_OPERAND_PREDICATE, /* !P0, UPT */
    WG_SASS_OPERAND_IMMEDIATE, /* 0x10, 1.5 */
    WG_SASS_OPERAND_CONSTANT,  /* c[0x0][0x210], -c[0x3][R2+0x8] */
    WG_SASS_OPERAND_MEMORY,    /* [R2+0x4], desc[UR4][R2.64] */
    WG_SASS_OPERAND_TARGET,    /* of a branch or call; its one value is the address */
    WG_SASS_OPERAND_OTHER,     /* SR_TID.X, B0 */
};

enum wg_sass_operand_kind wg_sass_operand_kind(const struct wg_sass_instruction *instruction,
                                               size_t operand);

struct wg_sass_constant {
    unsigned bank;
    int64_t offset;
    bool is_indexed; /* a register other than RZ or URZ is added to the offset */
};

/* False unless the operand is a WG_SASS_OPERAND_CONSTANT. */
bool wg_sass_constant(const struct wg_sass_instruction *instruction, size_t operand,
                      struct wg_sass_constant *out);

/* Text to print instead of the usual; NULL leaves it. */
struct wg_sass_names {
    /* For a constant, this replaces only the c[..][..], so its sign and suffix stay. */
    const char *operands[WG_SASS_MAX_OPERANDS];
    const char *values[WG_SASS_MAX_VALUES];
};

/*
 * Adds "@P0 IADD3 R0, R1, 0x4, RZ" as NVIDIA's tools spell it, with no ";". As there, -0.0, an
 * infinity and a NaN have a space after them. An unknown word is "unknown 0x" and its hex. `names`
 * may be NULL.
 */
void wg_sass_print(const struct wg_sass_instruction *instruction, const struct wg_sass_names *names,
                   struct wg_text *out);
