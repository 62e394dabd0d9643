#include "inject/host_file.h"

#include "base/file.h"
#include "base/reader.h"

#include <stdalign.h>
#include <string.h>

struct sections {
    struct wg_bytes file;
    const Elf64_Shdr *items;
    size_t count;
};

static struct wg_bytes slice(struct wg_bytes file, uint64_t offset, uint64_t size)
{
    struct wg_reader reader = {.bytes = file};
    wg_reader_seek(&reader, offset);
    return wg_read_bytes(&reader, size);
}

/* A slice whose records can be read in place. */
static struct wg_bytes table(struct wg_bytes file, uint64_t offset, uint64_t size)
{
    return offset % alignof(Elf64_Addr) ? (struct wg_bytes){0} : slice(file, offset, size);
}

static struct wg_bytes string_table(const struct sections *sections, size_t index)
{
    if (index >= sections->count)
        return (struct wg_bytes){0};
    const Elf64_Shdr *section = &sections->items[index];
    struct wg_bytes strings = slice(sections->file, section->sh_offset, section->sh_size);
    return strings.size && !strings.data[strings.size - 1] ? strings : (struct wg_bytes){0};
}

static const char *string_at(struct wg_bytes strings, uint64_t offset)
{
    return offset < strings.size ? (const char *)strings.data + offset : "";
}

static struct wg_host_symbols read_symbols(const struct sections *sections,
                                           const Elf64_Shdr *section)
{
    struct wg_bytes bytes = table(sections->file, section->sh_offset, section->sh_size);
    return (struct wg_host_symbols){(const Elf64_Sym *)bytes.data, bytes.size / sizeof(Elf64_Sym),
                                    string_table(sections, section->sh_link)};
}

static const char *read_soname(const struct sections *sections, const Elf64_Shdr *section)
{
    struct wg_bytes bytes = table(sections->file, section->sh_offset, section->sh_size);
    const Elf64_Dyn *entries = (const Elf64_Dyn *)bytes.data;
    for (size_t i = 0; i < bytes.size / sizeof *entries; i++)
        if (entries[i].d_tag == DT_SONAME)
            return string_at(string_table(sections, section->sh_link), entries[i].d_un.d_val);
    return "";
}

static void read_sections(const Elf64_Ehdr *header, struct wg_host_file *file)
{
    struct wg_bytes bytes =
        table(file->bytes, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    struct sections sections = {file->bytes, (const Elf64_Shdr *)bytes.data,
                                bytes.size / sizeof(Elf64_Shdr)};
    for (size_t i = 0; i < sections.count; i++) {
        const Elf64_Shdr *section = &sections.items[i];
        if (section->sh_type == SHT_SYMTAB)
            file->symbols = read_symbols(&sections, section);
        else if (section->sh_type == SHT_DYNSYM)
            file->dynamic_symbols = read_symbols(&sections, section);
        else if (section->sh_type == SHT_DYNAMIC)
            file->soname = read_soname(&sections, section);
    }
}

bool wg_host_file_open(const char *path, struct wg_host_file *out)
{
    *out = (struct wg_host_file){.soname = ""};
    struct wg_error ignored;
    if (wg_file_map(path, &ignored, &out->bytes) != WG_OK)
        return false;

    const Elf64_Ehdr *header = (const Elf64_Ehdr *)out->bytes.data;
    if (out->bytes.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64) {
        wg_host_file_close(out);
        return false;
    }
    out->program_headers = slice(out->bytes, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    read_sections(header, out);
    return true;
}

void wg_host_file_close(struct wg_host_file *file)
{
    wg_file_unmap(file->bytes);
}

const char *wg_host_function_name(const struct wg_host_symbols *symbols, size_t index)
{
    const Elf64_Sym *symbol = &symbols->items[index];
    bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
    return is_function ? string_at(symbols->names, symbol->st_name) : NULL;
}
