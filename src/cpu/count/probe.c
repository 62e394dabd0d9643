#include "cpu/count/probe.h"

#include "cpu/access.h"
#include "device/tally.h"

/* Baseline x86-64 has no instruction for it, and most warps are full. */
WG_INLINE unsigned count_lanes(uint32_t lanes)
{
    return WG_LIKELY(lanes == WG_FULL_MASK) ? WG_LANES : (unsigned)__builtin_popcount(lanes);
}

const struct wg_op *wg_run_stretch_probe(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint64_t *sheet = wg_warp_of(lanes)->block->sheet;
    if (sheet) {
        sheet[op->mode + WG_INSTRUCTIONS]++;
        sheet[op->mode + WG_ACTIVE_LANES] += count_lanes(lanes->active);
    }
    return wg_go_on(lanes, op + 1);
}

static void find_addresses(const struct wg_probe *probe, const void *bases, uint64_t out[WG_LANES])
{
    uint64_t offset = (uint64_t)probe->offset;
    if (probe->is_narrow)
        WG_ALL_LANES(lane)
            out[lane] = (uint32_t)(((const uint32_t *)bases)[lane] + offset);
    else
        WG_ALL_LANES(lane)
            out[lane] = ((const uint64_t *)bases)[lane] + offset;
}

/* Defines a function that says whether the lanes are spread as `known` has it, and updates that. */
#define KEEPS_PATTERN(name, type)                                                             \
    WG_INLINE bool name(const type *bases, uint32_t lanes, type known[WG_LANES])              \
    {                                                                                         \
        typedef type vector __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));         \
        type first = bases[__builtin_ctz(lanes)];                                             \
        vector changes = {0};                                                                 \
        if (WG_LIKELY(lanes == WG_FULL_MASK)) {                                               \
            WG_ALL_VECTORS(i, sizeof(type))                                                   \
                changes |= (((const vector *)bases)[i] - first) ^ ((const vector *)known)[i]; \
            if (WG_LIKELY(!(((wg_vector)changes)[0] | ((wg_vector)changes)[1])))              \
                return true;                                                                  \
            WG_ALL_VECTORS(i, sizeof(type))                                                   \
                ((vector *)known)[i] = ((const vector *)bases)[i] - first;                    \
            return false;                                                                     \
        }                                                                                     \
        type change = 0;                                                                      \
        WG_EACH_LANE(lane, lanes) {                                                           \
            change |= (bases[lane] - first) ^ known[lane];                                    \
            known[lane] = bases[lane] - first;                                                \
        }                                                                                     \
        return !change;                                                                       \
    }

_Static_assert(sizeof(wg_vector) == 2 * sizeof(int64_t), "only two elements are tested");

KEEPS_PATTERN(keeps_narrow_pattern, uint32_t) /* NOLINT(bugprone-macro-parentheses) */
KEEPS_PATTERN(keeps_wide_pattern, uint64_t)   /* NOLINT(bugprone-macro-parentheses) */

__attribute__((noinline)) static struct wg_cost
work_out_cost(const struct wg_probe *probe, const void *bases, uint32_t lanes, bool is_shared)
{
    uint64_t addresses[WG_LANES];
    find_addresses(probe, bases, addresses);
    return is_shared ? wg_count_merged_wavefronts(addresses, lanes, probe->size, probe->neighbours)
                     : wg_count_sectors(addresses, lanes, probe->size);
}

WG_INLINE void count_request(struct wg_block *block, const struct wg_probe *probe,
                             const void *bases, uint32_t lanes, bool is_shared)
{
    struct wg_access_pattern *pattern =
        (struct wg_access_pattern *)(block->sheet + block->context.tally->word_count) +
        probe->pattern;
    uint64_t kind = (uint64_t)lanes << 32 | probe->size << 2 | probe->is_narrow << 1 | is_shared;
    if (is_shared && probe->neighbours.bytes)
        kind |= (uint32_t)probe->neighbours.bytes << 16 | (uint32_t)probe->neighbours.place << 9 |
                (uint32_t)probe->neighbours.are_loads << 8;
    bool is_kept = probe->is_narrow ? keeps_narrow_pattern(bases, lanes, pattern->distances.narrow)
                                    : keeps_wide_pattern(bases, lanes, pattern->distances.wide);
    if (!is_kept || kind != pattern->kind) {
        pattern->kind = kind;
        memset(pattern->costs, 0, sizeof pattern->costs);
    }

    int first = __builtin_ctz(lanes);
    uint64_t start =
        (uint64_t)probe->offset +
        (probe->is_narrow ? ((const uint32_t *)bases)[first] : ((const uint64_t *)bases)[first]);
    /* To move all lanes by the widest access only renames the banks. */
    struct wg_cost *cost =
        &pattern->costs[start % (is_shared ? WG_WIDEST_SHARED_ACCESS : WG_SECTOR_SIZE)];
    if (!cost->actual)
        *cost = work_out_cost(probe, bases, lanes, is_shared);
    uint64_t *row = block->sheet + probe->word;
    row[is_shared ? WG_SHARED_REQUESTS : WG_GLOBAL_REQUESTS]++;
    row[is_shared ? WG_WAVEFRONTS : WG_SECTORS] += cost->actual;
    row[is_shared ? WG_IDEAL_WAVEFRONTS : WG_IDEAL_SECTORS] += cost->ideal;
}

