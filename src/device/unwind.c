/*
 * Why looking is enough: a return address names a function, and so the size of its frame and the
 * place of the next address. A frame that can grow, as by alloca, has a frame pointer, which one of
 * its callees has saved; that is looked at too. So only live frames are ever read.
 */
#include "device/unwind.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unwind.h>

/* On x86-64 a call pushes its return address, and the callee then pushes what it must preserve. */
enum {
    FRAME_POINTER = 6, /* DWARF's number for rbp */
    MOST_PUSHED = 6,
};

enum {
    WALKS_KEPT = 32,
    MOST_WITNESSES = 2 * WG_MOST_UNWOUND,
};

struct frame {
    void *address;
    void *const *bottom, *const *pointer; /* rsp and rbp */
};

struct frames {
    void *const *start; /* the frame pointer of wg_unwind */
    size_t count;
    struct frame items[WG_MOST_UNWOUND];
};

struct walk {
    void *const *start;
    uint64_t epoch;
    size_t count, witness_count;
    void *addresses[WG_MOST_UNWOUND];
    struct witness {
        void *const *slot;
        const void *value;
    } witnesses[MOST_WITNESSES];
};

/* Nobody waits for the lock, so a fork or a signal cannot hang on it. */
static struct {
    pthread_mutex_t lock;
    struct walk walks[WALKS_KEPT];
    size_t next;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Opened privately, as backtrace does, since the program may bring an unwinder of its own. */
static struct {
    __typeof__(_Unwind_Backtrace) *_Atomic backtrace; /* is set last */
    __typeof__(_Unwind_GetIP) *_Atomic get_address;
    __typeof__(_Unwind_GetCFA) *_Atomic get_bottom;
    __typeof__(_Unwind_GetGR) *_Atomic get_register;
} libgcc;

/* Threads may do this side by side: one that waited for another might hold the loader's lock. */
static bool open_libgcc(void)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    libgcc.get_address = dlsym(library, "_Unwind_GetIP");
    libgcc.get_bottom = dlsym(library, "_Unwind_GetCFA");
    libgcc.get_register = dlsym(library, "_Unwind_GetGR");
    if (libgcc.get_address && libgcc.get_bottom && libgcc.get_register)
        libgcc.backtrace = dlsym(library, "_Unwind_Backtrace");
    return libgcc.backtrace != NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *out)
{
    struct frames *frames = out;
    /* GCC reads an atomic pointer plainly if it is called on the spot. */
    __typeof__(_Unwind_GetIP) *get_address = libgcc.get_address;
    __typeof__(_Unwind_GetCFA) *get_bottom = libgcc.get_bottom;
    __typeof__(_Unwind_GetGR) *get_register = libgcc.get_register;
    struct frame frame = {(void *)get_address(context), (void *const *)get_bottom(context),
                          (void *const *)get_register(context, FRAME_POINTER)};
    if (frame.address && (frames->count || frame.bottom > frames->start))
        frames->items[frames->count++] = frame;
    return frames->count < WG_MOST_UNWOUND ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((no_sanitize("address"))) static bool holds(struct witness witness)
{
    return *witness.slot == witness.value;
}

static bool add_witness(struct walk *walk, struct witness witness)
{
    if (walk->witness_count == MOST_WITNESSES)
        return false;
    walk->witnesses[walk->witness_count++] = witness;
    return true;
}

/* The innermost callee that still sees a frame's pointer has pushed it. Any copy may be that one.
 */
static bool add_saved_pointer(struct walk *walk, const struct frames *frames, size_t index)
{
    const void *pointer = frames->items[index].pointer;
    while (index && frames->items[index - 1].pointer == pointer)
        index--;
    void *const *top = frames->items[index].bottom - 2;
    void *const *end = index ? frames->items[index - 1].bottom : frames->start;
    size_t before = walk->witness_count;
    for (void *const *slot = top; slot >= end && slot > top - MOST_PUSHED; slot--)
        if (holds((struct witness){slot, pointer}) &&
            !add_witness(walk, (struct witness){slot, pointer}))
            return false;
    return walk->witness_count > before;
}

/* False for a stack that is not laid out as we expect, as in a signal's handler. */
static bool find_witnesses(struct walk *walk, const struct frames *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        struct witness call = {frame->bottom - 1, frame->address};
        bool may_grow = i + 1 < frames->count && frame->pointer >= frame->bottom &&
                        frame->pointer < frame[1].bottom;
        if (!holds(call) || !add_witness(walk, call) ||
            (may_grow && !add_saved_pointer(walk, frames, i)))
            return false;
    }
    return true;
}

static bool all_hold(const struct walk *walk)
{
    for (size_t i = 0; i < walk->witness_count; i++)
        if (!holds(walk->witnesses[i]))
            return false;
    return true;
}

static size_t recall(void *const *start, uint64_t epoch, void **addresses)
{
    if (pthread_mutex_trylock(&kept.lock) != 0)
        return 0;
    size_t count = 0;
    for (const struct walk *walk = kept.walks; !count && walk < kept.walks + WALKS_KEPT; walk++) {
        if (walk->start == start && walk->epoch == epoch && all_hold(walk)) {
            count = walk->count;
            memcpy(addresses, walk->addresses, count * sizeof *addresses);
        }
    }
    pthread_mutex_unlock(&kept.lock);
    return count;
}

static void keep(const struct frames *frames, uint64_t epoch, void *const *addresses)
{
    if (pthread_mutex_trylock(&kept.lock) != 0)
        return;
    struct walk *walk = &kept.walks[kept.next++ % WALKS_KEPT];
    walk->epoch = epoch;
    walk->count = frames->count;
    walk->witness_count = 0;
    memcpy(walk->addresses, addresses, walk->count * sizeof *addresses);
    walk->start = find_witnesses(walk, frames) ? frames->start : NULL;
    pthread_mutex_unlock(&kept.lock);
}

__attribute__((noinline)) size_t wg_unwind(uint64_t epoch, void *addresses[WG_MOST_UNWOUND])
{
    void *const *start = __builtin_frame_address(0);
    size_t count = recall(start, epoch, addresses);
    if (count || !(libgcc.backtrace || open_libgcc()))
        return count;

    struct frames frames = {.start = start};
    __typeof__(_Unwind_Backtrace) *backtrace = libgcc.backtrace;
    backtrace(add_frame, &frames);
    for (size_t i = 0; i < frames.count; i++)
        addresses[i] = frames.items[i].address;
    keep(&frames, epoch, addresses);
    return frames.count;
}
