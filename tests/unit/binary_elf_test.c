/* Section tables in each class and byte order, laid out with the structs of <elf.h>. */
#include "binary/elf.h"
#include "unit.h"

#include <string.h>

static const char names[] = "\0.names";

struct layout {
    bool is_big_endian;
    bool is_extended; /* the count and the index of the names are in the first section */
};

static void put(uint8_t *field, size_t size, struct layout layout, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        field[layout.is_big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

#define PUT(field, value) put((uint8_t *)&(field), sizeof(field), layout, value)

#define DEFINE_WRITER(BITS)                                                              \
    static size_t write_##BITS(struct layout layout, uint8_t *out)                       \
    {                                                                                    \
        struct {                                                                         \
            Elf##BITS##_Ehdr header;                                                     \
            char names[sizeof names];                                                    \
            Elf##BITS##_Shdr sections[2];                                                \
        } file = {.header.e_ident = ELFMAG};                                             \
        file.header.e_ident[EI_CLASS] = ELFCLASS##BITS;                                  \
        file.header.e_ident[EI_DATA] = layout.is_big_endian ? ELFDATA2MSB : ELFDATA2LSB; \
        file.header.e_ident[EI_VERSION] = EV_CURRENT;                                    \
        memcpy(file.names, names, sizeof names);                                         \
        PUT(file.header.e_type, ET_DYN);                                                 \
        PUT(file.header.e_flags, 0x01020304);                                            \
        PUT(file.header.e_shoff, sizeof file.header + sizeof names);                     \
        PUT(file.header.e_shnum, layout.is_extended ? 0 : 2);                            \
        PUT(file.header.e_shstrndx, layout.is_extended ? SHN_XINDEX : 1);                \
        PUT(file.sections[0].sh_size, layout.is_extended ? 2 : 0);                       \
        PUT(file.sections[0].sh_link, layout.is_extended);                               \
        PUT(file.sections[1].sh_name, 1);                                                \
        PUT(file.sections[1].sh_type, SHT_STRTAB);                                       \
        PUT(file.sections[1].sh_offset, sizeof file.header);                             \
        PUT(file.sections[1].sh_size, sizeof names);                                     \
        PUT(file.sections[1].sh_entsize, 0x0506);                                        \
        memcpy(out, &file, sizeof file);                                                 \
        return sizeof file;                                                              \
    }

DEFINE_WRITER(32)
DEFINE_WRITER(64)

static void test_a_table_reads_whole_or_not_at_all(void **state)
{
    (void)state;
    for (unsigned kind = 0; kind < 8; kind++) {
        _Alignas(Elf64_Ehdr) uint8_t file[256];
        struct layout layout = {kind & 1, kind & 2};
        size_t size = (kind & 4 ? write_64 : write_32)(layout, file);
        struct wg_error err;
        struct wg_elf elf;
        assert_int_equal(wg_elf_read((struct wg_bytes){file, size}, &err, &elf), WG_OK);
        assert_int_equal(elf.type, ET_DYN);
        assert_int_equal(elf.flags, 0x01020304);
        assert_int_equal(elf.section_count, 2);
        assert_string_equal(elf.sections[1].name, ".names");
        assert_int_equal(elf.sections[1].bytes.size, sizeof names);
        assert_int_equal(elf.sections[1].entry_size, 0x0506);
        wg_elf_clear(&elf);

        while (size--) {
            assert_int_equal(wg_elf_read((struct wg_bytes){file, size}, &err, &elf), WG_MALFORMED);
            wg_elf_clear(&elf);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_table_reads_whole_or_not_at_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
