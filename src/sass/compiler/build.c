/* Building the diagram from its leaves up, so that equal parts come out as equal bytes. */
#include "sass/compiler/tables.h"

#include <stdlib.h>

enum {
    WIDEST_SWITCH = 13,
    CASES_FOR_A_ROW = 16, /* how sparse a switch may be */
};

/* Rows that may still fit, once switches have looked at the bits of `decided`. */
struct candidates {
    const struct wg_sass_row **rows;
    size_t count;
    wg_sass_bits decided;
};

/* The offset of a record with these bytes, whose padding must be zero. */
static uint32_t store(struct wg_sass_builder *builder, const void *record, size_t size)
{
    void **offset = wg_map_slot(&builder->offsets, record, size);
    if (!*offset) {
        static const char zeros[WG_SASS_RECORD_ALIGNMENT];
        *offset = (void *)(uintptr_t)builder->bytes.length;
        wg_text_append(&builder->bytes, record, size);
        wg_text_append(&builder->bytes, zeros, wg_align_up(size, sizeof zeros) - size);
    }
    return (uint32_t)(uintptr_t)*offset;
}

static struct wg_sass_step end_step(struct wg_sass_builder *builder,
                                    const struct wg_sass_piece *piece, struct wg_sass_step step)
{
    const struct wg_sass_field *field = piece->field;
    if (field) {
        step.node = WG_SASS_NODE_VALUE;
        step.text[step.length++] = WG_SASS_VALUE_MARK;
        step.target = store(builder, field, sizeof *field + field->run_count * sizeof *field->runs);
    } else if (piece->table) {
        step.node = WG_SASS_NODE_TABLE;
        step.target = piece->table->root;
    }
    return step;
}

static uint32_t build_steps(struct wg_sass_builder *builder, const struct wg_sass_row *row)
{
    WG_ARRAY(struct wg_sass_step) steps = {0};
    for (size_t i = 0; i < row->piece_count; i++) {
        const struct wg_sass_piece *piece = &row->pieces[i];
        struct wg_view text = piece->text;
        for (bool is_done = false; !is_done;) {
            struct wg_sass_step step = {.node = WG_SASS_NODE_TEXT};
            step.length = WG_MIN(text.length, sizeof step.text);
            memcpy(step.text, text.data, step.length);
            is_done = text.length + (piece->field != NULL) <= sizeof step.text;
            step.is_last = is_done && i + 1 == row->piece_count;
            WG_PUSH(&steps, is_done ? end_step(builder, piece, step) : step);
            text = (struct wg_view){text.data + step.length, text.length - step.length};
        }
    }
    uint32_t offset = store(builder, steps.items, steps.count * sizeof *steps.items);
    free(steps.items);
    return offset;
}

static uint32_t build_test(struct wg_sass_builder *builder, struct wg_sass_condition condition,
                           uint32_t if_met, uint32_t if_not)
{
    struct wg_sass_test test;
    memset(&test, 0, sizeof test);
    test.node = condition.wants_one_bit ? WG_SASS_NODE_ONE_BIT : WG_SASS_NODE_EQUALS;
    test.next[!condition.is_negated] = if_met;
    test.next[condition.is_negated] = if_not;
    for (unsigned half = 0; half < 2; half++) {
        test.mask[half] = (uint64_t)(condition.mask >> 64 * half);
        test.value[half] = (uint64_t)(condition.value >> 64 * half);
    }
    return store(builder, &test, sizeof test);
}

/* Tries the rows one after another. */
static uint32_t build_tests(struct wg_sass_builder *builder, struct candidates candidates)
{
    uint32_t rest = 0;
    for (size_t i = candidates.count; i--;) {
        const struct wg_sass_row *row = candidates.rows[i];
        uint32_t next = row->steps;
        for (size_t other = 0; other < row->other_count; other++)
            next = build_test(builder, row->others[other], next, rest);
        struct wg_sass_condition open = {.mask = row->mask & ~candidates.decided};
        open.value = row->value & open.mask;
        rest = open.mask ? build_test(builder, open, next, rest) : next;
    }
    return rest;
}

/* For each bit, how many rows ask for 0 and for 1. */
struct census {
    size_t asks[WG_SASS_WORD_BITS][2];
};

static size_t askers(const struct census *census, unsigned bit)
{
    return census->asks[bit][0] + census->asks[bit][1];
}

static bool divides(const struct census *census, unsigned bit)
{
    return census->asks[bit][0] && census->asks[bit][1];
}

