#include "inspect/layout.h"

#include "program/names.h"
#include "report/source.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    INDENT = 4,
    DEEPEST_INDENT = 8,
};

/* Without its indentation. If it cannot be read, it is "" and there is a note. */
static const char *source_line(struct wg_layout *layout, const struct wg_source_frame *frame)
{
    uint64_t key[] = {wg_hash(0, frame->file, strlen(frame->file)), frame->line};
    void **slot = wg_map_slot(&layout->source_lines, key, sizeof key);
    if (*slot)
        return *slot;
    struct wg_text text = {0};
    if (!wg_frame_source(&(struct wg_frame){.file = frame->file, .line = frame->line}, &text))
        wg_answer_note(layout->answer, "the source file %s %s", frame->file,
                       access(frame->file, R_OK) == 0 ? "has changed since the build"
                                                      : "is not here, so its lines are left blank");
    const char *line = wg_text_string(&text);
    *slot = wg_arena_strdup(&layout->answer->arena, line + strspn(line, " \t"));
    wg_text_clear(&text);
    return *slot;
}

static const char *function_name(struct wg_listing *listing, const struct wg_source_frame *frame)
{
    return frame->function ? wg_listing_name(listing, wg_view_of(frame->function)) : "";
}

static bool is_placed(const struct wg_source_frame *frame)
{
    return frame->file && frame->line;
}

/* A line of text: a source line, or else a PTX statement. */
struct row {
    const struct wg_source_frame *frame;
    bool is_inlined;
    const char *place;
    const struct wg_statement *statement;
};

typedef WG_ARRAY(struct row) row_array;

static int compare_places(const struct wg_source_frame *a, const struct wg_source_frame *b)
{
    int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* How many frames, from the outermost on, the two stacks have in common. */
static size_t count_common(struct wg_source_stack a, struct wg_source_stack b)
{
    size_t common = 0;
    while (common < WG_MIN(a.count, b.count) &&
           compare_places(&a.frames[a.count - 1 - common], &b.frames[b.count - 1 - common]) == 0)
        common++;
    return common;
}

/* The calls that lead to the line come first, but for those just shown and a library's inner ones.
 */
static void add_source_rows(struct wg_layout *layout, struct wg_source_stack stack,
                            struct wg_source_stack before, row_array *rows)
{
    size_t common = count_common(stack, before);
    if (common == stack.count && common == before.count)
        return;
    for (size_t i = WG_MAX(stack.count - common, 1); i-- > 0;) {
        const struct wg_source_frame *frame = &stack.frames[i];
        if (!is_placed(frame) || (i && frame->function && wg_name_is_library(frame->function)))
            continue;
        WG_PUSH(rows,
                (struct row){.frame = frame,
                             .is_inlined = i + 1 < stack.count,
                             .place = wg_answer_place(layout->answer, frame->file, frame->line)});
    }
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *first = a, *second = b;
    int order = compare_places(first->frame, second->frame);
    return order ? order : first->is_inlined - second->is_inlined;
}

/* With no PTX between them, source lines read best once each and in their own order. */
static void sort_source_rows(row_array *rows)
{
    if (!rows->count)
        return;
    qsort(rows->items, rows->count, sizeof *rows->items, compare_rows);
    size_t kept = 1;
    for (size_t i = 1; i < rows->count; i++)
        if (compare_places(rows->items[i].frame, rows->items[kept - 1].frame) != 0)
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

static row_array make_rows(struct wg_layout *layout, const struct wg_listed_function *function)
{
    row_array rows = {0};
    struct wg_source_stack before = {0};
    for (size_t i = 0; i < function->statements.count; i++) {
        const struct wg_statement *statement = &function->statements.items[i];
        if (layout->question->wants_source && statement->stack.count) {
            add_source_rows(layout, statement->stack, before, &rows);
            before = statement->stack;
        }
        if (layout->question->wants_ptx)
            WG_PUSH(&rows, (struct row){.place = "", .statement = statement});
    }
    if (!layout->question->wants_ptx)
        sort_source_rows(&rows);
    return rows;
}

static void add_source(struct wg_layout *layout, struct wg_listing *listing, const struct row *row)
{
    struct wg_answer *answer = layout->answer;
    const char *text = source_line(layout, row->frame);
    wg_answer_pad(answer, *text != '\0');
    wg_answer_add(answer, WG_SOURCE, text);
    if (!row->is_inlined)
        return;
    const char *name = function_name(listing, row->frame);
    wg_answer_pad(answer, 2);
    wg_answer_add(answer, WG_FAINT,
                  wg_arena_printf(&answer->arena, "[inlined%s%s]", *name ? " " : "", name));
}

static void add_statement(struct wg_answer *answer, const struct wg_statement *statement)
{
    wg_answer_pad(answer, INDENT * (size_t)WG_MIN(statement->indent, DEEPEST_INDENT));
    wg_answer_add(answer, statement->is_instruction ? WG_PLAIN : WG_FAINT, statement->text);
}

void wg_layout_text(struct wg_layout *layout, struct wg_listing *listing,
                    const struct wg_listed_function *function)
{
    struct wg_answer *answer = layout->answer;
    row_array rows = make_rows(layout, function);
    size_t gutter = 0;
    for (size_t i = 0; i < rows.count; i++)
        gutter = WG_MAX(gutter, wg_answer_width(rows.items[i].place));

    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.items[i];
        if (gutter) {
            wg_answer_pad(answer, gutter - wg_answer_width(row->place));
            wg_answer_add(answer, WG_PLACE, row->place);
            wg_answer_add(answer, WG_PLACE, row->statement ? " | " : " |");
        }
        if (row->statement)
            add_statement(answer, row->statement);
        else
            add_source(layout, listing, row);
        wg_answer_end_line(answer);
    }
    free(rows.items);
}

static void add_json_stack(struct wg_layout *layout, struct wg_listing *listing,
                           struct wg_source_stack stack, json_t *statement)
{
    json_t *frames = wg_json_add_array(statement, "stack");
    for (const struct wg_source_frame *frame = stack.frames; frame < stack.frames + stack.count;
         frame++) {
        json_t *object = wg_json_add_object(frames);
        wg_json_set_text(object, "function", function_name(listing, frame));
        if (!is_placed(frame))
            continue;
        wg_json_set_text(object, "file", frame->file);
        wg_json_set_number(object, "line", frame->line);
        wg_json_set_text(object, "source", source_line(layout, frame));
    }
}

void wg_layout_json(struct wg_layout *layout, struct wg_listing *listing,
                    const struct wg_listed_function *function, json_t *functions)
{
    json_t *object = wg_json_add_object(functions);
    wg_json_set_text(object, "symbol", function->symbol);
    wg_json_set_text(object, "short_name", function->name);
    json_t *statements = wg_json_add_array(object, "statements");
    for (size_t i = 0; i < function->statements.count; i++) {
        const struct wg_statement *statement = &function->statements.items[i];
        bool has_source = layout->question->wants_source && statement->stack.count;
        if (!has_source && !layout->question->wants_ptx)
            continue;
        json_t *entry = wg_json_add_object(statements);
        wg_json_set_number(entry, "ptx_line", statement->line);
        if (layout->question->wants_ptx)
            wg_json_set_text(entry, "ptx", statement->text);
        if (has_source)
            add_json_stack(layout, listing, statement->stack, entry);
    }
}

void wg_layout_clear(struct wg_layout *layout)
{
    wg_map_clear(&layout->source_lines);
}
