#include "cli/profile/tables.h"
#include "inspect/table.h"
#include "report/profile/advice.h"
#include "report/profile/figures.h"
#include "report/profile/remarks.h"
#include "report/source.h"

#include <stdlib.h>

enum {
    MOST_ADVICE = 5,
    MOST_ROWS = 10,
    MOST_RANGES = 12,
    MOST_SOURCE_BYTES = 160,
    LABEL_COUNT = 2, /* columns after the numbers */
    COLUMN_COUNT = WG_PROFILE_COLUMN_COUNT + LABEL_COUNT,
};

struct writer {
    const struct wg_profile *profile;
    struct wg_answer *answer;
    bool is_whole;
};

static void add_line(struct wg_answer *answer, const char *lead, enum wg_style style,
                     const char *text)
{
    wg_answer_add(answer, WG_PLAIN, lead);
    wg_answer_add(answer, style, text);
    wg_answer_end_line(answer);
}

static size_t shown_of(const struct writer *writer, size_t count, size_t most)
{
    return writer->is_whole ? count : WG_MIN(count, most);
}

static void add_rest(struct wg_answer *answer, size_t count, const char *noun)
{
    if (count)
        add_line(answer, "", WG_FAINT,
                 wg_arena_printf(&answer->arena, "and %s more %s%s; -o FILE.html or .txt has all",
                                 wg_figure_count(&answer->arena, count), noun, wg_plural(count)));
}

static void add_source(struct wg_answer *answer, const struct wg_profile_line *line)
{
    struct wg_arena *arena = &answer->arena;
    add_line(answer, "  --> ", WG_PLACE,
             wg_arena_printf(arena, "%s:%u", wg_source_short_path(line->file), line->line));
    struct wg_text source = {0};
    if (wg_frame_source(&(struct wg_frame){.file = line->file, .line = line->line}, &source)) {
        size_t shown = wg_source_clip(&source, MOST_SOURCE_BYTES);
        add_line(answer, "", WG_PLAIN,
                 wg_arena_printf(arena, "%5u | %.*s%s", line->line, (int)shown,
                                 wg_text_string(&source), shown < source.length ? "..." : ""));
    }
    wg_text_clear(&source);
    const char *caveat = wg_source_caveat(line->file);
    if (caveat)
        add_line(answer, "  note: ", WG_PLAIN,
                 wg_arena_printf(arena, "%s %s", basename(line->file), caveat));
}

static void add_advice(const struct writer *writer)
{
    struct wg_answer *answer = writer->answer;
    size_t count = writer->profile->advice.count, shown = shown_of(writer, count, MOST_ADVICE);
    for (size_t i = 0; i < shown; i++) {
        const struct wg_advice *advice = &writer->profile->advice.items[i];
        wg_answer_start_paragraph(answer);
        add_line(answer, "", WG_BOLD, wg_advice_message(advice, &answer->arena));
        if (advice->line->file)
            add_source(answer, advice->line);
        add_line(answer, "  ", WG_PLAIN, wg_advice_extent(advice, &answer->arena));
        add_line(answer, "  help: ", WG_PLAIN, wg_advice_help(advice));
    }
    if (shown < count)
        wg_answer_start_paragraph(answer);
    add_rest(answer, count - shown, "such line");
    if (!count)
        add_line(answer, "", WG_BOLD, "no line stands out as wasteful");
}

struct row {
    const uint64_t *counts;
    const char *labels[LABEL_COUNT];
    size_t order; /* among those of one weight */
    bool is_users;
};

