#include "binary/cubin.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "binary/attribute.h"

#include <stdlib.h>

/* NVIDIA does not publish these numbers. They are what CUDA 12.9 and 13.0 write. */
enum {
    SYMBOL_IS_KERNEL = 0x10, /* in st_other */
    ABI7_SUFFIX_A = 0x800,   /* in e_flags */
    ABI8_SUFFIX_A = 0x8,
    BARRIERS_SHIFT = 20, /* in the flags of a code section, in older cubins */
    BARRIERS_MASK = 0x1f,
    FIRST_SM_WITH_SUFFIX = 90, /* before it, that flag marks a workaround */

    COMPAT_SUFFIX_A = 0x09,
    INFO_MAX_THREADS = 0x05,
    INFO_PARAMETER_BASE = 0x0a,
    INFO_REQUIRED_THREADS = 0x10,
    INFO_FRAME_SIZE = 0x11,
    INFO_STACK_SIZE = 0x12,
    INFO_PARAMETER = 0x17,
    INFO_REGISTER_LIMIT = 0x1b,
    INFO_REGISTERS = 0x2f,
    INFO_JUMP_TARGETS = 0x34,
    INFO_LARGE_PARAMETER = 0x45,
    INFO_BARRIERS = 0x4c,
    INFO_ANNOTATIONS = 0x55,
    ANNOTATION_SPILL = 1,
    PARAMETER_SIZE_SHIFT = 18,

    /* From sm_90 on, a kernel's shared section starts with the system's part. */
    FIRST_SM_WITH_RESERVED_SHARED = 90,
    RESERVED_SHARED = 1024,
};

/* Over no bytes if there is no such section. */
static struct wg_reader section_reader(const struct wg_cubin *cubin, const char *name)
{
    const struct wg_section *section = wg_elf_find(&cubin->elf, name);
    return (struct wg_reader){.bytes = section ? section->bytes : (struct wg_bytes){0}};
}

/* Where `word` is in the note that names the tools and their options; its length is 0 if nowhere.
 */
static struct wg_view find_in_tool_note(const struct wg_cubin *cubin, const char *word)
{
    struct wg_bytes note = section_reader(cubin, ".note.nv.tkinfo").bytes;
    const char *at = note.size ? memmem(note.data, note.size, word, strlen(word)) : NULL;
    return (struct wg_view){at, at ? (size_t)((const char *)note.data + note.size - at) : 0};
}

static void read_abi8_arch(struct wg_cubin *cubin)
{
    cubin->arch.sm = cubin->elf.flags >> 8 & 0xff;
    bool is_specific = cubin->elf.flags & ABI8_SUFFIX_A;
    struct wg_reader compat = section_reader(cubin, ".nv.compat");
    for (struct wg_attribute attribute; wg_attribute_next(&compat, &attribute);)
        is_specific |= attribute.id == COMPAT_SUFFIX_A && attribute.value == 1;

    /* Only ptxas's command line tells of the suffix f. */
    struct wg_view option = find_in_tool_note(cubin, "sm_");
    cubin->arch.suffix = wg_arch_parse(option.data, option.length).suffix;
    if (is_specific)
        cubin->arch.suffix = 'a';

    struct wg_reader note = section_reader(cubin, ".note.nv.cuinfo");
    if (!note.bytes.size)
        note = section_reader(cubin, ".note.nv.cuver");
    wg_reader_seek(&note, sizeof(Elf64_Nhdr) + sizeof "NVIDIA Corp" + sizeof(uint16_t));
    cubin->virtual_sm = wg_read_u16(&note);
}

static enum wg_status read_arch(struct wg_cubin *cubin, struct wg_error *err)
{
    uint32_t flags = cubin->elf.flags;
    if (cubin->elf.abi_version == 8) {
        read_abi8_arch(cubin);
    } else if (cubin->elf.abi_version == 7) {
        cubin->arch.sm = flags & 0xff;
        if (flags & ABI7_SUFFIX_A && cubin->arch.sm >= FIRST_SM_WITH_SUFFIX)
            cubin->arch.suffix = 'a';
        cubin->virtual_sm = flags >> 16 & 0xff;
    } else {
        return wg_fail(err, WG_UNSUPPORTED, "a cubin of ABI version %u; we read 7 and 8",
                       cubin->elf.abi_version);
    }
    if (!cubin->virtual_sm)
        cubin->virtual_sm = cubin->arch.sm;
    return WG_OK;
}

