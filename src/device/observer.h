/*
 * What the engine and the runtime announce, and checkers subscribe to. Device events are warp-wide
 * and arrive on any worker thread. An event that has no subscriber is not even put together.
 */
#pragma once

#include "device/launch.h"

/* Who did it. */
struct wg_origin {
    const struct wg_trace *trace;
    const struct wg_launch *launch;         /* NULL on the host, as is all that follows */
    const struct wg_ptx_position *position; /* NULL without -lineinfo */
    uint64_t block;                         /* linear */
    uint32_t warp, lanes;
    /* A GPU does its own counting. It names one thread, and how many more than before there are. */
    bool is_counted;
    uint64_t new_threads;
};

enum wg_access_mode {
    WG_READ,
    WG_WRITE,
    WG_ATOMIC,
};

enum wg_access_fault {
    WG_FAULT_OUTSIDE, /* of its object, or of any */
    WG_FAULT_MISALIGNED,
    WG_FAULT_FREED,
    WG_FAULT_EXITED,   /* the block of the cluster whose shared memory it is */
    WG_FAULT_NO_BLOCK, /* the cluster has none of that rank */
    WG_FAULT_READ_ONLY,
    WG_FAULT_WRONG_SPACE, /* such as an atomic on local memory */
};

/* The piece of memory that an address is in or near. */
struct wg_object {
    enum wg_ptx_space space;
    uint64_t address, size;
    const char *variable;                   /* mangled, or NULL */
    const struct wg_allocation *allocation; /* NULL unless it is global or constant memory */
};

static inline struct wg_object wg_allocation_object(const struct wg_allocation *allocation)
{
    return (struct wg_object){
        .space = allocation->kind == WG_MEMORY_CONSTANT ? WG_PTX_CONST : WG_PTX_GLOBAL,
        .address = allocation->address,
        .size = allocation->size,
        .variable = allocation->variable,
        .allocation = allocation,
    };
}

/* The lanes of one event have the same fault and object; the address is that of the lowest. */
struct wg_bad_access {
    struct wg_origin origin;
    enum wg_access_mode mode;
    enum wg_access_fault fault;
    enum wg_ptx_space space; /* that the address belongs to */
    uint64_t address, size;
    const struct wg_object *object; /* NULL if there is none near */
    const struct wg_piece *piece;   /* if the object is a piece of a pool; else NULL */
    bool is_name;                   /* the address is in the range that we reserve for the device */
    bool follows_bad_read;          /* the address comes from the zero that an earlier one gave */
};

struct wg_api_error {
    int code;
    const char *name, *text; /* constants: "cudaErrorInvalidValue", "invalid argument" */
};

struct wg_bad_free {
    struct wg_origin origin;
    const char *function; /* "cudaFree", "cudaFreeHost", or "free" in a kernel */
    uint64_t address;
    const struct wg_allocation *allocation; /* that the address is in or near, or NULL */
    struct wg_api_error error;              /* that the call gives; zeros if it is not CUDA's */
};

/* An argument that the compiler stored for printf, after C's default promotions. */
struct wg_print_argument {
    uint32_t offset, size;
    uint64_t value;
    /* Compilers store a constant or a cast by its bits, so only a widened float is sure. */
    enum wg_print_class {
        WG_PRINT_INTEGER,
        WG_PRINT_DOUBLE,
        WG_PRINT_WIDENED_FLOAT,
    } class;
};

/* One thread's call of printf. */
struct wg_print {
    struct wg_origin origin;
    const char *format;
    bool knows_arguments; /* false if the PTX built its argument list in a way that we cannot follow
                           */
    const struct wg_print_argument *arguments;
    size_t argument_count;
};

/* Why a kernel ended early, unless it was for a bad access or a hang. */
struct wg_halt {
    struct wg_origin origin;
    enum wg_halt_cause {
        WG_HALT_ASSERT,
        WG_HALT_TRAP,
        WG_HALT_STACK_OVERFLOW,
        WG_HALT_BAD_CALL,
        WG_HALT_PARTIAL_WARP,
        WG_HALT_BAD_ADDRESS, /* these two come from a GPU, which does not say where */
        WG_HALT_MISALIGNED,
    } cause;
    const char *condition; /* of an assert */
};

