#include "gpu/contexts.h"

#include "gpu/endings.h"
#include "gpu/objects.h"
#include "gpu/process.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    NON_BLOCKING = 1,
    PORTABLE_AND_MAPPED = 3,
    TABLE_COPIES = 4, /* a running kernel may still be searching the ones before */
    LEAST_TABLE_ROOM = 1 << 10,
    MOST_HEAP_GRANULES = 1 << 24,
    ZEROS_SIZE = 1 << 20,
};

static struct wg_gpu_context *_Atomic contexts;
static bool has_given_up_heap;

struct wg_gpu_context *wg_contexts(void)
{
    return contexts;
}

static struct wg_gpu_context *add_context(void *handle, uint64_t id)
{
    struct wg_gpu_context *context = wg_alloc(1, sizeof *context);
    if (wg_cu.context_device(&context->device) ||
        wg_cu.stream_create(&context->stream, NON_BLOCKING)) {
        free(context);
        return NULL;
    }
    context->handle = handle;
    context->id = id;
    context->finished_through = wg_process.launch_count; /* none of those is its own */
    context->reaches_host = wg_driver_attribute(context->device, WG_DEVICE_REACHES_PAGEABLE) > 0;
    context->next = contexts;
    contexts = context;
    wg_endings_expect();
    return context;
}

struct wg_gpu_context *wg_context_current(bool makes)
{
    void *handle = wg_driver_context();
    uint64_t id;
    if (!handle || wg_cu.context_id(handle, &id))
        return NULL;
    struct wg_gpu_context *context = contexts;
    while (context && context->handle != handle)
        context = context->next;
    /* It was reset in a way that did not come past us. */
    if (context && context->id != id) {
        wg_endings_forget(handle);
        context = NULL;
    }
    return context || !makes ? context : add_context(handle, id);
}

static bool enter(const struct wg_gpu_context *context)
{
    return context->handle && !wg_cu.context_push(context->handle);
}

static bool leave(const struct wg_gpu_context *context, int code)
{
    void *popped;
    code = code ? code : wg_cu.stream_synchronize(context->stream);
    wg_cu.context_pop(&popped);
    return !code;
}

bool wg_context_write(const struct wg_gpu_context *context, uint64_t to, const void *from,
                      size_t size)
{
    return enter(context) && leave(context, wg_cu.copy_to_device(to, from, size, context->stream));
}

bool wg_context_read(const struct wg_gpu_context *context, void *to, uint64_t from, size_t size)
{
    return enter(context) && leave(context, wg_cu.copy_to_host(to, from, size, context->stream));
}

/* By copying: a memset is a kernel, and would wait for one that fills the GPU and never ends. */
static int queue_zeros(const struct wg_gpu_context *context, uint64_t address, size_t size)
{
    static uint8_t zeros[ZEROS_SIZE];
    int code = WG_CUDA_SUCCESS;
    for (size_t done = 0; done < size && !code; done += sizeof zeros)
        code = wg_cu.copy_to_device(address + done, zeros, WG_MIN(size - done, sizeof zeros),
                                    context->stream);
    return code;
}

static uint64_t allocate_zeros(const struct wg_gpu_context *context, size_t size)
{
    uint64_t address;
    bool is_done = !wg_cu.allocate(&address, size) && !queue_zeros(context, address, size) &&
                   !wg_cu.stream_synchronize(context->stream);
    return is_done ? address : 0;
}

