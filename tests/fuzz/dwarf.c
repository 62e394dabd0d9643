/*
 * DWARF, and the debugger's types. The input is the four sections of enum wg_ptx_section, each
 * after its size in 16 bits: bytes are easier to mutate than the text that PTX spells them in.
 */
#include "fuzz.h"

#include "base/reader.h"
#include "check/debug/types.h"

static void spell_section(const char *name, struct wg_bytes bytes, struct wg_text *out)
{
    wg_text_printf(out, ".section .debug_%s {\n", name);
    for (size_t at = 0; at < bytes.size;) {
        struct wg_reader reader = {bytes, at, false};
        bool is_wide = wg_reader_left(&reader) >= sizeof(uint64_t);
        unsigned long long value = is_wide ? wg_read_u64(&reader) : wg_read_u8(&reader);
        wg_text_printf(out, is_wide ? ".b64 %llu\n" : ".b8 %llu\n", value);
        at = reader.position;
    }
}

static void spell_module(struct wg_bytes input, struct wg_text *out)
{
    static const char *const names[WG_PTX_SECTION_COUNT] = {"info", "abbrev", "loc", "ranges"};
    wg_text_add(out, ".version 8.0\n.target sm_90, debug\n.file 1 \"a.cu\"\n"
                     ".section .debug_str { .b8 107, 0, 83, 0 }\n");
    struct wg_reader reader = {.bytes = input};
    for (enum wg_ptx_section i = 0; i < WG_PTX_SECTION_COUNT; i++) {
        size_t size = wg_read_u16(&reader);
        spell_section(names[i], wg_read_bytes(&reader, WG_MIN(size, wg_reader_left(&reader))), out);
        /* The names that addresses 1 to 4 stand for. */
        wg_text_add(out, i == WG_PTX_DEBUG_RANGES ? ".b64 a, b, c, d\n}\n" : "}\n");
    }
}

/* The debugger goes down into members with no limit, so this must end too. */
static void walk_members(const struct wg_type *type)
{
    for (uint64_t i = 0; type->kind == WG_TYPE_STRUCT && i < type->count; i++) {
        const struct wg_member *member = &type->members[i];
        REQUIRE(member->offset <= type->size && member->type->size <= type->size - member->offset);
        walk_members(member->type);
    }
}

static void check_type(const struct wg_type *type)
{
    struct wg_text spelling = {0};
    wg_type_spell(type, &spelling);
    wg_text_clear(&spelling);
    walk_members(type);
}

static void touch_spans(const struct wg_die_span *span)
{
    for (; span; span = span->next) {
        touch_string(span->from);
        touch_string(span->to);
        touch_bytes(span->expression);
    }
}

static void walk(const struct wg_die *die)
{
    touch_string(die->name);
    touch_string(die->symbol);
    touch_string(die->call_file);
    touch_spans(die->code);
    touch_spans(die->locations);
    check_type(wg_type_of_die(die->type));
    for (const struct wg_die *child = die->children; child; child = child->next) {
        REQUIRE(child->parent == die);
        walk(child);
    }
}

/* Entries are found only by name, but any one leads to all of its unit. */
static void walk_unit_of(const struct wg_die *die)
{
    while (die && die->parent)
        die = die->parent;
    if (die)
        walk(die);
}

void fuzz_dwarf(struct wg_bytes input)
{
    struct wg_text text = {0};
    struct wg_error err = {""};
    struct wg_ptx_module *module;
    struct wg_dwarf *dwarf;
    spell_module(input, &text);
    REQUIRE(wg_ptx_parse((struct wg_view){text.data, text.length}, &err, &module) == WG_OK);
    if (is_accepted(wg_dwarf_read(module->units, &err, &dwarf), &err)) {
        const struct wg_die *kernel = wg_dwarf_find_symbol(dwarf, "k");
        size_t count;
        const struct wg_die *const *named = wg_dwarf_named_entries(dwarf, &count);
        walk_unit_of(kernel || !count ? kernel : named[0]);
        wg_types_clear();
        wg_dwarf_destroy(dwarf);
    }
    wg_ptx_module_destroy(module);
    wg_text_clear(&text);
}
