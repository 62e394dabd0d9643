// Runs the texture and surface instructions on random images, and prints a hash of each case's
// results; with a second argument, every word too. The first argument chooses the subject.
// sampling.txt holds what an H200 printed: see ../runtime/record.sh.
#include "sampling_images.h"

#include <cmath>

#define FLAT_FORMS(name) \
    nullptr, name##_2d, name##_1d, name##_2d, name##_3d, name##_a1d, name##_a2d

// By shape.
static const Kernel PLAIN[] = {FLAT_FORMS(plain), plain_cube, plain_acube};
static const Kernel LOD[] = {FLAT_FORMS(lod), lod_cube, lod_acube};
static const Kernel GRAD[] = {FLAT_FORMS(grad), grad_cube, grad_acube};
static const Kernel OFFSET[] = {FLAT_FORMS(offset)};
static const Kernel FETCH[] = {FLAT_FORMS(fetch)};
static const Kernel FETCH_LOD[] = {FLAT_FORMS(fetch_lod)};

#define EACH_SHAPE(shape, first, last) \
    for (Shape shape = first; shape <= last; shape = Shape(shape + 1))

// The modes 0 to 3 are those of every axis; with 4, each has another.
static cudaTextureDesc sampler(int mode, bool is_normalized, bool blends)
{
    cudaTextureDesc how = {};
    for (int i = 0; i < 3; i++)
        how.addressMode[i] = cudaTextureAddressMode(mode < 4 ? mode : (2 + i) % 4);
    how.filterMode = cudaTextureFilterMode(blends);
    how.normalizedCoords = is_normalized;
    static unsigned count;
    for (float &channel : how.borderColor)
        channel = int(++count * 7919 % 2501 - 1250) / 1000.f;
    how.maxMipmapLevelClamp = 99;
    return how;
}

template <class F> static void each_format(F run)
{
    for (int kind : {0, 1, 2})
        for (int bits : {8, 16, 32})
            for (int channels : {1, 2, 4})
                if (kind != cudaChannelFormatKindFloat || bits > 8) {
                    printf("%c%dx%d:", "suf"[kind], bits, channels);
                    run(format_of(kind, bits, channels));
                    puts("");
                }
}

// A sampler that can blend this format, if any can.
static cudaTextureDesc blending(cudaChannelFormatDesc format, int mode, bool is_normalized)
{
    bool is_float = format.f == cudaChannelFormatKindFloat;
    cudaTextureDesc how = sampler(mode, is_normalized, is_float || format.x < 32);
    how.readMode = cudaTextureReadMode(!is_float && format.x < 32);
    return how;
}

static void formats()
{
    each_format([](cudaChannelFormatDesc format) {
        for (Shape shape : {PITCHED, PLANE, VOLUME}) {
            Image image(shape, format, 0, shape == PLANE && format.f == cudaChannelFormatKindFloat);
            cudaTextureDesc how = blending(format, 4, true);
            sample(PLAIN[shape], image, sampler(4, true, false));
            sample(PLAIN[shape], image, how);
            how.filterMode = cudaFilterModePoint;
            sample(PLAIN[shape], image, how);
        }
    });
    for (int channels : {1, 2, 4}) {
        printf("sRGB x%d:", channels);
        for (Shape shape : {PLANE, VOLUME})
            for (int choice : {0, 1, 2, 3}) {
                Image image(shape, format_of(cudaChannelFormatKindUnsigned, 8, channels));
                cudaTextureDesc how = sampler(choice & 2 ? 3 : 0, true, choice & 1);
                how.readMode = cudaReadModeNormalizedFloat;
                how.sRGB = 1;
                sample(PLAIN[shape], image, how);
            }
        puts("");
    }
    printf("normalised kinds:");
    for (auto format : {format_of(7, 8, 4), format_of(9, 16, 2), format_of(11, 8, 1)})
        sample(plain_2d, Image(PLANE, format), blending(format, 4, true));
    printf("\nother results:");
    for (Kernel kernel : {halves, packed_halves, resident})
        sample(kernel, Image(PLANE, FLOAT4), sampler(0, true, true));
    puts("");
}

