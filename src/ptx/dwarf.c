#include "ptx/dwarf.h"

#include "base/limits.h"
#include "base/reader.h"
#include "ptx/sections.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    MOST_ORIGINS = 8
};

struct wg_dwarf {
    struct wg_arena arena;
    wg_ptx_names names;
    struct wg_map by_symbol;
    WG_ARRAY(const struct wg_die *) named;
};

struct parser {
    struct wg_dwarf *dwarf;
    const struct wg_ptx_unit *unit;
    struct wg_bytes sections[WG_PTX_SECTION_COUNT];
    struct wg_reader info;
    size_t unit_start;
    unsigned version;
    struct wg_map abbreviations; /* to where each goes on after its code */
    struct wg_map by_offset;
    WG_ARRAY(struct wg_die *) entries;
    uint64_t budget; /* for reading what entries share: abbreviations and lists of spans */
    bool is_too_deep, is_over_budget;
};

struct attribute {
    uint64_t name, form, number;
    struct wg_bytes block;
    const char *text;
};

const char *wg_dwarf_address_name(const struct wg_dwarf *dwarf, uint64_t address)
{
    uint64_t index = (address >> WG_PTX_NAME_SHIFT) - 1;
    return index < dwarf->names.count ? dwarf->names.items[index] : NULL;
}

static void spend(struct parser *parser, uint64_t bytes)
{
    parser->is_over_budget |= bytes > parser->budget;
    parser->info.failed |= parser->is_over_budget;
    parser->budget -= WG_MIN(bytes, parser->budget);
}

static void index_abbreviations(struct parser *parser, uint64_t offset)
{
    struct wg_reader reader = {.bytes = parser->sections[WG_PTX_DEBUG_ABBREV]};
    wg_reader_seek(&reader, offset);
    wg_map_clear(&parser->abbreviations);
    for (uint64_t code; (code = wg_read_uleb128(&reader));) {
        *wg_map_slot(&parser->abbreviations, &code, sizeof code) = (void *)reader.position;
        wg_read_uleb128(&reader);
        wg_read_u8(&reader);
        while (wg_read_uleb128(&reader))
            wg_read_uleb128(&reader);
        wg_read_uleb128(&reader);
    }
    spend(parser, reader.position - WG_MIN(offset, reader.position));
}

/* A reference may come before what it refers to. */
static struct wg_die *entry_at(struct parser *parser, uint64_t offset)
{
    void **slot = wg_map_slot(&parser->by_offset, &offset, sizeof offset);
    if (!*slot)
        *slot = wg_arena_alloc(&parser->dwarf->arena, 1, sizeof(struct wg_die));
    return *slot;
}

static uint64_t read_number(struct parser *parser, uint64_t form)
{
    struct wg_reader *info = &parser->info;
    switch (form) {
    case DW_FORM_flag_present:
        return 1;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_block1:
        return wg_read_u8(info);
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_block2:
        return wg_read_u16(info);
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_block4:
        return wg_read_u32(info);
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref8:
        return wg_read_u64(info);
    case DW_FORM_ref_addr:
        return parser->version == 2 ? wg_read_u64(info) : wg_read_u32(info);
    case DW_FORM_sdata:
        return (uint64_t)wg_read_sleb128(info);
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return wg_read_uleb128(info);
    default:
        info->failed = true;
        return 0;
    }
}

static struct attribute read_attribute(struct parser *parser, uint64_t name, uint64_t form)
{
    if (form == DW_FORM_string)
        return (struct attribute){name, form, .text = wg_read_string(&parser->info)};
    struct attribute attribute = {name, form, .number = read_number(parser, form)};
    if (form == DW_FORM_strp && attribute.number < parser->unit->strings.length)
        attribute.text = parser->unit->strings.data + attribute.number;
    if (form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata)
        attribute.number += parser->unit_start;
    if (form == DW_FORM_block1 || form == DW_FORM_block2 || form == DW_FORM_block4 ||
        form == DW_FORM_block || form == DW_FORM_exprloc)
        attribute.block = wg_read_bytes(&parser->info, attribute.number);
    return attribute;
}

static struct wg_die_span *new_span(struct parser *parser, struct wg_die_span span)
{
    return wg_arena_copy(&parser->dwarf->arena, &span, 1, sizeof span);
}

static const struct wg_die_span *read_spans(struct parser *parser, enum wg_ptx_section section,
                                            uint64_t offset)
{
    struct wg_reader reader = {.bytes = parser->sections[section]};
    wg_reader_seek(&reader, offset);
    const struct wg_die_span *first = NULL;
    for (;;) {
        struct wg_die_span span = {.next = first};
        span.from = wg_dwarf_address_name(parser->dwarf, wg_read_u64(&reader));
        span.to = wg_dwarf_address_name(parser->dwarf, wg_read_u64(&reader));
        spend(parser, 2 * sizeof(uint64_t));
        if (!span.from || !span.to)
            return first;
        if (section == WG_PTX_DEBUG_LOC)
            span.expression = wg_read_bytes(&reader, wg_read_u16(&reader));
        first = new_span(parser, span);
    }
}

