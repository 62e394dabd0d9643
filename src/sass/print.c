#include "sass/digits.h"
#include "sass/sass.h"

#include <math.h>
#include <stdio.h>

enum {
    F64_FRACTION = 52,
    VALUE_ROOM = 32,
    LINE_ROOM = WG_SASS_MAX_SPELLING + WG_SASS_MAX_VALUES * VALUE_ROOM,
};

static char *put_text(char *at, const char *text)
{
    while (*text)
        *at++ = *text++;
    return at;
}

static char *put_register(char *at, const char *prefix, int64_t number)
{
    at = put_text(at, prefix);
    return number == WG_SASS_ZERO_REGISTER ? put_text(at, "Z") : wg_put_decimal(at, number);
}

static char *put_predicate(char *at, const char *prefix, int64_t number)
{
    at = put_text(at, prefix);
    return number == WG_SASS_TRUE_PREDICATE ? put_text(at, "T") : wg_put_decimal(at, number);
}

static char *put_signed(char *at, int64_t number)
{
    if (number < 0)
        return wg_put_hex(put_text(at, "-0x"), -(uint64_t)number, 1);
    return wg_put_hex(put_text(at, "0x"), number, 1);
}

static char *put_float(char *at, uint64_t bits, int exponent_bits, int fraction_bits)
{
    uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
    int top = (1 << exponent_bits) - 1, exponent = (int)(bits >> fraction_bits & top);
    bool is_negative = bits >> (exponent_bits + fraction_bits) & 1;
    if (exponent == top) {
        /* NVIDIA's tools call every NaN quiet, unless it is a double. */
        const char *nan = fraction & one / 2 || fraction_bits < F64_FRACTION ? "QNAN " : "SNAN ";
        return put_text(put_text(at, is_negative ? "-" : "+"), fraction ? nan : "INF ");
    }
    if (!exponent && !fraction)
        return put_text(at, is_negative ? "-0.0 " : "0");

    double size = ldexp((double)(exponent ? one | fraction : fraction),
                        WG_MAX(exponent, 1) - top / 2 - fraction_bits);
    return at +
           snprintf(at, VALUE_ROOM, size < 1e9 ? "%.20g" : "%.20e", is_negative ? -size : size);
}

static char *put_value(char *at, struct wg_sass_value value)
{
    switch (value.format) {
    case WG_SASS_R:
        return put_register(at, "R", value.number);
    case WG_SASS_UR:
        return put_register(at, "UR", value.number);
    case WG_SASS_P:
        return put_predicate(at, "P", value.number);
    case WG_SASS_UP:
        return put_predicate(at, "UP", value.number);
    case WG_SASS_B:
        return wg_put_decimal(put_text(at, "B"), value.number);
    case WG_SASS_SB:
        return wg_put_decimal(put_text(at, "SB"), value.number);
    case WG_SASS_SR:
        return wg_put_decimal(put_text(at, "SR"), value.number);
    case WG_SASS_UNSIGNED:
        return wg_put_hex(put_text(at, "0x"), value.number, 1);
    case WG_SASS_SIGNED:
    case WG_SASS_TARGET:
        return put_signed(at, value.number);
    case WG_SASS_F16:
        return put_float(at, value.number, 5, 10);
    case WG_SASS_F32:
        return put_float(at, value.number, 8, 23);
    case WG_SASS_F64:
        return put_float(at, value.number, 11, F64_FRACTION);
    }
    return at;
}

struct printer {
    const struct wg_sass_instruction *instruction;
    const struct wg_sass_names *names;
    size_t at, value; /* how far it has come in the spelling, and in the values */
    struct wg_text *out;
};

static void print_up_to(struct printer *printer, size_t end)
{
    const struct wg_sass_instruction *instruction = printer->instruction;
    char line[LINE_ROOM], *to = line;
    size_t value = printer->value;
    for (size_t at = printer->at; at < end; at++) {
        if (instruction->spelling[at] != WG_SASS_VALUE_MARK) {
            *to++ = instruction->spelling[at];
        } else if (printer->names && printer->names->values[value]) {
            wg_text_append(printer->out, line, to - line);
            wg_text_add(printer->out, printer->names->values[value++]);
            to = line;
        } else {
            to = put_value(to, instruction->values[value++]);
        }
    }
    wg_text_append(printer->out, line, to - line);
    printer->at = end;
    printer->value = value;
}

static void print_named_operand(struct printer *printer, size_t operand)
{
    const struct wg_sass_instruction *instruction = printer->instruction;
    struct wg_sass_part part = instruction->operands[operand];
    size_t start = part.start, end = start + part.length;
    if (wg_sass_operand_kind(instruction, operand) == WG_SASS_OPERAND_CONSTANT) {
        while (instruction->spelling[start] != 'c')
            start++;
        while (end > start && instruction->spelling[end - 1] != ']')
            end--;
    }
    print_up_to(printer, start);
    wg_text_add(printer->out, printer->names->operands[operand]);
    for (; printer->at < end; printer->at++)
        printer->value += instruction->spelling[printer->at] == WG_SASS_VALUE_MARK;
}

static void print_unknown(const struct wg_sass_word *word, struct wg_text *out)
{
    char line[2 * VALUE_ROOM], *to = put_text(line, "unknown 0x");
    if (word->is_wide)
        to = wg_put_hex_word(to, word->high);
    wg_text_append(out, line, wg_put_hex_word(to, word->low) - line);
}

void wg_sass_print(const struct wg_sass_instruction *instruction, const struct wg_sass_names *names,
                   struct wg_text *out)
{
    if (!instruction->is_known) {
        print_unknown(&instruction->word, out);
        return;
    }
    size_t start = instruction->guard.length ? 0 : instruction->opcode.start;
    struct printer printer = {instruction, names, start, 0, out};
    for (size_t i = 0; names && i < instruction->operand_count; i++)
        if (names->operands[i])
            print_named_operand(&printer, i);
    print_up_to(&printer, instruction->length);
}