static void addressing()
{
    EACH_SHAPE(shape, PITCHED, CUBES)
    {
        Image image(shape, FLOAT4);
        for (int choice = 0; choice < (shape < CUBE ? 8 : 4); choice++) {
            printf("%s%s%s%s:", SHAPE_NAMES[shape], choice & 1 ? " normalised" : "",
                   choice & 2 ? " linear" : "", choice & 4 ? " offset" : "");
            for (int mode = 0; mode < 5; mode++)
                sample((choice & 4 ? OFFSET : PLAIN)[shape], image,
                       sampler(mode, choice & 1, choice & 2));
            puts("");
        }
    }
    printf("seamless:");
    for (Shape shape : {CUBE, CUBES})
        for (bool blends : {false, true}) {
            cudaTextureDesc how = sampler(1, true, blends);
            how.seamlessCubemap = 1;
            sample(PLAIN[shape], Image(shape, FLOAT4), how);
        }
    puts("");
}

static void extremes()
{
    static const float odd[] = {NAN,   INFINITY, -INFINITY, -0.f, 1e-40f, -1e-40f,
                                -1e-9f, 1e30f,    -1e30f,    1e6f, -4097.3f};
    for (Shape shape : {LINE, PLANE, VOLUME, CUBE})
        for (int choice = 0; choice < 4; choice++) {
            Image image(shape, FLOAT4);
            printf("%s %d:", SHAPE_NAMES[shape], choice);
            for (int mode = 0; mode < 4; mode++) {
                Inputs inputs = floats_for(image, choice & 1);
                for (size_t i = 0; i < inputs.size(); i++)
                    inputs[i].at[i % 3] = bits_of(odd[i % std::size(odd)]);
                show(read(PLAIN[shape], image, sampler(mode, choice & 1, choice & 2), inputs));
            }
            puts("");
        }
    for (size_t width : {1, 4099, 8193, 50001, 131071}) {
        Image image(PLANE, format_of(cudaChannelFormatKindFloat, 32, 1), 0, false, {width, 2, 0});
        printf("%zu wide:", width);
        for (int choice = 0; choice < 4; choice++)
            sample(plain_2d, image, sampler(0, choice & 1, choice & 2));
        puts("");
    }
}

static void with_levels(const Kernel kernels[], Shape first, Shape last)
{
    EACH_SHAPE(shape, first, last)
    {
        Image image(shape, FLOAT4, 4);
        for (int variant = 0; variant < 3; variant++) {
            printf("%s%s:", SHAPE_NAMES[shape], !variant ? "" : variant == 1 ? " biased" : " full");
            for (int choice = 0; choice < 4; choice++) {
                cudaTextureDesc how = sampler(choice, true, choice & 1);
                how.mipmapFilterMode = cudaTextureFilterMode(choice >> 1);
                how.disableTrilinearOptimization = variant == 2;
                if (variant == 1) {
                    how.mipmapLevelBias = random_float(-1, 1);
                    how.minMipmapLevelClamp = random_float(0, 1);
                    how.maxMipmapLevelClamp = random_float(2, 3);
                }
                sample(kernels[shape], image, how);
            }
            puts("");
        }
    }
}

