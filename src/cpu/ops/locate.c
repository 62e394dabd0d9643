#include "cpu/ops/locate.h"

static struct wg_request request_of(const struct wg_op *op, enum wg_access_mode mode)
{
    uint32_t first = 0, end = op->access.count;
    if (mode == WG_READ && end > 1) {
        while (op->out[first] == WG_NO_SLOT)
            first++;
        while (op->out[end - 1] == WG_NO_SLOT)
            end--;
    }
    return (struct wg_request){op->access.space, mode, wg_access_size(op), first * op->access.size,
                               (end - first) * op->access.size};
}

void wg_find_places(struct wg_warp *warp, const struct wg_op *op, enum wg_access_mode mode,
                    struct wg_places *out)
{
    struct wg_location location;
    out->lanes = warp->lanes.active;
    out->is_whole = true;
    if (op->in[0] == WG_NO_SLOT) {
        out->is_global = false;
        WG_ALL_LANES(lane)
            out->storage[lane] =
                warp->frame->locals + op->offset + (size_t)lane * warp->frame->function->lane_size;
    } else if (wg_locate(warp, op, mode, &location)) {
        out->is_global = location.is_global;
        WG_ALL_LANES(lane)
            out->storage[lane] = location.base + location.offsets[lane];
    } else {
        struct wg_request request = request_of(op, mode);
        uint64_t addresses[WG_LANES];
        WG_ALL_LANES(lane)
            addresses[lane] = wg_lane_address(&warp->lanes, op, lane);
        out->lanes = wg_translate(warp, op, &request, addresses, out->lanes, out->storage);
        out->is_global = op->access.space != WG_PTX_SHARED && op->access.space != WG_PTX_LOCAL;
        out->is_whole = false;
    }
}
