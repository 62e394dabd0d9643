/* For the matrix instructions that go to memory. */
#pragma once

#include "cpu/lanes.h"

/* The bits of an address that count. */
WG_INLINE uint64_t wg_matrix_address_mask(const struct wg_op *op)
{
    return op->access.is_narrow || op->access.space == WG_PTX_SHARED ? UINT32_MAX : UINT64_MAX;
}

/* Each lane's address, as wg_lower_address has put it in the op. */
WG_INLINE void wg_matrix_addresses(const struct wg_lanes *lanes, const struct wg_op *op,
                                   int64_t offset, uint64_t out[WG_LANES])
{
    const void *bases = wg_register(lanes, op->in[0]);
    uint64_t mask = wg_matrix_address_mask(op);
    WG_ALL_LANES(lane) {
        uint64_t base = op->access.is_narrow ? ((const uint32_t *)bases)[lane]
                                             : ((const uint64_t *)bases)[lane];
        out[lane] = (base + (uint64_t)offset) & mask;
    }
}
