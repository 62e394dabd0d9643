#include "launch/host_frames.h"

#include "base/text.h"
#include "program/names.h"
#include "program/origin.h"

static bool is_in_system_object(const struct wg_frame *frame)
{
    static const char *const objects[] = {
        "/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*", "/usr/bin/*", "*/libstdc++.so*", NULL,
    };
    return wg_matches_any(frame->object, objects);
}

bool wg_frame_is_library(const struct wg_frame *frame)
{
    return is_in_system_object(frame) || wg_name_is_library(frame->function);
}

static bool is_stub(const struct wg_frame *frame)
{
    return strstr(frame->function, "__device_stub_") ||
           (frame->file && strstr(frame->file, ".cudafe1.stub.c"));
}

/* The C++ forms of the runtime's calls, which the toolkit's headers define. */
static bool is_runtime_wrapper(const struct wg_frame *frame)
{
    static const char *const headers[] = {"*/cuda_runtime.h", "*/cuda_runtime_api.h", "*/crt/*.h",
                                          NULL};
    static const char *const names[] = {"cudaMalloc*",    "cudaHostAlloc*",   "cudaMem*",
                                        "cudaLaunch*",    "cudaFunc*",        "cudaGetSymbol*",
                                        "cudaOccupancy*", "cudaEventCreate*", NULL};
    const char *name = frame->function;
    return frame->file ? wg_matches_any(frame->file, headers)
                       : wg_starts_with(name, "_Z") &&
                             wg_matches_any(name + strspn(name, "_ZL0123456789"), names);
}

/* "fill", of the symbol of `image::fill<float>`. */
static const char *bare_name(struct wg_arena *arena, const char *symbol)
{
    const char *brief = wg_name_brief(arena, symbol);
    const char *name = wg_arena_strndup(arena, brief, strcspn(brief, "<"));
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/*
 * nvcc gives each kernel a host function of the same name, which calls the stub. An optimiser may
 * leave only one of the two: with lines the stub always shows, and without them the twin may be
 * all.
 */
static bool is_twin(const struct wg_frame *frame, bool follows_stub, const char *kernel)
{
    if (!*kernel || (frame->file && !follows_stub))
        return follows_stub;
    struct wg_arena arena = {0};
    bool is_namesake = strcmp(bare_name(&arena, frame->function), bare_name(&arena, kernel)) == 0;
    wg_arena_clear(&arena);
    return is_namesake;
}

static size_t count_generated(struct wg_stack stack, const char *kernel)
{
    size_t count = 0;
    while (count < stack.count &&
           (is_stub(&stack.frames[count]) || is_runtime_wrapper(&stack.frames[count])))
        count++;
    bool follows_stub = count && is_stub(&stack.frames[count - 1]);
    return count + (count < stack.count && is_twin(&stack.frames[count], follows_stub, kernel));
}

static size_t count_above_start(struct wg_stack stack)
{
    /* What runs a file's static constructors has its line in nvcc's stub file. */
    for (size_t i = 1; i < stack.count; i++)
        if (wg_starts_with(stack.frames[i].function, "_GLOBAL__sub_I"))
            return i;
    for (size_t i = stack.count; i-- > 0;)
        if (strcmp(stack.frames[i].function, "main") == 0)
            return i + 1;
    size_t count = stack.count;
    while (count > 1 && (is_in_system_object(&stack.frames[count - 1]) ||
                         strcmp(stack.frames[count - 1].function, "_start") == 0))
        count--;
    return count;
}

struct wg_stack wg_host_stack_trim(struct wg_stack stack, const char *kernel)
{
    stack.count = count_above_start(stack);
    size_t generated = count_generated(stack, kernel);
    if (generated == stack.count)
        return stack;
    return (struct wg_stack){stack.frames + generated, stack.count - generated};
}
