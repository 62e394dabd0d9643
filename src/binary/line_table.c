#include "binary/line_table.h"

#include "base/array.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/reader.h"
#include "base/source_path.h"
#include "binary/relocation.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    /* Operands: the caller's row in this sequence, from 1, and the callee's name in .debug_str. */
    LNE_INLINED_CALL = 0x90,
    LNE_FUNCTION_NAME = 0x91,
};

struct pending_row {
    struct wg_line_row row;
    uint64_t caller;
    unsigned depth; /* of its callers */
};

struct decoder {
    const struct wg_cubin *cubin;
    const uint8_t *section_start;
    const struct wg_section *strings; /* may be NULL */
    wg_relocations relocations;
    struct wg_map targets; /* those, by offset in the section */
    struct wg_arena *arena;
    struct wg_line_table *table;
    struct wg_error *err;
    enum wg_status limit; /* WG_OK until one is exceeded */

    /* From the header of the current program. */
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    struct wg_bytes operand_counts;
    WG_ARRAY(const char *) directories;
    WG_ARRAY(const char *) files;

    /* The current sequence. */
    uint32_t code_section;
    struct pending_row state;
    WG_ARRAY(struct pending_row) rows;
};

/* Only its relocation says where a DW_LNE_set_address points. */
static bool read_relocations(struct decoder *decoder, const struct wg_section *lines)
{
    const struct wg_elf *elf = &decoder->cubin->elf;
    for (size_t i = 0; i < elf->section_count; i++)
        if (wg_relocated_section(decoder->cubin, &elf->sections[i]) == lines &&
            !wg_relocations_read(decoder->cubin, &elf->sections[i], &decoder->relocations))
            return false;
    for (size_t i = 0; i < decoder->relocations.count; i++) {
        struct wg_relocation *relocation = &decoder->relocations.items[i];
        *wg_map_slot(&decoder->targets, &relocation->offset, sizeof relocation->offset) =
            relocation;
    }
    return true;
}

static bool ends_within_character(const struct wg_text *text)
{
    for (size_t have = 1; have <= text->length && have < 4; have++) {
        uint8_t byte = (uint8_t)text->data[text->length - have];
        if ((byte & 0xc0) != 0x80)
            return byte >= 0xc0 && (byte & (0x80 >> have));
    }
    return false;
}

/*
 * ptxas copies a path with its escapes, and takes their backslashes for separators: it records
 * "/a/\303\251.cu" as the name "251.cu" in the directory "/a/\303". `directory` may be NULL.
 */
static const char *whole_path(struct wg_arena *arena, const char *directory, const char *name)
{
    struct wg_text path = {0};
    if (directory) {
        wg_source_path_unescape(&path, wg_view_of(directory));
        bool is_cut = ends_within_character(&path) && *name == '2';
        name = wg_arena_printf(arena, "%c%s", is_cut ? '\\' : '/', name);
    }
    wg_source_path_unescape(&path, wg_view_of(name));
    const char *recorded = wg_arena_strdup(arena, wg_text_string(&path));
    wg_text_clear(&path);
    return wg_source_path_now(arena, recorded);
}

/* NULL at the end of a list. */
static const char *read_path(struct decoder *decoder, struct wg_reader *header)
{
    const char *path = wg_read_string(header);
    if (decoder->limit == WG_OK)
        decoder->limit =
            wg_limit_bytes("a source's path has", strlen(path), WG_LONGEST_PATH, decoder->err);
    return *path && decoder->limit == WG_OK ? path : NULL;
}

static void read_file_names(struct decoder *decoder, struct wg_reader *header)
{
    decoder->directories.count = decoder->files.count = 0;
    for (const char *name; (name = read_path(decoder, header));)
        WG_PUSH(&decoder->directories, name);
    for (const char *name; (name = read_path(decoder, header));) {
        uint64_t directory = wg_read_uleb128(header) - 1;
        wg_read_uleb128(header); /* its time */
        uint64_t size = wg_read_uleb128(header);
        bool is_relative = *name != '/' && directory < decoder->directories.count;
        name = whole_path(decoder->arena,
                          is_relative ? decoder->directories.items[directory] : NULL, name);
        WG_PUSH(&decoder->files, name);
        struct wg_line_file file = {name, size, decoder->table->files};
        decoder->table->files = wg_arena_copy(decoder->arena, &file, 1, sizeof file);
    }
}

