#include "cpu/vigil.h"

#include "cpu/step.h"
#include "cpu/sway.h"

#include <stdlib.h>

enum {
    FIRST_REST = 8,
    LEAST_REST = 16,
    RESTS_A_PASS = 64, /* a pass under a vigil can take ten times as long */
    RESTS_A_GLANCE = 8,
    MOST_GLANCES = 32,
    LEAST_PASSES = 4,
    MOST_PASSES = 256,
    MOST_OPS = 1 << 21,
    MOST_ACCESS_SIZE = 32,
};

struct wg_vigil_warp {
    /* Since the state that the digest is of: */
    uint32_t lanes_run;
    bool has_rested;
    struct wg_sway sway;
};

static uint32_t warp_count(const struct wg_cluster *cluster)
{
    return cluster->size * cluster->blocks[0]->warp_count;
}

static struct wg_vigil_warp *record_of(const struct wg_warp *warp)
{
    const struct wg_block *block = warp->block;
    return &block->vigil->warps[block->where.rank * block->warp_count + warp->index];
}

static void end(struct wg_cluster *cluster, enum wg_vigil_state state)
{
    struct wg_vigil *vigil = &cluster->vigil;
    for (uint32_t i = 0; vigil->warps && i < warp_count(cluster); i++)
        free(vigil->warps[i].sway.registers.items);
    free(vigil->warps);
    *vigil = (struct wg_vigil){.state = state,
                               .reliance = vigil->reliance,
                               .most_reliance = vigil->most_reliance,
                               .rest = LEAST_REST + RESTS_A_PASS * vigil->pass_count};
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        cluster->blocks[rank]->vigil = NULL;
}

void wg_vigil_reset(struct wg_cluster *cluster)
{
    if (cluster->vigil.state != WG_VIGIL_OFF)
        end(cluster, WG_VIGIL_OFF);
    cluster->vigil.rest = FIRST_REST;
    cluster->vigil.pass_count = 0;
}

void wg_vigil_begin(struct wg_cluster *cluster, enum wg_reliance most)
{
    wg_vigil_reset(cluster);
    cluster->vigil =
        (struct wg_vigil){.state = WG_VIGIL_OPEN,
                          .most_reliance = most,
                          .warps = wg_alloc(warp_count(cluster), sizeof *cluster->vigil.warps)};
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        cluster->blocks[rank]->vigil = &cluster->vigil;
}

/* Ops */

enum conduct {
    KEEPS_TO_ITSELF,
    READS,
    WRITES,
    UNSEEN, /* it has effects that we do not follow */
};

static bool calls_library(const struct wg_ptx_instruction *call)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].kind == WG_PTX_FUNCTION)
            return !call->operands[i].function->is_defined;
    return false;
}

static enum conduct conduct_of(enum wg_ptx_opcode opcode, const struct wg_ptx_instruction *of)
{
    switch (opcode) {
    case WG_PTX_OP_LD:
    case WG_PTX_OP_LDU:
    case WG_PTX_OP_MB_TEST:
    case WG_PTX_OP_MB_TRY:
    case WG_PTX_OP_MB_TEST_PARITY:
    case WG_PTX_OP_MB_TRY_PARITY:
        return READS;
    case WG_PTX_OP_ST:
    case WG_PTX_OP_ATOM:
    case WG_PTX_OP_RED:
        return WRITES;
    case WG_PTX_OP_CALL:
        return calls_library(of) ? UNSEEN : KEEPS_TO_ITSELF;
    case WG_PTX_OP_MEMBAR:
    case WG_PTX_OP_FENCE:
    case WG_PTX_OP_NANOSLEEP:
    case WG_PTX_OP_ACTIVEMASK:
    case WG_PTX_OP_SHFL:
    case WG_PTX_OP_VOTE:
    case WG_PTX_OP_MATCH:
    case WG_PTX_OP_REDUX:
    case WG_PTX_OP_ELECT:
    case WG_PTX_OP_BAR_WARP:
    case WG_PTX_OP_BAR:
    case WG_PTX_OP_BARRIER:
    case WG_PTX_OP_BAR_RED:
    case WG_PTX_OP_BARRIER_RED:
    case WG_PTX_OP_CLUSTER_ARRIVE:
    case WG_PTX_OP_CLUSTER_WAIT:
        return KEEPS_TO_ITSELF;
    default:
        return wg_ptx_opcode_row(opcode)->effect == WG_PTX_ACTS ? UNSEEN : KEEPS_TO_ITSELF;
    }
}

