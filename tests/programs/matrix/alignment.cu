// Finds how little alignment wmma.load and wmma.store get by with, in bytes: of the address, and of
// the stride. With less they fail, or move other elements. What it prints on an H200 is
// h200_alignment.txt.
//
//   alignment [LINE]    only that line, counted from 0
//
// On a GPU a misaligned access ends the context, so each line needs a process of its own there.
#include "forms.h"

#include <cstdint>
#include <cstdlib>

enum {
    MOST_ALIGNMENT = 32,
    PITCH = 160,
    MATRIX_BYTES = 8192,
    FRAGMENT_BYTES = 8 * 256
};

struct Access {
    char matrix;
    const char *layout;
    Shape shape;
    const Type &type;
};

// One or two of each kind that the compiler has its own instructions for.
const Access ACCESSES[] = {
    {'a', "row", {16, 16, 16}, F16},  {'a', "col", {8, 32, 16}, F16},
    {'b', "row", {16, 16, 16}, BF16}, {'a', "row", {16, 16, 16}, S8},
    {'a', "col", {16, 16, 16}, S8},   {'b', "row", {32, 8, 16}, U8},
    {'b', "col", {32, 8, 16}, U8},    {'a', "row", {16, 16, 8}, TF32},
    {'a', "row", {8, 8, 4}, F64},     {'a', "row", {8, 8, 32}, S4},
    {'b', "col", {8, 8, 128}, B1},    {'c', "row", {16, 16, 16}, F16},
    {'c', "col", {16, 16, 16}, F16},  {'d', "row", {8, 32, 16}, F16},
    {'c', "row", {16, 16, 16}, F32},  {'c', "col", {16, 16, 16}, F32},
    {'d', "row", {16, 16, 8}, F32},   {'d', "col", {8, 32, 16}, F32},
    {'c', "row", {8, 32, 16}, S32},   {'d', "row", {8, 8, 32}, S32},
    {'c', "row", {8, 8, 4}, F64},     {'d', "col", {8, 8, 4}, F64},
};

static std::string spelling(const Access &access, const std::string &space)
{
    return text("wmma.%s.%c.sync.aligned.%s.%s%s.%s", access.matrix == 'd' ? "store" : "load",
                access.matrix, access.layout, spelled(access.shape).c_str(), space.c_str(),
                access.type.name);
}

static std::string copy_matrix(const char *from, const char *to)
{
    return text("{ mov.u32 %%i, %%lane;\n"
                "next: mad.wide.u32 %%at, %%i, 8, %s; ld.b64 %%word, [%%at];\n"
                "mad.wide.u32 %%at, %%i, 8, %s; st.b64 [%%at], %%word;\n"
                "add.u32 %%i, %%i, 32; setp.lt.u32 %%p, %%i, %d; @%%p bra next; }\n",
                from, to, MATRIX_BYTES / 8);
}

// The buffer has the matrix, then the fragments. All but .global work on a copy in shared memory.
static std::string kernel_of(const Access &access, const std::string &space)
{
    Builder kernel;
    Fragment fragment = Forms::wmma_share(access.matrix, access.shape, access.type);
    std::string operands = access.matrix == 'd' ? "[%at]," + kernel.source(fragment)
                                                : kernel.result(fragment) + ",[%at]";
    bool is_global = space == ".global";
    kernel.form.body += is_global ? "" : copy_matrix("%buffer", "%tile") + "bar.sync 0;\n";
    kernel.form.body += is_global ? "mov.u64 %at, %buffer;\n"
                                  : text("mov.u64 %%at, %s;\n", space.empty() ? "%tile" : "tile");
    kernel.form.body += "add.u64 %at, %at, %offset;\n";
    kernel.after += is_global ? "" : "bar.sync 0;\n" + copy_matrix("%tile", "%buffer");
    return text(".version 8.7\n.target sm_90\n.address_size 64\n"
                ".visible .entry move(.param .u64 buffer, .param .u64 offset, .param .u32 stride)\n"
                "{\n.reg .b32 %%r<40>, %%lane, %%stride, %%i;\n.reg .pred %%p;\n"
                ".reg .b64 %%d<40>, %%buffer, %%offset, %%tile, %%at, %%word, %%mine, %%result;\n"
                ".shared .align 128 .b8 tile[%d];\n",
                MATRIX_BYTES) +
           text("mov.u32 %%lane, %%tid.x;\ncvta.shared.u64 %%tile, tile;\n"
                "ld.param.u64 %%buffer, [buffer];\nld.param.u64 %%offset, [offset];\n"
                "ld.param.u32 %%stride, [stride];\nmad.wide.u32 %%mine, %%lane, 8, %%buffer;\n"
                "add.u64 %%mine, %%mine, %d;\nmov.u64 %%result, %%mine;\n",
                MATRIX_BYTES) +
           kernel.finish(spelling(access, space), operands + ",%stride", "").body + "}\n";
}

