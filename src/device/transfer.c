#include "device/transfer.h"

#include <inttypes.h>
#include <stdio.h>

const struct wg_side wg_copy_source = {"source", "copies", "from", WG_READ};
const struct wg_side wg_copy_destination = {"destination", "copies", "to", WG_WRITE};
const struct wg_side wg_fill_destination = {"destination", "writes", "to", WG_WRITE};

void wg_describe_overrun(const struct wg_side *side, const struct wg_allocation *allocation,
                         uint64_t address, uint64_t size, struct wg_error *out)
{
    int64_t offset = (int64_t)(address - allocation->address);
    char place[48] = " only";
    if (offset)
        snprintf(place, sizeof place, " offset %" PRId64 " of", offset);
    wg_error_set(out, "%s %" PRIu64 " byte%s %s%s", side->verb, size, wg_plural(size),
                 side->preposition, place);
}

void wg_announce_freed_side(const struct wg_observers *observers, const struct wg_trace *trace,
                            enum wg_access_mode mode, const struct wg_allocation *allocation,
                            uint64_t address, uint64_t size)
{
    struct wg_object object = wg_allocation_object(allocation);
    struct wg_bad_access event = {
        .origin.trace = trace,
        .mode = mode,
        .fault = WG_FAULT_FREED,
        .space = WG_PTX_GLOBAL,
        .address = address,
        .size = size,
        .object = &object,
        .is_name = true,
    };
    WG_NOTIFY(observers, bad_access, &event);
}
