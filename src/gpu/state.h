/*
 * What rewritten kernels and the host share: rewrite/support.ptx is the other side of each struct.
 *
 * A kernel accepts an access on its own if it lies in the bounds that it found for the pointer. It
 * asks wg$judge about any other, which looks again. So bounds that are stale or too narrow cost a
 * missed bug or some time, and never a false alarm.
 */
#pragma once

#include "device/observer.h"

#include <stdatomic.h>

enum wg_entry_flag {
    WG_ENTRY_OBJECT = 1 << 0,  /* an allocation; else a range with none */
    WG_ENTRY_DEAD = 1 << 1,    /* freed, or out of every kernel's reach */
    WG_ENTRY_APART = 1 << 2,   /* a pointer to its start cannot be the end of another */
    WG_ENTRY_ABUTS = 1 << 3,   /* it may be, but then it is used only to go back */
    WG_ENTRY_HEAP = 1 << 4,    /* from malloc in a kernel */
    WG_ENTRY_MODULE_SHIFT = 8, /* of the heap: above this is the id of the module that made it */
};

/*
 * The table's entries are in order and cover every address, each up to the start of the next. What
 * is neither an object nor dead is memory that we were not told of, and may be used.
 */
struct wg_entry {
    uint64_t start, end;
    uint32_t freed_line, freed_module; /* of the heap */
    uint32_t flags;
    uint32_t maker; /* the same for all objects from one place; of the heap, its line of PTX */
};

/* One cause: a source line, the calls that led there, the kind of fault and the object's maker. */
struct wg_cause_slot {
    uint32_t key;
    uint64_t best_rank; /* the complement of the lowest thread's number in its grid */
    uint64_t threads;
};

/* By a thread's place on the hardware. Only those that have met a cause have one. */
struct wg_thread_slot {
    uint32_t tag, bad_reads;
    uint64_t causes; /* those that have counted it: see wg$count */
};

struct wg_bounds_memo {
    uint64_t start, end;
};

enum {
    WG_MEMO_COUNT = 1 << 12,
    WG_MEMO_MASK = (WG_MEMO_COUNT - 1) * sizeof(struct wg_bounds_memo),
    WG_FINE_SHIFT = 8, /* a memo is found by a hash of the pointer, less so many low bits */
    WG_COARSE_SHIFT = 16,
    WG_CAUSE_COUNT = 1 << 11,
    WG_THREAD_SLOT_COUNT = 1 << 19,
    WG_MOST_BAD_READS = 1 << 16, /* of a thread: a loop that looks for a value would never end */
    WG_HEAP_GRANULE_SHIFT = 4,
    WG_HEAP_STRETCH_SHIFT = 23,
    WG_HEAP_STRETCH_SKIP = 67,
    WG_HELD_BLOCK_COUNT = 256,
    WG_MOST_HELD_BLOCK = 256, /* in bytes */
    WG_RECORD_COUNT = 1 << 10,
    WG_RECORD_ARGUMENTS = 320,
    WG_RECORD_TEXT = 576,
};

#define WG_MEMO_MULTIPLIER 2654435761u

/* A heap that is in one piece fills its table in order, and pieces far apart seldom meet in it. */
static inline uint64_t wg_heap_index(uint64_t address, uint64_t mask)
{
    uint64_t skipped = WG_HEAP_STRETCH_SKIP * (address >> WG_HEAP_STRETCH_SHIFT);
    return ((address >> WG_HEAP_GRANULE_SHIFT) + skipped) & mask;
}

/* In a context's device memory. It starts as zeros. */
struct wg_gpu_state {
    struct wg_table_head {
        uint64_t entries, count;
    } table;
    /* An entry for each granule. */
    struct wg_heap_head {
        uint64_t entries, mask;
    } heap;
    uint64_t log;
    uint32_t record_count, has_halted, held_count, unused[3];
    struct wg_bounds_memo memos[WG_MEMO_COUNT];
    struct wg_cause_slot causes[WG_CAUSE_COUNT];
    uint64_t held_blocks[WG_HELD_BLOCK_COUNT];
    struct wg_thread_slot threads[WG_THREAD_SLOT_COUNT];
};

/* A constant of each module. Until the host fills it in, its kernels know of no allocation. */
#define WG_LINK_NAME "wg$link"

struct wg_link {
    uint64_t memos, memo_mask, state, module;
};

/* A site is 32 bits that say all about one place in the original PTX. */
enum {
    WG_SITE_LINE_BITS = 23,
    WG_SITE_MODE_SHIFT = WG_SITE_LINE_BITS, /* 2 bits: enum wg_access_mode, or WG_NOTE_MODE */
    WG_SITE_SPACE_SHIFT = 25,               /* 3 bits: enum wg_ptx_space, or enum wg_note */
    WG_SITE_ALIGNMENT_SHIFT = 28,           /* 3 bits: a logarithm */
    WG_SITE_LOADED_SHIFT = 31,              /* its address is computed from what was read */
    WG_NOTE_MODE = 3,
    WG_SIZE_BITS = 8,    /* of the word that goes with it; the rest is a hash of its source line */
    WG_CALLER_BITS = 21, /* of each line of PTX in a word of callers; the innermost is lowest */
};

enum wg_note {
    WG_NOTE_PRINT,
    WG_NOTE_FREE,
    WG_NOTE_ASSERT, /* this and those that follow end the kernel */
    WG_NOTE_TRAP,
    WG_NOTE_RUNAWAY,
};

/*
 * A root is the pointer that an address came from. For a variable it has the top bit instead, the
 * line of an instruction that names the variable, and its size.
 */
enum {
    WG_ROOT_SIZE_BITS = 40
};

struct wg_record {
    _Atomic uint32_t number; /* from 1; it is copied from the next, once the rest is written */
    uint32_t reserved_as;
    uint32_t site, size;
    uint32_t module, cause, follows_bad_read;
    uint64_t grid_id, callers, rank;
    uint32_t grid[3], block[3];
    uint64_t address, root, variable_start;
    struct wg_entry entry;
    uint8_t arguments[WG_RECORD_ARGUMENTS];
    char text[WG_RECORD_TEXT]; /* has no NUL if it did not fit */
};

/* In pinned memory, so that it outlives a fault, and the host can look at it for free. */
struct wg_log {
    _Atomic uint32_t taken_count, has_overflowed;
    struct wg_record records[WG_RECORD_COUNT];
};
