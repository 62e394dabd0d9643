#include "binary/elf.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/reader.h"

#include <gelf.h>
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

/* Also gives the offset of the section's name. */
static enum wg_status read_section(Elf *handle, struct wg_bytes bytes, size_t index,
                                   struct wg_error *err, struct wg_section *out, uint32_t *name)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(handle, index), &header))
        return wg_fail(err, WG_MALFORMED, "corrupt ELF file: %s", elf_errmsg(-1));
    *name = header.sh_name;
    *out = (struct wg_section){.type = header.sh_type,
                               .link = header.sh_link,
                               .info = header.sh_info,
                               .flags = header.sh_flags,
                               .offset = header.sh_offset,
                               .size = header.sh_size,
                               .entry_size = header.sh_entsize,
                               .alignment = header.sh_addralign};
    if (header.sh_type == SHT_NULL || header.sh_type == SHT_NOBITS)
        return WG_OK;

    struct wg_reader reader = {.bytes = bytes};
    wg_reader_seek(&reader, header.sh_offset);
    out->bytes = wg_read_bytes(&reader, header.sh_size);
    if (reader.failed && must_have_bytes(header.sh_type))
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt: ELF section %zu runs past the end",
                       index);
    return WG_OK;
}

static enum wg_status read_sections(Elf *handle, struct wg_bytes bytes, struct wg_error *err,
                                    struct wg_elf *out)
{
    size_t names_index;
    if (elf_getshdrstrndx(handle, &names_index) != 0 || names_index >= out->section_count)
        return wg_fail(err, WG_MALFORMED, "corrupt ELF file: its sections have no names");
    struct wg_section names;
    uint32_t name;
    struct wg_name_tally tally = {.file_size = bytes.size};
    WG_TRY(read_section(handle, bytes, names_index, err, &names, &name));
    for (size_t i = 0; i < out->section_count; i++) {
        WG_TRY(read_section(handle, bytes, i, err, &out->sections[i], &name));
        out->sections[i].name = wg_section_string(&names, name);
        if (!out->sections[i].name)
            return wg_fail(err, WG_MALFORMED, "corrupt ELF file: section %zu has no name", i);
        WG_TRY(wg_limit_name(&tally, out->sections[i].name, err));
    }
    return WG_OK;
}

static enum wg_status read_elf(Elf *handle, struct wg_bytes bytes, struct wg_error *err,
                               struct wg_elf *out)
{
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(handle, &header) || elf_getshdrnum(handle, &count) != 0)
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt ELF header");
    out->type = header.e_type;
    out->flags = header.e_flags;
    out->version = header.e_version;
    out->abi_version = header.e_ident[EI_ABIVERSION];
    /* libelf takes a table that does not fit for no table. */
    if (!count && header.e_shoff)
        return wg_fail(err, WG_MALFORMED, "truncated: the ELF section table runs past the end");
    if (!count)
        return WG_OK;
    out->sections = wg_alloc(count, sizeof *out->sections);
    out->section_count = count;
    return read_sections(handle, bytes, err, out);
}

enum wg_status wg_elf_read(struct wg_bytes bytes, struct wg_error *err, struct wg_elf *out)
{
    *out = (struct wg_elf){0};
    elf_version(EV_CURRENT);
    Elf *handle = elf_memory((char *)bytes.data, bytes.size);
    enum wg_status status = read_elf(handle, bytes, err, out);
    elf_end(handle);
    return status;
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