/* The log is our own memory, so that it is still there when the context has gone. */
static bool make_state(struct wg_gpu_context *context)
{
    void *log = mmap(NULL, sizeof(struct wg_log), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t seen_as, state = allocate_zeros(context, sizeof(struct wg_gpu_state));
    if (log == MAP_FAILED || !state ||
        wg_cu.host_register(log, sizeof(struct wg_log), PORTABLE_AND_MAPPED) ||
        wg_cu.host_device_pointer(&seen_as, log, 0) ||
        !wg_context_write(context, state + offsetof(struct wg_gpu_state, log), &seen_as,
                          sizeof seen_as))
        return false;
    context->state = state;
    context->log = log;
    context->table_version = UINT64_MAX;
    return true;
}

static int queue_table(struct wg_gpu_context *context, const wg_entries *entries)
{
    if (entries->count > context->table_room) {
        /* Freeing the old ones would wait for the device. */
        uint64_t room = WG_MAX(2 * entries->count, LEAST_TABLE_ROOM);
        int code = wg_cu.allocate(&context->tables, TABLE_COPIES * room * sizeof(struct wg_entry));
        if (code)
            return code;
        context->table_room = room;
    }
    uint64_t copy = context->table_count++ % TABLE_COPIES;
    struct wg_table_head head = {
        context->tables + copy * context->table_room * sizeof(struct wg_entry), entries->count};
    int code = wg_cu.copy_to_device(head.entries, entries->items,
                                    entries->count * sizeof(struct wg_entry), context->stream);
    if (!code)
        code = wg_cu.copy_to_device(context->state + offsetof(struct wg_gpu_state, table), &head,
                                    sizeof head, context->stream);
    return code ? code
                : queue_zeros(context, context->state + offsetof(struct wg_gpu_state, memos),
                              WG_MEMO_COUNT * sizeof(struct wg_bounds_memo));
}

static bool update_table(struct wg_gpu_context *context)
{
    if (context->table_version == wg_objects_version())
        return true;
    wg_entries entries = {0};
    wg_objects_tabulate(context->reaches_host, &entries);
    bool is_done = enter(context) && leave(context, queue_table(context, &entries));
    if (is_done)
        context->table_version = wg_objects_version();
    free(entries.items);
    return is_done;
}

bool wg_context_equip(struct wg_gpu_context *context)
{
    if (!context->state && !context->has_failed)
        context->has_failed = !make_state(context);
    if (!context->state)
        return false;
    /* Green contexts share their modules, and so a kernel may be linked to another's state. */
    for (struct wg_gpu_context *other = contexts; other; other = other->next)
        if (other != context && other->handle && other->state && other->device == context->device)
            update_table(other);
    return update_table(context);
}

static bool write_heap_head(const struct wg_gpu_context *context)
{
    return wg_context_write(context, context->state + offsetof(struct wg_gpu_state, heap),
                            &context->heap, sizeof context->heap);
}

void wg_context_equip_heap(struct wg_gpu_context *context)
{
    size_t limit;
    if (context->heap.entries || has_given_up_heap || wg_cu.context_limit(&limit, WG_CONTEXT_HEAP))
        return;
    uint64_t count = 1;
    while (count < MOST_HEAP_GRANULES && count << WG_HEAP_GRANULE_SHIFT < limit)
        count *= 2;
    context->heap =
        (struct wg_heap_head){allocate_zeros(context, count * sizeof(struct wg_entry)), count - 1};
    if (!context->heap.entries || !write_heap_head(context)) {
        context->heap.entries = 0;
        wg_process_skip("the device's heap", "there was no room for our table of it");
    }
}

void wg_contexts_give_up_heap(void)
{
    has_given_up_heap = true;
    wg_process_skip("the device's heap", "a kernel without checks may use it too");
    for (struct wg_gpu_context *context = contexts; context; context = context->next) {
        if (context->heap.entries) {
            context->heap.entries = 0;
            write_heap_head(context);
        }
    }
}

void wg_context_deepen_stack(struct wg_gpu_context *context)
{
    size_t limit;
    if (!context->has_deeper_stack && !wg_process.capture_count &&
        !wg_cu.context_limit(&limit, WG_CONTEXT_STACK))
        context->has_deeper_stack = !wg_cu.context_set_limit(WG_CONTEXT_STACK, 2 * limit);
}
