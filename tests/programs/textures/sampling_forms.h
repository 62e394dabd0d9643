// A kernel for each form of the texture and surface instructions.
#pragma once

// The operands %5 to %18 of an instruction; %0 to %3 are its values, and %4 is the object.
struct Input {
    unsigned layer, at[3], level, along_x[3], along_y[3], offset[3];
};

enum Shape {
    BUFFER,
    PITCHED,
    LINE,
    PLANE,
    VOLUME,
    LINES,
    PLANES,
    CUBE,
    CUBES,
    SHAPE_COUNT
};

// In the order of LINE to CUBES.
#define AT_1d "[%4, {%6}]"
#define AT_2d "[%4, {%6, %7}]"
#define AT_3d "[%4, {%6, %7, %8, %8}]"
#define AT_a1d "[%4, {%5, %6}]"
#define AT_a2d "[%4, {%5, %6, %7, %7}]"
#define AT_cube AT_3d
#define AT_acube "[%4, {%5, %6, %7, %8}]"
#define FOUR "{%0, %1, %2, %3}"
#define STEPS_1 ", {%10}, {%13}"
#define STEPS_2 ", {%10, %11}, {%13, %14}"
#define STEPS_3 ", {%10, %11, %12, %12}, {%13, %14, %15, %15}"
#define OFFSET_1 ", {%16}"
#define OFFSET_2 ", {%16, %17}"
#define OFFSET_3 ", {%16, %17, %18, %18}"

#define KERNEL(name, code)                                                                         \
    __global__ void name(unsigned long long object, const Input *inputs, uint4 *values, int count) \
    {                                                                                              \
        _Pragma("unroll 1") for (int i = threadIdx.x; i < count; i += blockDim.x)                  \
        {                                                                                          \
            Input in = inputs[i];                                                                  \
            uint4 v = values[i];                                                                   \
            asm volatile("{" code ";}"                                                             \
                         : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)                              \
                         : "l"(object), "r"(in.layer), "r"(in.at[0]), "r"(in.at[1]),               \
                           "r"(in.at[2]), "r"(in.level), "r"(in.along_x[0]), "r"(in.along_x[1]),   \
                           "r"(in.along_x[2]), "r"(in.along_y[0]), "r"(in.along_y[1]),             \
                           "r"(in.along_y[2]), "r"(in.offset[0]), "r"(in.offset[1]),               \
                           "r"(in.offset[2]));                                                     \
            values[i] = v;                                                                         \
        }                                                                                          \
    }

using Kernel = void (*)(unsigned long long, const Input *, uint4 *, int);