/* The run to switch on: the most bits that most rows ask about and disagree on. Empty if none. */
static struct wg_sass_run choose_run(struct candidates candidates)
{
    struct census census = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const struct wg_sass_row *row = candidates.rows[i];
        wg_sass_bits open = row->mask & ~candidates.decided;
        for (unsigned bit = 0; bit < WG_SASS_WORD_BITS && open >> bit; bit++)
            census.asks[bit][(size_t)(row->value >> bit & 1)] += (size_t)(open >> bit & 1);
    }
    size_t most = 0;
    for (unsigned bit = 0; bit < WG_SASS_WORD_BITS; bit++)
        if (divides(&census, bit))
            most = WG_MAX(most, askers(&census, bit));

    struct wg_sass_run best = {0};
    for (unsigned start = 0, best_score = 0; start < WG_SASS_WORD_BITS; start++) {
        unsigned room = WG_MIN(WIDEST_SWITCH, 64 - start % 64), score = 0;
        for (unsigned count = 1; count <= room && divides(&census, start); count++) {
            unsigned bit = start + count - 1;
            if (2 * askers(&census, bit) <= most || 1u << count > CASES_FOR_A_ROW * most)
                break;
            score += divides(&census, bit) ? askers(&census, bit) : 0;
            if (score > best_score) {
                best_score = score;
                best = (struct wg_sass_run){start, count};
            }
        }
    }
    return best;
}

static uint32_t build_choice(struct wg_sass_builder *builder, struct candidates candidates)
{
    struct wg_sass_run run =
        candidates.count > 1 ? choose_run(candidates) : (struct wg_sass_run){0};
    if (!run.count)
        return build_tests(builder, candidates);

    size_t size = sizeof(struct wg_sass_switch) + (sizeof(uint32_t) << run.count);
    struct wg_sass_switch *choice = wg_alloc(1, size);
    choice->node = WG_SASS_NODE_SWITCH;
    choice->half = run.start / 64;
    choice->shift = run.start % 64;
    choice->mask = wg_sass_ones(run.count);

    wg_sass_bits mask = (wg_sass_bits)choice->mask << run.start;
    struct candidates left = {wg_alloc(candidates.count, sizeof(void *)), 0,
                              candidates.decided | mask};
    for (uint32_t number = 0; number <= choice->mask; number++) {
        wg_sass_bits value = (wg_sass_bits)number << run.start;
        left.count = 0;
        for (size_t i = 0; i < candidates.count; i++)
            if (!((candidates.rows[i]->value ^ value) & candidates.rows[i]->mask & mask))
                left.rows[left.count++] = candidates.rows[i];
        choice->next[number] = build_choice(builder, left);
    }
    uint32_t offset = store(builder, choice, size);
    free(left.rows);
    free(choice);
    return offset;
}

static enum wg_status build_table(struct wg_sass_builder *builder, const struct wg_sass_file *file,
                                  struct wg_sass_table *table, struct wg_error *err)
{
    if (table->is_built)
        return WG_OK;
    table->is_being_built = true;
    for (size_t i = 0; i < table->rows.count; i++) {
        struct wg_sass_row *row = &table->rows.items[i];
        for (size_t piece = 0; piece < row->piece_count; piece++) {
            struct wg_sass_table *used = row->pieces[piece].table;
            if (used && used->is_being_built)
                return wg_sass_fail(err, file, row->line, "the table %s reaches itself",
                                    used->name);
            if (used)
                WG_TRY(build_table(builder, file, used, err));
        }
        row->steps = build_steps(builder, row);
    }

    struct candidates all = {wg_alloc(table->rows.count, sizeof(void *)), table->rows.count, 0};
    for (size_t i = 0; i < all.count; i++)
        all.rows[i] = &table->rows.items[i];
    table->root = build_choice(builder, all);
    free(all.rows);
    table->is_being_built = false;
    table->is_built = true;
    return WG_OK;
}

void wg_sass_builder_start(struct wg_sass_builder *out)
{
    *out = (struct wg_sass_builder){0};
    wg_text_append(&out->bytes, &(struct wg_sass_directory){0}, sizeof(struct wg_sass_directory));
}

enum wg_status wg_sass_builder_add(struct wg_sass_builder *builder, struct wg_sass_file *file,
                                   struct wg_error *err)
{
    for (size_t i = 0; i < file->tables.count; i++)
        WG_TRY(build_table(builder, file, file->tables.items[i], err));

    struct wg_sass_directory *directory = (void *)builder->bytes.data;
    const unsigned *sms = file->architectures.items;
    for (size_t i = 0; i < file->architectures.count; i++)
        if (directory->decoders[sms[i]].root)
            return wg_sass_fail(err, file, file->architectures_line,
                                "another file is for sm_%u too", sms[i]);
    for (size_t i = 0; i < file->architectures.count; i++)
        directory->decoders[sms[i]].root = file->tables.items[0]->root;
    return WG_OK;
}

void wg_sass_builder_clear(struct wg_sass_builder *builder)
{
    wg_text_clear(&builder->bytes);
    wg_map_clear(&builder->offsets);
}