static enum conduct conduct_of_op(const struct wg_frame *frame, const struct wg_op *op)
{
    enum wg_ptx_opcode own = wg_opcode_of(frame, op);
    if (own)
        return conduct_of(own, op->instruction);
    bool only_steers = op->run == wg_run_join || op->run == wg_run_turning_point;
    return !only_steers && conduct_of(op->instruction->form->opcode, op->instruction) == UNSEEN
               ? UNSEEN
               : KEEPS_TO_ITSELF;
}

static enum wg_reliance reliance_on(const struct wg_object *object)
{
    if (!object->allocation)
        return object->space == WG_PTX_SHARED ? WG_ON_SHARED : WG_ON_NOTHING;
    switch (object->allocation->kind) {
    case WG_MEMORY_REGISTERED:
    case WG_MEMORY_MAPPED:
        return WG_ON_OTHER_PROCESS;
    case WG_MEMORY_PINNED:
    case WG_MEMORY_MANAGED:
    case WG_MEMORY_MANAGED_VARIABLE:
        return WG_ON_HOST;
    default:
        return WG_ON_DEVICE;
    }
}

/* The shared and global bytes that an op touches, and what they held before it. */
struct footprint {
    uint32_t lanes, size;
    uint8_t *places[WG_LANES], before[WG_LANES][MOST_ACCESS_SIZE];
};

/* False if the vigil cannot vouch for the access. */
static bool take_footprint(const struct wg_warp *warp, const struct wg_op *op,
                           struct footprint *out)
{
    struct wg_vigil *vigil = warp->block->vigil;
    out->lanes = 0;
    out->size = (uint32_t)op->access.size * op->access.count;
    WG_EACH_LANE(lane, warp->lanes.active) {
        struct wg_span span = wg_span_of_access(warp, op, lane, &out->places[lane]);
        if (span.object.space == WG_PTX_LOCAL && !span.is_ragged)
            continue;
        if (!out->places[lane] || span.is_ragged || out->size > MOST_ACCESS_SIZE)
            return false;
        vigil->reliance = WG_MAX(vigil->reliance, reliance_on(&span.object));
        memcpy(out->before[lane], out->places[lane], out->size);
        out->lanes |= 1u << lane;
    }
    return vigil->reliance <= vigil->most_reliance;
}

static bool is_unchanged(const struct footprint *footprint)
{
    WG_EACH_LANE(lane, footprint->lanes)
        if (memcmp(footprint->before[lane], footprint->places[lane], footprint->size) != 0)
            return false;
    return true;
}

const struct wg_op *wg_vigil_step(struct wg_warp *warp, const struct wg_op *op)
{
    struct wg_vigil_warp *record = record_of(warp);
    struct footprint footprint;
    enum conduct conduct = conduct_of_op(warp->frame, op);
    record->lanes_run |= warp->lanes.active;
    warp->block->vigil->op_count++;
    bool holds = conduct != UNSEEN && wg_sway_follow(&record->sway, warp, op) &&
                 (conduct == KEEPS_TO_ITSELF || take_footprint(warp, op, &footprint));
    const struct wg_op *next = wg_run_alone(op->run, &warp->lanes, op);
    if (!holds || (conduct == WRITES && !is_unchanged(&footprint)))
        end(warp->block->cluster, WG_VIGIL_OFF);
    return next;
}

void wg_vigil_note_rest(const struct wg_warp *warp)
{
    record_of(warp)->has_rested = true;
}

/* States */

static uint64_t digest_place(uint64_t digest, const struct wg_sway *sway, struct wg_path place)
{
    uint64_t words[] = {(uintptr_t)place.op, place.lanes, place.state, place.members};
    digest = wg_hash(digest, words, sizeof words);
    for (const struct wg_frame *frame = place.frame; frame; frame = frame->caller) {
        const struct wg_function *function = frame->function;
        size_t size = function->register_size + (size_t)WG_LANES * function->lane_size;
        uint8_t *copy =
            sway->registers.count ? memcpy(wg_alloc(size + 1, 1), frame->registers, size) : NULL;
        if (copy)
            wg_sway_blot(sway, frame, copy);
        digest = wg_hash(digest + (uintptr_t)frame->call, copy ? copy : frame->registers, size);
        free(copy);
    }
    return digest;
}