static enum wg_status read_symbols(struct wg_cubin *cubin, size_t file_size, struct wg_error *err)
{
    const struct wg_elf *elf = &cubin->elf;
    const struct wg_section *table = wg_elf_find(elf, ".symtab");
    if (!table || table->link >= elf->section_count)
        return wg_fail(err, WG_MALFORMED, "corrupt cubin: it has no symbol table");
    struct wg_reader large_indices = section_reader(cubin, ".symtab_shndx");
    cubin->symbol_count = table->bytes.size / sizeof(Elf64_Sym);
    cubin->symbols = wg_alloc(cubin->symbol_count, sizeof *cubin->symbols);

    struct wg_name_tally tally = {.file_size = file_size};
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym raw;
        memcpy(&raw, table->bytes.data + i * sizeof raw, sizeof raw);
        uint32_t section = wg_read_u32(&large_indices);
        if (raw.st_shndx != SHN_XINDEX)
            section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
        const char *name = wg_section_string(&elf->sections[table->link], raw.st_name);
        if (!name || section >= elf->section_count)
            return wg_fail(err, WG_MALFORMED, "corrupt cubin: symbol %zu points nowhere", i);
        WG_TRY(wg_limit_name(&tally, name, err));
        cubin->symbols[i] = (struct wg_cubin_symbol){
            .name = name,
            .section = section,
            .value = raw.st_value,
            .size = raw.st_size,
            .is_function = ELF64_ST_TYPE(raw.st_info) == STT_FUNC,
            .is_kernel = section && ELF64_ST_TYPE(raw.st_info) == STT_FUNC &&
                         (raw.st_other & SYMBOL_IS_KERNEL),
            .is_local = ELF64_ST_BIND(raw.st_info) == STB_LOCAL,
        };
    }
    return WG_OK;
}

static enum wg_status read_info(struct wg_cubin *cubin, struct wg_error *err)
{
    struct wg_reader info = section_reader(cubin, ".nv.info");
    for (struct wg_attribute attribute; wg_attribute_next(&info, &attribute);) {
        bool is_stack = attribute.id == INFO_FRAME_SIZE || attribute.id == INFO_STACK_SIZE;
        if (!is_stack && attribute.id != INFO_REGISTERS)
            continue;
        struct wg_reader payload = {.bytes = attribute.payload};
        uint32_t symbol = wg_read_u32(&payload), value = wg_read_u32(&payload);
        if (payload.failed || symbol >= cubin->symbol_count)
            return wg_fail(err, WG_MALFORMED, "corrupt cubin: .nv.info names no symbol");
        struct wg_resources *resources = &cubin->symbols[symbol].resources;
        if (!is_stack)
            resources->registers = value;
        else if (value != UINT32_MAX) /* which stands for recursion */
            resources->stack = WG_MAX(resources->stack, value);
    }
    if (info.failed)
        return wg_fail(err, WG_MALFORMED, "corrupt cubin: .nv.info ends inside a record");
    return WG_OK;
}

static void read_sizes(struct wg_cubin *cubin)
{
    const struct wg_elf *elf = &cubin->elf;
    bool has_reserved = cubin->arch.sm >= FIRST_SM_WITH_RESERVED_SHARED && elf->type == ET_EXEC;
    uint64_t *shared_by_code = wg_alloc(elf->section_count, sizeof *shared_by_code);
    for (size_t i = 0; i < elf->section_count; i++) {
        const struct wg_section *section = &elf->sections[i];
        if (wg_starts_with(section->name, ".nv.shared.") && section->info < elf->section_count)
            shared_by_code[section->info] = section->size;
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        struct wg_cubin_symbol *symbol = &cubin->symbols[i];
        uint64_t shared = shared_by_code[symbol->section];
        symbol->resources.shared =
            has_reserved && shared >= RESERVED_SHARED ? shared - RESERVED_SHARED : shared;
        symbol->resources.code_size = elf->sections[symbol->section].bytes.size;
    }
    free(shared_by_code);
}

