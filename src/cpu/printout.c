#include "cpu/printout.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_HOLD_MS = 2000
};

struct wg_held_text {
    struct wg_text text;
    bool is_over;
};

static bool write_held(struct wg_held_text *held)
{
    bool has_text = held->text.length > 0;
    if (has_text)
        fwrite(held->text.data, 1, held->text.length, stdout);
    wg_text_clear(&held->text);
    return has_text;
}

static bool write_all_held(struct wg_printout *printout)
{
    bool has_written = false;
    for (size_t i = printout->first; i < printout->held.count; i++)
        has_written |= write_held(&printout->held.items[i]);
    return has_written;
}

static bool write_what_is_due(struct wg_printout *printout)
{
    struct wg_held_text *held = printout->held.items;
    uint64_t now = wg_monotonic_ms();
    bool has_written = false;
    for (; printout->first < printout->held.count; printout->first++, printout->oldest++) {
        has_written |= write_held(&held[printout->first]);
        if (!held[printout->first].is_over)
            break;
        printout->moved_at = now;
    }
    if (now - printout->moved_at > LONGEST_HOLD_MS) {
        has_written |= write_all_held(printout);
        printout->moved_at = now;
    }
    if (2 * printout->first > printout->held.count) {
        printout->held.count -= printout->first;
        memmove(held, held + printout->first, printout->held.count * sizeof *held);
        printout->first = 0;
    }
    return has_written;
}

static void hold(struct wg_printout *printout, uint64_t block, const struct wg_text *text,
                 bool is_over)
{
    size_t index = printout->first + (block - printout->oldest);
    while (printout->held.count <= index)
        WG_PUSH(&printout->held, (struct wg_held_text){0});
    if (text->length)
        wg_text_append(&printout->held.items[index].text, text->data, text->length);
    printout->held.items[index].is_over = is_over;
}

void wg_printout_add(struct wg_printout *printout, uint64_t block, struct wg_text *text,
                     bool is_over)
{
    pthread_mutex_lock(&printout->lock);
    if (printout->holds_nothing)
        hold(printout, printout->oldest, text, false);
    else
        hold(printout, block, text, is_over);
    text->length = 0;
    if (write_what_is_due(printout))
        fflush(stdout);
    pthread_mutex_unlock(&printout->lock);
}

void wg_printout_flush(struct wg_printout *printout)
{
    pthread_mutex_lock(&printout->lock);
    if (write_all_held(printout))
        fflush(stdout);
    pthread_mutex_unlock(&printout->lock);
}

void wg_printout_clear(struct wg_printout *printout)
{
    wg_printout_flush(printout);
    free(printout->held.items);
}