static bool read_header(struct decoder *decoder, struct wg_reader *program)
{
    uint16_t version = wg_read_u16(program);
    struct wg_reader header = {.bytes = wg_read_bytes(program, wg_read_u32(program))};
    decoder->instruction_size = wg_read_u8(&header);
    wg_read_bytes(&header, version == 4 ? 2 : 1); /* operations an instruction, and is_stmt */
    decoder->line_base = (int8_t)wg_read_u8(&header);
    decoder->line_range = wg_read_u8(&header);
    decoder->opcode_base = wg_read_u8(&header);
    decoder->operand_counts = wg_read_bytes(&header, (uint64_t)decoder->opcode_base - 1);
    read_file_names(decoder, &header);
    return !header.failed && version >= 2 && version <= 4 && decoder->line_range;
}

static void set_file(struct decoder *decoder, uint64_t number)
{
    decoder->state.row.file =
        number - 1 < decoder->files.count ? decoder->files.items[number - 1] : NULL;
}

static void start_sequence(struct decoder *decoder)
{
    decoder->rows.count = 0;
    decoder->code_section = 0;
    decoder->state = (struct pending_row){.row.line = 1};
    set_file(decoder, 1);
}

static void end_sequence(struct decoder *decoder)
{
    size_t count = decoder->rows.count;
    struct wg_line_row *rows = wg_arena_alloc(decoder->arena, count, sizeof *rows);
    bool is_rising = true;
    for (size_t i = 0; i < count; i++) {
        struct pending_row *pending = &decoder->rows.items[i];
        rows[i] = pending->row;
        is_rising &= i == 0 || rows[i - 1].address <= rows[i].address;
        /* Only an earlier row will do, so no chain of callers can loop. */
        if (pending->caller - 1 < i) {
            rows[i].caller = &rows[pending->caller - 1];
            pending->depth = decoder->rows.items[pending->caller - 1].depth + 1;
        }
        if (pending->depth > WG_MOST_NESTING && decoder->limit == WG_OK)
            decoder->limit =
                wg_fail(decoder->err, WG_UNSUPPORTED,
                        "calls are inlined deeper than the limit of %d", WG_MOST_NESTING);
        /* Leaving inlined code, ptxas gives the offset 0, which is some other function's name. */
        rows[i].function = rows[i].caller ? rows[i].function : NULL;
    }
    const struct wg_line_sequence **first = &decoder->table->by_section[decoder->code_section];
    struct wg_line_sequence sequence = {rows, count, decoder->state.row.address, *first};
    /* Rows out of order would give wrong lines, which are worse than none. */
    if (decoder->code_section && count && is_rising)
        *first = wg_arena_copy(decoder->arena, &sequence, 1, sizeof sequence);
    start_sequence(decoder);
}

static void set_address(struct decoder *decoder, struct wg_reader *operands)
{
    uint64_t offset =
        (uint64_t)(operands->bytes.data - decoder->section_start) + operands->position;
    const struct wg_relocation *target = wg_map_get(&decoder->targets, &offset, sizeof offset);
    decoder->state.row.address =
        wg_read_u64(operands) + (target ? target->symbol->value + target->addend : 0);
    decoder->code_section = target ? target->symbol->section : 0;
}

static void set_function(struct decoder *decoder, uint64_t offset)
{
    decoder->state.row.function =
        decoder->strings ? wg_section_string(decoder->strings, offset) : NULL;
}

static void run_extended(struct decoder *decoder, struct wg_reader *program)
{
    struct wg_reader operands = {.bytes = wg_read_bytes(program, wg_read_uleb128(program))};
    switch (wg_read_u8(&operands)) {
    case DW_LNE_end_sequence:
        end_sequence(decoder);
        break;
    case DW_LNE_set_address:
        set_address(decoder, &operands);
        break;
    case LNE_INLINED_CALL:
        decoder->state.caller = wg_read_uleb128(&operands);
        set_function(decoder, wg_read_uleb128(&operands));
        break;
    case LNE_FUNCTION_NAME:
        set_function(decoder, wg_read_uleb128(&operands));
        break;
    default:
        break;
    }
    program->failed |= operands.failed;
}

