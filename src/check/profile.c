/*
 * Sends the counts of a profile. It does so after every launch, so that a crash loses none, for as
 * long as that takes little of the run's time. In a flood of short launches some have to wait.
 */
#include "base/clock.h"
#include "check/checkers.h"
#include "device/tally.h"
#include "events/channel.h"
#include "events/wire.h"

#include <stdlib.h>
#include <unistd.h>

/* Sending may take the first, and one part in so many of the time since the start. */
enum {
    ALLOWANCE_NS = 10 * 1000 * 1000,
    PARTS_OF_THE_TIME = 10,
};

/* One for the process, since its destructor must find it. */
static struct {
    pthread_mutex_t lock;
    pid_t owner;
    WG_ARRAY(struct wg_tally *) unsent;
    uint64_t unsent_launches;
    uint64_t started_at, spent;
    bool is_exiting;
} outbox = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void send_all(struct wg_shared_page *page)
{
    for (size_t i = 0; i < outbox.unsent.count; i++) {
        struct wg_counts_event event = wg_tally_drain(outbox.unsent.items[i]);
        wg_channel_send_counts(&event);
        free((void *)event.items);
    }
    if (page)
        page->unsent_launches -= outbox.unsent_launches;
    outbox.unsent.count = outbox.unsent_launches = 0;
}

static void note_unsent(struct wg_tally *tally, struct wg_shared_page *page)
{
    outbox.unsent_launches++;
    if (page)
        page->unsent_launches++;
    for (size_t i = 0; i < outbox.unsent.count; i++)
        if (outbox.unsent.items[i] == tally)
            return;
    wg_module_announce(tally->module);
    WG_PUSH(&outbox.unsent, tally);
}

static void on_counted(void *context, const struct wg_counted_launch *event)
{
    (void)context;
    struct wg_shared_page *page = wg_channel_page();
    pthread_mutex_lock(&outbox.lock);
    note_unsent(event->tally, page);
    uint64_t now = wg_monotonic_ns();
    if (event->is_cut_short || outbox.is_exiting ||
        outbox.spent < ALLOWANCE_NS + (now - outbox.started_at) / PARTS_OF_THE_TIME) {
        send_all(page);
        outbox.spent += wg_monotonic_ns() - now;
    }
    pthread_mutex_unlock(&outbox.lock);
}

/* What a forked child inherited is its parent's to send. */
__attribute__((destructor)) static void send_the_rest(void)
{
    if (!outbox.owner || outbox.owner != getpid())
        return;
    pthread_mutex_lock(&outbox.lock);
    outbox.is_exiting = true;
    if (outbox.unsent.count)
        send_all(wg_channel_page());
    pthread_mutex_unlock(&outbox.lock);
}

struct wg_observer wg_profile_observer(void)
{
    outbox.owner = getpid();
    outbox.started_at = wg_monotonic_ns();
    return (struct wg_observer){.counted = on_counted};
}
