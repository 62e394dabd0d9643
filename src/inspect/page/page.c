#include "inspect/page/page.h"

#include "inspect/explain/describe.h"
#include "inspect/page/document.h"

/* A kernel's block in the making. */
struct sheet {
    const struct wg_question *question;
    json_t *index, *ptx, *sass;
    struct wg_page_sources sources;
    struct wg_arena arena;
};

json_t *wg_page_index(struct wg_page *page)
{
    if (!page->index)
        page->index = json_pack("{s:[], s:{}, s:{}}", "kernels", "ptx", "sass");
    return page->index;
}

/* Rows are kept as columns, in which like stands beside like and deflates better. */
static void add_cell(json_t *table, const char *column, json_t *value)
{
    json_t *cells = json_object_get(table, column);
    json_array_append_new(cells ? cells : wg_json_add_array(table, column), value);
}

static size_t count_rows(const json_t *table)
{
    return json_array_size(json_object_get(table, "text"));
}

static void add_row(json_t *table, const char *kind, const char *text, long frame)
{
    add_cell(table, "kind", json_string(kind));
    add_cell(table, "text", wg_page_string(wg_view_of(text)));
    add_cell(table, "frame", json_integer(frame));
}

static void explain(struct sheet *sheet, enum wg_language language, const char *instruction)
{
    json_t *forms = json_object_get(sheet->index, language == WG_LANGUAGE_PTX ? "ptx" : "sass");
    struct wg_view form = wg_explanation_find_form(instruction);
    const char *key = wg_arena_strndup(&sheet->arena, form.data, form.length);
    struct wg_explanation explanation;
    if (!json_object_get(forms, key) &&
        wg_explanation_read(language, form, &sheet->arena, &explanation))
        wg_json_set(forms, key, wg_describe_as_json(&explanation, &sheet->arena));
}

static long add_stack(struct sheet *sheet, struct wg_source_stack stack)
{
    return sheet->question->wants_source ? wg_page_sources_add(&sheet->sources, stack)
                                         : WG_NO_FRAME;
}

static void add_statements(struct sheet *sheet, const struct wg_listed_function *ptx)
{
    for (size_t i = 0; i < ptx->statements.count; i++) {
        const struct wg_statement *statement = &ptx->statements.items[i];
        long frame = add_stack(sheet, statement->stack);
        if (!sheet->question->wants_ptx)
            continue;
        const char *text = wg_arena_printf(
            &sheet->arena, "%*s%s", 2 * (int)WG_MIN(statement->indent, 8), "", statement->text);
        add_row(sheet->ptx, statement->is_instruction ? "code" : "aside", text, frame);
        if (statement->is_instruction)
            explain(sheet, WG_LANGUAGE_PTX, statement->text);
    }
}

/* The index of the statement that holds the line; -1 if it is not of this function. */
static long find_statement(const struct wg_listed_function *ptx, uint32_t line)
{
    if (!ptx || line < ptx->first_line || line > ptx->last_line)
        return -1;
    size_t low = 0, high = ptx->statements.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ptx->statements.items[middle].line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    /* Inline assembly has its braces on the line of its instruction. */
    while (low > 1 && !ptx->statements.items[low - 1].is_instruction &&
           ptx->statements.items[low - 2].line == line)
        low--;
    return (long)low - 1;
}

/* ptxas may inline one function of the PTX into another, so any of them may hold the line. */
long wg_page_ptx_row(const struct wg_shown_kernel *kernel, uint32_t line)
{
    long first_row = 0;
    for (size_t i = 0; i < kernel->function_count; i++) {
        const struct wg_listed_function *ptx = kernel->functions[i].ptx;
        if (!ptx)
            continue;
        first_row += i > 0; /* its heading */
        long statement = find_statement(ptx, line);
        if (statement >= 0)
            return first_row + statement;
        first_row += (long)ptx->statements.count;
    }
    return -1;
}

static void add_sass_row(struct sheet *sheet, const char *kind, const char *text, long frame,
                         uint64_t offset, long ptx_row)
{
    add_row(sheet->sass, kind, text, frame);
    add_cell(sheet->sass, "offset", json_integer((json_int_t)offset));
    add_cell(sheet->sass, "ptx", json_integer(sheet->question->wants_ptx ? ptx_row : -1));
}

static void add_instructions(struct sheet *sheet, const struct wg_shown_kernel *kernel,
                             struct wg_disassembly sass)
{
    for (size_t i = 0; i < sass.count; i++) {
        const struct wg_listed_instruction *instruction = &sass.instructions[i];
        long frame = add_stack(sheet, instruction->stack);
        if (!sheet->question->wants_sass)
            continue;
        if (instruction->label)
            add_sass_row(sheet, "label", instruction->label, WG_NO_FRAME, 0, -1);
        add_sass_row(sheet, instruction->is_padding || !instruction->is_known ? "aside" : "code",
                     instruction->text, frame, instruction->offset,
                     wg_page_ptx_row(kernel, instruction->ptx_line));
        explain(sheet, WG_LANGUAGE_SASS, instruction->text);
    }
}