static void advance(struct decoder *decoder, uint64_t instructions)
{
    decoder->state.row.address += instructions * decoder->instruction_size;
}

static void run_standard(struct decoder *decoder, uint8_t opcode, struct wg_reader *program)
{
    struct wg_line_row *row = &decoder->state.row;
    switch (opcode) {
    case DW_LNS_copy:
        WG_PUSH(&decoder->rows, decoder->state);
        break;
    case DW_LNS_advance_pc:
        advance(decoder, wg_read_uleb128(program));
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)wg_read_sleb128(program);
        break;
    case DW_LNS_set_file:
        set_file(decoder, wg_read_uleb128(program));
        break;
    case DW_LNS_set_column:
        row->column = (uint32_t)wg_read_uleb128(program);
        break;
    case DW_LNS_const_add_pc:
        advance(decoder, (uint64_t)(UINT8_MAX - decoder->opcode_base) / decoder->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += wg_read_u16(program);
        break;
    default:
        for (unsigned i = 0; i < decoder->operand_counts.data[opcode - 1]; i++)
            wg_read_uleb128(program);
    }
}

static void run_special(struct decoder *decoder, uint8_t opcode)
{
    int step = opcode - decoder->opcode_base;
    advance(decoder, (uint64_t)(step / decoder->line_range));
    decoder->state.row.line += (uint32_t)(decoder->line_base + step % decoder->line_range);
    WG_PUSH(&decoder->rows, decoder->state);
}

static bool run_program(struct decoder *decoder, struct wg_reader *program)
{
    if (!read_header(decoder, program))
        return false;
    start_sequence(decoder);
    while (wg_reader_left(program) && decoder->limit == WG_OK) {
        uint8_t opcode = wg_read_u8(program);
        if (opcode == 0)
            run_extended(decoder, program);
        else if (opcode < decoder->opcode_base)
            run_standard(decoder, opcode, program);
        else
            run_special(decoder, opcode);
    }
    return !program->failed && decoder->limit == WG_OK;
}

static bool decode(struct decoder *decoder, const struct wg_section *lines)
{
    if (!read_relocations(decoder, lines))
        return false;
    decoder->section_start = lines->bytes.data;
    for (struct wg_reader reader = {.bytes = lines->bytes}; wg_reader_left(&reader);) {
        struct wg_reader program = {.bytes = wg_read_bytes(&reader, wg_read_u32(&reader))};
        if (!run_program(decoder, &program))
            return false;
    }
    return true;
}

enum wg_status wg_line_table_read(const struct wg_cubin *cubin, const char *section,
                                  struct wg_arena *arena, struct wg_error *err,
                                  struct wg_line_table *out)
{
    *out = (struct wg_line_table){0};
    const struct wg_section *lines = wg_elf_find(&cubin->elf, section);
    if (!lines)
        return WG_OK;
    out->section_count = cubin->elf.section_count;
    out->by_section = wg_arena_alloc(arena, out->section_count, sizeof(struct wg_line_sequence *));

    struct decoder decoder = {.cubin = cubin,
                              .strings = wg_elf_find(&cubin->elf, ".debug_str"),
                              .arena = arena,
                              .table = out,
                              .err = err};
    bool is_sound = decode(&decoder, lines);
    wg_map_clear(&decoder.targets);
    free(decoder.relocations.items);
    free(decoder.directories.items);
    free(decoder.files.items);
    free(decoder.rows.items);
    WG_TRY(decoder.limit);
    return is_sound ? WG_OK : wg_fail(err, WG_MALFORMED, "corrupt line table in %s", section);
}

const struct wg_line_row *wg_line_table_find(const struct wg_line_table *table, uint32_t section,
                                             uint64_t address)
{
    const struct wg_line_sequence *sequence =
        section < table->section_count ? table->by_section[section] : NULL;
    while (sequence && (address < sequence->rows[0].address || address >= sequence->end))
        sequence = sequence->next;
    if (!sequence)
        return NULL;
    /* Of the rows at one address, the callers come first. */
    size_t low = 0, high = sequence->row_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (sequence->rows[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return &sequence->rows[low];
}