static void levels()
{
    with_levels(LOD, LINE, CUBES);
    with_levels(PLAIN, PLANE, PLANE);
    each_format([](cudaChannelFormatDesc format) {
        for (Shape shape : {PLANE, VOLUME}) {
            cudaTextureDesc how = blending(format, 4, true);
            how.mipmapFilterMode = how.filterMode;
            sample(LOD[shape], Image(shape, format, 4), how);
        }
    });
    printf("unnormalised:");
    for (int levels : {0, 4})
        sample(lod_2d, Image(PLANE, FLOAT4, levels), sampler(1, false, true));
    printf("\nviews:");
    cudaResourceViewDesc part = {cudaResViewFormatFloat4, 12, 10, 3, 1, 2, 1, 2};
    sample(lod_a2d, Image(PLANES, FLOAT4, 4), sampler(0, true, true), &part);
    for (auto [first, last] : {std::pair{0U, 0U}, {0, 1}, {1, 1}, {6, 6}}) {
        cudaResourceViewDesc faces = {cudaResViewFormatFloat4, 8, 8, 12, 0, 0, first, last};
        sample(plain_acube, Image(CUBES, FLOAT4), sampler(0, true, false), &faces);
    }
    cudaResourceViewDesc cast = {cudaResViewFormatSignedShort2, 20, 13};
    sample(plain_2d, Image(PLANE, format_of(1, 32, 1)), sampler(0, true, false), &cast);
    cast.format = cudaResViewFormatFloat1;
    sample(plain_2d, Image(PLANE, format_of(1, 32, 1)), sampler(0, true, false), &cast);
    cast.format = cudaResViewFormatUnsignedChar4;
    sample(plain_2d, Image(PLANE, format_of(2, 32, 1)), sampler(0, true, false), &cast);
    puts("");
}

// Prints which level each sample chose, in 256ths: every texel holds the number of its level.
static void gradients()
{
    static const cudaExtent extents[] = {{200, 0, 0}, {256, 130, 0}, {64, 50, 40}, {128, 0, 2},
                                         {100, 64, 2}, {64, 64, 6},  {50, 50, 12}};
    EACH_SHAPE(shape, LINE, CUBES)
    {
        Image image(shape, format_of(2, 32, 1), 6, false, extents[shape - LINE]);
        image.number_levels();
        cudaTextureDesc how = sampler(1, true, false);
        how.mipmapFilterMode = cudaFilterModeLinear;
        how.mipmapLevelBias = shape == PLANES ? -0.4f : 0;
        for (int round = 0; round < (shows_words ? 24 : 1); round++) {
            Inputs inputs = floats_for(image, true);
            for (size_t i = 0; i < inputs.size(); i++) {
                float step = float(2 << random_int(0, 4)) / image.size(0);
                for (int axis = 0; axis < 3; axis++) { // every fourth is not rotated
                    inputs[i].along_x[axis] =
                        i % 4 || axis == 0 ? bits_of(random_float(-step, step)) : 0;
                    inputs[i].along_y[axis] =
                        i % 4 || axis == 1 ? bits_of(random_float(-step, step)) : 0;
                }
            }
            Values values = read(GRAD[shape], image, how, inputs);
            if (shows_words)
                show(values);
            for (size_t i = 0; !shows_words && i < values.size(); i++) {
                float level;
                memcpy(&level, &values[i].x, sizeof level);
                if (i % 16 == 0)
                    printf("%s%s:", i ? "\n" : "", SHAPE_NAMES[shape]);
                printf(" %g", level * 256);
            }
        }
        puts("");
    }
}

static void fetches()
{
    each_format([](cudaChannelFormatDesc format) {
        Image image(BUFFER, format, 0, format.f == cudaChannelFormatKindFloat);
        Inputs inputs = integers_for(image, 3);
        show(read(fetch_1d, image, sampler(1, false, false), inputs));
        show(read(fetch_1d, image, blending(format, 3, false), inputs));
    });
    EACH_SHAPE(shape, PLANE, PLANES)
    {
        printf("%s:", SHAPE_NAMES[shape]);
        for (int levels : {0, 4}) {
            Image image(shape, FLOAT4, levels);
            Inputs inputs = integers_for(image, 1);
            show(
                read((levels ? FETCH_LOD : FETCH)[shape], image, sampler(1, false, false), inputs));
        }
        puts("");
    }
}