static uint64_t member_offset(const struct attribute *attribute)
{
    struct wg_reader reader = {.bytes = attribute->block};
    if (!attribute->block.size)
        return attribute->number;
    return wg_read_u8(&reader) == DW_OP_plus_uconst ? wg_read_uleb128(&reader) : UINT64_MAX;
}

static void take_constant(struct wg_die *die, const struct attribute *attribute)
{
    die->has_constant = !attribute->text && attribute->block.size <= sizeof die->constant;
    die->constant = attribute->block.size ? 0 : (int64_t)attribute->number;
    if (die->has_constant && attribute->block.size)
        memcpy(&die->constant, attribute->block.data, attribute->block.size);
}

static void take_layout(struct wg_die *die, const struct attribute *attribute)
{
    uint64_t number = attribute->number;
    switch (attribute->name) {
    case DW_AT_byte_size:
        die->size = number;
        break;
    case DW_AT_count:
    case DW_AT_upper_bound:
        die->count = number + (attribute->name == DW_AT_upper_bound);
        break;
    case DW_AT_data_member_location:
        die->offset = member_offset(attribute);
        break;
    case DW_AT_encoding:
        die->encoding = (uint8_t)number;
        break;
    case DW_AT_address_class:
        die->address_class = (uint8_t)number;
        break;
    case DW_AT_bit_size:
        die->bit_size = (uint8_t)number;
        break;
    case DW_AT_bit_offset:
        die->bit_offset = (uint8_t)number;
        break;
    case DW_AT_declaration:
        die->is_declaration = number;
        break;
    case DW_AT_const_value:
        take_constant(die, attribute);
        break;
    default:
        break;
    }
}

static void take_attribute(struct parser *parser, struct wg_die *die, struct wg_die_span *code,
                           const struct attribute *attribute)
{
    uint64_t number = attribute->number;
    switch (attribute->name) {
    case DW_AT_name:
        die->name = attribute->text;
        break;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        die->symbol = attribute->text;
        break;
    case DW_AT_type:
        die->type = entry_at(parser, number);
        break;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        die->origin = entry_at(parser, number);
        break;
    case DW_AT_low_pc:
        code->from = wg_dwarf_address_name(parser->dwarf, number);
        break;
    case DW_AT_high_pc:
        code->to = wg_dwarf_address_name(parser->dwarf, number);
        break;
    case DW_AT_ranges:
        die->code = read_spans(parser, WG_PTX_DEBUG_RANGES, number);
        break;
    case DW_AT_location:
        die->locations =
            attribute->block.data
                ? new_span(parser, (struct wg_die_span){.expression = attribute->block})
                : read_spans(parser, WG_PTX_DEBUG_LOC, number);
        break;
    case DW_AT_call_file:
        die->call_file = wg_map_get(&parser->unit->files_by_number, &(uint32_t){(uint32_t)number},
                                    sizeof(uint32_t));
        break;
    case DW_AT_call_line:
        die->call_line = (uint32_t)number;
        break;
    default:
        take_layout(die, attribute);
    }
}

/* Gives whether it has children. */
static bool read_entry(struct parser *parser, uint64_t code, struct wg_die *die)
{
    struct wg_reader form = {.bytes = parser->sections[WG_PTX_DEBUG_ABBREV]};
    form.position = (uintptr_t)wg_map_get(&parser->abbreviations, &code, sizeof code);
    parser->info.failed |= !form.position || die->tag;
    die->tag = (enum wg_die_tag)wg_read_uleb128(&form);
    bool has_children = wg_read_u8(&form);
    struct wg_die_span span = {0};
    for (uint64_t name; !parser->info.failed && (name = wg_read_uleb128(&form));) {
        struct attribute attribute = read_attribute(parser, name, wg_read_uleb128(&form));
        take_attribute(parser, die, &span, &attribute);
        spend(parser, 1);
    }
    if (span.from && span.to)
        die->code = new_span(parser, span);
    return has_children;
}

