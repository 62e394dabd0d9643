/*
 * A checked cursor over little-endian bytes. A read that does not fit consumes nothing, gives zero
 * and sets `failed`, after which every read fails. So a parser reads a whole record and asks once.
 */
#pragma once

#include "base/common.h"

struct wg_reader {
    struct wg_bytes bytes;
    size_t position; /* never past bytes.size */
    bool failed;
};

static inline size_t wg_reader_left(const struct wg_reader *reader)
{
    return reader->failed ? 0 : reader->bytes.size - reader->position;
}

void wg_reader_seek(struct wg_reader *reader, uint64_t position);

struct wg_bytes wg_read_bytes(struct wg_reader *reader, uint64_t size);
uint8_t wg_read_u8(struct wg_reader *reader);
uint16_t wg_read_u16(struct wg_reader *reader);
uint32_t wg_read_u32(struct wg_reader *reader);
uint64_t wg_read_u64(struct wg_reader *reader);
uint64_t wg_read_uleb128(struct wg_reader *reader);
int64_t wg_read_sleb128(struct wg_reader *reader);

/* A NUL-terminated string, in place; "" on failure. */
const char *wg_read_string(struct wg_reader *reader);
