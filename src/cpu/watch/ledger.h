/*
 * The visits to global memory that the race check remembers. Each launch or copy opens an account,
 * and its workers take visits from it in chunks. An account is dropped once nothing can race with
 * it any more. Ids only grow, so a stamp in memory needs no clearing: it just gets too old.
 */
#pragma once

#include "cpu/watch/site.h"
#include "device/observer.h"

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
    _Atomic bool is_full;
    struct wg_map sites;
    struct wg_arena arena;
};

struct wg_ledger *wg_ledger_create(struct wg_memory *memory);
void wg_ledger_destroy(struct wg_ledger *ledger);

/* All work so far counts as ordered before all that follows. */
void wg_ledger_forget(struct wg_ledger *ledger);

/* `launch` may be NULL, and so may `standing`. */
struct wg_account *wg_account_open(struct wg_ledger *ledger, const struct wg_launch *launch,
                                   const struct wg_standing *standing);
void wg_account_close(struct wg_account *account);

bool wg_account_follows(const struct wg_account *account, const struct wg_account *other);

/* The chunks of one taker. It starts as zeros. */
struct wg_purse {
    struct wg_chunk *chunk;
    uint32_t used; /* of its visits */
    uint32_t reserve,
        taken; /* of chunks: those after it that are the taker's too, and all so far */
};

/* Moves on to a new chunk; that is NULL once the ledger is at its cap. */
void wg_account_take_chunk(struct wg_account *account, struct wg_purse *purse);

/* A copy of the site with those callers, which lasts as long as the account. */
const struct wg_site *wg_account_site(struct wg_account *account, const struct wg_site *site,
                                      const struct wg_trace *callers);

/* NULL if its account was dropped. */
static inline struct wg_chunk *wg_chunk_of(const struct wg_account *account, uint32_t id)
{
    return account->chunks_by_id[id / WG_CHUNK_VISITS];
}