static void count_local(struct wg_block *block, const struct wg_probe *probe, uint32_t lanes)
{
    block->sheet[probe->word + WG_LOCAL_REQUESTS]++;
    block->sheet[probe->word + WG_LOCAL_BYTES] += (uint64_t)probe->size * count_lanes(lanes);
}

/* The lanes of a generic access may each go to another space. Parameters cost nothing here. */
__attribute__((noinline)) static void count_generic(struct wg_block *block,
                                                    const struct wg_probe *probe,
                                                    const uint64_t *bases, uint32_t lanes)
{
    uint32_t shared = 0, local = 0, global = 0;
    WG_EACH_LANE(lane, lanes) {
        if (wg_is_in_window(bases[lane], WG_WINDOW_SHARED))
            shared |= 1u << lane;
        else if (wg_is_in_window(bases[lane], WG_WINDOW_LOCAL))
            local |= 1u << lane;
        else if (!wg_is_in_window(bases[lane], WG_WINDOW_PARAM))
            global |= 1u << lane;
    }
    if (shared)
        count_request(block, probe, bases, shared, true);
    if (local)
        count_local(block, probe, local);
    if (global)
        count_request(block, probe, bases, global, false);
}

/* A cp.async fills with zeros what it is told not to read. */
__attribute__((noinline)) static uint32_t lanes_that_read(const struct wg_lanes *lanes,
                                                          const struct wg_op *op)
{
    if (op->in[WG_PROBE_IGNORES] != WG_NO_SLOT)
        return ~wg_predicate(lanes, op->in[WG_PROBE_IGNORES]);
    const uint32_t *sizes = wg_register(lanes, op->in[WG_PROBE_READ_SIZE]);
    uint32_t reading = 0;
    WG_ALL_LANES(lane)
        reading |= sizes[lane] ? wg_lane_bit(lane) : 0;
    return reading;
}

const struct wg_op *wg_run_access_probe(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_block *block = wg_warp_of(lanes)->block;
    const struct wg_probe *probe = op->detail;
    uint32_t asking = lanes->active & probe->lanes;
    if ((op->in[WG_PROBE_READ_SIZE] & op->in[WG_PROBE_IGNORES]) != WG_NO_SLOT)
        asking &= lanes_that_read(lanes, op);
    if (!block->sheet || !asking)
        return wg_go_on(lanes, op + 1);
    if (probe->space == WG_PTX_LOCAL) {
        count_local(block, probe, asking);
        return wg_go_on(lanes, op + 1);
    }
    const void *bases = wg_register(lanes, op->in[WG_PROBE_ADDRESS]);
    if (probe->space == WG_PTX_SHARED)
        count_request(block, probe, bases, asking, true);
    else if (probe->space == WG_PTX_GLOBAL)
        count_request(block, probe, bases, asking, false);
    else
        count_generic(block, probe, bases, asking);
    return wg_go_on(lanes, op + 1);
}

const struct wg_op *wg_run_atomic_probe(struct wg_lanes *lanes, const struct wg_op *op)
{
    uint64_t *sheet = wg_warp_of(lanes)->block->sheet;
    if (!sheet)
        return wg_go_on(lanes, op + 1);
    const struct wg_probe *probe = op->detail;
    uint64_t addresses[WG_LANES], *row = sheet + probe->word;
    find_addresses(probe, wg_register(lanes, op->in[WG_PROBE_ADDRESS]), addresses);
    row[0]++;
    row[WG_ATOMIC_OPERATIONS - WG_ATOMIC_REQUESTS] += count_lanes(lanes->active);
    row[WG_ATOMIC_ADDRESSES - WG_ATOMIC_REQUESTS] += wg_count_addresses(addresses, lanes->active);
    return wg_go_on(lanes, op + 1);
}
