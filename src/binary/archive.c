#include "binary/archive.h"

#include "base/limits.h"

#include <ar.h>
#include <ctype.h>

#define THIN_MAGIC "!<thin>\n"

bool wg_archive_open(struct wg_bytes bytes, struct wg_archive *out)
{
    struct wg_view magic = {(const char *)bytes.data, WG_MIN(bytes.size, SARMAG)};
    *out = (struct wg_archive){.reader = {bytes, magic.length, false},
                               .is_thin = wg_view_is(magic, THIN_MAGIC)};
    return out->is_thin || wg_view_is(magic, ARMAG);
}

/* UINT64_MAX, which fits nowhere, if the field does not start with a digit. */
static uint64_t decimal(const char *field, size_t size)
{
    uint64_t value = 0;
    size_t at = 0;
    for (; at < size && isdigit((unsigned char)field[at]); at++)
        value = 10 * value + (uint64_t)(field[at] - '0');
    return at ? value : UINT64_MAX;
}

/* Up to the end of the line, without the slash and padding that follow a name. */
static struct wg_view trim_name(const char *text, size_t size)
{
    const char *end = memchr(text, '\n', size);
    size_t length = end ? (size_t)(end - text) : size;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '/'))
        length--;
    return (struct wg_view){text, length};
}

static enum wg_status find_name(const struct wg_archive *archive, const struct ar_hdr *header,
                                struct wg_error *err, struct wg_view *out)
{
    if (header->ar_name[0] != '/') {
        *out = trim_name(header->ar_name, sizeof header->ar_name);
        return WG_OK;
    }
    struct wg_bytes names = archive->long_names;
    uint64_t offset = decimal(header->ar_name + 1, sizeof header->ar_name - 1);
    if (offset >= names.size)
        return wg_fail(err, WG_MALFORMED, "corrupt archive: a member has no name");
    *out = trim_name((const char *)names.data + offset, names.size - offset);
    return wg_limit_bytes("a member's name has", out->length, WG_LONGEST_PATH, err);
}

enum wg_status wg_archive_next(struct wg_archive *archive, struct wg_error *err,
                               struct wg_archive_member *out)
{
    struct wg_reader *reader = &archive->reader;
    while (wg_reader_left(reader)) {
        const struct ar_hdr *header = (const void *)wg_read_bytes(reader, sizeof *header).data;
        if (!header || memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0)
            return wg_fail(err, WG_MALFORMED, "truncated or corrupt archive header");

        /* The tables of symbols and of long names: "/", "/SYM64/" and "//". */
        bool is_table = header->ar_name[0] == '/' && !isdigit((unsigned char)header->ar_name[1]);
        bool is_held = is_table || !archive->is_thin;
        out->bytes =
            wg_read_bytes(reader, is_held ? decimal(header->ar_size, sizeof header->ar_size) : 0);
        if (reader->failed)
            return wg_fail(err, WG_MALFORMED, "truncated archive: a member runs past the end");
        wg_read_bytes(reader, WG_MIN(out->bytes.size % 2, wg_reader_left(reader)));

        if (!is_table)
            return find_name(archive, header, err, &out->name);
        if (header->ar_name[1] == '/')
            archive->long_names = out->bytes;
    }
    return WG_NOT_FOUND;
}
