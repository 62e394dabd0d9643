#include "cpu/count/hardware.h"

#include "cpu/lanes.h"

enum {
    BANKS = 32,
    NEAR_PIECES = 1 << 14,
    BUCKET_BITS = 8,
};

/*
 * Gives each address a number that only those share that are in one piece of `1 << shift` bytes.
 * Pieces that lie near each other are numbered by their distance; false if they do not.
 */
WG_INLINE bool number_near_pieces(const uint64_t *addresses, unsigned count, unsigned shift,
                                  uint64_t *numbers)
{
    uint64_t origin = (addresses[0] >> shift) - NEAR_PIECES / 2, all = 0;
    for (unsigned i = 0; i < count; i++) {
        numbers[i] = (addresses[i] >> shift) - origin;
        all |= numbers[i];
    }
    return all < NEAR_PIECES;
}

/* Any others are numbered by their bucket in a hash table. */
static void number_far_pieces(const uint64_t *addresses, unsigned count, unsigned shift,
                              uint64_t *numbers)
{
    uint8_t holders[1 << BUCKET_BITS] = {0}; /* an index, plus 1 */
    for (unsigned i = 0; i < count; i++) {
        uint64_t piece = addresses[i] >> shift;
        uint8_t bucket = (uint8_t)(piece * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS));
        while (holders[bucket] && addresses[holders[bucket] - 1] >> shift != piece)
            bucket++;
        holders[bucket] = (uint8_t)(i + 1);
        numbers[i] = bucket;
    }
}

/*
 * Deals the pieces that the first `count` lanes touch round to `pile_count` piles, a power of two,
 * and gives the most in any pile. Scattered accesses spend their time here, so its loops do not
 * branch: an idle lane repeats an active one.
 */
WG_INLINE uint8_t highest_pile(const uint64_t *addresses, unsigned count, uint32_t lanes,
                               unsigned shift, unsigned pile_count)
{
    uint64_t filled[WG_LANES], numbers[WG_LANES];
    if (lanes != WG_FULL_MASK >> (WG_LANES - count)) {
        for (unsigned i = 0; i < count; i++)
            filled[i] = addresses[lanes >> i & 1 ? i : (unsigned)__builtin_ctz(lanes)];
        addresses = filled;
    }
    if (!number_near_pieces(addresses, count, shift, numbers))
        number_far_pieces(addresses, count, shift, numbers);
    /* Only what is written here is read, so it needs no clearing. */
    uint8_t last_askers[NEAR_PIECES], piles[BANKS] = {0}, highest = 0;
    WG_UNROLL
    for (unsigned i = 0; i < count; i++)
        last_askers[numbers[i]] = (uint8_t)i;
    WG_UNROLL
    for (unsigned i = 0; i < count; i++)
        piles[addresses[i] >> shift & (pile_count - 1)] += last_askers[numbers[i]] == i;
    for (unsigned i = 0; i < pile_count; i++)
        highest = WG_MAX(highest, piles[i]);
    return highest;
}

struct wg_cost wg_count_sectors(const uint64_t addresses[WG_LANES], uint32_t lanes, uint32_t size)
{
    unsigned sectors = highest_pile(addresses, WG_LANES, lanes, __builtin_ctz(WG_SECTOR_SIZE), 1);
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
    if (size <= WG_SHARED_BANK_WIDTH)
        return (struct wg_cost){
            highest_pile(addresses, WG_LANES, lanes, __builtin_ctz(WG_SHARED_BANK_WIDTH), BANKS),
            1};
    unsigned width = BANKS * WG_SHARED_BANK_WIDTH / size;
    struct wg_cost cost = {0};
    for (unsigned first = 0; first < WG_LANES; first += width) {
        uint32_t phase = lanes >> first & WG_FULL_MASK >> (WG_LANES - width);
        if (phase) {
            cost.actual +=
                highest_pile(addresses + first, width, phase, (unsigned)__builtin_ctz(size), width);
            cost.ideal++;
        }
    }
    return cost;
}

unsigned wg_count_addresses(const uint64_t addresses[WG_LANES], uint32_t lanes)
{
    return highest_pile(addresses, WG_LANES, lanes, 0, 1);
}
