#include "ptx/opcode.h"

static const struct wg_ptx_opcode_row rows[WG_PTX_OPCODE_COUNT] = {
    [WG_PTX_UNKNOWN] = {"", "", "", "", WG_PTX_ACTS},
#define WG_PTX_OP(id, text, operands, types, modifiers, effect, selector) \
    [WG_PTX_OP_##id] = {text, operands, types, modifiers, WG_PTX_##effect},
#include "ptx/opcodes.def"
};

const struct wg_ptx_opcode_row *wg_ptx_opcode_row(enum wg_ptx_opcode opcode)
{
    return &rows[opcode];
}

/* Takes the next word off `*text`; false at the end. */
static bool next_word(const char **text, char separator, struct wg_view *out)
{
    while (**text == separator)
        ++*text;
    *out = (struct wg_view){*text, (size_t)(strchrnul(*text, separator) - *text)};
    *text += out->length;
    return out->length > 0;
}

static int index_in_list(const char *list, struct wg_view wanted)
{
    struct wg_view word;
    for (int index = 0; next_word(&list, ' ', &word); index++)
        if (word.length == wanted.length && memcmp(word.data, wanted.data, word.length) == 0)
            return index;
    return -1;
}

/* What follows the opcode, or NULL if the spelling does not start with it. */
static const char *after_opcode(const char *spelling, enum wg_ptx_opcode opcode)
{
    const char *text = rows[opcode].text;
    /* These alone may have a modifier inside their name. */
    if (opcode == WG_PTX_OP_BAR_RED && wg_starts_with(spelling, "bar.cta."))
        text = "bar.cta.red";
    if (opcode == WG_PTX_OP_BARRIER_RED && wg_starts_with(spelling, "barrier.cta."))
        text = "barrier.cta.red";
    return wg_starts_with(spelling, text) ? spelling + strlen(text) : NULL;
}

/* The longest that fits, since bar.warp.sync is not bar. */
static enum wg_ptx_opcode find_opcode(const char *spelling)
{
    enum wg_ptx_opcode best = WG_PTX_UNKNOWN;
    for (enum wg_ptx_opcode opcode = 1; opcode < WG_PTX_OPCODE_COUNT; opcode++) {
        const char *rest = after_opcode(spelling, opcode);
        if (rest && (*rest == '.' || *rest == '\0') &&
            strlen(rows[opcode].text) > strlen(rows[best].text))
            best = opcode;
    }
    return best;
}

static const char *modifiers_of(const struct wg_ptx_form *form)
{
    const char *rest = after_opcode(form->spelling, form->opcode);
    return rest ? rest : "";
}

struct wg_ptx_form wg_ptx_form_decode(const char *spelling)
{
    const struct wg_ptx_form unknown = {.spelling = spelling, .vector = 1};
    struct wg_ptx_form form = {.spelling = spelling, .opcode = find_opcode(spelling), .vector = 1};
    const struct wg_ptx_opcode_row *row = &rows[form.opcode];
    unsigned type_count = 0;

    struct wg_view word;
    for (const char *rest = modifiers_of(&form); next_word(&rest, '.', &word);) {
        enum wg_ptx_type type = wg_ptx_type_named(word);
        if (index_in_list(type ? row->types : row->modifiers, word) < 0)
            return unknown;
        if (type) {
            if (type_count == WG_PTX_MOST_TYPES)
                return unknown;
            form.types[type_count++] = type;
        } else if (index_in_list("v2 v4 v8", word) >= 0) {
            form.vector = (unsigned)(word.data[1] - '0');
        } else if (!form.space) {
            form.space = wg_ptx_space_named(word);
        }
    }
    form.type = form.types[0];
    form.source_type = form.types[type_count > 1];
    return form;
}

int wg_ptx_choice(const struct wg_ptx_form *form, const char *modifiers)
{
    struct wg_view word;
    for (const char *rest = modifiers_of(form); next_word(&rest, '.', &word);) {
        int index = index_in_list(modifiers, word);
        if (index >= 0)
            return index;
    }
    return -1;
}

bool wg_ptx_has(const struct wg_ptx_form *form, const char *modifier)
{
    return wg_ptx_choice(form, modifier) >= 0;
}

bool wg_ptx_is_strong(const struct wg_ptx_form *form)
{
    /* Code from before the memory model gets there by going round the L1 cache. */
    return wg_ptx_choice(form, "volatile relaxed acquire release mmio cg cv wt") >= 0;
}
