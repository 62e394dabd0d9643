/*
 * The allocation table. A device pointer is a name: names lie far apart in one reserved range that
 * the host cannot touch, each in a slot of its own, so an overflow cannot land in a neighbour and
 * any address near an allocation tells which one was meant. A freed name is reused last. The bytes
 * live elsewhere, densely, except for memory that the host shares, whose name is its address.
 *
 * Everything here is thread-safe, and finding a name takes no lock.
 */
#pragma once

#include "base/error.h"
#include "events/event.h"

enum wg_memory_kind {
    WG_MEMORY_DEVICE,
    WG_MEMORY_MANAGED,
    WG_MEMORY_PINNED,
    WG_MEMORY_REGISTERED,       /* the program's own memory */
    WG_MEMORY_HEAP,             /* from malloc in a kernel */
    WG_MEMORY_VARIABLE,         /* __device__ */
    WG_MEMORY_CONSTANT,         /* __constant__ */
    WG_MEMORY_MANAGED_VARIABLE, /* __managed__ */
    WG_MEMORY_ARRAY,            /* for textures and surfaces */
    WG_MEMORY_ARGUMENTS,        /* of a launch that a kernel is about to make */
    WG_MEMORY_MAPPED,           /* by cuMemMap */
};

/* These are freed while kernels run, so their storage is never given back to the host. */
static inline bool wg_memory_is_recycled(enum wg_memory_kind kind)
{
    return kind == WG_MEMORY_HEAP || kind == WG_MEMORY_ARGUMENTS;
}

/* The host may read these while the device is at work. */
static inline bool wg_memory_is_seen_by_host(enum wg_memory_kind kind)
{
    return kind == WG_MEMORY_PINNED || kind == WG_MEMORY_REGISTERED || kind == WG_MEMORY_MANAGED ||
           kind == WG_MEMORY_MANAGED_VARIABLE;
}

/* How many bytes the live allocations of a pool have, and the most that they had. */
struct wg_usage {
    _Atomic uint64_t current, high;
};

/* What the checks know of an allocation's bytes: see device/shadow.h. */
struct wg_shadow {
    _Atomic bool has_gaps;
    _Atomic uint32_t generation;
    uint8_t *_Atomic written;
    uint32_t *_Atomic stamps;
};

/* A record stays readable after it is freed, until its name is reused. */
struct wg_allocation {
    uint64_t address, size;
    uint8_t *storage; /* NULL once freed */
    enum wg_memory_kind kind;
    unsigned flags;       /* the caller's; of a variable, its enum wg_ptx_reference */
    uint32_t owner;       /* the id of the context that takes it along; 0 is the primary one */
    bool synchronises;    /* CU_POINTER_ATTRIBUTE_SYNC_MEMOPS */
    bool is_read_only;    /* for copies too, unlike constant memory */
    const char *variable; /* mangled, or NULL */
    const struct wg_trace *allocated, *freed;
    struct wg_shadow shadow;
    struct wg_pieces *_Atomic pieces; /* NULL unless the program has told of pools in it */
    struct wg_usage *usage;           /* that it counts toward, or NULL */
    _Atomic unsigned holds; /* by graphs: with any, it keeps its name while it is not live */
};

/* Ranges of generic addresses that name what is not global memory. */
enum wg_window {
    WG_WINDOW_SHARED,
    WG_WINDOW_LOCAL,
    WG_WINDOW_PARAM,
    WG_WINDOW_CODE,
    WG_WINDOW_COUNT
};

enum {
    WG_WINDOW_SHIFT = 36
};

/* They lie above all that Linux gives a process, and still fit 48 bits. */
static inline uint64_t wg_window_base(enum wg_window window)
{
    return (1ull << 47) + ((uint64_t)(window + 1) << WG_WINDOW_SHIFT);
}

struct wg_memory;

/* `capacity` is the GPU's memory, in bytes. */
enum wg_status wg_memory_create(uint64_t capacity, struct wg_error *err, struct wg_memory **out);
void wg_memory_destroy(struct wg_memory *memory);

/*
 * Takes the kind, size, flags, variable and trace from `request`, and for registered memory the
 * address. New memory is zero. Gives NULL if there is no room, or if a registration overlaps one.
 */
