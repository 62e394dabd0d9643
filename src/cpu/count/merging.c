#include "cpu/count/merging.h"

#include "cpu/lanes.h"

enum {
    FARTHEST = 256 /* instructions, so that a long stretch does not take quadratic time */
};

/* NULL unless it is a plain shared load or store through a register. */
static const struct wg_ptx_operand *address_of(const struct wg_ptx_instruction *access)
{
    const struct wg_ptx_form *form = access->form;
    if ((form->opcode != WG_PTX_OP_LD && form->opcode != WG_PTX_OP_ST) ||
        form->space != WG_PTX_SHARED || access->guard || access->operand_count != 2 ||
        wg_ptx_is_strong(form))
        return NULL;
    const struct wg_ptx_operand *address = &access->operands[form->opcode == WG_PTX_OP_LD];
    return address->kind == WG_PTX_REGISTER ? address : NULL;
}

/* A bit for each byte of the widest piece around the access that it and its like touch. */
static uint32_t touched_bytes(const struct wg_ptx_body *body, const bool *starts_stretch,
                              uint32_t index, uint32_t size)
{
    const struct wg_ptx_instruction *access = &body->instructions[index];
    const struct wg_ptx_operand *ours = address_of(access);
    uint32_t first = index, bytes = 0;
    while (!starts_stretch[first] && index - first < FARTHEST)
        first--;
    size_t end = WG_MIN(body->instruction_count, (size_t)index + FARTHEST);
    for (size_t i = first; i < end && (i == first || !starts_stretch[i]); i++) {
        const struct wg_ptx_instruction *other = &body->instructions[i];
        const struct wg_ptx_operand *theirs =
            other->form == access->form ? address_of(other) : NULL;
        if (theirs && theirs->index == ours->index &&
            (uint64_t)(theirs->offset ^ ours->offset) < WG_WIDEST_SHARED_ACCESS)
            bytes |= ((1U << size) - 1) << (uint64_t)theirs->offset % WG_WIDEST_SHARED_ACCESS;
    }
    return bytes;
}

struct wg_neighbours wg_neighbours_of(const struct wg_ptx_body *body, const bool *starts_stretch,
                                      uint32_t index, uint32_t size)
{
    const struct wg_ptx_instruction *access = &body->instructions[index];
    const struct wg_ptx_operand *address = address_of(access);
    if (!address || size < WG_SHARED_BANK_WIDTH || size >= WG_WIDEST_SHARED_ACCESS)
        return (struct wg_neighbours){0};
    uint16_t bytes = (uint16_t)touched_bytes(body, starts_stretch, index, size);
    if ((uint32_t)__builtin_popcount(bytes) <= size)
        return (struct wg_neighbours){0};
    return (struct wg_neighbours){bytes, (uint64_t)address->offset % WG_WIDEST_SHARED_ACCESS,
                                  access->form->opcode == WG_PTX_OP_LD};
}

/* ptxas must prove the alignment, and mostly can where all lanes have it. */
static bool all_lie_at(const uint64_t addresses[WG_LANES], uint32_t lanes, uint32_t piece_size,
                       uint32_t place)
{
    WG_EACH_LANE(lane, lanes)
        if (addresses[lane] % piece_size != place)
            return false;
    return true;
}

struct wg_cost wg_count_merged_wavefronts(const uint64_t addresses[WG_LANES], uint32_t lanes,
                                          uint32_t size, struct wg_neighbours neighbours)
{
    struct wg_cost cost = wg_count_wavefronts(addresses, lanes, size);
    for (uint32_t piece = WG_WIDEST_SHARED_ACCESS; neighbours.bytes && piece > size; piece /= 2) {
        uint32_t place = neighbours.place % piece;
        uint32_t bytes =
            (uint32_t)neighbours.bytes >> (neighbours.place - place) & ((1U << piece) - 1);
        /* Three loads of four also become one. */
        uint32_t least = neighbours.are_loads ? piece * 3 / 4 : piece;
        if ((uint32_t)__builtin_popcount(bytes) < least ||
            !all_lie_at(addresses, lanes, piece, place))
            continue;
        cost.actual = cost.ideal;
        if (place == (uint32_t)__builtin_ctz(bytes)) {
            uint64_t starts[WG_LANES];
            WG_ALL_LANES(lane)
                starts[lane] = addresses[lane] - place;
            struct wg_cost merged = wg_count_wavefronts(starts, lanes, piece);
            cost.actual = (uint8_t)(cost.actual + merged.actual - merged.ideal);
        }
        break;
    }
    return cost;
}