static void add_table(const struct writer *writer, const struct wg_column labels[LABEL_COUNT],
                      const struct row *rows, size_t count, const char *noun)
{
    struct wg_answer *answer = writer->answer;
    struct wg_column columns[COLUMN_COUNT] = {0};
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        if (wg_column_is_used(column, writer->profile))
            columns[column] = (struct wg_column){wg_column_heading(column), true, WG_PLAIN};
    memcpy(columns + WG_PROFILE_COLUMN_COUNT, labels, LABEL_COUNT * sizeof *labels);

    size_t shown = shown_of(writer, count, MOST_ROWS);
    const char **cells = wg_arena_alloc(&answer->arena, shown * COLUMN_COUNT, sizeof(const char *));
    for (size_t i = 0; i < shown; i++) {
        const char **row = cells + i * COLUMN_COUNT;
        for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
            row[column] = wg_column_text(column, rows[i].counts, &answer->arena);
        memcpy(row + WG_PROFILE_COLUMN_COUNT, rows[i].labels, sizeof rows[i].labels);
    }
    wg_answer_start_paragraph(answer);
    wg_table_add(answer, columns, COLUMN_COUNT, cells, shown);
    add_rest(answer, count - shown, noun);
}

static void add_kernels(const struct writer *writer)
{
    static const struct wg_column labels[] = {{"launches", true, WG_PLAIN},
                                              {"kernel", false, WG_BOLD}};
    struct wg_arena *arena = &writer->answer->arena;
    size_t count = writer->profile->kernels.count;
    struct row *rows = wg_arena_alloc(arena, count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        const struct wg_profiled_kernel *kernel = writer->profile->kernels.items[i];
        rows[i] = (struct row){
            kernel->counts, {wg_figure_count(arena, kernel->launches), kernel->name}, .order = i};
    }
    add_table(writer, labels, rows, count, "kernel");
}

/* A library has thousands of lines, which would crowd out the few that the user can change. */
static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->is_users != b->is_users)
        return b->is_users - a->is_users;
    uint64_t x = wg_profile_weight(a->counts), y = wg_profile_weight(b->counts);
    return x != y ? WG_COMPARE(y, x) : WG_COMPARE(a->order, b->order);
}

static void add_lines(const struct writer *writer)
{
    static const struct wg_column labels[] = {{"line", false, WG_PLACE},
                                              {"kernel", false, WG_PLAIN}};
    WG_ARRAY(struct row) rows = {0};
    for (size_t k = 0; k < writer->profile->kernels.count; k++) {
        const struct wg_profiled_kernel *kernel = writer->profile->kernels.items[k];
        for (size_t i = 0; kernel->has_lines && i < kernel->lines.count; i++) {
            const struct wg_profile_line *line = kernel->lines.items[i];
            const char *place =
                line->file ? wg_answer_place(writer->answer, line->file, line->line) : "(no line)";
            struct row row = {
                line->counts, {place, kernel->name}, rows.count, line->file && !line->is_library};
            if (line->counts[WG_INSTRUCTIONS])
                WG_PUSH(&rows, row);
        }
    }
    if (rows.count) {
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
        add_table(writer, labels, rows.items, rows.count, "line");
    }
    free(rows.items);
}

static void add_never_ran(const struct writer *writer)
{
    struct wg_answer *answer = writer->answer;
    wg_names files = wg_remarks_never_ran(
        writer->profile, writer->is_whole ? SIZE_MAX : MOST_RANGES, &answer->arena);
    size_t shown = shown_of(writer, files.count, MOST_ROWS);
    if (shown)
        wg_answer_start_paragraph(answer);
    for (size_t i = 0; i < shown; i++)
        add_line(answer, "never ran: ", WG_PLACE, files.items[i]);
    add_rest(answer, files.count - shown, "file");
    free(files.items);
}

void wg_tabulate_counts(const struct wg_profile *profile, const struct wg_report *report,
                        bool is_whole, struct wg_answer *answer)
{
    struct writer writer = {profile, answer, is_whole};
    if (profile->kernels.count) {
        add_advice(&writer);
        add_kernels(&writer);
        add_lines(&writer);
        add_never_ran(&writer);
        wg_answer_start_paragraph(answer);
    }
    wg_names remarks = wg_remarks_summary(profile, report, &answer->arena);
    for (size_t i = 0; i < remarks.count; i++)
        add_line(answer, "warpglass: ", WG_PLAIN, remarks.items[i]);
    free(remarks.items);
}
