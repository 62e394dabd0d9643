/* tex and tld4. The sources are the handle, layer, coordinates, level or gradients, and offsets. */
#include "cpu/halt.h"
#include "cpu/math/real.h"
#include "cpu/texture/binding.h"
#include "cpu/texture/cube.h"
#include "cpu/texture/geometry.h"
#include "cpu/texture/interior.h"
#include "cpu/texture/level.h"

struct reading {
    const struct wg_geometry *geometry;
    enum level_source {
        BASE,
        LEVEL,
        GRADIENTS,
    } level_source;
    bool is_fetch; /* its coordinates and level are integers */
    bool has_offsets;
    int gathered; /* the channel of tld4; -1 for tex */
};

/* Hardware knows four kinds of image, and gives zeros to an instruction for another kind. */
static bool can_read(const struct reading *reading, const struct wg_raster *image)
{
    const struct wg_geometry *geometry = reading->geometry;
    if (geometry->is_cubemap || image->is_cubemap)
        return geometry->is_cubemap == image->is_cubemap;
    if (geometry->coordinates == 3 || image->dimensions == 3)
        return geometry->coordinates == image->dimensions;
    bool is_line = geometry->coordinates == 1 && (geometry->is_layered || reading->is_fetch);
    if (image->is_buffer)
        return is_line && reading->is_fetch;
    return is_line == (image->dimensions == 1 && image->is_layered);
}

/* NULL if we lack nothing. */
static const char *what_we_lack(const struct reading *reading, const struct wg_reader *reader)
{
    const struct wg_sampler *sampler = &reader->texture->sampler;
    struct wg_texel_format format = reader->decoding.format;
    if (reading->is_fetch || reading->gathered >= 0)
        return NULL;
    bool blends =
        sampler->blends_texels || (sampler->blends_levels && reading->level_source != BASE &&
                                   reader->texture->level_count > 1);
    if (blends && format.kind != WG_CHANNEL_FLOAT && !format.is_normalized)
        return "linear filtering of a texture that is read as integers is not supported";
    if (reading->level_source == GRADIENTS && sampler->anisotropy > 1)
        return "anisotropic filtering is not supported: set maxAnisotropy to 0 or 1";
    return NULL;
}

static int32_t level_of_gradients(const struct wg_binding *binding, const struct wg_sample *sample,
                                  size_t source, unsigned lane)
{
    const struct reading *reading = binding->op->detail;
    const struct wg_texture *texture = binding->use.texture;
    float steps[2][3] = {0};
    bool is_flat = true;
    for (size_t s = 0; s < 2; s++) {
        for (size_t i = 0; i < reading->geometry->coordinates; i++)
            steps[s][i] =
                wg_float_of(wg_lane_source(&binding->warp->lanes, binding->op, source++, lane));
        if (texture->image.is_cubemap) {
            is_flat &= wg_cube_project_step(sample->at, steps[s], steps[s]);
            steps[s][2] = 0;
        }
    }
    return wg_level_of_gradients(
        steps[0], steps[1], wg_raster_level(&texture->image, texture->first_level).extent, is_flat);
}

/* Apart from a level that is the same for all lanes. */
WG_INLINE void read_sources(const struct wg_binding *binding, unsigned lane,
                            struct wg_sample *sample)
{
    const struct wg_lanes *lanes = &binding->warp->lanes;
    const struct wg_op *op = binding->op;
    const struct reading *reading = op->detail;
    size_t source = 1, count = reading->geometry->coordinates;
    if (reading->geometry->is_layered)
        sample->layer = wg_lane_source(lanes, op, source++, lane);
    for (size_t i = 0; i < count; i++)
        sample->texel[i] = (int32_t)wg_lane_source(lanes, op, source++, lane);

    if (reading->level_source == LEVEL) {
        sample->level = wg_lane_source(lanes, op, source++, lane);
        if (!reading->is_fetch)
            sample->level = wg_level_choose(binding->use.texture,
                                            wg_level_of_float(wg_float_of(sample->level)));
    } else if (reading->level_source == GRADIENTS) {
        sample->level = wg_level_choose(binding->use.texture,
                                        level_of_gradients(binding, sample, source, lane));
        source += 2 * count;
    }
    int unused_bits = reading->gathered < 0 ? 28 : 26;
    for (size_t i = 0; reading->has_offsets && i < count; i++)
        sample->offsets[i] =
            (int32_t)(wg_lane_source(lanes, op, source + i, lane) << unused_bits) >> unused_bits;
    /* A 1-D read is a 2-D one to hardware, which takes the next four bits as the offset of y. */
    if (reading->has_offsets && count == 1 && !reading->is_fetch)
        sample->offsets[1] = (int32_t)(wg_lane_source(lanes, op, source, lane) << 24) >> 28;
}

