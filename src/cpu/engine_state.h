/* The inside of struct wg_engine. Private to src/cpu. */
#pragma once

#include "base/alloc.h"
#include "cpu/engine.h"
#include "cpu/isa.h"
#include "cpu/pool.h"

#include <pthread.h>

struct wg_engine {
    struct wg_memory *memory;
    struct wg_pool *pool;
    struct wg_isa isa;
    _Atomic uint64_t cycles; /* see cpu/clock.h */
    pthread_mutex_t parsing; /* a module's bodies are parsed one at a time */
    bool optimises;
    unsigned watches;
    bool counts;              /* for a profile */
    struct wg_ledger *ledger; /* if there are any */
    uint64_t seed;
    const struct wg_debug_hooks *hooks;
};
