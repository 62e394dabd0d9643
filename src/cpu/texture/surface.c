/* suld, sust and sured. The sources are the handle, layer, coordinates and values. */
#include "cpu/texture/binding.h"
#include "cpu/texture/geometry.h"
#include "cpu/texture/texel.h"

#include <pthread.h>

#define OPERATIONS "add min max and or"
#define BOUNDS "trap clamp zero"

enum {
    LAYER_MASK = 0xffff /* hardware drops the other bits of a layer */
};

struct touch {
    const struct wg_geometry *geometry;
    enum wg_access_mode mode;
    enum {
        TRAP,
        CLAMP,
        ZERO,
    } bounds;
    enum {
        ADD,
        MIN,
        MAX,
        AND,
        OR,
    } operation;
    unsigned size, count; /* of an element, and of elements */
    size_t first_value;   /* among the sources */
    bool is_formatted;    /* x counts texels, and values are converted */
    bool is_signed;
};

/* A 2-D instruction reaches the first slice of a 3-D array. */
static bool can_touch(const struct wg_geometry *geometry, const struct wg_raster *image)
{
    return geometry->coordinates == image->dimensions ||
           (geometry->coordinates == 2 && image->dimensions == 3);
}

static uint32_t access_size(const struct touch *touch, const struct wg_raster *image)
{
    return touch->is_formatted && touch->mode == WG_WRITE ? wg_texel_size(image->format)
                                                          : touch->size * touch->count;
}

/* Sets the place that a lane asks for. */
static void read_place(struct wg_binding *binding, unsigned lane)
{
    const struct touch *touch = binding->op->detail;
    const struct wg_lanes *lanes = &binding->warp->lanes;
    struct wg_bad_texture *use = &binding->use;
    size_t source = 1;
    use->layer =
        touch->geometry->is_layered ? wg_lane_source(lanes, binding->op, source++, lane) : 0;
    for (size_t i = 0; i < WG_COUNT(use->at); i++)
        use->at[i] = i < touch->geometry->coordinates
                         ? (int32_t)wg_lane_source(lanes, binding->op, source++, lane)
                         : 0;
    if (touch->is_formatted)
        use->at[0] *= use->size;
}

static bool clamp(int64_t *value, int64_t last)
{
    int64_t asked = *value;
    *value = WG_MAX(WG_MIN(asked, last), 0);
    return asked >= 0 && asked <= last;
}

/* Of the nearest place that is inside; false if that is another. */
static bool find_address(const struct wg_bad_texture *use, uint64_t *out)
{
    const struct wg_raster *image = &use->texture->image;
    int64_t x = use->at[0], y = use->at[1], z = use->at[2];
    int64_t layer = use->layer & LAYER_MASK;
    int64_t width = (int64_t)image->extent[0] * wg_texel_size(image->format);
    bool is_inside = clamp(&x, (width / use->size - 1) * use->size);
    is_inside &= clamp(&y, (int64_t)image->extent[1] - 1);
    is_inside &= clamp(&z, (int64_t)image->extent[2] - 1);
    /* In a 3-D array a layer is checked against the depth, but chooses no slice. */
    bool is_volume = image->dimensions == 3;
    is_inside &= clamp(&layer, (int64_t)(is_volume ? image->extent[2] : image->layers) - 1);
    *out = image->address + (uint64_t)(is_volume ? z : layer) * wg_raster_slice_pitch(image) +
           (uint64_t)y * image->row_pitch + (uint64_t)x;
    return is_inside;
}

static void fail(struct wg_binding *binding, uint32_t lanes, enum wg_texture_fault fault,
                 enum wg_outcome outcome)
{
    if (!lanes)
        return;
    read_place(binding, (unsigned)__builtin_ctz(lanes));
    wg_binding_fail(binding, lanes, fault, outcome);
}

/* Gives the lanes that have storage. */
static uint32_t locate(struct wg_binding *binding, uint8_t *storage[WG_LANES])
{
    const struct touch *touch = binding->op->detail;
    const struct wg_raster *image = &binding->use.texture->image;
    uint32_t size = binding->use.size = access_size(touch, image);
    if (!can_touch(touch->geometry, image)) {
        fail(binding, binding->lanes, WG_TEXTURE_WRONG_SHAPE, WG_FINISHED);
        return 0;
    }
    uint64_t addresses[WG_LANES];
    uint32_t misaligned = 0, outside = 0, wrapped = 0;
    bool can_clamp = touch->bounds == CLAMP && size <= image->row_pitch;
    WG_EACH_LANE(lane, binding->lanes) {
        read_place(binding, lane);
        if (binding->use.at[0] & (size - 1))
            misaligned |= 1U << lane;
        else if (!find_address(&binding->use, &addresses[lane]) && !can_clamp)
            outside |= 1U << lane;
        else if (binding->use.layer > LAYER_MASK)
            wrapped |= 1U << lane;
    }
    fail(binding, misaligned, WG_TEXTURE_MISALIGNED, WG_MISALIGNED_ADDRESS);
    if (touch->bounds == TRAP) {
        fail(binding, outside, WG_TEXTURE_OUTSIDE, WG_ILLEGAL_ADDRESS);
        fail(binding, wrapped, WG_TEXTURE_OUTSIDE, WG_FINISHED);
    }
    /* Rows are dense here, so they may start at any byte. */
    struct wg_request request = {
        .space = WG_PTX_GLOBAL, .mode = touch->mode, .alignment = 1, .size = size};
    return wg_translate(binding->warp, binding->op, &request, addresses,
                        binding->lanes & ~misaligned & ~outside, storage);
}

