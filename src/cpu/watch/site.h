/*
 * The race and init checks watch a kernel from inside the engine. Lowering gives each op a site,
 * which says what the op means to them, and puts a handler of theirs in front of those that touch
 * memory or synchronise. With both checks off there are no sites, and nothing costs anything.
 */
#pragma once

#include "cpu/op.h"
#include "events/event.h"

enum wg_watches {
    WG_WATCHES_RACES = 1,
    WG_WATCHES_GAPS = 2,
};

enum wg_scope {
    WG_SCOPE_NONE, /* a weak access, or no release */
    WG_SCOPE_BLOCK,
    WG_SCOPE_DEVICE, /* a cluster and the system count as this too */
};

/* What becomes of a source that was never written. */
enum wg_flow {
    WG_FLOW_ENDS, /* the results count as written */
    WG_FLOW_COPIES,
    WG_FLOW_COMPUTES,
    WG_FLOW_SUBTRACTS, /* integers: one such source may cancel another */
    WG_FLOW_SHIFTS,    /* by whole bytes it copies, else it computes */
    WG_FLOW_MASKS,     /* and: a zero hides it */
    WG_FLOW_MERGES,    /* or, and packing: bits of any other source count for the whole */
    WG_FLOW_AND,       /* these two are of predicates, which one source can decide */
    WG_FLOW_OR,
    WG_FLOW_SELECTS,
    WG_FLOW_SHUFFLES,
    WG_FLOW_REDUCES,
    WG_FLOW_STEERS,
    WG_FLOW_ACCESSES, /* a load or store: its address is used */
    WG_FLOW_UPDATES,  /* an atomic: all its sources are */
    WG_FLOW_RETURNS,
    WG_FLOW_EXITS,
};

static inline bool wg_flow_is_pure(enum wg_flow flow)
{
    return flow >= WG_FLOW_COPIES && flow <= WG_FLOW_SELECTS;
}

struct wg_site {
    wg_handler *run; /* the op's own */
    const struct wg_ptx_instruction *instruction;
    /* NULL in the kernel's own frame. For a copy or memset, the host's call. */
    const struct wg_trace *callers;
    /* Of a selp: the loads that count only for the lanes that pick its first, or second, source. */
    struct wg_guarded_load {
        const struct wg_op *op;
        uint8_t element;
    } guarded[2];
    enum wg_flow flow : 8;
    enum wg_scope scope : 8, release : 8;
    uint8_t size;          /* a lane's bytes */
    uint8_t sure_elements; /* of a load: a bit for each that counts whenever it runs */
    bool is_volatile;
    bool is_peek;     /* a plain access that is meant to meet atomics: a look, or setting a flag */
    bool is_indirect; /* it reaches memory through wg_translate alone */
    bool is_free;     /* a call of the host's, with no instruction */
};

/* The handler that goes in front of an op of this form, or NULL. Fills in the rest of the site. */
wg_handler *wg_watcher_of(const struct wg_ptx_form *form, const struct wg_op *op, unsigned watches,
                          struct wg_site *site);

enum wg_flow wg_flow_of(const struct wg_ptx_form *form, const struct wg_op *op);

/* Whether lowering must keep an instruction that does nothing but for the checks. */
bool wg_watch_needs(const struct wg_ptx_form *form, unsigned watches);

wg_handler wg_watch_load, wg_watch_store, wg_watch_atomic, wg_watch_selection, wg_watch_mbarrier;
wg_handler wg_watch_fence, wg_watch_collective, wg_watch_syncwarp, wg_watch_commit, wg_watch_wait;
wg_handler wg_watch_matrix_access, wg_watch_cluster_arrive, wg_watch_cluster_wait;
