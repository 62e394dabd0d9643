#include "gpu/leaks.h"

#include "device/trace.h"
#include "events/channel.h"
#include "gpu/objects.h"
#include "gpu/process.h"

#include <stdlib.h>

struct block {
    struct wg_allocation allocation;
    const struct wg_gpu_context *context;
};

static WG_ARRAY(struct block) blocks;

struct wg_allocation wg_heap_block(const struct wg_entry *entry)
{
    bool is_freed = entry->flags & WG_ENTRY_DEAD;
    return (struct wg_allocation){
        .address = entry->start,
        .size = entry->end - entry->start,
        .storage = is_freed ? NULL : (uint8_t *)entry->start,
        .kind = WG_MEMORY_HEAP,
        .allocated = wg_trace_device(entry->flags >> WG_ENTRY_MODULE_SHIFT, &entry->maker, 1),
        .freed = entry->freed_module ? wg_trace_device(entry->freed_module, &entry->freed_line, 1)
                                     : NULL,
    };
}

static void drop_blocks_of(const struct wg_gpu_context *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < blocks.count; i++)
        if (blocks.items[i].context != context)
            blocks.items[kept++] = blocks.items[i];
    blocks.count = kept;
}

void wg_leaks_look_at_heap(const struct wg_gpu_context *context)
{
    if (!context->heap.entries || !(wg_process.checks & WG_CHECK_LEAK))
        return;
    uint64_t mask = context->heap.mask;
    struct wg_entry *entries = wg_alloc(mask + 1, sizeof *entries);
    if (wg_context_read(context, entries, context->heap.entries, (mask + 1) * sizeof *entries)) {
        drop_blocks_of(context);
        for (uint64_t i = 0; i <= mask; i++)
            if ((entries[i].flags & (WG_ENTRY_HEAP | WG_ENTRY_DEAD)) == WG_ENTRY_HEAP &&
                wg_heap_index(entries[i].start, mask) == i)
                WG_PUSH(&blocks, (struct block){wg_heap_block(&entries[i]), context});
    }
    free(entries);
}

/* With no handle, those of all contexts. The caller frees the items. */
static struct wg_leftovers list_leftovers(void *handle, const struct wg_gpu_context *context)
{
    size_t count;
    const struct wg_allocation **live = wg_objects_list(handle, &count);
    live = wg_realloc(live, count + blocks.count + 1, sizeof(struct wg_allocation *));
    for (size_t i = 0; i < blocks.count; i++)
        if (!handle || blocks.items[i].context == context)
            live[count++] = &blocks.items[i].allocation;
    return (struct wg_leftovers){live, count};
}

void wg_leaks_sweep(void *handle, const struct wg_gpu_context *context)
{
    struct wg_leftovers leftovers = list_leftovers(handle, context);
    if (wg_process.observers && !wg_process.has_faulted)
        WG_NOTIFY(wg_process.observers, device_reset, &leftovers);
    free((void *)leftovers.items);
    drop_blocks_of(context);
}

void wg_leaks_report(int exit_status)
{
    if (wg_channel_skips_leaks(wg_process.has_faulted, wg_process.has_failed_call, exit_status))
        return;
    wg_lock_briefly();
    struct wg_leftovers leftovers = list_leftovers(NULL, NULL);
    WG_NOTIFY(wg_process.observers, program_end, &leftovers);
    free((void *)leftovers.items);
    wg_unlock_briefly();
}
