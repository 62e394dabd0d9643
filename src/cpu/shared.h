/*
 * Where a kernel's shared variables are. They are stored as on hardware and in its order, but their
 * addresses are spread over the 2^24 that hardware allows, so that an overflow lands in a gap and
 * tells which variable was meant. An address keeps its low 10 bits, for code that aligns it.
 * Above those 24 bits is the rank of the block in its cluster, again as on hardware.
 */
#pragma once

#include "base/array.h"
#include "ptx/body.h"

enum {
    WG_SHARED_ADDRESS_BITS = 24,
    WG_SHARED_GRANULE_BITS = 12,
};

struct wg_shared_region {
    uint32_t address, size;
    uint32_t offset;      /* in the block's storage */
    bool is_dynamic;      /* the launch adds to its size */
    const char *variable; /* NULL if it is dynamic */
};

struct wg_shared_layout {
    /* The first is empty, and stands for what is near no variable. */
    WG_ARRAY(struct wg_shared_region) regions;
    uint16_t region_of_granule[1 << (WG_SHARED_ADDRESS_BITS - WG_SHARED_GRANULE_BITS)];
    uint32_t static_size;  /* the program's own variables */
    uint32_t storage_size; /* with what the system reserves, but without the dynamic part */
    uint32_t reserved_address;
    bool is_distributed; /* if not, no block can name another, and all take the rank 0 */
    struct wg_map addresses_by_variable;
};

/* For the functions that a kernel reaches, whose bodies are parsed. */
enum wg_status wg_shared_lay_out(struct wg_ptx_function *const *functions, size_t count,
                                 uint32_t reserved_size, struct wg_error *err,
                                 struct wg_shared_layout *out);
void wg_shared_clear(struct wg_shared_layout *layout);

uint32_t wg_shared_address(const struct wg_shared_layout *layout,
                           const struct wg_ptx_variable *variable);

static inline const struct wg_shared_region *
wg_shared_region_near(const struct wg_shared_layout *layout, uint64_t address)
{
    uint64_t granule = address >> WG_SHARED_GRANULE_BITS;
    bool is_inside = granule < WG_COUNT(layout->region_of_granule);
    return &layout->regions.items[is_inside ? layout->region_of_granule[granule] : 0];
}

/* The same place in the block of that rank. The address may be a generic one. */
static inline uint64_t wg_shared_in_block(uint64_t address, uint32_t rank)
{
    const uint64_t ranks = (uint64_t)UINT8_MAX << WG_SHARED_ADDRESS_BITS;
    return (address & ~ranks) | (uint64_t)WG_MIN(rank, UINT8_MAX) << WG_SHARED_ADDRESS_BITS;
}
