#include "cpu/printout.h"

#include <stdio.h>
#include <stdlib.h>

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

void wg_printout_add(struct wg_printout *printout, uint64_t block, struct wg_text *text,
                     bool is_over)
{
    pthread_mutex_lock(&printout->lock);
    size_t index = printout->first + (block - printout->oldest);
    while (printout->held.count <= index)
        WG_PUSH(&printout->held, (struct wg_held_text){0});
    struct wg_held_text *held = printout->held.items;
    if (text->length)
        wg_text_append(&held[index].text, text->data, text->length);
    held[index].is_over = is_over;
    text->length = 0;

    bool has_written = false;
    for (; printout->first < printout->held.count; printout->first++, printout->oldest++) {
        has_written |= write_held(&held[printout->first]);
        if (!held[printout->first].is_over)
            break;
    }
    if (has_written)
        fflush(stdout);
    if (2 * printout->first > printout->held.count) {
        printout->held.count -= printout->first;
        memmove(held, held + printout->first, printout->held.count * sizeof *held);
        printout->first = 0;
    }
    pthread_mutex_unlock(&printout->lock);
}

void wg_printout_flush(struct wg_printout *printout)
{
    pthread_mutex_lock(&printout->lock);
    bool has_written = false;
    for (size_t i = printout->first; i < printout->held.count; i++)
        has_written |= write_held(&printout->held.items[i]);
    if (has_written)
        fflush(stdout);
    pthread_mutex_unlock(&printout->lock);
}

void wg_printout_clear(struct wg_printout *printout)
{
    wg_printout_flush(printout);
    free(printout->held.items);
}
