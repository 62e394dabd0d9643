/*
 * The leak check: memory that the program never freed, as one finding for each place that allocated
 * it. What cudaDeviceReset sweeps away counts too: programs end with one out of habit, or because
 * other leak checkers need it, and it must not hide a leak in a loop.
 */
#include "base/array.h"
#include "check/checkers.h"

#include <inttypes.h>
#include <stdio.h>

struct site {
    const struct wg_trace *trace;
    enum wg_memory_kind kind;
    uint64_t address; /* of the oldest */
    uint64_t count, bytes, swept_count;
    bool sizes_differ;
};

struct leaks {
    struct wg_findings *findings;
    struct wg_map sites_by_key;
    WG_ARRAY(struct site *) sites; /* by their oldest allocation */
    struct wg_arena arena;
};

/* NULL for what is not the program's to free. */
static const char *noun_for(enum wg_memory_kind kind)
{
    switch (kind) {
    case WG_MEMORY_DEVICE:
        return "device memory";
    case WG_MEMORY_MANAGED:
        return "managed memory";
    case WG_MEMORY_PINNED:
        return "pinned memory";
    case WG_MEMORY_ARRAY:
        return "a CUDA array";
    case WG_MEMORY_HEAP:
        return "memory from the device's heap";
    default:
        return NULL;
    }
}

static struct site *site_of(struct leaks *leaks, const struct wg_allocation *allocation)
{
    uint64_t key[] = {(uintptr_t)allocation->allocated, allocation->kind};
    void **slot = wg_map_slot(&leaks->sites_by_key, key, sizeof key);
    if (!*slot) {
        struct site site = {.trace = allocation->allocated,
                            .kind = allocation->kind,
                            .address = allocation->address};
        *slot = wg_arena_copy(&leaks->arena, &site, 1, sizeof site);
        WG_PUSH(&leaks->sites, *slot);
    }
    return *slot;
}

static void tally(struct leaks *leaks, const struct wg_leftovers *leftovers, bool is_swept)
{
    const struct wg_allocation *const *live = leftovers->items;
    for (size_t i = 0; i < leftovers->count; i++) {
        if (!noun_for(live[i]->kind))
            continue;
        struct site *site = site_of(leaks, live[i]);
        site->sizes_differ |= site->bytes != site->count * live[i]->size;
        site->count++;
        site->bytes += live[i]->size;
        site->swept_count += is_swept;
    }
}

/* The launcher adds up the copies of an unrolled loop by count alone, so a size beats a total. */
static void describe_size(const struct site *site, struct wg_text *out)
{
    uint64_t bytes = site->sizes_differ ? site->bytes : site->bytes / site->count;
    wg_text_printf(out, "%" PRIu64 " byte%s", bytes, wg_plural(bytes));
    if (site->sizes_differ)
        wg_text_printf(out, " in %" PRIu64 " allocations", site->count);
    else if (site->count > 1)
        wg_text_printf(out, " each, in %" PRIu64 " allocations", site->count);
    if (site->swept_count == site->count)
        wg_text_add(out, ", left for cudaDeviceReset");
}

static void report(struct wg_findings *findings, const struct site *site)
{
    char message[64];
    struct wg_text detail = {0};
    snprintf(message, sizeof message, "%s is never freed", noun_for(site->kind));
    describe_size(site, &detail);
    struct wg_facts facts = {.residence =
                                 site->kind == WG_MEMORY_HEAP ? WG_RESIDES_HEAP : WG_RESIDES_GLOBAL,
                             .address = site->address,
                             .size = site->bytes};
    wg_findings_add(findings, &(struct wg_finding){
                                  .kind = WG_KIND_LEAK,
                                  .origin = &(struct wg_origin){.trace = site->trace},
                                  .message = message,
                                  .detail = wg_text_string(&detail),
                                  .count = site->count,
                                  .facts = facts,
                              });
    wg_text_clear(&detail);
}

static void on_device_reset(void *leaks, const struct wg_leftovers *leftovers)
{
    tally(leaks, leftovers, true);
}

static void on_program_end(void *context, const struct wg_leftovers *leftovers)
{
    struct leaks *leaks = context;
    tally(leaks, leftovers, false);
    for (size_t i = 0; i < leaks->sites.count; i++)
        report(leaks->findings, leaks->sites.items[i]);
}

struct wg_observer wg_leak_checker(struct wg_findings *findings)
{
    struct leaks *leaks = wg_alloc(1, sizeof *leaks);
    leaks->findings = findings;
    return (struct wg_observer){
        .context = leaks, .device_reset = on_device_reset, .program_end = on_program_end};
}
