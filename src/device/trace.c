#include "device/trace.h"

#include "base/map.h"
#include "device/python_trace.h"
#include "device/unwind.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Traces outlive every object of ours, so there is one table a process. */
static struct {
    pthread_mutex_t lock;
    struct wg_map by_key, paths_by_name;
    struct wg_arena arena;
} traces = {.lock = PTHREAD_MUTEX_INITIALIZER};

/*
 * A fork waits until no thread is taking a trace. The child needs one for a call that it is
 * refused, and would find our lock, or that of dl_iterate_phdr, held by a thread that it lacks.
 */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;

static void close_gate(void)
{
    pthread_rwlock_wrlock(&fork_gate);
}

static void open_gate(void)
{
    pthread_rwlock_unlock(&fork_gate);
}

/* The lock knows its writer by a thread id, which the child does not share. */
static void renew_gate(void)
{
    pthread_rwlock_init(&fork_gate, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(close_gate, open_gate, renew_gate);
}

static void hold_off_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_rwlock_rdlock(&fork_gate);
}

/* A host trace's key: the same addresses mean other code once a library was closed. */
struct host_key {
    uint64_t closed_objects;
    void *addresses[WG_MOST_UNWOUND];
};

struct loaded_object {
    uintptr_t address; /* that it is sought for */
    uintptr_t bias;
    const char *name; /* NULL if none holds the address */
};

static int match_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct loaded_object *object = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            object->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            object->bias = info->dlpi_addr;
            object->name = info->dlpi_name;
            return 1;
        }
    }
    return 0;
}

static struct loaded_object object_at(uintptr_t address)
{
    struct loaded_object object = {.address = address};
    dl_iterate_phdr(match_object, &object);
    return object;
}

static int count_closed_objects(struct dl_phdr_info *info, size_t size, void *out)
{
    (void)size;
    *(uint64_t *)out = info->dlpi_subs;
    return 1;
}

/* The launcher has another working directory. The loader gives the executable no name. */
static const char *absolute_path(const char *name)
{
    void **slot = wg_map_slot(&traces.paths_by_name, name, strlen(name));
    char path[PATH_MAX];
    if (!*slot)
        *slot = wg_arena_strdup(&traces.arena,
                                realpath(*name ? name : "/proc/self/exe", path) ? path : name);
    return *slot;
}

static const struct wg_trace *keep(const void *key, size_t key_size, struct wg_trace trace)
{
    void **slot = wg_map_slot(&traces.by_key, key, key_size);
    if (!*slot) {
        trace.places =
            wg_arena_copy(&traces.arena, trace.places, trace.count, sizeof *trace.places);
        *slot = wg_arena_copy(&traces.arena, &trace, 1, sizeof trace);
    }
    return *slot;
}

/* Leaves out our own frames, and with `exact` all that lie inside the one that it is in. */
static size_t locate(void *const *addresses, size_t count, const void *exact, struct wg_place *out)
{
    uintptr_t own_bias = object_at((uintptr_t)&traces).bias;
    bool has_begun = false;
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < WG_TRACE_DEPTH; i++) {
        /* A return address may already belong to the next line. */
        struct loaded_object object = object_at((uintptr_t)addresses[i] - (addresses[i] != exact));
        bool is_ours = object.name && object.bias == own_bias;
        has_begun |= exact ? addresses[i] == exact : is_ours;
        if (has_begun && object.name && !is_ours)
            out[kept++] =
                (struct wg_place){.object = object.name, .position = object.address - object.bias};
    }
    return kept;
}

static const struct wg_trace *trace_host(const void *address)
{
    struct host_key key;
    dl_iterate_phdr(count_closed_objects, &key.closed_objects);
    size_t count = wg_unwind(key.closed_objects, key.addresses);
    size_t key_size = offsetof(struct host_key, addresses) + count * sizeof *key.addresses;

    pthread_mutex_lock(&traces.lock);
    const struct wg_trace *trace = wg_map_get(&traces.by_key, &key, key_size);
    pthread_mutex_unlock(&traces.lock);
    if (trace)
        return trace;

    /* This takes the loader's lock, so it must not hold ours. */
    struct wg_place places[WG_TRACE_DEPTH];
    count = locate(key.addresses, count, address, places);

    pthread_mutex_lock(&traces.lock);
    for (size_t i = 0; i < count; i++)
        places[i].object = absolute_path(places[i].object);
    trace = keep(&key, key_size, (struct wg_trace){.count = count, .places = places});
    pthread_mutex_unlock(&traces.lock);
    return trace;
}

const struct wg_trace *wg_trace_interrupted(const void *address)
{
    hold_off_forks();
    const struct wg_trace *trace = trace_host(address);
    open_gate();
    return trace;
}

const struct wg_trace *wg_trace_host(void)
{
    return wg_python_trace(wg_trace_interrupted(NULL));
}

const struct wg_trace *wg_trace_device(uint32_t module, const uint32_t *lines, size_t count)
{
    /* No host key starts with all bits set. */
    uint64_t key[2 + WG_TRACE_DEPTH] = {UINT64_MAX, module};
    struct wg_place places[WG_TRACE_DEPTH];
    count = WG_MIN(count, WG_TRACE_DEPTH);
    for (size_t i = 0; i < count; i++) {
        key[2 + i] = lines[i];
        places[i] = (struct wg_place){.position = lines[i]};
    }
    hold_off_forks();
    pthread_mutex_lock(&traces.lock);
    const struct wg_trace *trace =
        keep(key, (2 + count) * sizeof *key, (struct wg_trace){module, count, places});
    pthread_mutex_unlock(&traces.lock);
    open_gate();
    return trace;
}
