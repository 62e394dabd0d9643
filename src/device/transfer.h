/* The two sides of a copy, and the one of a memset, as findings speak of them. */
#pragma once

#include "device/observer.h"

struct wg_side {
    const char *noun, *verb, *preposition;
    enum wg_access_mode mode;
};

extern const struct wg_side wg_copy_source, wg_copy_destination, wg_fill_destination;

/* "copies 800 bytes from only", which leads up to the allocation. */
void wg_describe_overrun(const struct wg_side *side, const struct wg_allocation *allocation,
                         uint64_t address, uint64_t size, struct wg_error *out);

/* Tells the observers that a side is in freed memory. */
void wg_announce_freed_side(const struct wg_observers *observers, const struct wg_trace *trace,
                            enum wg_access_mode mode, const struct wg_allocation *allocation,
                            uint64_t address, uint64_t size);
