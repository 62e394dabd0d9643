#include "cpu/native/x86.h"

#include <string.h>

enum {
    MASK = 1,       /* k1 */
    NOTED_MASK = 2, /* k2 */
    KMOVW = WG_X86_CODE(0, NP, 0F, 0x93),
    KMOVW_IN = WG_X86_CODE(0, NP, 0F, 0x90),
    KNOTW = WG_X86_CODE(0, NP, 0F, 0x44),
    KORTESTW = WG_X86_CODE(0, NP, 0F, 0x98),
    VTESTPS = WG_X86_CODE(0, 66, 0F38, 0x0e),
    VMOVMSKPS = WG_X86_CODE(0, NP, 0F, 0x50),
    VPMOVM2D = WG_X86_CODE(0, F3, 0F38, 0x38),
    VPMOVD2M = WG_X86_CODE(0, F3, 0F38, 0x39),
    VBLENDVPS = WG_X86_CODE(0, 66, 0F3A, 0x4a),
    W_BIT = 1 << 12,
    MASK_SHIFT = 13,
    UNDER_MASK = MASK << MASK_SHIFT,
    UNDER_NOTED_MASK = NOTED_MASK << MASK_SHIFT,
    /* For vcmpps. */
    IS_UNORDERED = 3,
    IS_ORDERED = 7,
};

#define ADD(x86, ...) wg_x86_add(x86, (uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

inline void wg_x86_add(struct wg_x86 *x86, const void *bytes, size_t size)
{
    x86->code.items =
        wg_array_reserve(x86->code.items, &x86->code.capacity, x86->code.count + size, 1);
    memcpy(x86->code.items + x86->code.count, bytes, size);
    x86->code.count += size;
}

/* No base of ours needs a SIB byte. EVEX counts a short offset in units of `scale`; 0 rules it out.
 */
static void add_operands(struct wg_x86 *x86, unsigned reg, struct wg_x86_operand operand, int scale)
{
    uint8_t both = (uint8_t)(reg % 8 << 3 | operand.reg % 8);
    int32_t units = scale ? operand.offset / scale : INT32_MAX;
    if (!operand.is_memory) {
        ADD(x86, 0xc0 | both);
    } else if (units == (int8_t)units && units * scale == operand.offset) {
        ADD(x86, 0x40 | both, (uint8_t)units);
    } else {
        ADD(x86, 0x80 | both);
        wg_x86_add(x86, &operand.offset, sizeof operand.offset);
    }
}

static void add_vector(struct wg_x86 *x86, unsigned code, unsigned size, unsigned result,
                       unsigned first, struct wg_x86_operand second)
{
    uint8_t registers =
        (uint8_t)((result / 8 << 7 | second.reg / 8U << 5) ^ 0xe0) | (code >> 8 & 3);
    /* Elsewhere VEX ignores W, but not all emulators do. */
    bool has_w = code & W_BIT && (size == 64 || code == WG_VPSLLVQ || code == WG_VPSRLVQ);
    uint8_t source = (uint8_t)((has_w ? 0x80 : 0) | (~first & 15) << 3 | (code >> 10 & 3));
    bool reads_less = code == WG_VPBROADCASTD || code == WG_VPMOVSXDQ || code == WG_VCVTDQ2PD;
    if (size == 64)
        ADD(x86, 0x62, registers | 0x10, source | 4, (uint8_t)(0x48 | code >> MASK_SHIFT),
            (uint8_t)code);
    else
        ADD(x86, 0xc4, registers, source | (size == 32 ? 4 : 0), (uint8_t)code);
    add_operands(x86, result, second, size < 64 ? 1 : reads_less ? 0 : 64);
}

void wg_x86_vector(struct wg_x86 *x86, enum wg_x86_vector instruction, unsigned result,
                   unsigned first, struct wg_x86_operand second)
{
    add_vector(x86, instruction, x86->vector_size, result, first, second);
}

void wg_x86_compare(struct wg_x86 *x86, enum wg_x86_vector instruction, unsigned result,
                    unsigned first, struct wg_x86_operand second, uint8_t predicate)
{
    bool has_masks = x86->vector_size == 64;
    wg_x86_vector(x86, instruction, has_masks ? MASK : result, first, second);
    if (instruction == WG_VCMPPS)
        ADD(x86, predicate);
    if (has_masks)
        add_vector(x86, VPMOVM2D | (instruction & W_BIT), 64, result, WG_X86_UNUSED,
                   wg_x86_register(MASK));
}

void wg_x86_replace_nans(struct wg_x86 *x86, unsigned vector, struct wg_x86_operand with,
                         unsigned spare)
{
    bool has_masks = x86->vector_size == 64;
    wg_x86_vector(x86, WG_VCMPPS, has_masks ? MASK : spare, vector, wg_x86_register(vector));
    ADD(x86, IS_UNORDERED);
    if (has_masks) {
        add_vector(x86, WG_VMOVUPS | UNDER_MASK, 64, vector, WG_X86_UNUSED, with);
    } else {
        add_vector(x86, VBLENDVPS, 32, vector, vector, with);
        ADD(x86, (uint8_t)(spare << 4));
    }
}