static uint64_t digest_warp(uint64_t digest, const struct wg_warp *warp)
{
    static const struct wg_sway none;
    const struct wg_sway *sway = warp->block->vigil ? &record_of(warp)->sway : &none;
    const struct wg_arrival *arrival = &warp->arrival;
    uint32_t words[] = {warp->live,          warp->lanes.carry,    warp->cluster_arrivals,
                        arrival->lanes,      arrival->votes,       arrival->passed,
                        arrival->true_count, arrival->false_count, sway->lanes};
    digest = wg_hash(digest, words, sizeof words);
    for (size_t i = 0; i < sway->registers.count; i++)
        digest = wg_hash(digest, &sway->registers.items[i].lanes, sizeof(uint32_t));
    /* Paths that take turns change places in the list, so their order must not count. */
    uint64_t sum = 0;
    if (warp->paused_at)
        sum += digest_place(digest, sway,
                            (struct wg_path){.op = warp->paused_at,
                                             .frame = warp->frame,
                                             .lanes = warp->lanes.active});
    for (uint32_t i = 0; i < warp->path_count; i++)
        sum += digest_place(digest, sway, warp->paths[i]);
    for (size_t i = 0; i < warp->joins.count; i++) {
        const struct wg_join *join = &warp->joins.items[i];
        if (join->arrived)
            sum += digest_place(
                digest, sway,
                (struct wg_path){.op = join->op, .frame = join->frame, .lanes = join->arrived});
    }
    return sum;
}

static uint64_t digest_cluster(const struct wg_cluster *cluster)
{
    uint64_t digest = cluster->live_blocks;
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        const struct wg_block *block = cluster->blocks[rank];
        digest = wg_hash(digest + block->live_warps, block->barriers, sizeof block->barriers);
        WG_EACH_LANE(index, block->live_warps)
            digest = digest_warp(digest, &block->warps[index]);
    }
    return digest;
}

static bool has_had_its_chance(const struct wg_warp *warp)
{
    const struct wg_vigil_warp *record = record_of(warp);
    uint32_t idle = warp->live & ~record->lanes_run;
    /* A loop that reads nothing goes on, whatever other lanes would do. */
    if (warp->block->vigil->reliance == WG_ON_NOTHING)
        return true;
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state != WG_PATH_READY && warp->paths[i].state != WG_PATH_YIELDED)
            idle &= ~warp->paths[i].lanes;
    for (size_t i = 0; i < warp->joins.count; i++)
        idle |= warp->joins.items[i].arrived;
    /* Only when no path is ready are collectives completed. */
    return !idle && (record->has_rested || !record->lanes_run || record->lanes_run == warp->live);
}

static bool have_all_had_their_chance(const struct wg_cluster *cluster)
{
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        WG_EACH_LANE(index, cluster->blocks[rank]->live_warps)
            if (!has_had_its_chance(&cluster->blocks[rank]->warps[index]))
                return false;
    return true;
}

/* Brent's search for a cycle: each state is compared with the one at the last power of two. */
static void look_for_repeat(struct wg_cluster *cluster)
{
    struct wg_vigil *vigil = &cluster->vigil;
    uint64_t digest = digest_cluster(cluster);
    uint32_t passes = ++vigil->pass_count;
    if (passes > 1 && digest == vigil->digest && have_all_had_their_chance(cluster)) {
        end(cluster, WG_VIGIL_PROVEN);
    } else if (passes == MOST_PASSES || (passes >= LEAST_PASSES && vigil->op_count > MOST_OPS)) {
        end(cluster, WG_VIGIL_OFF);
    } else if (!(passes & (passes - 1))) {
        vigil->digest = digest;
        for (uint32_t i = 0; i < warp_count(cluster); i++) {
            vigil->warps[i].lanes_run = 0;
            vigil->warps[i].has_rested = false;
        }
    }
}

/* Most clusters that run long without polling just compute, and this shows it at little cost. */
static bool seems_to_repeat(struct wg_cluster *cluster)
{
    struct wg_vigil *vigil = &cluster->vigil;
    uint64_t digest = digest_cluster(cluster);
    uint32_t passes = ++vigil->pass_count;
    if (passes > 1 && digest == vigil->digest)
        return true;
    if (passes == MOST_GLANCES)
        *vigil = (struct wg_vigil){.rest = RESTS_A_GLANCE * MOST_GLANCES};
    else if (!(passes & (passes - 1)))
        vigil->digest = digest;
    return false;
}

bool wg_vigil_take_stock(struct wg_cluster *cluster, unsigned block_states)
{
    struct wg_vigil *vigil = &cluster->vigil;
    bool is_waiting = block_states & 1u << WG_BLOCK_WAITING;
    /* A proof about global memory is kept for as long as the wait lasts. */
    if (vigil->state == WG_VIGIL_PROVEN && is_waiting)
        return false;
    if (vigil->state == WG_VIGIL_OPEN)
        look_for_repeat(cluster);
    else if (vigil->rest > 0)
        vigil->rest--;
    else if (is_waiting || block_states & 1u << WG_BLOCK_SPINNING || seems_to_repeat(cluster))
        wg_vigil_begin(cluster, WG_ON_SHARED);
    return vigil->state == WG_VIGIL_PROVEN && vigil->reliance <= WG_ON_SHARED;
}
