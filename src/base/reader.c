#include "base/reader.h"

#include <string.h>

void wg_reader_seek(struct wg_reader *reader, uint64_t position)
{
    if (position > reader->bytes.size)
        reader->failed = true;
    else if (!reader->failed)
        reader->position = position;
}

struct wg_bytes wg_read_bytes(struct wg_reader *reader, uint64_t size)
{
    reader->failed |= size > wg_reader_left(reader);
    if (reader->failed || !reader->bytes.data)
        return (struct wg_bytes){0};
    reader->position += size;
    return (struct wg_bytes){reader->bytes.data + reader->position - size, size};
}

static uint64_t read_little_endian(struct wg_reader *reader, size_t size)
{
    struct wg_bytes bytes = wg_read_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << 8 * i;
    return value;
}

uint8_t wg_read_u8(struct wg_reader *reader)
{
    return (uint8_t)read_little_endian(reader, 1);
}

uint16_t wg_read_u16(struct wg_reader *reader)
{
    return (uint16_t)read_little_endian(reader, 2);
}

uint32_t wg_read_u32(struct wg_reader *reader)
{
    return (uint32_t)read_little_endian(reader, 4);
}

uint64_t wg_read_u64(struct wg_reader *reader)
{
    return read_little_endian(reader, 8);
}

static uint64_t read_leb128(struct wg_reader *reader, bool is_signed)
{
    size_t start = reader->position;
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && wg_reader_left(reader); shift += 7) {
        uint8_t byte = wg_read_u8(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        bool extend = is_signed && (byte & 0x40) && shift + 7 < 64;
        return extend ? value | UINT64_MAX << (shift + 7) : value;
    }
    reader->position = start;
    reader->failed = true;
    return 0;
}

uint64_t wg_read_uleb128(struct wg_reader *reader)
{
    return read_leb128(reader, false);
}

int64_t wg_read_sleb128(struct wg_reader *reader)
{
    return (int64_t)read_leb128(reader, true);
}

const char *wg_read_string(struct wg_reader *reader)
{
    size_t left = wg_reader_left(reader);
    size_t length = left ? strnlen((const char *)reader->bytes.data + reader->position, left) : 0;
    struct wg_bytes bytes = wg_read_bytes(reader, length + 1);
    return bytes.data ? (const char *)bytes.data : "";
}
