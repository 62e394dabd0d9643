#include "inspect/layout.h"

#include "program/names.h"
#include "report/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    INDENT = 4,
    DEEPEST_INDENT = 8,
    LABEL_WIDTH = 2 * INDENT,
};

void wg_layout_note_source(struct wg_answer *answer, const char *file, bool has_lines)
{
    const char *caveat = wg_source_caveat(file);
    if (!caveat && !has_lines)
        caveat = access(file, R_OK) == 0 ? "has changed since the build"
                                         : "is not here, so its lines are left blank";
    if (caveat)
        wg_answer_note(answer, "the source file %s %s", file, caveat);
}

/* Without its indentation. If it cannot be read, it is "" and there is a note. */
static const char *source_line(struct wg_layout *layout, const struct wg_source_frame *frame)
{
    uint64_t key[] = {wg_hash(0, frame->file, strlen(frame->file)), frame->line};
    void **slot = wg_map_slot(&layout->source_lines, key, sizeof key);
    if (*slot)
        return *slot;
    struct wg_text text = {0};
    bool is_found =
        wg_frame_source(&(struct wg_frame){.file = frame->file, .line = frame->line}, &text);
    wg_layout_note_source(layout->answer, frame->file, is_found);
    const char *line = wg_text_string(&text);
    *slot = wg_arena_strdup(&layout->answer->arena, line + strspn(line, " \t"));
    wg_text_clear(&text);
    return *slot;
}

static const char *function_name(const struct wg_shown_function *function,
                                 const struct wg_source_frame *frame)
{
    return frame->function ? wg_glossary_name(function->glossary, wg_view_of(frame->function)) : "";
}

static bool is_placed(const struct wg_source_frame *frame)
{
    return frame->file && frame->line;
}