static void add_function(struct sheet *sheet, const struct wg_shown_kernel *kernel, size_t index)
{
    const struct wg_shown_function *function = &kernel->functions[index];
    const char *name = wg_glossary_name(function->glossary, wg_view_of(function->symbol));
    if (index && function->ptx && sheet->question->wants_ptx)
        add_row(sheet->ptx, "heading", name, WG_NO_FRAME);
    if (function->ptx)
        add_statements(sheet, function->ptx);
    if (index && function->sass.count && sheet->question->wants_sass)
        add_sass_row(sheet, "heading", name, WG_NO_FRAME, 0, -1);
    add_instructions(sheet, kernel, function->sass);
}

static void add_resources(const struct wg_shown_kernel *shown, json_t *entry)
{
    const struct wg_compiled *compiled = shown->compiled;
    const struct wg_loadable *loadable = NULL;
    if (compiled->listing) {
        loadable = compiled->listing->loadable;
        wg_json_set_text(entry, "ptx_arch",
                         wg_image_name(WG_IMAGE_PTX, wg_loadable_ptx_arch(loadable)).text);
    }
    if (compiled->code)
        loadable = wg_machine_code_loadable(compiled->code);
    struct wg_resources resources;
    if (!wg_loadable_resources(loadable, shown->kernel->symbol, &resources))
        return;
    wg_json_set_text(entry, "sass_arch", wg_arch_name(wg_loadable_cubin_arch(loadable)).text);
    wg_json_set_number(entry, "registers", resources.registers);
    wg_json_set_number(entry, "shared", resources.shared);
    wg_json_set_number(entry, "stack", resources.stack);
    wg_json_set_number(entry, "size", resources.code_size);
}

static void add_entry(const struct wg_question *question, const struct wg_shown_kernel *shown,
                      json_t *entry)
{
    const struct wg_kernel *kernel = shown->kernel;
    wg_json_set_text(entry, "symbol", kernel->symbol);
    wg_json_set_text(entry, "name", kernel->name);
    wg_json_set_text(entry, "short_name", kernel->short_name);
    wg_json_set_text(entry, "object", question->path);
    wg_json_set_text(entry, "file", kernel->file);
    wg_json_set_number(entry, "line", kernel->line);
    add_resources(shown, entry);
}

static json_t *make_block(struct sheet *sheet, const struct wg_shown_kernel *kernel)
{
    sheet->ptx = json_object();
    sheet->sass = json_object();
    for (size_t i = 0; i < kernel->function_count; i++)
        add_function(sheet, kernel, i);

    json_t *block = json_object();
    if (count_rows(sheet->ptx))
        json_object_set(block, "ptx", sheet->ptx);
    if (count_rows(sheet->sass))
        json_object_set(block, "sass", sheet->sass);
    json_decref(sheet->ptx);
    json_decref(sheet->sass);

    json_t *notes = wg_json_add_array(block, "notes");
    for (size_t i = 0; i < kernel->note_count; i++)
        json_array_append_new(notes, wg_page_string(wg_view_of(kernel->notes[i])));
    const struct wg_listing *listing = kernel->compiled->listing;
    if (listing && sheet->question->wants_source && wg_loadable_ptx_is_embedded(listing->loadable))
        json_array_append_new(
            notes,
            json_string("the PTX is the cubin's own copy, whose source lines are approximate"));
    json_t *parameters = wg_json_add_array(block, "parameters");
    for (size_t i = 0; i < kernel->constants->parameter_count; i++) {
        const struct wg_parameter *parameter = &kernel->constants->parameters[i];
        json_t *object = wg_json_add_object(parameters);
        wg_json_set_text(object, "name", parameter->name);
        wg_json_set_text(object, "type", parameter->type);
        wg_json_set_number(object, "size", parameter->size);
    }
    return block;
}

enum wg_status wg_page_add_kernel(const struct wg_question *question,
                                  const struct wg_shown_kernel *kernel, struct wg_error *err,
                                  struct wg_answer *answer)
{
    struct wg_page *page = question->context;
    struct sheet sheet = {question, wg_page_index(page),
                          .sources = {.glossary = kernel->compiled->glossary}};
    json_t *entries = json_object_get(sheet.index, "kernels");
    json_t *block = make_block(&sheet, kernel), *entry = json_object();
    add_entry(question, kernel, entry);
    if (page->overlay)
        page->overlay(page->overlay_context, kernel, &sheet.sources, entry, block);
    wg_page_sources_write(&sheet.sources, answer, block);
    const char *id = wg_arena_printf(&sheet.arena, "kernel-%zu", json_array_size(entries));
    enum wg_status status = wg_document_add_block(&page->blocks, id, block, err);
    if (status == WG_OK)
        json_array_append(entries, entry);
    json_decref(entry);
    json_decref(block);
    wg_page_sources_clear(&sheet.sources);
    wg_arena_clear(&sheet.arena);
    return status;
}

enum wg_status wg_page_write(struct wg_page *page, struct wg_error *err, struct wg_text *out)
{
    struct wg_text index = {0};
    WG_TRY(wg_document_add_block(&index, "index", wg_page_index(page), err));
    wg_document_write(index.data, wg_text_string(&page->blocks), out);
    wg_text_clear(&index);
    return WG_OK;
}

void wg_page_clear(struct wg_page *page)
{
    json_decref(page->index);
    wg_text_clear(&page->blocks);
    *page = (struct wg_page){0};
}
