/* Writing numbers several times as fast as printf. Each returns the end of what it wrote. */
#pragma once

#include "base/common.h"

#include <endian.h>
#include <string.h>

static inline unsigned wg_hex_length(uint64_t number)
{
    return (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
}

/* With zeros in front, to give it at least `least` digits. */
static inline char *wg_put_hex(char *at, uint64_t number, unsigned least)
{
    unsigned count = WG_MAX(least, wg_hex_length(number));
    for (char *digit = at + count; digit > at; number >>= 4)
        *--digit = "0123456789abcdef"[number & 0xf];
    return at + count;
}

/* All 16 digits, eight at a time: each nibble is spread to a byte, and made a character there. */
static inline char *wg_put_hex_word(char *at, uint64_t number)
{
    const uint64_t each = 0x0101010101010101;
    for (int shift = 32; shift >= 0; shift -= 32) {
        uint64_t digits = (uint32_t)(number >> shift);
        digits = (digits | digits << 16) & 0x0000ffff0000ffff;
        digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
        digits = (digits | digits << 4) & 0xf * each;
        uint64_t letters = (digits + 6 * each) >> 4 & each;
        digits = htobe64(digits + '0' * each + ('a' - '0' - 10) * letters);
        at = mempcpy(at, &digits, sizeof digits);
    }
    return at;
}

static inline char *wg_put_decimal(char *at, uint64_t number)
{
    char *end = at + 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}