size_t wg_x86_jump_if_no_nans(struct wg_x86 *x86, const unsigned *vectors, size_t count,
                              unsigned spare)
{
    bool has_masks = x86->vector_size == 64;
    for (size_t i = 0; i < count; i += 2) {
        struct wg_x86_operand other = wg_x86_register(vectors[WG_MIN(i + 1, count - 1)]);
        if (has_masks) {
            add_vector(x86, WG_VCMPPS | (i ? UNDER_MASK : 0), 64, MASK, vectors[i], other);
            ADD(x86, IS_ORDERED);
            continue;
        }
        wg_x86_compare(x86, WG_VCMPPS, spare + (i > 0), vectors[i], other, IS_UNORDERED);
        if (i)
            wg_x86_vector(x86, WG_VPOR, spare, spare, wg_x86_register(spare + 1));
    }
    if (has_masks)
        add_vector(x86, KORTESTW, 16, MASK, WG_X86_UNUSED, wg_x86_register(MASK));
    else
        add_vector(x86, VTESTPS, 32, spare, WG_X86_UNUSED, wg_x86_register(spare));
    return wg_x86_jump_if(x86, has_masks ? WG_IF_BELOW : WG_IF_EQUAL);
}

void wg_x86_note_clear_bits(struct wg_x86 *x86, struct wg_x86_operand bits)
{
    add_vector(x86, KMOVW_IN, 16, NOTED_MASK, WG_X86_UNUSED, bits);
    add_vector(x86, KNOTW, 16, NOTED_MASK, WG_X86_UNUSED, wg_x86_register(NOTED_MASK));
}

void wg_x86_load_noted_words(struct wg_x86 *x86, unsigned vector, struct wg_x86_operand from)
{
    add_vector(x86, WG_VMOVUPS | UNDER_NOTED_MASK, 64, vector, WG_X86_UNUSED, from);
}

void wg_x86_take_signs(struct wg_x86 *x86, unsigned vector)
{
    if (x86->vector_size == 64) {
        add_vector(x86, VPMOVD2M, 64, MASK, WG_X86_UNUSED, wg_x86_register(vector));
        add_vector(x86, KMOVW, 16, WG_RAX, WG_X86_UNUSED, wg_x86_register(MASK));
    } else {
        add_vector(x86, VMOVMSKPS, 32, WG_RAX, WG_X86_UNUSED, wg_x86_register(vector));
    }
}

void wg_x86_scalar(struct wg_x86 *x86, enum wg_x86_scalar instruction, unsigned size, unsigned reg,
                   struct wg_x86_operand operand)
{
    uint8_t extension = (uint8_t)((size == 8 ? 8 : 0) | reg / 8 << 2 | operand.reg / 8U);
    if (extension)
        ADD(x86, 0x40 | extension);
    ADD(x86, (uint8_t)instruction);
    add_operands(x86, reg | instruction >> 8, operand, 1);
}

void wg_x86_immediate(struct wg_x86 *x86, enum wg_x86_scalar instruction, unsigned size,
                      struct wg_x86_operand operand, uint32_t value)
{
    wg_x86_scalar(x86, instruction, size, 0, operand);
    wg_x86_add(x86, &value, instruction == WG_SHL_IMMEDIATE ? 1 : sizeof value);
}

void wg_x86_load_address(struct wg_x86 *x86, enum wg_x86_general reg, size_t place)
{
    ADD(x86, (uint8_t)(0x48 | reg / 8 << 2), 0x8d, (uint8_t)(reg % 8 << 3 | 5));
    int32_t distance = (int32_t)(place - (x86->code.count + sizeof distance));
    wg_x86_add(x86, &distance, sizeof distance);
}

size_t wg_x86_jump_if(struct wg_x86 *x86, enum wg_x86_condition condition)
{
    ADD(x86, 0x0f, (uint8_t)(0x80 | condition), 0, 0, 0, 0);
    return x86->code.count;
}

void wg_x86_land(struct wg_x86 *x86, size_t jump)
{
    int32_t distance = (int32_t)(x86->code.count - jump);
    memcpy(x86->code.items + jump - sizeof distance, &distance, sizeof distance);
}

void wg_x86_jump_far(struct wg_x86 *x86, uintptr_t address)
{
    ADD(x86, 0x48, 0xb8);
    wg_x86_add(x86, &address, sizeof address);
    wg_x86_scalar(x86, WG_JMP, 4, 0, wg_x86_register(WG_RAX));
}

void wg_x86_clear_upper_halves(struct wg_x86 *x86)
{
    ADD(x86, 0xc5, 0xf8, 0x77);
}

void wg_x86_return(struct wg_x86 *x86)
{
    ADD(x86, 0xc3);
}