/* Linear or pitched memory may have less behind it than the texture was told. */
static void report_strays(const struct wg_binding *binding, const uint64_t addresses[WG_LANES],
                          uint32_t lanes)
{
    uint8_t *storage[WG_LANES];
    struct wg_request request = {.space = WG_PTX_GLOBAL,
                                 .mode = WG_READ,
                                 .alignment = 1,
                                 .size = wg_texel_size(binding->use.texture->image.format)};
    wg_translate(binding->warp, binding->op, &request, addresses, lanes, storage);
}

/* Gives the lanes that it has read. */
static uint32_t read_interior(const struct wg_binding *binding, const struct wg_reader *reader,
                              uint32_t results[WG_CHANNELS][WG_LANES])
{
    const struct reading *reading = binding->op->detail;
    const struct wg_lanes *lanes = &binding->warp->lanes;
    size_t source = 1, count = reading->geometry->coordinates;
    struct wg_places places = {.is_fetch = reading->is_fetch};
    if (reading->gathered >= 0 || reading->level_source != BASE || reading->has_offsets ||
        count > WG_COUNT(places.at) || count != reader->texture->image.dimensions)
        return 0;
    if (reading->geometry->is_layered)
        places.layers = wg_register(lanes, wg_op_source(binding->op, source++));
    for (size_t i = 0; i < count; i++)
        places.at[i] = wg_register(lanes, wg_op_source(binding->op, source++));
    return wg_interior_read(reader, &places, binding->lanes, results);
}

static void read_lanes(const struct wg_binding *binding, uint32_t results[WG_CHANNELS][WG_LANES])
{
    const struct reading *reading = binding->op->detail;
    const struct wg_texture *texture = binding->use.texture;
    if (!texture->image.extent[0] || !texture->image.extent[1]) /* memory can be that empty */
        return;
    struct wg_reader reader;
    wg_reader_open(&reader, texture, binding->storage, binding->size);
    const char *lack = what_we_lack(reading, &reader);
    if (lack) {
        wg_refuse(binding->warp, binding->op, lack);
        return;
    }
    struct wg_sample sample = {.is_clamped = reading->level_source == LEVEL};
    if (!reading->is_fetch && texture->level_count > 1)
        sample.level = wg_level_choose(texture, wg_level_of_float(WG_BASE_LEVEL));
    uint64_t strays[WG_LANES];
    uint32_t stray_lanes = 0;
    uint32_t rest = binding->lanes & ~read_interior(binding, &reader, results);
    WG_EACH_LANE(lane, rest) {
        uint32_t out[WG_CHANNELS] = {0};
        read_sources(binding, lane, &sample);
        reader.stray = 0;
        if (reading->gathered >= 0)
            wg_sample_gather(&reader, &sample, (unsigned)reading->gathered, out);
        else
            (reading->is_fetch ? wg_sample_fetch : wg_sample_filter)(&reader, &sample, out);
        for (size_t i = 0; i < WG_CHANNELS; i++)
            results[i][lane] = out[i];
        strays[lane] = reader.stray;
        stray_lanes |= (uint32_t)(reader.stray != 0) << lane;
    }
    if (stray_lanes)
        report_strays(binding, strays, stray_lanes);
}

static const struct wg_op *run_tex(struct wg_lanes *lanes, const struct wg_op *op)
{
    const struct reading *reading = op->detail;
    uint32_t results[WG_CHANNELS][WG_LANES] = {0};
    struct wg_binding binding = wg_binding_start(lanes, op, WG_TEXTURE, WG_READ);
    bool is_indexed = reading->is_fetch && reading->geometry->coordinates == 1;
    binding.use.geometry = is_indexed ? "indexed" : reading->geometry->noun;
    while (wg_binding_next(&binding)) {
        if (can_read(reading, &binding.use.texture->image))
            read_lanes(&binding, results);
        else
            wg_binding_fail(&binding, binding.lanes, WG_TEXTURE_WRONG_SHAPE, WG_FINISHED);
    }
    for (size_t i = 0; i < WG_CHANNELS; i++)
        wg_commit(lanes, op->out[i], results[i], sizeof(uint32_t));
    return wg_unless_halted(wg_warp_of(lanes), op);
}