static void read_unit(struct parser *parser)
{
    struct wg_reader *info = &parser->info;
    parser->unit_start = info->position;
    uint64_t length = wg_read_u32(info), end = info->position + length;
    parser->version = wg_read_u16(info);
    index_abbreviations(parser, wg_read_u32(info));
    info->failed |= wg_read_u8(info) != sizeof(uint64_t) || parser->version > 4;

    struct wg_die *parent = NULL, *previous = NULL;
    for (unsigned depth = 0; !info->failed && info->position < end;) {
        uint64_t offset = info->position, code = wg_read_uleb128(info);
        if (!code) {
            previous = parent;
            depth -= parent != NULL;
            parent = parent ? parent->parent : NULL;
            continue;
        }
        struct wg_die *die = entry_at(parser, offset);
        bool has_children = read_entry(parser, code, die);
        die->parent = parent;
        if (parent)
            *(previous ? &previous->next : &parent->children) = die;
        WG_PUSH(&parser->entries, die);
        previous = has_children ? NULL : die;
        parent = has_children ? die : parent;
        depth += has_children;
        parser->is_too_deep = depth > WG_MOST_NESTING;
        info->failed |= parser->is_too_deep;
    }
}

static void inherit(struct wg_die *die)
{
    const struct wg_die *origin = die->origin;
    for (int i = 0; origin && i < MOST_ORIGINS; i++, origin = origin->origin) {
        die->name = die->name ? die->name : origin->name;
        die->symbol = die->symbol ? die->symbol : origin->symbol;
        die->type = die->type ? die->type : origin->type;
    }
}

static void list_entry(struct wg_dwarf *dwarf, struct wg_die *die)
{
    const char *symbol = die->symbol ? die->symbol : die->name;
    bool is_static = die->tag == WG_DIE_VARIABLE &&
                     (die->symbol || (die->parent && die->parent->tag == (int)DW_TAG_compile_unit));
    if (symbol && !die->is_declaration && (is_static || (die->tag == WG_DIE_FUNCTION && die->code)))
        *wg_map_slot(&dwarf->by_symbol, symbol, strlen(symbol)) = die;
    bool is_named = die->tag == WG_DIE_STRUCTURE || die->tag == WG_DIE_CLASS ||
                    die->tag == WG_DIE_UNION || die->tag == WG_DIE_ENUMERATION ||
                    die->tag == WG_DIE_TYPEDEF || die->tag == WG_DIE_ENUMERATOR;
    if (is_named && die->name && !die->is_declaration)
        WG_PUSH(&dwarf->named, die);
}

static enum wg_status read_all(struct parser *parser, struct wg_error *err)
{
    struct wg_dwarf *dwarf = parser->dwarf;
    for (enum wg_ptx_section i = 0; i < WG_PTX_SECTION_COUNT; i++)
        WG_TRY(wg_ptx_assemble(parser->unit, i, &dwarf->names, &dwarf->arena, err,
                               &parser->sections[i]));
    for (enum wg_ptx_section i = 0; i < WG_PTX_SECTION_COUNT; i++)
        parser->budget += WG_MOST_SHARING * parser->sections[i].size;
    parser->info.bytes = parser->sections[WG_PTX_DEBUG_INFO];
    while (wg_reader_left(&parser->info))
        read_unit(parser);
    if (parser->is_too_deep)
        return wg_fail(err, WG_UNSUPPORTED, ".debug_info is nested deeper than the limit of %d",
                       WG_MOST_NESTING);
    if (parser->is_over_budget)
        return wg_fail(err, WG_UNSUPPORTED,
                       ".debug_info stands for more than the limit of %d times its size",
                       WG_MOST_SHARING);
    if (parser->info.failed)
        return wg_fail(err, WG_MALFORMED, ".debug_info cannot be read at offset %zu",
                       parser->info.position);
    for (size_t i = 0; i < parser->entries.count; i++) {
        inherit(parser->entries.items[i]);
        list_entry(dwarf, parser->entries.items[i]);
    }
    return WG_OK;
}

enum wg_status wg_dwarf_read(const struct wg_ptx_unit *unit, struct wg_error *err,
                             struct wg_dwarf **out)
{
    struct parser parser = {.dwarf = wg_alloc(1, sizeof *parser.dwarf), .unit = unit};
    enum wg_status status = read_all(&parser, err);
    wg_map_clear(&parser.abbreviations);
    wg_map_clear(&parser.by_offset);
    free(parser.entries.items);
    if (status != WG_OK)
        wg_dwarf_destroy(parser.dwarf);
    *out = status == WG_OK ? parser.dwarf : NULL;
    return status;
}

void wg_dwarf_destroy(struct wg_dwarf *dwarf)
{
    wg_map_clear(&dwarf->by_symbol);
    free(dwarf->named.items);
    wg_arena_clear(&dwarf->arena);
    free(dwarf->names.items);
    free(dwarf);
}

const struct wg_die *wg_dwarf_find_symbol(const struct wg_dwarf *dwarf, const char *symbol)
{
    return wg_map_get(&dwarf->by_symbol, symbol, strlen(symbol));
}

const struct wg_die *const *wg_dwarf_named_entries(const struct wg_dwarf *dwarf, size_t *count)
{
    *count = dwarf->named.count;
    return dwarf->named.items;
}