static size_t register_size(const struct touch *touch)
{
    return WG_MAX(touch->size, sizeof(uint32_t));
}

static const void *value_of(const struct wg_binding *binding, size_t element, unsigned lane)
{
    const struct touch *touch = binding->op->detail;
    const uint8_t *values =
        wg_register(&binding->warp->lanes, wg_op_source(binding->op, touch->first_value + element));
    return values + lane * register_size(touch);
}

static void store(const struct wg_binding *binding, unsigned lane, uint8_t *storage)
{
    const struct touch *touch = binding->op->detail;
    uint32_t channels[WG_CHANNELS] = {0};
    for (size_t i = 0; i < touch->count; i++)
        memcpy(touch->is_formatted ? (void *)&channels[i] : storage + i * touch->size,
               value_of(binding, i, lane), touch->size);
    if (touch->is_formatted)
        wg_texel_encode(&(struct wg_decoding){binding->use.texture->image.format, 0}, channels,
                        storage);
}

static uint64_t combine(const struct touch *touch, bool is_signed, uint64_t old, uint64_t value)
{
    uint64_t sign = (uint64_t)is_signed << (8 * touch->size - 1);
    if (touch->operation == MIN || touch->operation == MAX)
        return ((old ^ sign) < (value ^ sign)) == (touch->operation == MIN) ? old : value;
    if (touch->operation == ADD)
        return old + value;
    return touch->operation == AND ? old & value : old | value;
}

/* Under a lock, since the bytes need not be aligned. Nothing else updates an array atomically. */
static void reduce(const struct wg_binding *binding, unsigned lane, uint8_t *storage)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct touch *touch = binding->op->detail;
    bool is_signed = touch->is_formatted
                         ? binding->use.texture->image.format.kind == WG_CHANNEL_SIGNED
                         : touch->is_signed;
    uint64_t old = 0, value = 0;
    memcpy(&value, value_of(binding, 0, lane), touch->size);
    pthread_mutex_lock(&lock);
    memcpy(&old, storage, touch->size);
    value = combine(touch, is_signed, old, value);
    memcpy(storage, &value, touch->size);
    pthread_mutex_unlock(&lock);
}

static const struct wg_op *run_surface(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct touch *touch = op->detail;
    uint8_t loaded[WG_CHANNELS][WG_LANES * sizeof(uint64_t)] = {0};
    struct wg_binding binding = wg_binding_start(lanes, op, WG_SURFACE, touch->mode);
    binding.use.geometry = touch->geometry->noun;
    while (wg_binding_next(&binding)) {
        uint8_t *storage[WG_LANES];
        WG_EACH_LANE(lane, locate(&binding, storage)) {
            if (touch->mode != WG_READ)
                (touch->mode == WG_WRITE ? store : reduce)(&binding, lane, storage[lane]);
            for (size_t i = 0; touch->mode == WG_READ && i < touch->count; i++)
                memcpy(&loaded[i][lane * register_size(touch)], storage[lane] + i * touch->size,
                       touch->size);
        }
    }
    for (size_t i = 0; touch->mode == WG_READ && i < touch->count; i++) {
        if (touch->size == sizeof(uint64_t))
            wg_commit(lanes, op->out[i], loaded[i], sizeof(uint64_t));
        else
            wg_commit(lanes, op->out[i], loaded[i], sizeof(uint32_t));
    }
    return wg_unless_halted(binding.warp, op);
}

static bool describe(const struct wg_ptx_form *form, struct touch *out)
{
    int bounds = wg_ptx_choice(form, BOUNDS), operation = wg_ptx_choice(form, OPERATIONS);
    *out = (struct touch){
        .mode = form->opcode == WG_PTX_OP_SULD   ? WG_READ
                : form->opcode == WG_PTX_OP_SUST ? WG_WRITE
                                                 : WG_ATOMIC,
        .bounds = WG_MAX(bounds, TRAP),
        .operation = WG_MAX(operation, ADD),
        .size = wg_ptx_type_bits(form->type) / 8,
        .count = form->vector,
        .is_formatted = wg_ptx_has(form, "p"),
        .is_signed = wg_ptx_type_class(form->type) == WG_PTX_SIGNED,
    };
    if (out->mode == WG_WRITE && out->is_formatted)
        return form->type == WG_PTX_B32;
    return form->type && (operation >= 0) == (out->mode == WG_ATOMIC);
}

wg_lowerer wg_lower_surface;

void wg_lower_surface(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    struct touch touch;
    if (instruction->operand_count != 2 || !describe(instruction->form, &touch)) {
        wg_lower_refuse_form(lowering);
        return;
    }
    bool loads = touch.mode == WG_READ;
    struct wg_slots slots = {0};
    touch.geometry = wg_lower_image(lowering, &instruction->operands[loads], WG_PTX_S32, &slots);
    touch.first_value = slots.in_count;
    (loads ? wg_lower_results : wg_lower_sources)(lowering, &instruction->operands[!loads],
                                                  touch.count, instruction->form->type, &slots);
    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = run_surface;
    draft.op.detail = wg_arena_copy(&lowering->kernel->arena, &touch, 1, sizeof touch);
    wg_draft_add_long(lowering, draft, &slots);
}