/* CUDA's samplers do not compare, so hardware ignores a depth that comes last. */
static bool lower_options(struct wg_lowering *lowering, struct reading *reading,
                          struct wg_slots *slots)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    const struct wg_ptx_operand *next = instruction->operands + 2;
    const struct wg_ptx_operand *end = instruction->operands + instruction->operand_count;
    size_t count = reading->geometry->coordinates;
    if (end - next < (int)reading->level_source)
        return false;
    if (reading->level_source == LEVEL)
        wg_lower_sources(lowering, next++, 1, instruction->form->source_type, slots);
    for (size_t i = 0; reading->level_source == GRADIENTS && i < 2; i++)
        wg_lower_padded(lowering, next++, count, WG_PTX_F32, slots);
    reading->has_offsets = next < end && next->kind == WG_PTX_VECTOR;
    if (reading->has_offsets)
        wg_lower_padded(lowering, next++, count, WG_PTX_S32, slots);
    /* The driver has a routine for this form, which reads zeros from a 1-D array. */
    if (next < end && reading->level_source == GRADIENTS && count == 1 &&
        !reading->geometry->is_layered)
        return false;
    bool needs_floats = reading->level_source == GRADIENTS || reading->geometry->is_cubemap ||
                        reading->gathered >= 0;
    return end - next <= 1 && !(needs_floats && reading->is_fetch) &&
           !(reading->has_offsets && reading->geometry->is_cubemap);
}

/* Hardware reads floats, and converts them afterwards. */
static void lower_halves(struct wg_lowering *lowering, const struct wg_ptx_operand *result,
                         const wg_slot floats[WG_CHANNELS])
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    struct wg_slots halves = {0};
    wg_lower_results(lowering, result, form->vector, form->type, &halves);
    for (size_t i = 0; i < halves.out_count; i++) {
        if (form->type == WG_PTX_F16)
            wg_draft_compute(lowering, "cvt.rn.f16.f32", halves.out[i], floats[i], WG_NO_SLOT);
        else
            wg_draft_compute(lowering, "cvt.rn.f16x2.f32", halves.out[i], floats[2 * i + 1],
                             floats[2 * i]);
    }
}

static void lower_reading(struct wg_lowering *lowering, const struct reading *reading,
                          struct wg_slots *slots)
{
    const struct wg_ptx_form *form = lowering->instruction->form;
    const struct wg_ptx_operand *result = &lowering->instruction->operands[0], *resident = NULL;
    if (result->kind == WG_PTX_PAIR) {
        resident = &result->elements[1];
        result = &result->elements[0];
    }
    bool gives_halves = form->type == WG_PTX_F16 || form->type == WG_PTX_F16X2;
    if (gives_halves)
        while (slots->out_count < WG_CHANNELS)
            slots->out[slots->out_count++] = wg_lower_temporary(lowering, WG_SHAPE_32);
    else
        wg_lower_results(lowering, result, WG_CHANNELS, form->type, slots);

    struct wg_draft draft = wg_draft_blank(lowering);
    draft.op.run = run_tex;
    draft.op.detail = wg_arena_copy(&lowering->kernel->arena, reading, 1, sizeof *reading);
    wg_draft_add_long(lowering, draft, slots);
    if (gives_halves)
        lower_halves(lowering, result, slots->out);
    if (resident) /* as all is, with no sparse arrays */
        wg_draft_move(lowering, WG_SHAPE_PREDICATE,
                      wg_lower_result(lowering, resident, WG_PTX_PRED),
                      wg_bank_constant(lowering->banks, WG_SHAPE_PREDICATE, 1));
}

wg_lowerer wg_lower_tex;

void wg_lower_tex(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    const struct wg_ptx_form *form = instruction->form;
    struct wg_slots slots = {0};
    struct reading reading = {
        .level_source = (enum level_source)(wg_ptx_choice(form, "level grad") + 1),
        .is_fetch = form->source_type == WG_PTX_S32,
        .gathered = wg_ptx_choice(form, "r g b a"),
    };
    bool is_well_formed = instruction->operand_count >= 2 &&
                          form->vector == (form->type == WG_PTX_F16X2 ? 2 : WG_CHANNELS) &&
                          (reading.is_fetch || form->source_type == WG_PTX_F32) &&
                          (reading.gathered >= 0) == (form->opcode == WG_PTX_OP_TLD4);
    if (is_well_formed)
        reading.geometry =
            wg_lower_image(lowering, &instruction->operands[1], form->source_type, &slots);
    if (reading.geometry && lower_options(lowering, &reading, &slots))
        lower_reading(lowering, &reading, &slots);
    else
        wg_lower_refuse_form(lowering);
}
