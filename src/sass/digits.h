/* Writing numbers several times as fast as printf. Each returns the end of what it wrote. */
#pragma once

#include "base/common.h"

/* With zeros in front, to give it at least `least` digits. */
static inline char *wg_put_hex(char *at, uint64_t number, unsigned least)
{
    unsigned count = WG_MAX(least, (unsigned)(67 - __builtin_clzll(number | 1)) / 4);
    for (char *digit = at + count; digit > at; number >>= 4)
        *--digit = "0123456789abcdef"[number & 0xf];
    return at + count;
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
