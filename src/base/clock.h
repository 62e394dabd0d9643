/* For patience and time-outs. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t wg_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t wg_monotonic_ms(void)
{
    return wg_monotonic_ns() / 1000000;
}
