#include "sass/diagram.h"

static const void *record(uint32_t offset)
{
    return wg_sass_diagram + offset;
}

static bool holds(const struct wg_sass_test *test, const uint64_t halves[2])
{
    uint64_t low = halves[0] & test->mask[0], high = halves[1] & test->mask[1];
    if (test->node == WG_SASS_NODE_ONE_BIT)
        return wg_sass_has_one_bit((wg_sass_bits)high << 64 | low);
    return ((low ^ test->value[0]) | (high ^ test->value[1])) == 0;
}

/* The first step of the row that fits; NULL if none does. */
static const struct wg_sass_step *find_row(uint32_t at, const uint64_t halves[2])
{
    while (at) {
        if (wg_sass_diagram[at] >= WG_SASS_NODE_TEXT)
            return record(at);
        if (wg_sass_diagram[at] == WG_SASS_NODE_SWITCH) {
            const struct wg_sass_switch *choice = record(at);
            at = choice->next[halves[choice->half] >> choice->shift & choice->mask];
        } else {
            const struct wg_sass_test *test = record(at);
            at = test->next[holds(test, halves)];
        }
    }
    return NULL;
}

static uint64_t gather(const struct wg_sass_field *field, const struct wg_sass_word *word)
{
    wg_sass_bits bits = (wg_sass_bits)word->high << 64 | word->low;
    uint64_t gathered = 0;
    for (unsigned i = 0, width = 0; i < field->run_count; width += field->runs[i++].count) {
        struct wg_sass_run run = field->runs[i];
        gathered |= ((uint64_t)(bits >> run.start) & wg_sass_ones(run.count)) << width;
    }
    return gathered ^ field->invert;
}

static struct wg_sass_value evaluate(const struct wg_sass_field *field,
                                     const struct wg_sass_word *word)
{
    enum wg_sass_format format = field->format;
    uint64_t number = gather(field, word), sign = UINT64_C(1) << (field->width - 1);
    if ((format == WG_SASS_R || format == WG_SASS_UR) && number == wg_sass_ones(field->width))
        return (struct wg_sass_value){format, WG_SASS_ZERO_REGISTER};
    if (format == WG_SASS_SIGNED || format == WG_SASS_TARGET)
        number = (number ^ sign) - sign;
    number *= field->factor;
    if (format == WG_SASS_TARGET)
        number += word->address + (word->is_wide ? 16 : 8);
    return (struct wg_sass_value){format, (int64_t)number};
}

/* Adds a table's text and values. False if the word is unknown to it, or they have no room. */
static bool spell(uint32_t table, const uint64_t halves[2], struct wg_sass_instruction *out)
{
    for (const struct wg_sass_step *step = find_row(table, halves); step; step++) {
        size_t length = out->length;
        if (length + sizeof step->text > sizeof out->spelling)
            return false;
        memcpy(out->spelling + length, step->text, sizeof step->text);
        out->length = length + step->length;

        if (step->node == WG_SASS_NODE_VALUE) {
            if (out->value_count == WG_SASS_MAX_VALUES)
                return false;
            out->values[out->value_count++] = evaluate(record(step->target), &out->word);
        } else if (step->node == WG_SASS_NODE_TABLE && !spell(step->target, halves, out)) {
            return false;
        }
        if (step->is_last)
            return true;
    }
    return false;
}

/* Cuts an instruction's spelling into its parts. */
struct cutter {
    const char *text;
    size_t at, end, values;
};

/* Up to either of two characters. */
static inline struct wg_sass_part cut(struct cutter *cutter, char stop, char other_stop)
{
    size_t start = cutter->at, first_value = cutter->values;
    for (; cutter->at < cutter->end; cutter->at++) {
        char c = cutter->text[cutter->at];
        if (c == stop || c == other_stop)
            break;
        cutter->values += c == WG_SASS_VALUE_MARK;
    }
    return (struct wg_sass_part){start, cutter->at - start, first_value,
                                 cutter->values - first_value};
}

static bool skip(struct cutter *cutter, char c)
{
    bool is_there = cutter->at < cutter->end && cutter->text[cutter->at] == c;
    cutter->at += is_there;
    return is_there;
}

/* A comma with no space after it, as in {5,4}, is within an operand. */
static struct wg_sass_part cut_operand(struct cutter *cutter)
{
    struct wg_sass_part operand = cut(cutter, ',', ',');
    while (skip(cutter, ',') && !skip(cutter, ' ')) {
        struct wg_sass_part more = cut(cutter, ',', ',');
        operand.length += 1 + more.length;
        operand.value_count += more.value_count;
    }
    return operand;
}

static bool find_parts(struct wg_sass_instruction *out)
{
    while (out->length && out->spelling[out->length - 1] == ' ')
        out->length--;
    struct cutter cutter = {.text = out->spelling, .end = out->length};
    if (!out->length)
        return false;
    if (out->spelling[0] == '@')
        out->guard = cut(&cutter, ' ', ' ');
    skip(&cutter, ' ');
    out->opcode = cut(&cutter, '.', ' ');
    out->modifiers = cut(&cutter, ' ', ' ');
    skip(&cutter, ' ');
    while (cutter.at < cutter.end && out->operand_count < WG_SASS_MAX_OPERANDS)
        out->operands[out->operand_count++] = cut_operand(&cutter);
    return cutter.at == cutter.end;
}

static struct wg_sass_schedule read_schedule(const struct wg_sass_word *word)
{
    uint64_t bits = word->high >> (WG_SASS_SCHEDULE_BIT - 64);
    return (struct wg_sass_schedule){
        .stall = bits & 0xf,
        .yields = !(bits & 0x10),
        .write_barrier = bits >> 5 & 7,
        .read_barrier = bits >> 8 & 7,
        .wait_mask = bits >> 11 & 0x3f,
        .reuse = bits >> 17 & 0xf,
    };
}

static void clear_parts(struct wg_sass_instruction *out)
{
    out->guard = out->opcode = out->modifiers = (struct wg_sass_part){0};
    out->operand_count = out->value_count = out->length = 0;
}

void wg_sass_decode(const struct wg_sass_decoder *decoder, const struct wg_sass_word *word,
                    struct wg_sass_instruction *out)
{
    out->word = *word;
    out->schedule = read_schedule(word);
    clear_parts(out);
    const uint64_t halves[2] = {word->low, word->high};
    out->is_known = decoder && spell(decoder->root, halves, out) && find_parts(out);
    if (!out->is_known)
        clear_parts(out);
}
