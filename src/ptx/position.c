#include "ptx/position.h"

#include "base/source_path.h"
#include "ptx/constant.h"
#include "ptx/link.h"

static const char *const section_names[WG_PTX_SECTION_COUNT] = {
    [WG_PTX_DEBUG_INFO] = "debug_info",
    [WG_PTX_DEBUG_ABBREV] = "debug_abbrev",
    [WG_PTX_DEBUG_LOC] = "debug_loc",
    [WG_PTX_DEBUG_RANGES] = "debug_ranges",
};

struct place {
    uint32_t file, line, column;
};

enum wg_status wg_ptx_parse_file(struct wg_lexer *lexer, struct wg_arena *arena,
                                 struct wg_ptx_unit *unit)
{
    uint32_t number;
    WG_TRY(wg_ptx_parse_count(lexer, &number));
    if (lexer->kind != WG_TOKEN_STRING)
        return wg_lexer_expected(lexer, "a file's name");

    /* clang gives the folder and the name apart. */
    struct wg_text path = {0};
    while (lexer->kind == WG_TOKEN_STRING) {
        if (lexer->text.length && *lexer->text.data == '/')
            path.length = 0;
        else if (path.length)
            wg_text_add(&path, "/");
        wg_source_path_unescape(&path, wg_lexer_next(lexer));
    }
    const char *now = wg_source_path_now(arena, wg_text_string(&path));
    *wg_map_slot(&unit->files_by_number, &number, sizeof number) = wg_arena_strdup(arena, now);
    wg_text_clear(&path);

    while (wg_lexer_take(lexer, ',')) /* its time and size */
        wg_lexer_next(lexer);
    return WG_OK;
}

static enum wg_status parse_strings(struct wg_lexer *lexer, struct wg_arena *arena,
                                    struct wg_ptx_unit *unit)
{
    WG_TRY(wg_lexer_expect(lexer, '{'));
    while (!wg_lexer_take(lexer, '}')) {
        if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "b8") || wg_lexer_take(lexer, ',')) {
            uint32_t byte;
            WG_TRY(wg_ptx_parse_count(lexer, &byte));
            wg_text_append(&unit->strings, &(uint8_t){(uint8_t)byte}, 1);
        } else {
            struct wg_view label;
            WG_TRY(wg_lexer_expect_name(lexer, &label));
            WG_TRY(wg_lexer_expect(lexer, ':'));
            *wg_map_slot(&unit->string_offsets, label.data, label.length) =
                wg_arena_copy(arena, &unit->strings.length, 1, sizeof(size_t));
        }
    }
    return WG_OK;
}

enum wg_status wg_ptx_parse_section(struct wg_lexer *lexer, struct wg_arena *arena,
                                    struct wg_ptx_unit *unit)
{
    if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "debug_str"))
        return parse_strings(lexer, arena, unit);
    struct wg_view name = lexer->text;
    while (lexer->kind == WG_TOKEN_DIRECTIVE || lexer->kind == WG_TOKEN_NAME)
        wg_lexer_next(lexer);
    const char *start = lexer->start;
    uint32_t line = lexer->line;
    WG_TRY(wg_lexer_skip_to_closing_brace(lexer));
    for (size_t i = 0; i < WG_PTX_SECTION_COUNT; i++) {
        if (wg_view_is(name, section_names[i])) {
            unit->sections[i].text = (struct wg_view){start, (size_t)(lexer->start - start)};
            unit->sections[i].line = line;
        }
    }
    wg_lexer_next(lexer);
    return WG_OK;
}

static enum wg_status parse_place(struct wg_lexer *lexer, struct place *out)
{
    WG_TRY(wg_ptx_parse_count(lexer, &out->file));
    WG_TRY(wg_ptx_parse_count(lexer, &out->line));
    return wg_ptx_parse_count(lexer, &out->column);
}

/* A label in .debug_str, or that section's own name, and an offset. */
static enum wg_status parse_function_name(struct wg_lexer *lexer, const struct wg_ptx_unit *unit,
                                          const char **out)
{
    struct wg_view label = wg_lexer_next(lexer);
    int64_t offset;
    WG_TRY(wg_ptx_parse_offset(lexer, &offset));
    const size_t *start = wg_map_get(&unit->string_offsets, label.data, label.length);
    size_t at = (start ? *start : 0) + (size_t)offset;
    if ((start || wg_view_is(label, "debug_str")) && at < unit->strings.length)
        *out = unit->strings.data + at;
    return WG_OK;
}

static struct wg_ptx_position *intern(struct wg_ptx_module *module,
                                      struct wg_ptx_positions *positions, struct place place,
                                      struct wg_ptx_position position)
{
    position.file = wg_map_get(&positions->unit->files_by_number, &place.file, sizeof place.file);
    position.line = place.line;
    position.column = place.column;
    void **slot = wg_map_slot(&positions->interned, &position, sizeof position);
    if (!*slot)
        *slot = wg_arena_copy(&module->arena, &position, 1, sizeof position);
    return *slot;
}

enum wg_status wg_ptx_parse_loc(struct wg_lexer *lexer, struct wg_ptx_module *module,
                                struct wg_ptx_positions *positions)
{
    struct place place, call;
    struct wg_ptx_position position = {0};
    if (!positions->unit)
        positions->unit = wg_ptx_unit_holding(module, lexer->start);
    WG_TRY(parse_place(lexer, &place));
    while (wg_lexer_take(lexer, ',')) {
        if (wg_lexer_take_word(lexer, WG_TOKEN_NAME, "function_name")) {
            WG_TRY(parse_function_name(lexer, positions->unit, &position.function));
        } else if (wg_lexer_take_word(lexer, WG_TOKEN_NAME, "inlined_at")) {
            /* It names only the call; where that was inlined, the latest .loc of it has said. */
            WG_TRY(parse_place(lexer, &call));
            position.inlined_at = wg_map_get(&positions->latest_at, &call, sizeof call);
            if (!position.inlined_at)
                position.inlined_at = intern(module, positions, call, (struct wg_ptx_position){0});
        } else {
            return wg_lexer_expected(lexer, "function_name or inlined_at");
        }
    }
    struct wg_ptx_position *interned = intern(module, positions, place, position);
    *wg_map_slot(&positions->latest_at, &place, sizeof place) = interned;
    /* Line 0 is code that the compiler made, such as a memcpy's loop, for the line before. */
    if (place.line != 0 || !positions->current)
        positions->current = interned;
    if (!positions->first)
        positions->first = interned;
    return WG_OK;
}

void wg_ptx_positions_clear(struct wg_ptx_positions *positions)
{
    wg_map_clear(&positions->interned);
    wg_map_clear(&positions->latest_at);
}
