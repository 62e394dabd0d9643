#include "cpu/step.h"

struct wg_span wg_span_of_access(const struct wg_warp *warp, const struct wg_op *op, unsigned lane,
                                 uint8_t **bytes)
{
    *bytes = NULL;
    if (op->in[0] == WG_NO_SLOT)
        return (struct wg_span){.object.space = WG_PTX_LOCAL};
    const void *bases = wg_register(&warp->lanes, op->in[0]);
    uint64_t address =
        (uint64_t)op->offset +
        (op->access.is_narrow ? ((const uint32_t *)bases)[lane] : ((const uint64_t *)bases)[lane]);
    if (op->access.is_narrow || op->access.space == WG_PTX_SHARED)
        address = (uint32_t)address;
    uint32_t size = (uint32_t)op->access.size * op->access.count;
    struct wg_request request = {op->access.space, WG_READ, size, 0, size};
    *bytes = wg_peek(warp, &request, lane, address);
    return wg_span_near(warp, op->access.space, address);
}

const struct wg_op *wg_warp_step(struct wg_warp *warp, const struct wg_op *op)
{
    if (warp->block->context.floor)
        return wg_debug_run(warp, op);
    while (op && wg_warp_needs_steps(warp))
        op = wg_warp_step_once(warp, op);
    return op;
}
