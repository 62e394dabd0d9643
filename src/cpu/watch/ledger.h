/*
 * The visits to global memory that the race check remembers. Each launch or copy opens an account,
 * and its workers take visits from it in chunks. An account is dropped once nothing can race with
 * it any more. Ids only grow, so a stamp in memory needs no clearing: it just gets too old.
 */
#pragma once

#include "cpu/watch/site.h"
#include "device/observer.h"

#include <stdatomic.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

enum {
    WG_VISIT_ID_BITS = 26,
    WG_CHUNK_VISITS = 256,
    WG_SIGNAL_COUNT = 4096,
};

#define WG_IN_FLIGHT UINT32_MAX

/* What one warp did at one site, between two of its synchronisations. */
struct wg_visit {
    const struct wg_site *site;
    uint32_t block;
    uint32_t time; /* the block's */
    /* The ticks of the first releases that covered it, for its block and for all; or 0. */
    uint32_t shared_at, published_at;
    uint32_t next;       /* the id of an older one that awaits the same release */
    uint8_t warp, bytes; /* of each word */
    enum wg_access_mode mode : 8;
};

struct wg_chunk {
    const struct wg_account *account;
    struct wg_chunk *next;
    uint32_t first_id;
    struct wg_visit visits[WG_CHUNK_VISITS];
};

struct wg_account {
    struct wg_ledger *ledger;
    struct wg_chunk *const *chunks_by_id;
    struct wg_launch launch; /* with no kernel for a copy */
    struct wg_standing standing;
    uint32_t generation;
    uint32_t first_id; /* of its own */
    uint32_t floor;    /* all with lower ids are ordered before it */
    uint32_t first_tick;
    _Atomic uint32_t *tick;    /* counts the releases of all launches */
    _Atomic uint32_t *signals; /* by a hash of an address: the latest tick that it hands on */

    /* The ledger's. */
    struct wg_chunk *chunks;
    struct wg_account *next;
    uint32_t end_id;
    uint64_t most_chunks;
    bool is_open;
    _Atomic bool is_full, has_told_host;
    struct wg_map sites;
    struct wg_arena arena;
};

struct wg_ledger *wg_ledger_create(struct wg_memory *memory);

/* All work so far counts as ordered before all that follows. */
void wg_ledger_forget(struct wg_ledger *ledger);

/* `launch` may be NULL, and so may `standing`. */
struct wg_account *wg_account_open(struct wg_ledger *ledger, const struct wg_launch *launch,
                                   const struct wg_standing *standing);
void wg_account_close(struct wg_account *account);

bool wg_account_follows(const struct wg_account *account, const struct wg_account *other);

/*
 * It has written what may be a flag, so the host may know that what it comes after is over; and
 * with `is_done`, that it is too. Accounts that are opened from now on follow all that.
 */
void wg_account_tell_host(struct wg_account *account, bool is_done);

/* The chunks of one taker. It starts as zeros. */
struct wg_purse {
    struct wg_chunk *chunk;
    uint32_t used;    /* of its visits */
    uint32_t reserve; /* the chunks after it that are the taker's too */
    uint32_t taken;   /* all its chunks so far */
};

/* Moves on to a new chunk; that is NULL once the ledger is at its cap. */
void wg_account_take_chunk(struct wg_account *account, struct wg_purse *purse);

/* A copy of the site with those callers, which lasts as long as the account. */
const struct wg_site *wg_account_site(struct wg_account *account, const struct wg_site *site,
                                      const struct wg_trace *callers);

/*
 * Workers share stamps, and the ticks of a visit, with no lock. Each is read and written whole, and
 * losing an update can hide a race but not make one up.
 */
static inline uint32_t wg_load_relaxed(const uint32_t *word)
{
    return atomic_load_explicit((const _Atomic uint32_t *)word, memory_order_relaxed);
}

static inline void wg_store_relaxed(uint32_t *word, uint32_t value)
{
    _Atomic uint32_t *whole = (_Atomic uint32_t *)word;
    atomic_store_explicit(whole, value, memory_order_relaxed);
}

/*
 * Comes between filling in a visit and stamping with it, and pairs with the fence of wg_chunk_of.
 * ThreadSanitizer does not follow fences, and is told in its own words.
 */
static inline void wg_account_publish(const struct wg_account *account, uint32_t id)
{
#ifdef __SANITIZE_THREAD__
    __tsan_release((void *)&account->chunks_by_id[id / WG_CHUNK_VISITS]);
#else
    (void)account, (void)id;
    atomic_thread_fence(memory_order_release);
#endif
}

/* For the id in a stamp. NULL if its account was dropped. */
static inline struct wg_chunk *wg_chunk_of(const struct wg_account *account, uint32_t id)
{
    struct wg_chunk *const *place = &account->chunks_by_id[id / WG_CHUNK_VISITS];
#ifdef __SANITIZE_THREAD__
    __tsan_acquire((void *)place);
#else
    atomic_thread_fence(memory_order_acquire);
#endif
    return *place;
}
