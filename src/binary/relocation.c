#include "binary/relocation.h"

#include "base/reader.h"

const struct wg_section *wg_relocated_section(const struct wg_cubin *cubin,
                                              const struct wg_section *table)
{
    bool is_table = table->type == SHT_REL || table->type == SHT_RELA;
    return is_table && table->info < cubin->elf.section_count ? &cubin->elf.sections[table->info]
                                                              : NULL;
}

bool wg_relocations_read(const struct wg_cubin *cubin, const struct wg_section *table,
                         wg_relocations *out)
{
    for (struct wg_reader reader = {.bytes = table->bytes}; wg_reader_left(&reader);) {
        uint64_t offset = wg_read_u64(&reader), info = wg_read_u64(&reader);
        uint64_t addend = table->type == SHT_RELA ? wg_read_u64(&reader) : 0;
        if (reader.failed || ELF64_R_SYM(info) >= cubin->symbol_count)
            return false;
        WG_PUSH(out, (struct wg_relocation){table->info, (uint32_t)ELF64_R_TYPE(info), offset,
                                            &cubin->symbols[ELF64_R_SYM(info)], addend});
    }
    return true;
}