const struct wg_allocation *wg_memory_allocate(struct wg_memory *memory,
                                               const struct wg_allocation *request);

/*
 * A graph's allocation has one name for many lives. It is device memory, starts with one hold and
 * not live, and is freed like any other. Both give false or NULL if there is no room.
 */
const struct wg_allocation *wg_memory_name(struct wg_memory *memory,
                                           const struct wg_allocation *request);
bool wg_memory_revive(struct wg_memory *memory, const struct wg_allocation *allocation);
void wg_memory_hold(const struct wg_allocation *allocation);
void wg_memory_let_go(struct wg_memory *memory, const struct wg_allocation *allocation);

/* For one whose free is queued: it stays usable, but no longer counts as used. */
void wg_memory_write_off(struct wg_memory *memory, const struct wg_allocation *allocation);

/* False if it was not live. Unless it is recycled, no kernel may be running. */
bool wg_memory_free(struct wg_memory *memory, const struct wg_allocation *allocation,
                    const struct wg_trace *trace);

/* Frees the block of the heap that starts there; false if no live one does. */
bool wg_memory_free_block(struct wg_memory *memory, uint64_t address, const struct wg_trace *trace);

/* The allocation, live or freed, that holds `address` or lies near it; or NULL. */
const struct wg_allocation *wg_memory_find(struct wg_memory *memory, uint64_t address);

/* The names that a program lays out itself, and where their bytes must be made to appear. */
struct wg_expanse {
    uint64_t base, size;
    uint8_t *storage;
};

static inline uint8_t *wg_expanse_storage(const struct wg_expanse *expanse, uint64_t address)
{
    return expanse->storage + (address - expanse->base);
}

/* Reserves it, the first time. NULL if the host has no room. */
const struct wg_expanse *wg_memory_expanse(struct wg_memory *memory);

/* These, in the order of their addresses, are now all its allocations. None is listed or freed. */
void wg_memory_lay_out(struct wg_memory *memory, const struct wg_allocation *runs, size_t count);

/* For memory that takes capacity but has no name. False if there is no room. */
bool wg_memory_charge(struct wg_memory *memory, uint64_t size);
void wg_memory_refund(struct wg_memory *memory, uint64_t size);

/* Whether the address is in a reserved range, and so cannot be the program's own memory. */
bool wg_memory_is_name(const struct wg_memory *memory, uint64_t address);

/* The live allocations, oldest first, in an array that the caller frees. */
const struct wg_allocation **wg_memory_list(struct wg_memory *memory, size_t *count);

/* From now on, new device memory counts as unwritten. */
void wg_memory_track_gaps(struct wg_memory *memory);

/* Zeroed storage for a live allocation's shadow, which goes with it; NULL if the host has none. */
uint8_t *wg_memory_take_shadow(struct wg_memory *memory, const struct wg_allocation *allocation,
                               uint64_t size);
void wg_memory_give_shadow(struct wg_memory *memory, const struct wg_allocation *allocation,
                           void *storage, uint64_t size);

/* False if some of it may be shared with other processes, so that a fork would not copy it. */
bool wg_memory_is_private(struct wg_memory *memory);

/* How much of the capacity is taken. */
uint64_t wg_memory_used(struct wg_memory *memory);

/* How much kernels may malloc: 8 MiB at first, as on hardware. */
void wg_memory_set_heap_limit(struct wg_memory *memory, uint64_t limit);

/* Counts the process's allocations from 1. */
uint64_t wg_allocation_serial(const struct wg_allocation *allocation);

static inline bool wg_allocation_spans(const struct wg_allocation *allocation, uint64_t address,
                                       uint64_t size)
{
    return size <= allocation->size && address - allocation->address <= allocation->size - size;
}

/* Where those bytes are stored; NULL unless they all lie in the allocation, and it is live. */
static inline uint8_t *wg_allocation_storage(const struct wg_allocation *allocation,
                                             uint64_t address, uint64_t size)
{
    uint8_t *storage = allocation->storage;
    bool inside = wg_allocation_spans(allocation, address, size);
    return storage && inside ? storage + (address - allocation->address) : NULL;
}
