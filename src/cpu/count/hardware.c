#include "cpu/count/hardware.h"

#include "cpu/lanes.h"

enum {
    BANKS = 32,
    BUCKET_BITS = 8,
};

/* Of each set of lanes whose addresses are in one piece of `1 << shift` bytes, the first. */
static uint32_t first_in_each_piece(const uint64_t addresses[WG_LANES], uint32_t lanes,
                                    unsigned shift)
{
    uint8_t holders[1 << BUCKET_BITS] = {0}; /* a lane, plus 1 */
    uint32_t firsts = 0;
    WG_EACH_LANE(lane, lanes) {
        uint64_t piece = addresses[lane] >> shift;
        uint8_t bucket = (uint8_t)(piece * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS));
        while (holders[bucket] && addresses[holders[bucket] - 1] >> shift != piece)
            bucket++;
        if (!holders[bucket]) {
            holders[bucket] = (uint8_t)(lane + 1);
            firsts |= 1u << lane;
        }
    }
    return firsts;
}

struct wg_cost wg_count_sectors(const uint64_t addresses[WG_LANES], uint32_t lanes, uint32_t size)
{
    uint32_t firsts = first_in_each_piece(addresses, lanes, __builtin_ctz(WG_SECTOR_SIZE));
    unsigned sectors = (unsigned)__builtin_popcount(firsts);
    unsigned dense =
        ((unsigned)__builtin_popcount(lanes) * size + WG_SECTOR_SIZE - 1) / WG_SECTOR_SIZE;
    return (struct wg_cost){(uint8_t)sectors, (uint8_t)WG_MIN(sectors, dense)};
}

/*
 * The banks serve 128 bytes at once, so wide accesses go in phases: half a warp at a time for 64
 * bits, a quarter for 128. Only lanes of one phase can conflict, and those that want the same word
 * share it. An aligned access has a group of banks to itself, which here stands for one bank.
 */
struct wg_cost wg_count_wavefronts(const uint64_t addresses[WG_LANES], uint32_t lanes,
                                   uint32_t size)
{
    unsigned shift = (unsigned)__builtin_ctz(WG_MAX(size, WG_SHARED_BANK_WIDTH));
    unsigned phase_width = BANKS * WG_SHARED_BANK_WIDTH >> shift;
    struct wg_cost cost = {0};
    for (unsigned first = 0; first < WG_LANES; first += phase_width) {
        uint32_t phase = lanes & WG_FULL_MASK >> (WG_LANES - phase_width) << first;
        uint8_t depths[BANKS] = {0}, deepest = 0;
        WG_EACH_LANE(lane, first_in_each_piece(addresses, phase, shift)) {
            uint8_t depth = ++depths[addresses[lane] >> shift & (phase_width - 1)];
            deepest = WG_MAX(deepest, depth);
        }
        cost.actual += deepest;
        cost.ideal += phase != 0;
    }
    return cost;
}

unsigned wg_count_addresses(const uint64_t addresses[WG_LANES], uint32_t lanes)
{
    return (unsigned)__builtin_popcount(first_in_each_piece(addresses, lanes, 0));
}
