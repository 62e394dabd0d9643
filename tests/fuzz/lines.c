/* The bytes of a .debug_line section, in a cubin that is sound otherwise. */
#include "fuzz.h"

#include "binary/line_table.h"

#include <dwarf.h>

enum {
    CODE = 1,
    OTHER_CODE,
    LINES,
    RELOCATIONS,
    STRINGS,
    SECTION_COUNT
};

/* One for whatever looks like DW_LNE_set_address, to each section of code in turn. */
static void relocate(struct wg_bytes lines, struct wg_text *out)
{
    static const uint8_t set_address[] = {0, 1 + sizeof(uint64_t), DW_LNE_set_address};
    for (size_t at = sizeof set_address, count = 0; at <= lines.size; at++) {
        if (memcmp(lines.data + at - sizeof set_address, set_address, sizeof set_address) != 0)
            continue;
        Elf64_Rel relocation = {at, ELF64_R_INFO(count++ % 2, 0)};
        wg_text_append(out, &relocation, sizeof relocation);
    }
}

static void check_sequence(const struct wg_line_table *table, uint32_t section,
                           const struct wg_line_sequence *sequence)
{
    REQUIRE(sequence->row_count);
    for (size_t i = 0; i < sequence->row_count; i++) {
        const struct wg_line_row *row = &sequence->rows[i];
        REQUIRE(!row->caller || (row->caller >= sequence->rows && row->caller < row));
        REQUIRE(i == 0 || row[-1].address <= row->address);
        touch_string(row->file);
        touch_string(row->function);
        const struct wg_line_row *found = wg_line_table_find(table, section, row->address);
        REQUIRE(found ? found->address <= row->address : row->address >= sequence->end);
    }
}

void fuzz_lines(struct wg_bytes input)
{
    static const uint8_t strings[] = {'f', 0, 'g', 0, 'h'};
    struct wg_text relocations = {0};
    relocate(input, &relocations);
    struct wg_section sections[SECTION_COUNT] = {
        {.name = ""},
        [CODE] = {.name = ".text.a"},
        [OTHER_CODE] = {.name = ".text.b"},
        [LINES] = {.name = WG_SOURCE_LINES, .bytes = input},
        [RELOCATIONS] = {.name = ".rel.debug_line",
                         .type = SHT_REL,
                         .info = LINES,
                         .bytes = {(const uint8_t *)relocations.data, relocations.length}},
        [STRINGS] = {.name = ".debug_str", .bytes = {strings, sizeof strings}},
    };
    struct wg_cubin_symbol symbols[] = {{.name = "a", .section = CODE},
                                        {.name = "b", .section = OTHER_CODE, .value = 0x80}};
    struct wg_cubin cubin = {.elf = {.sections = sections, .section_count = SECTION_COUNT},
                             .symbols = symbols,
                             .symbol_count = WG_COUNT(symbols)};

    struct wg_error err = {""};
    struct wg_arena arena = {0};
    struct wg_line_table table;
    if (is_accepted(wg_line_table_read(&cubin, WG_SOURCE_LINES, &arena, &err, &table), &err)) {
        for (uint32_t section = 0; section < table.section_count; section++)
            for (const struct wg_line_sequence *at = table.by_section[section]; at; at = at->next)
                check_sequence(&table, section, at);
        for (const struct wg_line_file *file = table.files; file; file = file->next)
            touch_string(file->path);
    }
    wg_arena_clear(&arena);
    wg_text_clear(&relocations);
}
