#include "cpu/floor.h"

static bool is_first(const struct wg_floor *floor, uint64_t rank)
{
    for (size_t i = 0; i < floor->waiting.count; i++)
        if (floor->waiting.items[i] < rank)
            return false;
    return true;
}

static void await_turn(struct wg_floor *floor, uint64_t rank)
{
    WG_PUSH(&floor->waiting, rank);
    pthread_cond_broadcast(&floor->changed);
    while (floor->running || !is_first(floor, rank))
        pthread_cond_wait(&floor->changed, &floor->lock);
    uint64_t *own = floor->waiting.items;
    while (*own != rank)
        own++;
    *own = floor->waiting.items[--floor->waiting.count];
}

/* Those with nothing to do come after all others, and take turns among themselves. */
static uint64_t rank_of(struct wg_floor *floor, uint64_t cluster)
{
    return cluster == WG_FLOOR_STALLED ? WG_FLOOR_STALLED / 2 + floor->stalls++ : cluster;
}

void wg_floor_enter(struct wg_floor *floor)
{
    pthread_mutex_lock(&floor->lock);
    if (floor->is_claimed)
        await_turn(floor, rank_of(floor, WG_FLOOR_STALLED));
    floor->running++;
    pthread_mutex_unlock(&floor->lock);
}

void wg_floor_leave(struct wg_floor *floor)
{
    pthread_mutex_lock(&floor->lock);
    floor->running--;
    pthread_cond_broadcast(&floor->changed);
    pthread_mutex_unlock(&floor->lock);
}

void wg_floor_claim(struct wg_floor *floor, uint64_t cluster)
{
    pthread_mutex_lock(&floor->lock);
    floor->is_claimed = true;
    floor->running--;
    await_turn(floor, rank_of(floor, cluster));
    floor->running++;
    pthread_mutex_unlock(&floor->lock);
}
