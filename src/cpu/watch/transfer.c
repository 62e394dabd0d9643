/* Copies, memsets and frees in streams, as the race check sees them. */
#include "cpu/engine_state.h"
#include "cpu/watch/race.h"
#include "device/shadow.h"
#include "device/trace.h"

static void check_side(struct wg_engine *engine, struct wg_account *account,
                       const struct wg_watched_transfer *transfer, enum wg_access_mode mode,
                       struct wg_chunk *chunk)
{
    static const struct wg_site of_copy, of_free = {.is_free = true};
    const struct wg_watched_side *side = mode == WG_READ ? &transfer->from : &transfer->to;
    if (!side->allocation || (!chunk && !side->allocation->shadow.stamps))
        return;
    const struct wg_site *site =
        wg_account_site(account, transfer->is_free ? &of_free : &of_copy,
                        transfer->trace ? transfer->trace : wg_trace_host());
    if (chunk)
        chunk->visits[mode] = (struct wg_visit){.site = site, .bytes = WG_WHOLE_WORD, .mode = mode};
    struct wg_row row = {engine->memory, side->allocation, 0, transfer->width, mode};
    for (uint64_t z = 0; z < transfer->depth; z++) {
        for (uint64_t y = 0; y < transfer->height; y++) {
            row.offset = side->offset + z * side->slice_pitch + y * side->row_pitch;
            wg_race_transfer(account, transfer->observers, site, chunk ? chunk->first_id + mode : 0,
                             row);
        }
    }
}

static bool may_set_flag(const struct wg_watched_transfer *transfer)
{
    const struct wg_allocation *target = transfer->to.allocation;
    return target && wg_memory_is_seen_by_host(target->kind) && !transfer->is_free &&
           transfer->width * transfer->height * transfer->depth <= sizeof(uint64_t);
}

void wg_engine_watch_transfer(struct wg_engine *engine, const struct wg_watched_transfer *transfer)
{
    if (!(engine->watches & WG_WATCHES_RACES))
        return;
    struct wg_account *account = wg_account_open(engine->ledger, NULL, transfer->standing);
    struct wg_purse purse = {0};
    if (transfer->may_be_overtaken)
        wg_account_take_chunk(account, &purse);
    struct wg_chunk *chunk = purse.chunk;
    if (chunk || account->floor < account->first_id) {
        check_side(engine, account, transfer, WG_READ, chunk);
        check_side(engine, account, transfer, WG_WRITE, chunk);
    }
    if (may_set_flag(transfer))
        wg_account_tell_host(account, true);
    wg_account_close(account);
}

void wg_engine_forget_accesses(struct wg_engine *engine)
{
    if (engine->ledger)
        wg_ledger_forget(engine->ledger);
}
