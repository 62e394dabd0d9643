/* With no libelf, which would enter the user's process with this and could clash with its own. */
#include "binary/elf.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/reader.h"

#include <stdlib.h>
#include <string.h>

bool wg_is_elf(struct wg_bytes bytes)
{
    return bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0;
}

bool wg_is_cubin(struct wg_bytes bytes)
{
    struct wg_reader reader = {.bytes = bytes};
    wg_reader_seek(&reader, offsetof(Elf64_Ehdr, e_machine));
    return wg_is_elf(bytes) && wg_read_u16(&reader) == EM_CUDA;
}

const char *wg_section_string(const struct wg_section *table, uint64_t offset)
{
    struct wg_reader reader = {.bytes = table->bytes};
    wg_reader_seek(&reader, offset);
    const char *string = wg_read_string(&reader);
    return reader.failed ? NULL : string;
}

/* A cubin's own section types, such as that of shared memory, need not have any bytes. */
static bool must_have_bytes(uint32_t type)
{
    return type != SHT_NULL && type != SHT_NOBITS && type <= SHT_LOPROC;
}

/* Headers have the same fields in each class and byte order. */
struct headers {
    struct wg_reader reader;
    size_t word; /* the size of an address or an offset */
    bool is_big_endian;
    uint64_t table; /* where the section headers start */
    size_t entry_size;
};

static uint64_t read_field(struct headers *headers, size_t size)
{
    struct wg_bytes field = wg_read_bytes(&headers->reader, size);
    uint64_t value = 0;
    for (size_t i = 0; i < field.size; i++)
        value = value << 8 | field.data[headers->is_big_endian ? i : size - 1 - i];
    return value;
}

/* Gives the offset of the section's name. */
static uint32_t read_section_header(struct headers *headers, size_t index, struct wg_section *out)
{
    wg_reader_seek(&headers->reader, headers->table + index * headers->entry_size);
    uint32_t name = (uint32_t)read_field(headers, 4);
    *out = (struct wg_section){.type = (uint32_t)read_field(headers, 4)};
    out->flags = read_field(headers, headers->word);
    read_field(headers, headers->word); /* its address */
    out->offset = read_field(headers, headers->word);
    out->size = read_field(headers, headers->word);
    out->link = (uint32_t)read_field(headers, 4);
    out->info = (uint32_t)read_field(headers, 4);
    out->alignment = read_field(headers, headers->word);
    out->entry_size = read_field(headers, headers->word);
    return name;
}

static enum wg_status read_section(struct headers *headers, size_t index, struct wg_error *err,
                                   struct wg_section *out, uint32_t *name)
{
    *name = read_section_header(headers, index, out);
    if (out->type == SHT_NULL || out->type == SHT_NOBITS)
        return WG_OK;

    struct wg_reader reader = {.bytes = headers->reader.bytes};
    wg_reader_seek(&reader, out->offset);
    out->bytes = wg_read_bytes(&reader, out->size);
    if (reader.failed && must_have_bytes(out->type))
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt: ELF section %zu runs past the end",
                       index);
    return WG_OK;
}

static enum wg_status read_sections(struct headers *headers, size_t count, size_t names_index,
                                    struct wg_error *err, struct wg_elf *out)
{
    /* What is too large for the file's header stands in the first section's. */
    struct wg_section first, names;
    read_section_header(headers, 0, &first);
    count = count ? count : first.size;
    names_index = names_index == SHN_XINDEX ? first.link : names_index;
    if (headers->reader.failed ||
        count > (headers->reader.bytes.size - headers->table) / headers->entry_size)
        return wg_fail(err, WG_MALFORMED, "truncated: the ELF section table runs past the end");
    if (names_index >= count)
        return wg_fail(err, WG_MALFORMED, "corrupt ELF file: its sections have no names");

    out->sections = wg_alloc(count, sizeof *out->sections);
    out->section_count = count;
    uint32_t name;
    struct wg_name_tally tally = {.file_size = headers->reader.bytes.size};
    WG_TRY(read_section(headers, names_index, err, &names, &name));
    for (size_t i = 0; i < count; i++) {
        WG_TRY(read_section(headers, i, err, &out->sections[i], &name));
        out->sections[i].name = wg_section_string(&names, name);
        if (!out->sections[i].name)
            return wg_fail(err, WG_MALFORMED, "corrupt ELF file: section %zu has no name", i);
        WG_TRY(wg_limit_name(&tally, out->sections[i].name, err));
    }
    return WG_OK;
}

static bool is_known_format(struct wg_bytes identity)
{
    if (!wg_is_elf(identity))
        return false;
    uint8_t class = identity.data[EI_CLASS], order = identity.data[EI_DATA];
    return (class == ELFCLASS32 || class == ELFCLASS64) &&
           (order == ELFDATA2LSB || order == ELFDATA2MSB) &&
           identity.data[EI_VERSION] == EV_CURRENT;
}

enum wg_status wg_elf_read(struct wg_bytes bytes, struct wg_error *err, struct wg_elf *out)
{
    *out = (struct wg_elf){0};
    struct headers headers = {.reader.bytes = bytes};
    struct wg_bytes identity = wg_read_bytes(&headers.reader, EI_NIDENT);
    if (!is_known_format(identity))
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt ELF header");
    bool is_wide = identity.data[EI_CLASS] == ELFCLASS64;
    headers.word = is_wide ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
    headers.entry_size = is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    headers.is_big_endian = identity.data[EI_DATA] == ELFDATA2MSB;

    out->abi_version = identity.data[EI_ABIVERSION];
    out->type = (uint16_t)read_field(&headers, 2);
    read_field(&headers, 2); /* the machine */
    out->version = (uint32_t)read_field(&headers, 4);
    wg_read_bytes(&headers.reader, 2 * headers.word); /* the entry point, the program headers */
    headers.table = read_field(&headers, headers.word);
    out->flags = (uint32_t)read_field(&headers, 4);
    wg_read_bytes(&headers.reader, 4 * sizeof(uint16_t)); /* sizes that the class gives, phnum */
    size_t count = read_field(&headers, 2);
    size_t names_index = read_field(&headers, 2);
    if (headers.reader.failed)
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt ELF header");
    return headers.table ? read_sections(&headers, count, names_index, err, out) : WG_OK;
}

void wg_elf_clear(struct wg_elf *elf)
{
    free(elf->sections);
    *elf = (struct wg_elf){0};
}

const struct wg_section *wg_elf_find(const struct wg_elf *elf, const char *name)
{
    for (size_t i = 0; i < elf->section_count; i++)
        if (strcmp(elf->sections[i].name, name) == 0)
            return &elf->sections[i];
    return NULL;
}

Elf64_Sym wg_elf_symbol(const struct wg_section *table, size_t index)
{
    Elf64_Sym symbol;
    memcpy(&symbol, table->bytes.data + index * sizeof symbol, sizeof symbol);
    return symbol;
}

size_t wg_elf_size(const void *start)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    memcpy(&header, start, sizeof header);
    const uint8_t *table = (const uint8_t *)start + header.e_shoff;
    memcpy(&section, table, sizeof section);
    /* A count that is too large for the header stands in the first section's size. */
    size_t count = header.e_shnum || !header.e_shoff ? header.e_shnum : section.sh_size;

    size_t size = WG_MAX(header.e_shoff + count * sizeof section,
                         header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    for (size_t i = 0; i < count; i++) {
        memcpy(&section, table + i * sizeof section, sizeof section);
        if (must_have_bytes(section.sh_type))
            size = WG_MAX(size, section.sh_offset + section.sh_size);
    }
    return WG_MAX(size, sizeof header);
}
