#include "gpu/call.h"

#include "base/map.h"
#include "gpu/failures.h"
#include "gpu/hooks.h"
#include "gpu/objects.h"
#include "gpu/process.h"
#include "gpu/records.h"
#include "inject/gate.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FOR_PER_THREAD_STREAM = 2, /* a flag of cuGetProcAddress, and that stream's handle */
    FIRST_64_BIT_RELEASE = 3020,
};

typedef uint64_t word;
typedef int any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                         word, word, word, word, word, word, double, double);

static struct {
    pthread_mutex_t lock;
    struct wg_gate *items[WG_GATE_COUNT];
    struct wg_map numbers; /* plus 1, by original and how it was found */
} gates = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local const struct wg_gate *entered;

int wg_forward(const struct wg_driver_call *call)
{
    const word *w = call->words;
    return ((any_function *)call->gate->original)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], w[16], w[17], call->reals[0], call->reals[1]);
}

void *wg_call_stream(const struct wg_driver_call *call, void *handle)
{
    return !handle && call->gate->is_per_thread ? (void *)FOR_PER_THREAD_STREAM : handle;
}

static int make_call(struct wg_driver_call *call)
{
    return call->gate->hook ? call->gate->hook(call) : wg_forward(call);
}

static int conduct(struct wg_driver_call *call)
{
    /* The driver is no use to a child of fork, but the child may still ask for its addresses. */
    if (wg_process.is_inherited)
        return wg_forward(call);
    uint64_t launches = wg_process.launch_count;
    int code = make_call(call);
    if (code == WG_CUDA_OUT_OF_MEMORY && wg_objects_release_held())
        code = make_call(call);

    int saved_errno = errno;
    wg_records_attend(call, code, launches);
    if (code)
        wg_failures_note(call, code);
    errno = saved_errno;
    return code;
}

/* The calling convention lets a function take more arguments than it was given, and pass them on.
 */
static int pass(word w0, word w1, word w2, word w3, word w4, word w5, word w6, word w7, word w8,
                word w9, word w10, word w11, word w12, word w13, word w14, word w15, word w16,
                word w17, double first_real, double second_real)
{
    struct wg_driver_call call;
    const word words[] = {w0, w1,  w2,  w3,  w4,  w5,  w6,  w7,  w8,
                          w9, w10, w11, w12, w13, w14, w15, w16, w17};
    memcpy(call.words, words, sizeof words);
    call.gate = entered;
    call.reals[0] = first_real;
    call.reals[1] = second_real;
    call.is_explained = false;
    call.reason.message[0] = '\0';
    call.allocation.address = 0;
    call.module = NULL;
    call.kernel = NULL;
    return conduct(&call);
}

static wg_function *keep_gate(unsigned number)
{
    entered = gates.items[number];
    return (wg_function *)pass;
}

static wg_hook *find_hook(const char *name, unsigned version)
{
    static const struct {
        const char *name;
        unsigned version;
        wg_hook *hook;
    } rows[] = {
#define HOOK(name, version, hook) {#name, version, wg_hook_##hook},
#include "gpu/hooks.def"
#undef HOOK
    };
    for (size_t i = 0; i < WG_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0 && version >= rows[i].version)
            return rows[i].hook;
    return NULL;
}

static bool waits(const char *name)
{
    bool is_transfer = wg_starts_with(name, "cuMemcpy") || wg_starts_with(name, "cuMemFree");
    return strstr(name, "Synchronize") || strstr(name, "Query") ||
           (is_transfer && !strstr(name, "Async"));
}

static wg_function *open_gate(struct wg_gate gate, const char *name, unsigned version)
{
    /* The runtime checks that the driver is NVIDIA's through these tables: they are not ours. */
    if (strcmp(name, "cuGetExportTable") == 0)
        return gate.original;
    snprintf(gate.name, sizeof gate.name, "%.*s", (int)strcspn(name, "_"), name);
    gate.hook = find_hook(gate.name, version);
    gate.waits = waits(gate.name);

    uintptr_t key[] = {(uintptr_t)gate.original, gate.is_by_symbol, gate.is_per_thread,
                       wg_hash(0, gate.name, strlen(gate.name))};
    pthread_mutex_lock(&gates.lock);
    uintptr_t number = (uintptr_t)wg_map_get(&gates.numbers, key, sizeof key);
    if (!number && gates.numbers.count < WG_GATE_COUNT) {
        number = gates.numbers.count + 1;
        gates.items[number - 1] = memcpy(wg_alloc(1, sizeof gate), &gate, sizeof gate);
        *wg_map_slot(&gates.numbers, key, sizeof key) = (void *)number;
    }
    pthread_mutex_unlock(&gates.lock);
    return number ? wg_gate((unsigned)number - 1, keep_gate) : gate.original;
}

wg_function *wg_gate_for_export(const char *name, wg_function *original)
{
    wg_driver_learn(name, original);
    const char *version = strstr(name, "_v");
    struct wg_gate gate = {.original = original,
                           .is_per_thread = strstr(name, "_ptsz") || strstr(name, "_ptds"),
                           .is_by_symbol = true};
    return open_gate(gate, name, version ? (unsigned)strtoul(version + 2, NULL, 10) : 1);
}

int wg_hook_get_address(struct wg_driver_call *call)
{
    wg_function **function = wg_pointer(call, 1);
    int code = wg_forward(call);
    call->is_explained = true;
    if (code || !*function)
        return code;
    struct wg_gate gate = {.original = *function,
                           .is_per_thread = call->words[3] == FOR_PER_THREAD_STREAM};
    *function =
        open_gate(gate, wg_pointer(call, 0), (int)call->words[2] >= FIRST_64_BIT_RELEASE ? 2 : 1);
    return code;
}
