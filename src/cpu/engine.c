#include "cpu/engine_state.h"

#include "cpu/watch/ledger.h"

#include <stdlib.h>
#include <string.h>

struct wg_engine *wg_engine_create(struct wg_memory *memory, unsigned threads)
{
    const char *passes = getenv("WARPGLASS_PASSES");
    struct wg_engine *engine = wg_alloc(1, sizeof *engine);
    *engine = (struct wg_engine){.memory = memory,
                                 .pool = wg_pool_create(threads),
                                 .isa = wg_isa_choose(),
                                 .optimises = !passes || strcmp(passes, "off") != 0,
                                 .parsing = PTHREAD_MUTEX_INITIALIZER};
    return engine;
}

void wg_engine_watch_for(struct wg_engine *engine, const struct wg_observers *observers)
{
    engine->counts = WG_IS_OBSERVED(observers, counted);
    if (WG_IS_OBSERVED(observers, race))
        engine->watches |= WG_WATCHES_RACES;
    if (WG_IS_OBSERVED(observers, unwritten_use)) {
        engine->watches |= WG_WATCHES_GAPS;
        wg_memory_track_gaps(engine->memory);
    }
    if (engine->watches)
        engine->ledger = wg_ledger_create(engine->memory);
}

void wg_engine_set_seed(struct wg_engine *engine, uint64_t seed)
{
    engine->seed = seed;
}

unsigned wg_engine_helper_count(struct wg_engine *engine)
{
    return wg_pool_helper_count(engine->pool);
}
