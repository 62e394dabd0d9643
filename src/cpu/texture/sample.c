#include "cpu/texture/sample.h"

#include "cpu/lanes.h"
#include "cpu/math/real.h"
#include "cpu/texture/cube.h"
#include "cpu/texture/filter.h"

#include <math.h>

enum {
    OUTSIDE = -1,
    MOST_LAYERS = 2048,
};

/* The larger the image, the more bits hardware keeps. */
static int coordinate_bits_of(const struct wg_raster *image)
{
    uint32_t longest = WG_MAX(WG_MAX(image->extent[0], image->extent[1]), image->extent[2]);
    return 21 + (longest > 1 << 13) + (longest > 1 << 16);
}

static void encode_border(struct wg_reader *reader)
{
    struct wg_texel_format format = reader->decoding.format;
    const uint32_t *colour = reader->texture->sampler.border;
    if (format.is_normalized || format.kind == WG_CHANNEL_FLOAT) {
        wg_texel_encode(&reader->decoding, colour, reader->border);
        return;
    }
    /* Integers get the low bits of the floats. */
    for (size_t i = 0, size = format.bits / 8U; i < format.channels; i++)
        memcpy(reader->border + i * size, &colour[i], size);
}

void wg_reader_open(struct wg_reader *reader, const struct wg_texture *texture,
                    const uint8_t *storage, uint64_t size)
{
    const struct wg_sampler *sampler = &texture->sampler;
    bool is_normalized = sampler->flags & WG_NORMALIZED_COORDINATES || texture->image.is_cubemap ||
                         texture->image.is_mipmapped;
    *reader = (struct wg_reader){
        .texture = texture,
        .storage = storage,
        .size = size,
        .decoding = wg_decoding_of(texture),
        .coordinate_bits = is_normalized ? coordinate_bits_of(&texture->image) : 0,
    };
    struct wg_texel_format format = reader->decoding.format;
    reader->blends_levels = sampler->blends_levels && texture->image.is_mipmapped &&
                            (format.is_normalized || format.kind == WG_CHANNEL_FLOAT);
    bool has_border = false;
    for (size_t i = 0; i < 3; i++) {
        bool is_border = sampler->modes[i] == WG_ADDRESS_BORDER;
        reader->modes[i] = is_normalized || is_border ? sampler->modes[i] : WG_ADDRESS_CLAMP;
        has_border |= is_border;
    }
    if (has_border)
        encode_border(reader);
}

/* Rounded down. Subnormals and NaNs are zero, and what is too large to have a fraction is even. */
WG_INLINE int64_t to_fixed(float value, int bits)
{
    if (!(fabsf(value) >= 0x1p-126F))
        return 0;
    double scaled = (double)WG_MAX(WG_MIN(value, 0x1p24F), -0x1p24F) * (1 << bits);
    int64_t whole = (int64_t)scaled;
    return whole - ((double)whole > scaled);
}

/* In texels, with WG_POSITION_BITS of fraction. */
WG_INLINE int64_t position_of(const struct wg_reader *reader, size_t axis, float at, int64_t size)
{
    int bits = reader->coordinate_bits;
    if (!bits)
        return to_fixed(at, WG_POSITION_BITS);
    int64_t fixed, far = INT64_C(32) << bits; /* more than any offset brings back */
    if (reader->texture->image.is_cubemap)
        fixed = to_fixed(at, bits - 1) + (1 << (bits - 1));
    else
        fixed = to_fixed(at, bits);
    bool repeats =
        reader->modes[axis] == WG_ADDRESS_WRAP || reader->modes[axis] == WG_ADDRESS_MIRROR;
    fixed = repeats && !reader->texture->image.is_cubemap ? fixed & ((2 << bits) - 1)
                                                          : WG_MAX(WG_MIN(fixed, 2 * far), -far);
    return fixed * size >> (bits - WG_POSITION_BITS);
}

WG_INLINE int32_t address(enum wg_address_mode mode, int64_t index, int64_t size)
{
    if (WG_LIKELY(index >= 0 && index < size))
        return (int32_t)index;
    if (mode == WG_ADDRESS_BORDER)
        return OUTSIDE;
    if (mode == WG_ADDRESS_CLAMP)
        return index < 0 ? 0 : (int32_t)size - 1;
    index = (index % (2 * size) + 2 * size) % (2 * size);
    if (index >= size)
        index = mode == WG_ADDRESS_WRAP ? index - size : 2 * size - 1 - index;
    return (int32_t)index;
}

WG_INLINE const uint8_t *texel_at(struct wg_reader *reader, const struct wg_raster *level,
                                  int32_t x, int32_t y, int32_t slice)
{
    static const uint8_t nothing[WG_LARGEST_TEXEL];
    if ((x | y | slice) < 0)
        return reader->border;
    uint64_t size = wg_texel_size(level->format);
    uint64_t place = level->address + (uint64_t)x * size +
                     ((uint64_t)slice * level->extent[1] + (uint64_t)y) * level->row_pitch;
    uint64_t offset = place - reader->texture->image.address;
    if (WG_LIKELY(offset < reader->size && size <= reader->size - offset))
        return reader->storage + offset;
    reader->stray = place;
    return nothing;
}

