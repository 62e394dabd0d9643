#include "device/tally.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHEET_ALIGNMENT = 64 /* so that no two workers write one cache line */
};

struct wg_tally *wg_tally_create(uint32_t module, const char *kernel, bool is_debug)
{
    struct wg_tally *tally = wg_alloc(1, sizeof *tally);
    *tally = (struct wg_tally){.module = module,
                               .kernel = wg_strdup(kernel),
                               .is_debug = is_debug,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    return tally;
}

void wg_tally_destroy(struct wg_tally *tally)
{
    if (!tally)
        return;
    for (size_t i = 0; i < tally->spare_sheets.count; i++)
        free(tally->spare_sheets.items[i]);
    free(tally->spare_sheets.items);
    free(tally->entries.items);
    free(tally->kernel);
    free(tally);
}

uint64_t *wg_tally_lend(struct wg_tally *tally)
{
    pthread_mutex_lock(&tally->lock);
    uint64_t *sheet =
        tally->spare_sheets.count ? tally->spare_sheets.items[--tally->spare_sheets.count] : NULL;
    pthread_mutex_unlock(&tally->lock);
    size_t size = tally->word_count * sizeof *sheet + tally->scratch_size;
    return sheet ? sheet : wg_alloc_aligned(SHEET_ALIGNMENT, size);
}

void wg_tally_hand_in(struct wg_tally *tally, uint64_t *sheet)
{
    pthread_mutex_lock(&tally->lock);
    WG_PUSH(&tally->spare_sheets, sheet);
    pthread_mutex_unlock(&tally->lock);
}

void wg_tally_add_launch(struct wg_tally *tally, uint64_t warps, uint64_t threads)
{
    pthread_mutex_lock(&tally->lock);
    tally->launches++;
    tally->warps += warps;
    tally->threads += threads;
    pthread_mutex_unlock(&tally->lock);
}

static uint64_t *add_up_and_wipe(struct wg_tally *tally)
{
    uint64_t *sums = wg_alloc(tally->word_count, sizeof *sums);
    for (size_t i = 0; i < tally->spare_sheets.count; i++) {
        uint64_t *sheet = tally->spare_sheets.items[i];
        for (size_t word = 0; word < tally->word_count; word++)
            sums[word] += sheet[word];
        memset(sheet, 0, tally->word_count * sizeof *sheet);
    }
    return sums;
}

struct wg_counts_event wg_tally_drain(struct wg_tally *tally)
{
    pthread_mutex_lock(&tally->lock);
    uint64_t *sums = add_up_and_wipe(tally);
    bool is_first = !tally->was_drained;
    struct wg_counts_event event = {.module = tally->module,
                                    .kernel = tally->kernel,
                                    .is_debug = tally->is_debug,
                                    .launches = tally->launches,
                                    .warps = tally->warps,
                                    .threads = tally->threads};
    tally->launches = tally->warps = tally->threads = 0;
    tally->was_drained = true;
    pthread_mutex_unlock(&tally->lock);

    WG_ARRAY(struct wg_count) counts = {0};
    for (size_t i = 0; i < tally->entries.count; i++) {
        const struct wg_tally_entry *entry = &tally->entries.items[i];
        for (uint32_t k = 0; k < entry->width; k++) {
            struct wg_count count = {entry->ptx_line, entry->first + k, sums[entry->word + k]};
            if (count.value || (is_first && count.counter == WG_INSTRUCTIONS))
                WG_PUSH(&counts, count);
        }
    }
    free(sums);
    event.items = counts.items;
    event.count = counts.count;
    return event;
}