// The fragments and the matrix's lines afterwards, wherever those lay; nothing if the kernel fails.
static std::vector<uint8_t> outcome(cudaKernel_t kernel, void *buffer, const Type &type,
                                    uint64_t offset, int pitch)
{
    std::vector<uint8_t> bytes(MATRIX_BYTES + FRAGMENT_BYTES);
    for (int i = 0; i < LANES * PITCH; i++)
        bytes[offset + i / PITCH * pitch + i % PITCH] = i % 251 + 1;
    for (int i = 0; i < FRAGMENT_BYTES; i++)
        bytes[MATRIX_BYTES + i] = i % 241 + 1;
    int stride = pitch * 8 / type.bits;
    void *arguments[] = {&buffer, &offset, &stride};
    if (cudaMemcpy(buffer, bytes.data(), bytes.size(), cudaMemcpyHostToDevice) ||
        cudaLaunchKernel(kernel, 1, LANES, arguments, 0, 0) ||
        cudaMemcpy(bytes.data(), buffer, bytes.size(), cudaMemcpyDeviceToHost))
        return {};
    std::vector<uint8_t> result(bytes.begin() + MATRIX_BYTES, bytes.end());
    for (int i = 0; i < LANES * PITCH; i++)
        result.push_back(bytes[offset + i / PITCH * pitch + i % PITCH]);
    return result;
}

static void print_line(const Access &access, const std::string &space, bool is_of_stride)
{
    cudaLibrary_t library;
    cudaKernel_t kernel;
    void *buffer;
    if (cudaLibraryLoadData(&library, kernel_of(access, space).c_str(), 0, 0, 0, 0, 0, 0) ||
        cudaLibraryGetKernel(&kernel, library, "move") ||
        cudaMalloc(&buffer, MATRIX_BYTES + FRAGMENT_BYTES))
        exit(1);
    const std::vector<uint8_t> aligned = outcome(kernel, buffer, access.type, 0, PITCH);
    int least = MOST_ALIGNMENT;
    for (int next = least / 2; next && next * 8 >= access.type.bits; least = next, next /= 2)
        if (outcome(kernel, buffer, access.type, is_of_stride ? 0 : next,
                    PITCH + (is_of_stride ? next : 0)) != aligned)
            break;
    printf("%s %s %d\n", spelling(access, space).c_str(), is_of_stride ? "stride" : "address",
           aligned.empty() ? 0 : least);
    cudaFree(buffer);
    cudaLibraryUnload(library);
}

int main(int argc, char **argv)
{
    int line = 0;
    for (const Access &access : ACCESSES)
        for (std::string space : {".global", ".shared", ""}) {
            // The first access is enough to show which space a generic address is treated like.
            if (space.empty() && &access != ACCESSES)
                continue;
            for (bool is_of_stride : {false, true}) {
                if (argc < 2 || line == atoi(argv[1]))
                    print_line(access, space, is_of_stride);
                line++;
            }
        }
}
