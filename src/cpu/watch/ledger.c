#include "cpu/watch/ledger.h"

#include "events/channel.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* A busy block seldom takes the lock, and leaves little of what it takes unused. */
    MOST_AT_ONCE = 64,
    RESERVE_SHARE = 16,
    ID_COUNT = 1 << WG_VISIT_ID_BITS,
    FIRST_ID = WG_CHUNK_VISITS, /* no stamp has the id 0 */
    /* Bytes of visits: that any launch may have, and that are kept for the sake of later ones. */
    LEAST_CAP = 64 << 20,
    MOST_KEPT = 16 << 20,
};

struct wg_ledger {
    pthread_mutex_t lock;
    struct wg_memory *memory;
    struct wg_account *oldest, *newest;
    struct wg_chunk *spare;
    uint64_t chunk_count, newest_ticket;
    uint32_t next_id, generation;
    _Atomic uint64_t forgotten; /* the newest ticket when all work was last forgotten */
    struct wg_past told;        /* what the host may have learned from flags */
    _Atomic uint32_t tick, signals[WG_SIGNAL_COUNT];
    struct wg_chunk *chunks_by_id[ID_COUNT / WG_CHUNK_VISITS];
};

struct wg_ledger *wg_ledger_create(struct wg_memory *memory)
{
    struct wg_ledger *ledger = wg_alloc(1, sizeof *ledger);
    pthread_mutex_init(&ledger->lock, NULL);
    ledger->memory = memory;
    ledger->next_id = FIRST_ID;
    ledger->generation = 1;
    return ledger;
}

static void drop_oldest(struct wg_ledger *ledger)
{
    struct wg_account *account = ledger->oldest;
    for (struct wg_chunk *chunk = account->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        ledger->chunks_by_id[chunk->first_id / WG_CHUNK_VISITS] = NULL;
        chunk->next = ledger->spare;
        ledger->spare = chunk;
        ledger->chunk_count--;
    }
    ledger->oldest = account->next;
    wg_map_clear(&account->sites);
    wg_arena_clear(&account->arena);
    free(account);
}

void wg_ledger_forget(struct wg_ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->forgotten = ledger->newest_ticket;
    pthread_mutex_unlock(&ledger->lock);
}

/* What was submitted later, and ran earlier, may have been waited for in a way that we miss. */
bool wg_account_follows(const struct wg_account *account, const struct wg_account *other)
{
    uint64_t ticket = other->standing.ticket;
    return ticket >= account->standing.ticket || ticket <= account->ledger->forgotten ||
           wg_past_has(&account->standing.past, ticket);
}

void wg_account_tell_host(struct wg_account *account, bool is_done)
{
    if (account->has_told_host)
        return;
    account->has_told_host = true;
    struct wg_past past = account->standing.past;
    if (!is_done)
        wg_past_remove(&past, account->standing.ticket);
    pthread_mutex_lock(&account->ledger->lock);
    wg_past_merge(&account->ledger->told, &past);
    pthread_mutex_unlock(&account->ledger->lock);
}

/* The lowest id that an open account may look at; UINT32_MAX if none is open. */
static uint32_t lowest_needed(const struct wg_ledger *ledger)
{
    uint32_t lowest = UINT32_MAX;
    for (const struct wg_account *account = ledger->oldest; account; account = account->next)
        if (account->is_open)
            lowest = WG_MIN(lowest, account->floor);
    return lowest;
}

static void make_room(struct wg_ledger *ledger, uint64_t settled)
{
    uint32_t needed = lowest_needed(ledger);
    bool starts_over =
        needed == UINT32_MAX && (ledger->next_id > ID_COUNT / 2 || ledger->tick > INT32_MAX);
    for (const struct wg_account *oldest;
         (oldest = ledger->oldest) && !oldest->is_open && oldest->end_id <= needed;) {
        uint64_t ticket = oldest->standing.ticket;
        if (!starts_over && oldest->chunks && ticket >= settled && ticket > ledger->forgotten &&
            ledger->chunk_count <= MOST_KEPT / sizeof(struct wg_chunk))
            break;
        drop_oldest(ledger);
    }
    if (starts_over) {
        ledger->next_id = FIRST_ID;
        ledger->generation++;
        ledger->tick = 0;
        memset(ledger->signals, 0, sizeof ledger->signals);
    }
}