/* A call of the runtime API that went wrong for a reason of its own, a launch included. */
struct wg_failed_call {
    struct wg_origin origin;
    const char *function;
    struct wg_api_error error;
    const char *reason;                     /* what was wrong, or "" */
    const struct wg_allocation *allocation; /* that the reason leads up to, or NULL */
    const struct wg_module *module;         /* with `kernel`, for a launch; else NULL */
    const char *kernel;
};

/* One side of a race: a thread, or a copy or memset, which has no launch. */
struct wg_racer {
    struct wg_origin origin;
    enum wg_access_mode mode;
    bool is_free;          /* in a stream */
    bool is_in_flight;     /* a cp.async that was not waited for */
    bool is_block_scoped;  /* an atomic that only its own block may count on */
    bool has_fenced_block; /* after it came a fence, but only for its own block */
};

struct wg_race {
    struct wg_racer earlier, later; /* as they happened to run */
    const struct wg_object *object;
    uint64_t address;
};

/* A value that was never written has made a difference. */
struct wg_unwritten_use {
    struct wg_origin read, use; /* both have the lanes that use it */
    enum wg_use {
        WG_USE_BRANCH,
        WG_USE_ADDRESS,
        WG_USE_PRINT,
        WG_USE_ATOMIC,
        WG_USE_RESULT, /* it was computed with, and the result is stored in global memory */
    } how;
    enum wg_access_mode mode; /* of the read */
    const struct wg_object *object;
    uint64_t address, size;
};

/* The allocations that are still live, oldest first. */
struct wg_leftovers {
    const struct wg_allocation *const *items;
    size_t count;
};

/* A launch has ended, and its counts are in its kernel's tally: see device/tally.h. */
struct wg_counted_launch {
    struct wg_tally *tally; /* it lives as long as the kernel */
    bool is_cut_short;      /* so the process may be about to end */
};

struct wg_bad_texture; /* device/texture.h */
struct wg_bad_sync;    /* device/sync.h */
struct wg_hang;

/* A member that is NULL is not subscribed to. */
struct wg_observer {
    void *context;
    /* With a subscriber a bad access is skipped; with none it ends the kernel, as on hardware. */
    void (*bad_access)(void *context, const struct wg_bad_access *event);
    void (*bad_free)(void *context, const struct wg_bad_free *event);
    /* With no subscriber, the kernel does what it would on hardware. */
    void (*bad_texture)(void *context, const struct wg_bad_texture *event);
    void (*race)(void *context, const struct wg_race *event);
    void (*unwritten_use)(void *context, const struct wg_unwritten_use *event);
    void (*print)(void *context, const struct wg_print *event);
    void (*halt)(void *context, const struct wg_halt *event);
    void (*bad_sync)(void *context, const struct wg_bad_sync *event);
    void (*hang)(void *context, const struct wg_hang *event);
    void (*launch_end)(void *context, const struct wg_launch *launch);
    void (*counted)(void *context, const struct wg_counted_launch *event);
    void (*failed_call)(void *context, const struct wg_failed_call *event);
    /* The host dereferenced a device pointer. This comes from a signal handler. */
    void (*host_access)(void *context, const struct wg_bad_access *event);
    /* The program is over: what is still allocated was never freed. */
    void (*program_end)(void *context, const struct wg_leftovers *leftovers);
    /* cudaDeviceReset is about to release what is still allocated. */
    void (*device_reset)(void *context, const struct wg_leftovers *leftovers);
};

struct wg_observers {
    struct wg_observer items[16];
    size_t count;
    bool fails_at_mistake; /* a bad access ends the kernel after all, once it is announced */
};

#define WG_NOTIFY(observers, event, argument)                                           \
    do {                                                                                \
        for (size_t i_ = 0; i_ < (observers)->count; i_++)                              \
            if ((observers)->items[i_].event)                                           \
                (observers)->items[i_].event((observers)->items[i_].context, argument); \
    } while (0)

#define WG_IS_OBSERVED(observers, event) \
    wg_is_observed(observers, offsetof(struct wg_observer, event))

bool wg_is_observed(const struct wg_observers *observers, size_t member_offset);