static void operands()
{
    printf("optional:");
    for (Kernel kernel : {base_2d, depth_2d, all_2d})
        sample(kernel, Image(PLANE, FLOAT4), sampler(0, true, true));
    sample(all_a2d, Image(PLANES, FLOAT4, 4), sampler(0, true, true));
    sample(all_blue_a2d, Image(PLANES, FLOAT4), sampler(0, true, true));

    printf("\nbuffer:");
    Image buffer(BUFFER, FLOAT4);
    for (Kernel kernel : {fetch_offset_1d, fetch_lod_1d, fetch_a1d, fetch_lod_a1d})
        show(read(kernel, buffer, sampler(1, false, false), integers_for(buffer, 3)));

    for (Shape shape : {LINE, PLANE, PLANES}) {
        printf("\nlayers of %s:", SHAPE_NAMES[shape]);
        for (int levels : {0, 1, 4}) {
            Image image(shape, FLOAT4, levels);
            for (Kernel kernel : {fetch_a2d, fetch_offset_a2d, fetch_lod_a2d})
                show(read(kernel, image, sampler(1, false, false), integers_for(image, 1)));
        }
    }
    puts("");
}

static Inputs with_far_layers(Inputs inputs)
{
    static const unsigned distances[] = {0, 2047, 1 << 15, 1 << 16, 1U << 31, -65536U, -2U};
    for (size_t i = 0; i < inputs.size(); i++)
        inputs[i].layer += distances[i % std::size(distances)];
    return inputs;
}

static void far_layers()
{
    for (Shape shape : {LINES, PLANES}) {
        Image image(shape, FLOAT4);
        bool is_flat = shape == PLANES;
        cudaTextureDesc how = sampler(1, false, false);
        printf("%s:", SHAPE_NAMES[shape]);
        show(read(PLAIN[shape], image, how, with_far_layers(floats_for(image, false))));
        Inputs inputs = with_far_layers(integers_for(image, 1));
        show(read(FETCH[shape], image, how, inputs));
        inputs = with_far_layers(integers_for(image, 1, 16));
        show(touch(is_flat ? load_clamp_a2d : load_clamp_a1d, image, inputs));
        show(touch(is_flat ? load_zero_a2d : load_zero_a1d, image, inputs));
        update(is_flat ? store_clamp_a2d : store_clamp_a1d, image, inputs);
        update(is_flat ? store_zero_a2d : store_zero_a1d, image, inputs);
        puts("");
    }
    printf("not layered:");
    Image buffer(BUFFER, FLOAT4), plane(PLANE, FLOAT4, 4);
    show(read(fetch_a1d, buffer, {}, with_far_layers(integers_for(buffer, 1))));
    show(read(fetch_a2d, plane, {}, with_far_layers(integers_for(plane, 1))));
    puts("");
}

static void gathers()
{
    each_format([](cudaChannelFormatDesc format) {
        Image image(PLANE, format, 0, format.f == cudaChannelFormatKindFloat);
        for (Kernel kernel : {red_2d, green_2d, blue_2d, alpha_2d})
            sample(kernel, image, blending(format, 4, true));
        sample(red_2d, image, sampler(1, false, false));
    });
    printf("layers and faces:");
    for (int is_seamless : {0, 1}) {
        cudaTextureDesc how = sampler(1, true, true);
        sample(red_a2d, Image(PLANES, FLOAT4), how);
        how.seamlessCubemap = is_seamless;
        sample(red_cube, Image(CUBE, FLOAT4), how);
        sample(red_acube, Image(CUBES, FLOAT4), how);
    }
    puts("");
}

static void show_sizes(const Values &values)
{
    for (uint4 v : values)
        printf(" %ux%ux%u", v.x, v.y, v.z);
}

static void queries()
{
    EACH_SHAPE(shape, BUFFER, CUBES)
    {
        Image image(shape, FLOAT4);
        printf("%s:", SHAPE_NAMES[shape]);
        show_sizes(read(texture_size, image, {}, Inputs(1)));
        if (shape > PITCHED) {
            Inputs levels(3);
            levels[1].level = 2;
            levels[2].level = 3;
            show_sizes(touch(surface_size, image, Inputs(1)));
            show_sizes(read(level_size, Image(shape, FLOAT4, 3), {}, levels));
        }
        puts("");
    }
}