/* A line of text: a source line, a PTX statement or a machine instruction. */
struct row {
    const struct wg_source_frame *frame;
    bool is_inlined;
    const char *place;
    const struct wg_statement *statement;
    const struct wg_listed_instruction *instruction;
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

/* Rows in the making. */
struct page {
    struct wg_layout *layout;
    row_array rows;
    struct wg_source_stack source; /* the latest that was shown */
};

static void turn_to(struct page *page, struct wg_source_stack source)
{
    if (!page->layout->question->wants_source || !source.count)
        return;
    add_source_rows(page->layout, source, page->source, &page->rows);
    page->source = source;
}

static void add_instruction_row(struct page *page, const struct wg_listed_instruction *instruction)
{
    WG_PUSH(&page->rows, (struct row){.place = "", .instruction = instruction});
}

static bool came_from(const struct wg_listed_instruction *instruction,
                      const struct wg_listed_function *ptx)
{
    return ptx && instruction->ptx_line >= ptx->first_line &&
           instruction->ptx_line <= ptx->last_line;
}

static int compare_origins(const void *a, const void *b)
{
    const struct wg_listed_instruction *first = a, *second = b;
    if (first->ptx_line != second->ptx_line)
        return first->ptx_line < second->ptx_line ? -1 : 1;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/*
 * ptxas shuffles the lines' instructions, so with PTX they read best in its order, each under its
 * statement. `sorted` has those that came from it, by line.
 */
static void add_ptx_rows(struct page *page, const struct wg_listed_function *ptx,
                         struct wg_disassembly sorted)
{
    for (size_t i = 0, next = 0; i < ptx->statements.count; i++) {
        const struct wg_statement *statement = &ptx->statements.items[i];
        turn_to(page, statement->stack);
        if (page->layout->question->wants_ptx)
            WG_PUSH(&page->rows, (struct row){.place = "", .statement = statement});
        uint32_t end = i + 1 < ptx->statements.count ? statement[1].line : UINT32_MAX;
        while (next < sorted.count && sorted.instructions[next].ptx_line < end)
            add_instruction_row(page, &sorted.instructions[next++]);
    }
}

static struct wg_disassembly sort_by_origin(const struct wg_shown_function *function,
                                            struct wg_arena *arena)
{
    struct wg_disassembly sorted = {
        .instructions = wg_arena_alloc(arena, function->sass.count, sizeof *sorted.instructions)};
    for (size_t i = 0; i < function->sass.count; i++)
        if (came_from(&function->sass.instructions[i], function->ptx))
            sorted.instructions[sorted.count++] = function->sass.instructions[i];
    if (sorted.count)
        qsort(sorted.instructions, sorted.count, sizeof *sorted.instructions, compare_origins);
    return sorted;
}

/* The instructions that stand under no PTX come last, in their own order and with their source. */
static row_array make_rows(struct wg_layout *layout, const struct wg_shown_function *function,
                           struct wg_arena *arena)
{
    struct page page = {.layout = layout};
    if (function->ptx)
        add_ptx_rows(&page, function->ptx, sort_by_origin(function, arena));
    page.source = (struct wg_source_stack){0};
    for (size_t i = 0; i < function->sass.count; i++) {
        const struct wg_listed_instruction *instruction = &function->sass.instructions[i];
        if (came_from(instruction, function->ptx))
            continue;
        turn_to(&page, instruction->stack);
        add_instruction_row(&page, instruction);
    }
    if (!layout->question->wants_ptx && !function->sass.count)
        sort_source_rows(&page.rows);
    return page.rows;
}

static void add_source(struct wg_layout *layout, const struct wg_shown_function *function,
                       const struct row *row)
{
    struct wg_answer *answer = layout->answer;
    const char *text = source_line(layout, row->frame);
    wg_answer_pad(answer, *text != '\0');
    wg_answer_add(answer, WG_SOURCE, text);
    if (!row->is_inlined)
        return;
    const char *name = function_name(function, row->frame);
    wg_answer_pad(answer, 2);
    wg_answer_add(answer, WG_FAINT,
                  wg_arena_printf(&answer->arena, "[inlined%s%s]", *name ? " " : "", name));
}

static void add_statement(struct wg_answer *answer, const struct wg_statement *statement)
{
    wg_answer_pad(answer, INDENT * (size_t)WG_MIN(statement->indent, DEEPEST_INDENT));
    wg_answer_add(answer, statement->is_instruction ? WG_PLAIN : WG_FAINT, statement->text);
}

static void add_instruction(struct wg_answer *answer,
                            const struct wg_listed_instruction *instruction)
{
    size_t filled = 0;
    if (instruction->label) {
        wg_answer_add(answer, WG_FAINT, instruction->label);
        wg_answer_add(answer, WG_FAINT, ": ");
        filled = strlen(instruction->label) + strlen(": ");
    }
    wg_answer_pad(answer, LABEL_WIDTH - WG_MIN(filled, LABEL_WIDTH));
    wg_answer_add(answer, instruction->is_padding ? WG_FAINT : WG_MACHINE, instruction->text);
}

void wg_layout_text(struct wg_layout *layout, const struct wg_shown_function *function)
{
    struct wg_answer *answer = layout->answer;
    struct wg_arena arena = {0};
    row_array rows = make_rows(layout, function, &arena);
    size_t gutter = 0;
    for (size_t i = 0; i < rows.count; i++) {
        struct row *row = &rows.items[i];
        if (row->instruction)
            row->place = wg_arena_printf(&arena, "+0x%04" PRIx64, row->instruction->offset);
        gutter = WG_MAX(gutter, wg_answer_width(row->place));
    }

    for (size_t i = 0; i < rows.count; i++) {
        const struct row *row = &rows.items[i];
        if (gutter) {
            wg_answer_pad(answer, gutter - wg_answer_width(row->place));
            wg_answer_add(answer, row->instruction ? WG_FAINT : WG_PLACE, row->place);
            wg_answer_add(answer, WG_PLACE, row->frame ? " |" : " | ");
        }
        if (row->statement)
            add_statement(answer, row->statement);
        else if (row->instruction)
            add_instruction(answer, row->instruction);
        else
            add_source(layout, function, row);
        wg_answer_end_line(answer);
    }
    free(rows.items);
    wg_arena_clear(&arena);
}

static void add_json_stack(struct wg_layout *layout, const struct wg_shown_function *function,
                           struct wg_source_stack stack, json_t *entry)
{
    json_t *frames = wg_json_add_array(entry, "stack");
    for (const struct wg_source_frame *frame = stack.frames; frame < stack.frames + stack.count;
         frame++) {
        json_t *object = wg_json_add_object(frames);
        wg_json_set_text(object, "function", function_name(function, frame));
        if (!is_placed(frame))
            continue;
        wg_json_set_text(object, "file", frame->file);
        wg_json_set_number(object, "line", frame->line);
        wg_json_set_text(object, "source", source_line(layout, frame));
    }
}

static void add_json_statement(struct wg_layout *layout, const struct wg_shown_function *function,
                               const struct wg_statement *statement, json_t *statements)
{
    bool has_source = layout->question->wants_source && statement->stack.count;
    if (!has_source && !layout->question->wants_ptx)
        return;
    json_t *entry = wg_json_add_object(statements);
    wg_json_set_number(entry, "ptx_line", statement->line);
    if (layout->question->wants_ptx)
        wg_json_set_text(entry, "ptx", statement->text);
    if (has_source)
        add_json_stack(layout, function, statement->stack, entry);
}

static void add_json_instruction(struct wg_layout *layout, const struct wg_shown_function *function,
                                 const struct wg_listed_instruction *instruction,
                                 json_t *instructions)
{
    json_t *entry = wg_json_add_object(instructions);
    wg_json_set_number(entry, "offset", instruction->offset);
    wg_json_set_text(entry, "label", instruction->label);
    wg_json_set_text(entry, "sass", instruction->text);
    if (!instruction->is_known)
        wg_json_set(entry, "unknown", json_true());
    if (instruction->ptx_line)
        wg_json_set_number(entry, "ptx_line", instruction->ptx_line);
    if (layout->question->wants_source && instruction->stack.count)
        add_json_stack(layout, function, instruction->stack, entry);
}

void wg_layout_json(struct wg_layout *layout, const struct wg_shown_function *function,
                    json_t *functions)
{
    json_t *object = wg_json_add_object(functions);
    wg_json_set_text(object, "symbol", function->symbol);
    wg_json_set_text(object, "short_name",
                     wg_glossary_name(function->glossary, wg_view_of(function->symbol)));
    json_t *statements = wg_json_add_array(object, "statements");
    for (size_t i = 0; function->ptx && i < function->ptx->statements.count; i++)
        add_json_statement(layout, function, &function->ptx->statements.items[i], statements);
    if (!layout->question->wants_sass)
        return;
    json_t *instructions = wg_json_add_array(object, "instructions");
    for (size_t i = 0; i < function->sass.count; i++)
        add_json_instruction(layout, function, &function->sass.instructions[i], instructions);
}

void wg_layout_clear(struct wg_layout *layout)
{
    wg_map_clear(&layout->source_lines);
}