struct wg_account *wg_account_open(struct wg_ledger *ledger, const struct wg_launch *launch,
                                   const struct wg_standing *standing)
{
    struct wg_account *account = wg_alloc(1, sizeof *account);
    account->ledger = ledger;
    account->chunks_by_id = ledger->chunks_by_id;
    account->tick = &ledger->tick;
    account->signals = ledger->signals;
    account->is_open = true;
    account->most_chunks =
        (LEAST_CAP + wg_memory_used(ledger->memory) / 2) / sizeof(struct wg_chunk);
    if (launch)
        account->launch = *launch;
    if (standing)
        account->standing = *standing;

    pthread_mutex_lock(&ledger->lock);
    make_room(ledger, standing ? standing->settled : UINT64_MAX);
    ledger->newest_ticket = WG_MAX(ledger->newest_ticket, account->standing.ticket);
    wg_past_merge(&account->standing.past, &ledger->told);
    account->generation = ledger->generation;
    account->first_tick = ledger->tick;
    account->floor = account->first_id = account->end_id = ledger->next_id;
    for (const struct wg_account *other = ledger->oldest; other; other = other->next)
        if (other->first_id < account->floor && !wg_account_follows(account, other))
            account->floor = other->first_id;
    *(ledger->oldest ? &ledger->newest->next : &ledger->oldest) = account;
    ledger->newest = account;
    pthread_mutex_unlock(&ledger->lock);
    return account;
}

void wg_account_close(struct wg_account *account)
{
    struct wg_ledger *ledger = account->ledger;
    if (account->is_full)
        wg_channel_skip_races();
    pthread_mutex_lock(&ledger->lock);
    account->is_open = false;
    pthread_mutex_unlock(&ledger->lock);
}

/* With the lock. False if the ledger is at its cap. */
static bool add_chunk(struct wg_account *account)
{
    struct wg_ledger *ledger = account->ledger;
    if (ledger->next_id == ID_COUNT || ledger->chunk_count >= account->most_chunks)
        return false;
    struct wg_chunk *chunk = ledger->spare ? ledger->spare : wg_alloc(1, sizeof *chunk);
    ledger->spare = chunk->next;
    chunk->account = account;
    chunk->next = account->chunks;
    chunk->first_id = ledger->next_id;
    ledger->chunks_by_id[chunk->first_id / WG_CHUNK_VISITS] = account->chunks = chunk;
    account->end_id = ledger->next_id += WG_CHUNK_VISITS;
    ledger->chunk_count++;
    return true;
}

void wg_account_take_chunk(struct wg_account *account, struct wg_purse *purse)
{
    purse->used = 0;
    if (purse->reserve) {
        purse->reserve--;
        purse->chunk = purse->chunk->next;
        return;
    }
    purse->chunk = NULL;
    if (account->is_full)
        return;
    uint32_t wanted = WG_MIN(1 + purse->taken / RESERVE_SHARE, MOST_AT_ONCE), count = 0;
    pthread_mutex_lock(&account->ledger->lock);
    while (count < wanted && add_chunk(account))
        count++;
    if (count)
        *purse = (struct wg_purse){account->chunks, 0, count - 1, purse->taken + count};
    else
        account->is_full = true;
    pthread_mutex_unlock(&account->ledger->lock);
}

const struct wg_site *wg_account_site(struct wg_account *account, const struct wg_site *site,
                                      const struct wg_trace *callers)
{
    const void *key[] = {site, callers};
    pthread_mutex_lock(&account->ledger->lock);
    void **slot = wg_map_slot(&account->sites, key, sizeof key);
    if (!*slot) {
        struct wg_site *copy = *slot = wg_arena_copy(&account->arena, site, 1, sizeof *site);
        copy->callers = callers;
    }
    const struct wg_site *kept = *slot;
    pthread_mutex_unlock(&account->ledger->lock);
    return kept;
}