static void surfaces()
{
    static const Kernel loads[][7] = {
        {FLAT_FORMS(load_trap)}, {FLAT_FORMS(load_clamp)}, {FLAT_FORMS(load_zero)}};
    static const Kernel stores[][7] = {
        {FLAT_FORMS(store_trap)}, {FLAT_FORMS(store_clamp)}, {FLAT_FORMS(store_zero)}};
    EACH_SHAPE(shape, LINE, CUBES)
    {
        printf("%s:", SHAPE_NAMES[shape]);
        for (int bounds = 0; bounds < 3; bounds++) {
            Image image(shape, format_of(1, 32, 1 << bounds));
            Inputs inputs = integers_for(image, bounds, 4 << bounds);
            show(touch(loads[bounds][std::min(shape, PLANES)], image, inputs));
            update(stores[bounds][std::min(shape, PLANES)], image, inputs);
        }
        puts("");
    }
    using Sized = std::pair<Kernel, int>;
    each_format([](cudaChannelFormatDesc format) {
        Image image(PLANE, format, 0, false, {21, 4, 0});
        for (auto [kernel, size] : {Sized{load_b8, 1}, {load_v4_b8, 4}, {load_b16, 2},
                                    {load_v4_b16, 8}, {load_v2_b64, 16}})
            show(touch(kernel, image, integers_for(image, 2, size)));
        for (auto [kernel, size] :
             {Sized{store_b8, 1}, {store_v2_b8, 2}, {store_v2_b16, 4}, {store_b64, 8}})
            update(kernel, image, integers_for(image, 2, size));
        update(store_formatted, image, integers_for(image, 1), 1,
               format.f == cudaChannelFormatKindFloat);
    });
    printf("fractions:");
    for (auto format : {format_of(7, 8, 4), format_of(9, 16, 2), format_of(13, 8, 4)}) {
        Image image(PLANE, format);
        update(store_formatted, image, integers_for(image, 1), 1, true);
    }
    for (int kind : {0, 1}) {
        printf("\nreductions of kind %d:", kind);
        Image line(LINE, format_of(kind, 32, 1)), volume(VOLUME, line.format);
        Image plane(PLANE, line.format), pairs(PLANE, format_of(kind, 32, 2));
        update(add_1d, line, integers_for(line, 2, 4), 128);
        update(add_3d, volume, integers_for(volume, 2, 4), 128);
        for (Kernel kernel : {add_u64, max_s64})
            update(kernel, pairs, integers_for(pairs, 2, 8), 128);
        for (Kernel kernel : {min_s32, max_u32, or_b32, and_b32})
            update(kernel, plane, integers_for(plane, kernel == and_b32 ? 0 : 2, 4), 128);
        for (Kernel kernel : {add_formatted, min_formatted})
            update(kernel, plane, integers_for(plane, 2), 128);
    }
    puts("");
}

// Each instruction on each shape of image, most of which are the wrong one for it.
static void mismatches()
{
    EACH_SHAPE(shape, BUFFER, CUBES)
    {
        Image image(shape, FLOAT4);
        printf("%s:", SHAPE_NAMES[shape]);
        EACH_SHAPE(other, LINE, CUBES)
        sample(PLAIN[other], image, sampler(1, false, false));
        printf(" |");
        EACH_SHAPE(other, LINE, PLANES)
        show(read(FETCH[other], image, sampler(1, false, false), integers_for(image, 0)));
        printf(" |");
        for (Kernel kernel :
             {load_zero_1d, load_zero_2d, load_zero_3d, load_zero_a1d, load_zero_a2d})
            if (shape > PITCHED)
                show(touch(kernel, image, integers_for(image, 0, 16)));
        puts("");
    }
}

static const struct {
    const char *name;
    void (*run)();
} SUBJECTS[] = {
    {"formats", formats}, {"addressing", addressing}, {"extremes", extremes},
    {"levels", levels},   {"gradients", gradients},   {"fetches", fetches},
    {"gathers", gathers}, {"queries", queries},       {"surfaces", surfaces},
    {"mismatches", mismatches}, {"operands", operands}, {"far-layers", far_layers},
};

int main(int argc, char **argv)
{
    shows_words = argc > 2;
    for (auto &subject : SUBJECTS)
        if (argc < 2)
            puts(subject.name);
        else if (!strcmp(argv[1], subject.name))
            subject.run();
}