/* A sample at one level, and on one face if it is a cubemap's. */
struct spot {
    const struct wg_raster *level;
    const int32_t *offsets;
    float at[3];
    uint32_t layer; /* of a cubemap, that of its first face */
    unsigned face;
};

WG_INLINE struct spot spot_of(const struct wg_texture *texture, const struct wg_sample *sample)
{
    struct spot spot = {.offsets = sample->offsets};
    uint32_t faces = 1;
    memcpy(spot.at, sample->at, sizeof spot.at);
    if (texture->image.is_cubemap) {
        spot.face = wg_cube_project(sample->at, spot.at);
        faces = WG_FACES;
    }
    uint32_t last = texture->layer_count > faces ? texture->layer_count / faces - 1 : 0;
    spot.layer = texture->first_layer + WG_MIN(sample->layer, last) * faces;
    return spot;
}

/* `room` is used unless it is the first. */
WG_INLINE const struct wg_raster *level_of(const struct wg_texture *texture, uint32_t index,
                                           struct wg_raster *room)
{
    if (texture->first_level + index == 0)
        return &texture->image;
    *room = wg_raster_level(&texture->image, texture->first_level + index);
    return room;
}

/* A 1-D array is a 2-D one of one row, sampled at its upper edge, where a border shows. */
static size_t axes_of(const struct wg_raster *image)
{
    return image->dimensions == 1 && !image->is_layered ? 2 : image->dimensions;
}

static bool is_seamless(const struct wg_reader *reader)
{
    return reader->texture->sampler.flags & WG_SEAMLESS_CUBEMAP;
}

WG_INLINE const uint8_t *nearest_texel(struct wg_reader *reader, const struct spot *spot)
{
    int32_t index[3] = {0};
    for (size_t i = 0; i < axes_of(spot->level); i++) {
        int64_t size = spot->level->extent[i];
        int64_t texel = position_of(reader, i, spot->at[i], size) >> WG_POSITION_BITS;
        enum wg_address_mode mode = is_seamless(reader) ? WG_ADDRESS_CLAMP : reader->modes[i];
        index[i] = address(mode, texel + spot->offsets[i], size);
    }
    return texel_at(reader, spot->level, index[0], index[1],
                    index[2] + (int32_t)(spot->layer + spot->face));
}

/* The two texels on one axis whose centres a sample lies between. */
struct pair {
    int64_t first;     /* before the address mode */
    int32_t index[2];  /* after it */
    uint32_t fraction; /* the second's share */
};

WG_INLINE void find_pairs(const struct wg_reader *reader, const struct spot *spot,
                          struct pair pairs[3])
{
    for (size_t i = 0; i < axes_of(spot->level); i++) {
        int64_t size = spot->level->extent[i];
        int64_t centre = ((position_of(reader, i, spot->at[i], size) + 1) >> 1) - WG_WHOLE / 2;
        int64_t first = (centre >> WG_FRACTION_BITS) + spot->offsets[i];
        enum wg_address_mode mode = reader->modes[i];
        pairs[i] = (struct pair){first,
                                 {address(mode, first, size), address(mode, first + 1, size)},
                                 (uint32_t)centre % WG_WHOLE};
        /* Splitting the weight of one texel would round it. */
        if (mode == WG_ADDRESS_CLAMP && (first < 0 || first >= size - 1) && !is_seamless(reader))
            pairs[i].fraction = 0;
    }
}

/* Texels over an edge come from the next face. Three share the weight of one over a corner. */
static void cross_edges(struct wg_reader *reader, const struct spot *spot,
                        const struct pair pairs[3], struct wg_quad *quad)
{
    int32_t size = (int32_t)spot->level->extent[0];
    for (unsigned i = 0; i < WG_QUAD; i++) {
        int32_t x = (int32_t)WG_MAX(WG_MIN(pairs[0].first + i % 2, size), -1);
        int32_t y = (int32_t)WG_MAX(WG_MIN(pairs[1].first + i / 2, size), -1);
        bool is_over_x = x < 0 || x == size, is_over_y = y < 0 || y == size;
        unsigned face = spot->face;
        if (is_over_x && is_over_y) {
            uint32_t third = (quad->weights[i] + 1) / 3;
            quad->weights[i ^ 1] += third;
            quad->weights[i ^ 2] += third;
            quad->weights[i ^ 3] += quad->weights[i] - 2 * third;
            quad->weights[i] = 0;
            x = address(WG_ADDRESS_CLAMP, x, size);
            y = address(WG_ADDRESS_CLAMP, y, size);
        } else if (is_over_x || is_over_y) {
            wg_cube_cross_edge(size, &face, &x, &y);
        }
        quad->texels[i] = texel_at(reader, spot->level, x, y, (int32_t)(spot->layer + face));
    }
}

