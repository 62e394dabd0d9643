#include "check/debug/filter.h"

#include "check/debug/evaluate.h"

enum {
    MOST_TERMS = 8
};

struct term {
    enum {
        OF_BLOCK,
        OF_THREAD,
        IN_FRAME,
    } source;
    size_t axis, offset, stride;
    bool is_wide, is_signed;
    int64_t least, most;
};

struct wg_filter {
    struct term terms[MOST_TERMS];
    size_t count;
};

static bool find_range(const struct wg_expression *comparison, struct term *term)
{
    const struct wg_expression *limit = comparison->operands[1];
    int mark = comparison->mark;
    bool allows_less = mark == '<' || mark == WG_MARK('<', '=');
    bool allows_more = mark == '>' || mark == WG_MARK('>', '=');
    if (limit->kind != WG_EXPRESSION_INTEGER || *limit->name == 'u' || limit->bits >= INT64_MAX)
        return false;
    term->least = allows_less ? INT64_MIN : (int64_t)limit->bits + (mark == '>');
    term->most = allows_more ? INT64_MAX : (int64_t)limit->bits - (mark == '<');
    return allows_less || allows_more || mark == WG_MARK('=', '=');
}

static bool find_coordinate(const struct wg_expression *member, struct term *term)
{
    const struct wg_expression *whole = member->operands[0];
    term->axis = (size_t)(*member->name - 'x');
    if (whole->kind != WG_EXPRESSION_NAME || term->axis > 2 || member->name[1])
        return false;
    term->source = strcmp(whole->name, "blockIdx") == 0 ? OF_BLOCK : OF_THREAD;
    return term->source == OF_BLOCK || strcmp(whole->name, "threadIdx") == 0;
}

/* Where the first two lanes have it tells where all do. */
static bool find_variable(struct wg_view_frame view, const struct wg_expression *name,
                          struct wg_arena *arena, struct term *term)
{
    const struct wg_function *function = view.frame->function;
    size_t frame_size = function->register_size + (size_t)WG_LANES * function->lane_size,
           offsets[2];
    struct wg_error ignored;
    struct wg_value value;
    for (view.thread.lane = 0; view.thread.lane < WG_COUNT(offsets); view.thread.lane++) {
        if (wg_evaluate(&view, name, arena, &ignored, &value) != WG_OK)
            return false;
        offsets[view.thread.lane] = (uintptr_t)value.bytes - (uintptr_t)view.frame->registers;
    }
    term->source = IN_FRAME;
    term->offset = offsets[0];
    term->stride = offsets[1] - offsets[0];
    term->is_wide = value.type->size == sizeof(int64_t);
    term->is_signed = value.type->kind == WG_TYPE_SIGNED;
    return offsets[0] < frame_size && offsets[1] < frame_size &&
           (term->is_signed || value.type->kind == WG_TYPE_UNSIGNED) &&
           (term->is_wide || value.type->size == sizeof(int32_t));
}

static void add_terms(struct wg_filter *filter, const struct wg_view_frame *view,
                      const struct wg_expression *condition, struct wg_arena *arena)
{
    if (condition->kind != WG_EXPRESSION_BINARY || filter->count == MOST_TERMS)
        return;
    const struct wg_expression *left = condition->operands[0];
    struct term *term = &filter->terms[filter->count];
    if (condition->mark == WG_MARK('&', '&')) {
        add_terms(filter, view, left, arena);
        add_terms(filter, view, condition->operands[1], arena);
    } else if (find_range(condition, term)) {
        filter->count +=
            left->kind == WG_EXPRESSION_MEMBER
                ? find_coordinate(left, term)
                : left->kind == WG_EXPRESSION_NAME && find_variable(*view, left, arena, term);
    }
}

const struct wg_filter *wg_filter_create(const struct wg_view_frame *view,
                                         const struct wg_expression *condition,
                                         struct wg_arena *arena)
{
    struct wg_filter *filter = wg_arena_alloc(arena, 1, sizeof *filter);
    add_terms(filter, view, condition, arena);
    return filter;
}

static int64_t value_in_lane(const struct term *term, const struct wg_warp *warp, unsigned lane)
{
    if (term->source == OF_THREAD) {
        uint32_t at[3];
        wg_coordinates(warp->block->context.launch->block, warp->index * WG_LANES + lane, at);
        return at[term->axis];
    }
    const uint8_t *bytes = warp->frame->registers + term->offset + lane * term->stride;
    uint64_t wide;
    uint32_t narrow;
    if (term->is_wide) {
        memcpy(&wide, bytes, sizeof wide);
        return (int64_t)(term->is_signed ? wide : WG_MIN(wide, INT64_MAX));
    }
    memcpy(&narrow, bytes, sizeof narrow);
    return term->is_signed ? (int32_t)narrow : (int64_t)narrow;
}

static bool allows(const struct term *term, int64_t value)
{
    return value >= term->least && value <= term->most;
}

uint32_t wg_filter_lanes(const struct wg_filter *filter, const struct wg_warp *warp)
{
    const struct term *end = filter->terms + filter->count;
    uint32_t lanes = warp->lanes.active;
    for (const struct term *term = filter->terms; term < end; term++)
        if (term->source == OF_BLOCK && !allows(term, warp->block->where.block_at[term->axis]))
            return 0;
    for (const struct term *term = filter->terms; term < end; term++)
        WG_EACH_LANE(lane, term->source == OF_BLOCK ? 0 : lanes)
            lanes &= ~((uint32_t)!allows(term, value_in_lane(term, warp, lane)) << lane);
    return lanes;
}
