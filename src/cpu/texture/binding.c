#include "cpu/texture/binding.h"

#include "cpu/halt.h"

struct wg_binding wg_binding_start(struct wg_lanes *lanes, const struct wg_op *op,
                                   enum wg_texture_kind kind, enum wg_access_mode mode)
{
    return (struct wg_binding){.warp = wg_warp_of(lanes),
                               .op = op,
                               .rest = lanes->active,
                               .use = {.kind = kind, .mode = mode}};
}

void wg_binding_fail(struct wg_binding *binding, uint32_t lanes, enum wg_texture_fault fault,
                     enum wg_outcome outcome)
{
    const struct wg_observers *observers = binding->warp->block->context.launch->observers;
    binding->use.origin = wg_origin_of(binding->warp, binding->op, lanes);
    binding->use.fault = fault;
    if (WG_IS_OBSERVED(observers, bad_texture))
        WG_NOTIFY(observers, bad_texture, &binding->use);
    else if (outcome != WG_FINISHED)
        wg_halt(binding->warp, outcome);
}

/* A module's .texref or .surfref is a variable that holds a handle, and goes by its address. */
static bool find_object(struct wg_binding *binding, uint64_t handle)
{
    struct wg_bad_texture *use = &binding->use;
    struct wg_span span = {0};
    if (handle > UINT32_MAX)
        span = wg_global_span(binding->warp->block->context.memory, handle);
    bool is_reference = span.storage && span.object.variable && span.object.allocation->flags &&
                        span.object.size >= sizeof handle;
    if (is_reference)
        memcpy(&handle, span.storage, sizeof handle);
    use->handle = handle;
    use->texture = wg_texture_find((uint32_t)handle);
    use->allocation = is_reference ? span.object.allocation : NULL;
    if (!use->texture)
        wg_binding_fail(binding, binding->lanes,
                        is_reference ? WG_TEXTURE_UNBOUND : WG_TEXTURE_UNKNOWN, WG_FINISHED);
    else if (use->texture->kind != use->kind)
        wg_binding_fail(binding, binding->lanes, WG_TEXTURE_WRONG_KIND, WG_FINISHED);
    return use->texture;
}

/* Hardware goes on using a destroyed object, until its handle is given out again. */
static bool find_storage(struct wg_binding *binding)
{
    const struct wg_grid_context *context = &binding->warp->block->context;
    const struct wg_texture *texture = binding->use.texture;
    struct wg_span span = wg_global_span(context->memory, texture->image.address);
    uint64_t offset = texture->image.address - span.object.address;
    bool is_inside = span.storage && offset < span.object.size;
    binding->use.allocation = span.object.allocation;
    binding->storage = is_inside ? span.storage + offset : NULL;
    binding->size = is_inside ? span.object.size - offset : 0;

    bool is_destroyed = context->launch->host_order > texture->last_launch;
    bool is_freed = span.exists && !span.storage;
    if (is_destroyed || is_freed)
        wg_binding_fail(binding, binding->lanes,
                        is_destroyed ? WG_TEXTURE_DESTROYED : WG_TEXTURE_FREED,
                        is_freed ? WG_ILLEGAL_ADDRESS : WG_FINISHED);
    return !is_freed;
}

bool wg_binding_next(struct wg_binding *binding)
{
    const uint64_t *handles = wg_register(&binding->warp->lanes, binding->op->in[0]);
    while (binding->rest && !binding->warp->is_halted) {
        uint64_t handle = handles[__builtin_ctz(binding->rest)];
        uint32_t alike = 0;
        WG_ALL_LANES(lane)
            alike |= handles[lane] == handle ? wg_lane_bit(lane) : 0;
        binding->lanes = binding->rest & alike;
        binding->rest &= ~alike;
        if (find_object(binding, handle) && find_storage(binding))
            return true;
    }
    return false;
}
