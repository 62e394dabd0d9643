#include "inspect/explain/describe.h"

#include "base/spelling.h"
#include "inspect/explain/example.h"

enum {
    LINE_WIDTH = 88,
    TERM_WIDTH = 20,
};

static bool is_ptx(const struct wg_opcode_text *opcode)
{
    return opcode->language == WG_LANGUAGE_PTX;
}

static const char *opcode_text(const struct wg_opcode_text *opcode, struct wg_arena *arena)
{
    if (!opcode->text)
        return "NVIDIA does not document this opcode, and we do not know what it does.";
    if (opcode->is_unlisted)
        return wg_arena_printf(arena, "%s NVIDIA does not document it; this is how ptxas uses it.",
                               opcode->text);
    return opcode->like
               ? wg_arena_printf(arena, "Like %s: %s %s", opcode->like, opcode->text, opcode->but)
               : opcode->text;
}

static struct wg_hint hint_at_modifier(const struct wg_opcode_text *opcode, const char *typed)
{
    struct wg_text choices = {0};
    for (const struct wg_modifier_text *row = NULL;
         (row = wg_reference_next_modifier(opcode, row));)
        if (!strpbrk(row->spellings, "*?["))
            wg_text_printf(&choices, "%s ", row->spellings);
    struct wg_hint hint = wg_hint_among(wg_view_of(typed), wg_text_string(&choices), ".");
    wg_text_clear(&choices);
    return hint;
}

static const char *word_text(const struct wg_opcode_text *opcode, const struct wg_word *word,
                             struct wg_arena *arena)
{
    if (word->text)
        return word->text;
    if (!is_ptx(opcode))
        return "NVIDIA does not document it, and we do not know its meaning";
    return wg_arena_printf(arena, "not a modifier that we know for this opcode%s",
                           hint_at_modifier(opcode, word->spelling).text);
}

/* But for the types, which fit any opcode. */
static const struct wg_modifier_text *next_own_modifier(const struct wg_opcode_text *opcode,
                                                        const struct wg_modifier_text *row)
{
    do
        row = wg_reference_next_modifier(opcode, row);
    while (row && strcmp(row->opcodes, "*") == 0);
    return row;
}

/* Such as ".row .col". */
static const char *dotted(const char *spellings, struct wg_arena *arena)
{
    struct wg_text text = {0};
    for (const char *at = spellings; *at; at++) {
        if (at == spellings || at[-1] == ' ')
            wg_text_add(&text, ".");
        if (wg_starts_with(at, "[1-9]*")) {
            wg_text_add(&text, "#");
            at += strlen("[1-9]");
        } else {
            wg_text_append(&text, at, 1);
        }
    }
    const char *kept = wg_arena_strdup(arena, wg_text_string(&text));
    wg_text_clear(&text);
    return kept;
}

static const char *spell(const struct wg_explanation *explanation, struct wg_arena *arena)
{
    struct wg_text text = {0};
    wg_explanation_spell(explanation, &text);
    const char *kept = wg_arena_strdup(arena, wg_text_string(&text));
    wg_text_clear(&text);
    return kept;
}

/* JSON. */

json_t *wg_describe_as_json(const struct wg_explanation *explanation, struct wg_arena *arena)
{
    const struct wg_opcode_text *opcode = &explanation->opcode;
    json_t *object = json_object();
    wg_json_set_text(object, "language", is_ptx(opcode) ? "ptx" : "sass");
    wg_json_set_text(object, "opcode", opcode->name);
    wg_json_set_text(object, "form", spell(explanation, arena));
    wg_json_set_text(object, "text", opcode_text(opcode, arena));
    wg_json_set(object, "documented", json_boolean(!opcode->is_unlisted));
    wg_json_set_text(object, "since", opcode->since);
    wg_json_set_text(object, "ptx", opcode->ptx);
    json_t *modifiers = wg_json_add_array(object, "modifiers");
    for (size_t i = 0; i < explanation->word_count; i++) {
        const struct wg_word *word = &explanation->words[i];
        if (word->is_of_name)
            continue;
        json_t *entry = wg_json_add_object(modifiers);
        wg_json_set_text(entry, "name", wg_arena_printf(arena, ".%s", word->spelling));
        wg_json_set_text(entry, "text", word_text(opcode, word, arena));
        wg_json_set(entry, "known", json_boolean(word->text));
    }
    return object;
}

static void add_json(const struct wg_explanation *explanation, struct wg_answer *answer)
{
    if (!answer->json)
        return;
    json_t *object = wg_describe_as_json(explanation, &answer->arena);
    json_array_append_new(json_object_get(answer->json, "opcodes"), object);
    json_t *takes = wg_json_add_array(object, "takes");
    for (const struct wg_modifier_text *row = NULL;
         (row = next_own_modifier(&explanation->opcode, row));) {
        json_t *entry = wg_json_add_object(takes);
        wg_json_set_text(entry, "names", dotted(row->spellings, &answer->arena));
        wg_json_set_text(entry, "text", wg_reference_modifier_text(row, NULL, &answer->arena));
    }
    if (!is_ptx(&explanation->opcode))
        return;
    struct wg_example example = wg_example_make(explanation, &answer->arena);
    wg_json_set_text(object, "example_form", example.form);
    wg_json_set_text(object, "example", example.code);
}

