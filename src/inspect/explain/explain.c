#include "inspect/explain/explain.h"

#include "base/spelling.h"
#include "inspect/explain/describe.h"

#include <ctype.h>

enum {
    MOST_SUGGESTIONS = 5,
};

static bool is_wanted(struct wg_languages languages, enum wg_language language)
{
    return language == WG_LANGUAGE_PTX ? languages.ptx : languages.sass;
}

/* The opcodes of the wanted languages, one after another, from a zero cursor. */
struct cursor {
    enum wg_language language;
    size_t index;
    struct wg_opcode_text opcode;
};

static bool advance(struct cursor *cursor, struct wg_languages languages)
{
    for (; cursor->language <= WG_LANGUAGE_SASS; cursor->language++, cursor->index = 0)
        if (is_wanted(languages, cursor->language) &&
            wg_reference_opcode(cursor->language, cursor->index++, &cursor->opcode))
            return true;
    return false;
}

/* A name of both languages, such as ld, goes to the one with its modifiers, or else by its case. */
static bool read_form(struct wg_view form, struct wg_languages languages, struct wg_arena *arena,
                      struct wg_explanation *out)
{
    struct wg_explanation sass;
    bool is_ptx = languages.ptx && wg_explanation_read(WG_LANGUAGE_PTX, form, arena, out);
    if (!languages.sass || !wg_explanation_read(WG_LANGUAGE_SASS, form, arena, &sass))
        return is_ptx;
    bool looks_like_sass = isupper((unsigned char)*form.data);
    if (!is_ptx || sass.unknown_count < out->unknown_count + looks_like_sass)
        *out = sass;
    return true;
}

static bool is_of_family(const char *name, struct wg_view family)
{
    return family.length && strncasecmp(name, family.data, family.length) == 0 &&
           name[family.length] && strchr(".:", name[family.length]);
}

/* As many of the form's words as the name has. */
static struct wg_view cut_like(struct wg_view form, const char *name)
{
    for (size_t i = 0; i < form.length; i++) {
        if (form.data[i] != '.')
            continue;
        name = strchr(name + 1, '.');
        if (!name)
            return (struct wg_view){form.data, i};
    }
    return form;
}

/* The nearest names; of two as near, one in the case that was typed wins. */
static void add_suggestions(struct wg_view form, struct wg_languages languages, struct wg_text *out)
{
    size_t best = SIZE_MAX, count = 0;
    for (struct cursor cursor = {0}; advance(&cursor, languages);) {
        const char *name = cursor.opcode.name;
        struct wg_view typed = cut_like(form, name);
        size_t edits = wg_spelling_distance(typed, name);
        if (edits > 1 + typed.length / 5)
            continue;
        size_t cost = 2 * edits + (!isupper((unsigned char)*form.data) != !isupper(*name));
        if (cost < best) {
            best = cost;
            count = 0;
            wg_text_clear(out);
        }
        if (cost == best && count++ < MOST_SUGGESTIONS)
            wg_text_printf(out, "%s%s", out->length ? " or " : "", name);
    }
}

static enum wg_status refuse(const char *line, struct wg_languages languages, struct wg_error *err)
{
    struct wg_view form = wg_explanation_find_form(line);
    struct wg_text near = {0};
    if (form.length)
        add_suggestions(form, languages, &near);
    else
        form = wg_view_of(line);
    const char *one = languages.ptx ? "PTX" : "SASS";
    wg_error_set(err, "'%.*s' is no %s opcode that we know; %s%s%s", (int)WG_MIN(form.length, 200),
                 form.data, languages.ptx && languages.sass ? "PTX or SASS" : one,
                 near.length ? "did you mean " : "`warpglass explain all` lists them",
                 wg_text_string(&near), near.length ? "?" : "");
    wg_text_clear(&near);
    return WG_NOT_FOUND;
}

bool wg_explain_knows(const char *line, struct wg_languages languages)
{
    struct wg_answer answer = {0};
    struct wg_error ignored;
    bool knows = wg_explain(line, languages, &ignored, &answer) == WG_OK;
    wg_answer_clear(&answer);
    return knows;
}

enum wg_status wg_explain(const char *line, struct wg_languages languages, struct wg_error *err,
                          struct wg_answer *answer)
{
    struct wg_view form = wg_explanation_find_form(line);
    struct wg_explanation explanation;
    if (read_form(form, languages, &answer->arena, &explanation)) {
        wg_describe_fully(&explanation, answer);
        return WG_OK;
    }
    size_t members = 0;
    for (struct cursor cursor = {0}; advance(&cursor, languages);) {
        if (is_of_family(cursor.opcode.name, form)) {
            wg_describe_briefly(&cursor.opcode, answer);
            members++;
        }
    }
    return members ? WG_OK : refuse(line, languages, err);
}

void wg_explain_all(struct wg_languages languages, struct wg_answer *answer)
{
    for (struct cursor cursor = {0}; advance(&cursor, languages);)
        wg_describe_briefly(&cursor.opcode, answer);
}