#define TEX(name, opcode, g, type, more) \
    KERNEL(name##_##g, opcode "." #g ".v4.f32." type " " FOUR ", " AT_##g more)

#define SAMPLES(g, n)                       \
    TEX(plain, "tex", g, "f32", "")         \
    TEX(lod, "tex.level", g, "f32", ", %9") \
    TEX(grad, "tex.grad", g, "f32", STEPS_##n)

#define FLAT(g, n)                                                             \
    SAMPLES(g, n)                                                              \
    TEX(offset, "tex", g, "f32", OFFSET_##n)                                   \
    TEX(fetch, "tex", g, "s32", "")                                            \
    TEX(fetch_lod, "tex.level", g, "s32", ", %9" OFFSET_##n)                   \
    KERNEL(load_trap_##g, "suld.b." #g ".b32.trap {%0}, " AT_##g)              \
    KERNEL(load_clamp_##g, "suld.b." #g ".v2.b32.clamp {%0, %1}, " AT_##g)     \
    KERNEL(load_zero_##g, "suld.b." #g ".v4.b32.zero " FOUR ", " AT_##g)       \
    KERNEL(store_trap_##g, "sust.b." #g ".b32.trap " AT_##g ", {%0}")          \
    KERNEL(store_clamp_##g, "sust.b." #g ".v2.b32.clamp " AT_##g ", {%0, %1}") \
    KERNEL(store_zero_##g, "sust.b." #g ".v4.b32.zero " AT_##g ", " FOUR)

FLAT(1d, 1)
FLAT(2d, 2)
FLAT(3d, 3)
FLAT(a1d, 1)
FLAT(a2d, 2)
SAMPLES(cube, 3)
SAMPLES(acube, 3)

TEX(red, "tld4.r", 2d, "f32", "")
TEX(green, "tld4.g", 2d, "f32", OFFSET_2)
TEX(blue, "tld4.b", 2d, "f32", "")
TEX(alpha, "tld4.a", 2d, "f32", "")
TEX(red, "tld4.r", a2d, "f32", "")
TEX(red, "tld4.r", cube, "f32", "")
TEX(red, "tld4.r", acube, "f32", "")

// Optional operands, alone and together. The last %9 is a depth to compare with.
TEX(fetch_offset, "tex", 1d, "s32", OFFSET_1)
TEX(fetch_offset, "tex", a2d, "s32", OFFSET_2)
TEX(base, "tex.base", 2d, "f32", "")
TEX(depth, "tex", 2d, "f32", ", %9")
TEX(all, "tex.level", a2d, "f32", ", %9" OFFSET_2 ", %9")
TEX(all, "tex.grad", 2d, "f32", STEPS_2 OFFSET_2 ", %9")
TEX(all_blue, "tld4.b", a2d, "f32", OFFSET_2 ", %9")

KERNEL(packed_halves, "tex.2d.v2.f16x2.f32 {%0, %1}, " AT_2d)
KERNEL(halves, ".reg .b16 h<4>; tex.2d.v4.f16.f32 {h0, h1, h2, h3}, " AT_2d
               "; mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3}")
KERNEL(resident, ".reg .pred p; tex.2d.v4.f32.f32 " FOUR "|p, " AT_2d "; selp.b32 %3, 1, 0, p")

KERNEL(texture_size, "txq.width.b32 %0, [%4]; txq.height.b32 %1, [%4]; txq.depth.b32 %2, [%4]")
KERNEL(level_size, "txq.level.width.b32 %0, [%4], %9; txq.level.height.b32 %1, [%4], %9;"
                   "txq.level.depth.b32 %2, [%4], %9")
KERNEL(surface_size, "suq.width.b32 %0, [%4]; suq.height.b32 %1, [%4]; suq.depth.b32 %2, [%4]")

#define SHORTS ".reg .b16 h<4>; mov.b32 {h0, h1}, %0; mov.b32 {h2, h3}, %1;"
#define FROM_SHORTS "; mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3}"
#define LONGS ".reg .b64 d<2>; mov.b64 d0, {%0, %1}; mov.b64 d1, {%2, %3};"
#define FROM_LONGS "; mov.b64 {%0, %1}, d0; mov.b64 {%2, %3}, d1"

KERNEL(load_b8, SHORTS "suld.b.2d.b8.clamp {h0}, " AT_2d FROM_SHORTS)
KERNEL(load_v4_b8, SHORTS "suld.b.2d.v4.b8.zero {h0, h1, h2, h3}, " AT_2d FROM_SHORTS)
KERNEL(load_b16, SHORTS "suld.b.2d.b16.zero {h0}, " AT_2d FROM_SHORTS)
KERNEL(load_v4_b16, SHORTS "suld.b.2d.v4.b16.clamp {h0, h1, h2, h3}, " AT_2d FROM_SHORTS)
KERNEL(load_v2_b64, LONGS "suld.b.2d.v2.b64.clamp {d0, d1}, " AT_2d FROM_LONGS)
KERNEL(store_b8, SHORTS "sust.b.2d.b8.clamp " AT_2d ", {h0}")
KERNEL(store_v2_b8, SHORTS "sust.b.2d.v2.b8.zero " AT_2d ", {h0, h1}")
KERNEL(store_v2_b16, SHORTS "sust.b.2d.v2.b16.clamp " AT_2d ", {h0, h1}")
KERNEL(store_b64, LONGS "sust.b.2d.b64.zero " AT_2d ", {d0}")
KERNEL(store_formatted, "sust.p.2d.v4.b32.zero " AT_2d ", " FOUR)

KERNEL(add_1d, "sured.b.add.1d.u32.clamp " AT_1d ", %0")
KERNEL(add_3d, "sured.b.add.3d.s32.zero " AT_3d ", %0")
KERNEL(add_u64, LONGS "sured.b.add.2d.u64.zero " AT_2d ", d0")
KERNEL(min_s32, "sured.b.min.2d.s32.clamp " AT_2d ", %0")
KERNEL(max_u32, "sured.b.max.2d.u32.zero " AT_2d ", %0")
KERNEL(max_s64, LONGS "sured.b.max.2d.s64.zero " AT_2d ", d0")
KERNEL(and_b32, "sured.b.and.2d.b32.trap " AT_2d ", %0")
KERNEL(or_b32, "sured.b.or.2d.b32.zero " AT_2d ", %0")
KERNEL(add_formatted, "sured.p.add.2d.b32.zero " AT_2d ", %0")
KERNEL(min_formatted, "sured.p.min.2d.b32.zero " AT_2d ", %0")
