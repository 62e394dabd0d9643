#include "device/past.h"

#include <string.h>

static size_t word_of(uint64_t ticket)
{
    return ticket % WG_PAST_WINDOW / 64;
}

static uint64_t bit_of(uint64_t ticket)
{
    return UINT64_C(1) << ticket % 64;
}

bool wg_past_has(const struct wg_past *past, uint64_t ticket)
{
    return ticket <= past->newest && (past->newest - ticket >= WG_PAST_WINDOW ||
                                      past->bits[word_of(ticket)] & bit_of(ticket));
}

/* The tickets that come into the window take the bits of those that leave it. */
static void advance(struct wg_past *past, uint64_t newest)
{
    if (newest >= past->newest + WG_PAST_WINDOW)
        *past = (struct wg_past){.newest = newest};
    while (past->newest < newest) {
        past->newest++;
        past->bits[word_of(past->newest)] &= ~bit_of(past->newest);
    }
}

void wg_past_add(struct wg_past *past, uint64_t ticket)
{
    advance(past, ticket);
    if (!wg_past_has(past, ticket))
        past->bits[word_of(ticket)] |= bit_of(ticket);
}

void wg_past_remove(struct wg_past *past, uint64_t ticket)
{
    past->bits[word_of(ticket)] &= ~bit_of(ticket);
}

void wg_past_merge(struct wg_past *past, const struct wg_past *other)
{
    struct wg_past aligned = *other;
    advance(past, aligned.newest);
    advance(&aligned, past->newest);
    for (size_t i = 0; i < WG_COUNT(past->bits); i++)
        past->bits[i] |= aligned.bits[i];
}

struct wg_past wg_past_of_all(uint64_t newest)
{
    struct wg_past past = {.newest = newest};
    memset(past.bits, 0xff, sizeof past.bits);
    return past;
}