WG_INLINE void fill_quad(struct wg_reader *reader, const struct spot *spot,
                         const struct pair pairs[3], int32_t z, struct wg_quad *quad)
{
    if (is_seamless(reader)) {
        cross_edges(reader, spot, pairs, quad);
        return;
    }
    for (size_t i = 0; i < WG_QUAD; i++) {
        bool is_missed = (i % 2 && !pairs[0].fraction) || (i / 2 && !pairs[1].fraction);
        quad->texels[i] =
            is_missed ? NULL
                      : texel_at(reader, spot->level, pairs[0].index[i % 2], pairs[1].index[i / 2],
                                 z + (int32_t)(spot->layer + spot->face));
    }
}

/* Gives how many quads share the weight. */
WG_INLINE size_t add_quads(struct wg_reader *reader, const struct spot *spot, uint32_t weight,
                           struct wg_quad *quads)
{
    if (!reader->texture->sampler.blends_texels) {
        quads[0] = (struct wg_quad){{nearest_texel(reader, spot)}, {weight}};
        return 1;
    }
    struct pair pairs[3] = {0};
    find_pairs(reader, spot, pairs);
    uint32_t near = wg_share(weight, WG_WHOLE - pairs[2].fraction);
    size_t count = pairs[2].fraction ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        wg_quad_weigh(&quads[i], i ? weight - near : near, pairs[0].fraction, pairs[1].fraction);
        fill_quad(reader, spot, pairs, pairs[2].index[i], &quads[i]);
    }
    return count;
}

void wg_sample_filter(struct wg_reader *reader, const struct wg_sample *sample,
                      uint32_t out[WG_CHANNELS])
{
    const struct wg_texture *texture = reader->texture;
    uint32_t level = sample->level / WG_WHOLE, coarse = sample->level % WG_WHOLE;
    struct wg_raster room;
    struct spot spot = spot_of(texture, sample);
    spot.level = level_of(texture, level, &room);
    if (!texture->sampler.blends_texels && !reader->blends_levels) {
        wg_texel_decode(&reader->decoding, nearest_texel(reader, &spot), out);
        return;
    }
    struct wg_quad quads[4];
    size_t count = add_quads(reader, &spot, WG_WHOLE - coarse, quads);
    if (coarse) {
        spot.level = level_of(texture, level + 1, &room);
        count += add_quads(reader, &spot, coarse, quads + count);
    }
    wg_filter(&reader->decoding, quads, count, out);
}

/* To a fetch, every layer that there could be of linear memory or of plain mipmaps is the first. */
static uint32_t fetchable_layers(const struct wg_texture *texture)
{
    const struct wg_raster *image = &texture->image;
    bool repeats = image->is_buffer || (image->is_mipmapped && !image->is_layered);
    return repeats ? MOST_LAYERS : texture->layer_count;
}

void wg_sample_fetch(struct wg_reader *reader, const struct wg_sample *sample,
                     uint32_t out[WG_CHANNELS])
{
    const struct wg_texture *texture = reader->texture;
    bool is_buffer = texture->image.is_buffer; /* which ignores a level and an offset */
    uint32_t level_index = is_buffer ? 0 : sample->level;
    uint32_t layer = WG_MIN(sample->layer, texture->layer_count - 1);
    if (level_index >= texture->level_count ||
        (sample->layer >= fetchable_layers(texture) && !sample->is_clamped))
        return;
    struct wg_raster room;
    const struct wg_raster *level = level_of(texture, level_index, &room);
    int32_t index[3];
    for (size_t i = 0; i < 3; i++) {
        index[i] = address(sample->is_clamped ? WG_ADDRESS_CLAMP : WG_ADDRESS_BORDER,
                           (int64_t)sample->texel[i] + (is_buffer ? 0 : sample->offsets[i]),
                           level->extent[i]);
        if (index[i] == OUTSIDE)
            return;
    }
    int32_t slice = index[2] + (int32_t)(texture->first_layer + layer);
    wg_texel_decode(&reader->decoding, texel_at(reader, level, index[0], index[1], slice), out);
}

void wg_sample_gather(struct wg_reader *reader, const struct wg_sample *sample, unsigned channel,
                      uint32_t out[WG_CHANNELS])
{
    static const unsigned order[WG_QUAD] = {2, 3, 1, 0};
    struct wg_raster room;
    struct spot spot = spot_of(reader->texture, sample);
    spot.level = level_of(reader->texture, 0, &room);
    struct pair pairs[3] = {0};
    find_pairs(reader, &spot, pairs);
    pairs[0].fraction = pairs[1].fraction = 1;
    struct wg_texel_format format = reader->decoding.format;
    for (size_t i = 0; i < WG_QUAD; i++) {
        uint32_t channels[WG_CHANNELS] = {0};
        struct wg_quad quad = {0};
        quad.weights[order[i]] = WG_WHOLE;
        fill_quad(reader, &spot, pairs, 0, &quad);
        if (!format.is_normalized && format.kind != WG_CHANNEL_FLOAT) {
            wg_texel_decode(&reader->decoding, quad.texels[order[i]], channels);
        } else {
            for (size_t t = 0; t < WG_QUAD; t++)
                quad.texels[t] = quad.weights[t] ? quad.texels[t] : NULL;
            wg_filter(&reader->decoding, &quad, 1, channels);
        }
        out[i] = channels[channel];
    }
}