static void read_limits(struct wg_reader info, struct wg_resources *out)
{
    for (struct wg_attribute attribute; wg_attribute_next(&info, &attribute);) {
        struct wg_reader payload = {.bytes = attribute.payload};
        if (attribute.id == INFO_BARRIERS)
            out->barriers = attribute.value;
        if (attribute.id == INFO_REGISTER_LIMIT)
            out->register_limit = attribute.value;
        if (attribute.id != INFO_MAX_THREADS && attribute.id != INFO_REQUIRED_THREADS)
            continue;
        out->max_threads = 1;
        for (int axis = 0; axis < 3; axis++)
            out->max_threads *= wg_read_u32(&payload);
    }
}

/* Of namesakes, the first counts. */
static void list_by_name(struct wg_map *map, const char *name, void *thing)
{
    void **slot = wg_map_slot(map, name, strlen(name));
    *slot = *slot ? *slot : thing;
}

static void read_function_info(struct wg_cubin *cubin)
{
    const struct wg_elf *elf = &cubin->elf;
    cubin->info_by_code = wg_alloc(elf->section_count, sizeof *cubin->info_by_code);
    for (size_t i = 0; i < elf->section_count; i++) {
        struct wg_section *section = &elf->sections[i];
        if (!wg_starts_with(section->name, ".nv.info."))
            continue;
        list_by_name(&cubin->info_by_name, section->name + strlen(".nv.info."), section);
        if (section->info < elf->section_count)
            cubin->info_by_code[section->info] = section->bytes;
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        struct wg_cubin_symbol *symbol = &cubin->symbols[i];
        if (!symbol->is_kernel)
            continue;
        list_by_name(&cubin->kernels_by_name, symbol->name, symbol);
        symbol->resources.barriers =
            elf->sections[symbol->section].flags >> BARRIERS_SHIFT & BARRIERS_MASK;
        read_limits((struct wg_reader){.bytes = cubin->info_by_code[symbol->section]},
                    &symbol->resources);
    }
}

static const struct wg_section *find_ptx_section(const struct wg_cubin *cubin)
{
    for (size_t i = 0; i < cubin->elf.section_count; i++)
        if (wg_starts_with(cubin->elf.sections[i].name, WG_PTX_SECTION))
            return &cubin->elf.sections[i];
    return NULL;
}

/* ABI 7 has no note of the tool, so there we can only tell by a unit's number on its PTX. */
static bool is_linked(const struct wg_cubin *cubin)
{
    const struct wg_section *ptx = find_ptx_section(cubin);
    bool has_units = ptx && strcmp(ptx->name, WG_PTX_SECTION) != 0;
    return cubin->elf.type == ET_EXEC && (has_units || find_in_tool_note(cubin, "nvlink").length);
}

static enum wg_status read_cubin(struct wg_bytes bytes, struct wg_error *err,
                                 struct wg_cubin *cubin)
{
    if (!wg_is_cubin(bytes))
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt: not a cubin");
    if (bytes.data[EI_CLASS] != ELFCLASS64)
        return wg_fail(err, WG_UNSUPPORTED, "a cubin that is not 64-bit");
    WG_TRY(wg_elf_read(bytes, err, &cubin->elf));
    WG_TRY(read_arch(cubin, err));
    WG_TRY(read_symbols(cubin, bytes.size, err));
    WG_TRY(read_info(cubin, err));
    read_sizes(cubin);
    read_function_info(cubin);
    cubin->is_linked = is_linked(cubin);
    return WG_OK;
}

enum wg_status wg_cubin_open(struct wg_bytes bytes, struct wg_error *err, struct wg_cubin **out)
{
    *out = wg_alloc(1, sizeof **out);
    enum wg_status status = read_cubin(bytes, err, *out);
    if (status != WG_OK) {
        wg_cubin_close(*out);
        *out = NULL;
    }
    return status;
}

void wg_cubin_close(struct wg_cubin *cubin)
{
    if (!cubin)
        return;
    wg_elf_clear(&cubin->elf);
    free(cubin->symbols);
    free(cubin->info_by_code);
    wg_map_clear(&cubin->info_by_name);
    wg_map_clear(&cubin->kernels_by_name);
    free(cubin);
}

const struct wg_cubin_symbol *wg_cubin_find_kernel(const struct wg_cubin *cubin, const char *name)
{
    return wg_map_get(&cubin->kernels_by_name, name, strlen(name));
}