/* Text. */

/* The line has reached the column `indent`, at which later lines start too. */
static void add_wrapped(struct wg_answer *answer, enum wg_style style, size_t indent,
                        const char *text)
{
    while (indent + strlen(text) > LINE_WIDTH) {
        const char *space = memrchr(text, ' ', LINE_WIDTH - indent + 1);
        if (!space)
            break;
        wg_answer_add(answer, style,
                      wg_arena_strndup(&answer->arena, text, (size_t)(space - text)));
        wg_answer_end_line(answer);
        wg_answer_pad(answer, indent);
        text = space + 1;
    }
    wg_answer_add(answer, style, text);
    wg_answer_end_line(answer);
}

static void add_term(struct wg_answer *answer, size_t indent, const char *term, const char *text)
{
    wg_answer_pad(answer, indent);
    if (indent + strlen(term) < TERM_WIDTH) {
        wg_answer_add(answer, WG_MACHINE, term);
        wg_answer_pad(answer, TERM_WIDTH - indent - strlen(term));
    } else {
        add_wrapped(answer, WG_MACHINE, indent, term);
        wg_answer_pad(answer, TERM_WIDTH);
    }
    add_wrapped(answer, WG_PLAIN, TERM_WIDTH, text);
}

static void add_heading(const struct wg_explanation *explanation, struct wg_answer *answer)
{
    const struct wg_opcode_text *opcode = &explanation->opcode;
    const char *kind = is_ptx(opcode) ? "  PTX" : "  SASS";
    if (opcode->since && *opcode->since)
        kind = wg_arena_printf(&answer->arena, "%s, %s %s", kind,
                               strchr(opcode->since, 'a') ? "for" : "from", opcode->since);
    if (opcode->ptx && *opcode->ptx)
        kind = wg_arena_printf(&answer->arena, "%s; in PTX, see %s", kind, opcode->ptx);
    wg_answer_start_paragraph(answer);
    wg_answer_add(answer, WG_BOLD, spell(explanation, &answer->arena));
    wg_answer_add(answer, WG_FAINT, kind);
    wg_answer_end_line(answer);
}

static void add_modifiers(const struct wg_explanation *explanation, struct wg_answer *answer)
{
    const struct wg_opcode_text *opcode = &explanation->opcode;
    const struct wg_modifier_text *row =
        explanation->modifier_count ? NULL : next_own_modifier(opcode, NULL);
    if (!row && !explanation->modifier_count)
        return;
    wg_answer_start_paragraph(answer);
    for (; row; row = next_own_modifier(opcode, row))
        add_term(answer, 2, dotted(row->spellings, &answer->arena),
                 wg_reference_modifier_text(row, NULL, &answer->arena));
    for (size_t i = 0; i < explanation->word_count; i++) {
        const struct wg_word *word = &explanation->words[i];
        if (!word->is_of_name)
            add_term(answer, 2, wg_arena_printf(&answer->arena, ".%s", word->spelling),
                     word_text(opcode, word, &answer->arena));
    }
    if (is_ptx(opcode))
        return;
    wg_answer_start_paragraph(answer);
    add_wrapped(answer, WG_FAINT, 0,
                "NVIDIA documents no SASS modifiers. These are read from what PTX compiles to.");
}

static void add_example(const struct wg_explanation *explanation, struct wg_answer *answer)
{
    struct wg_example example = wg_example_make(explanation, &answer->arena);
    wg_answer_start_paragraph(answer);
    if (!example.is_as_asked)
        add_wrapped(answer, WG_FAINT, 0,
                    "// We have no example of that very form; here is another.");
    char *rest = wg_arena_strdup(&answer->arena, example.code);
    for (const char *line; *(line = strsep(&rest, "\n"));) {
        wg_answer_add(answer, WG_PLAIN, line);
        wg_answer_end_line(answer);
    }
}

void wg_describe_fully(const struct wg_explanation *explanation, struct wg_answer *answer)
{
    add_heading(explanation, answer);
    add_wrapped(answer, WG_PLAIN, 0, opcode_text(&explanation->opcode, &answer->arena));
    add_modifiers(explanation, answer);
    if (is_ptx(&explanation->opcode))
        add_example(explanation, answer);
    add_json(explanation, answer);
}

void wg_describe_briefly(const struct wg_opcode_text *opcode, struct wg_answer *answer)
{
    add_term(answer, 0, opcode->name, opcode_text(opcode, &answer->arena));
    struct wg_explanation explanation;
    wg_explanation_read(opcode->language, wg_view_of(opcode->name), &answer->arena, &explanation);
    add_json(&explanation, answer);
}