static struct wg_reader info_reader(const struct wg_cubin *cubin, const char *function)
{
    const struct wg_section *info = wg_map_get(&cubin->info_by_name, function, strlen(function));
    return (struct wg_reader){.bytes = info ? info->bytes : (struct wg_bytes){0}};
}

static int compare_ordinals(const void *a, const void *b)
{
    const struct wg_cubin_parameter *first = a, *second = b;
    return (int)first->ordinal - (int)second->ordinal;
}

/* Gives the offset that theirs count from; 0 if no record has it. */
static uint32_t add_parameters(struct wg_reader *info, wg_cubin_parameters *out)
{
    uint32_t base = 0;
    for (struct wg_attribute attribute; wg_attribute_next(info, &attribute);) {
        struct wg_reader payload = {.bytes = attribute.payload};
        wg_reader_seek(&payload, sizeof(uint32_t));
        if (attribute.id == INFO_PARAMETER_BASE)
            base = wg_read_u16(&payload);
        if (attribute.id != INFO_PARAMETER && attribute.id != INFO_LARGE_PARAMETER)
            continue;
        uint16_t ordinal = wg_read_u16(&payload), offset = wg_read_u16(&payload);
        uint32_t size = attribute.id == INFO_PARAMETER
                            ? wg_read_u32(&payload) >> PARAMETER_SIZE_SHIFT
                            : wg_read_u16(&payload);
        WG_PUSH(out, (struct wg_cubin_parameter){ordinal, offset, size});
    }
    return base;
}

void wg_cubin_read_parameters(const struct wg_cubin *cubin, const char *kernel,
                              wg_cubin_parameters *out)
{
    struct wg_reader info = info_reader(cubin, kernel);
    uint32_t base = add_parameters(&info, out);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_ordinals);
    for (size_t i = 0; i < out->count; i++) {
        out->items[i].offset += base;
        if (!base || out->items[i].ordinal != i)
            out->count = 0;
    }
}

static void add_jumps(struct wg_reader table, wg_cubin_jumps *out)
{
    while (wg_reader_left(&table) && !table.failed) {
        uint32_t from = wg_read_u32(&table);
        wg_read_u32(&table);
        for (uint32_t left = wg_read_u32(&table); left && !table.failed; left--) {
            uint32_t to = wg_read_u32(&table);
            if (!table.failed)
                WG_PUSH(out, (struct wg_cubin_jump){from, to});
        }
    }
}

void wg_cubin_read_jumps(const struct wg_cubin *cubin, const char *function, wg_cubin_jumps *out)
{
    struct wg_reader info = info_reader(cubin, function);
    for (struct wg_attribute attribute; wg_attribute_next(&info, &attribute);)
        if (attribute.id == INFO_JUMP_TARGETS)
            add_jumps((struct wg_reader){.bytes = attribute.payload}, out);
}

static void add_spills(struct wg_reader annotations, wg_cubin_offsets *out)
{
    while (wg_reader_left(&annotations)) {
        /* Other kinds, whose length we do not know, would put us out of step. */
        uint32_t kind = wg_read_u32(&annotations), offset = wg_read_u32(&annotations);
        if (annotations.failed || kind != ANNOTATION_SPILL)
            return;
        WG_PUSH(out, offset);
    }
}

static int compare_offsets(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return WG_COMPARE(first, second);
}

void wg_cubin_read_spills(const struct wg_cubin *cubin, uint32_t section, wg_cubin_offsets *out)
{
    struct wg_reader info = {.bytes = cubin->info_by_code[section]};
    for (struct wg_attribute attribute; wg_attribute_next(&info, &attribute);)
        if (attribute.id == INFO_ANNOTATIONS)
            add_spills((struct wg_reader){.bytes = attribute.payload}, out);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_offsets);
}

void wg_cubin_add_ptx(const struct wg_section *section, struct wg_text *out)
{
    size_t at = out->length;
    wg_text_append(out, section->bytes.data, section->bytes.size);
    for (; at < out->length; at++)
        if (out->data[at] == '\0')
            out->data[at] = '\n';
}

bool wg_cubin_ptx(const struct wg_cubin *cubin, struct wg_text *out)
{
    const struct wg_section *section = find_ptx_section(cubin);
    if (!section || !section->bytes.size || cubin->is_linked)
        return false;
    wg_cubin_add_ptx(section, out);
    return true;
}
