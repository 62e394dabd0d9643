#include "launch/stacks.h"

#include "launch/host_frames.h"
#include "launch/python.h"
#include "launch/runtime_calls.h"
#include "program/names.h"
#include "program/origin.h"

#include <limits.h>
#include <stdlib.h>

typedef WG_ARRAY(struct wg_frame) frame_array;

struct source {
    const char *path;
    bool is_library;
};

void wg_stacks_clear(struct wg_stacks *stacks)
{
    wg_host_lines_clear(&stacks->host_lines);
    wg_map_clear(&stacks->sources_by_path);
    wg_map_clear(&stacks->names_by_symbol);
}

const char *wg_stacks_name(struct wg_stacks *stacks, const char *symbol)
{
    void **slot = wg_map_slot(&stacks->names_by_symbol, symbol, strlen(symbol) + 1);
    if (!*slot)
        *slot = wg_arena_strdup(stacks->arena, wg_name_brief(stacks->arena, symbol));
    return *slot;
}

static const struct source *find_source(struct wg_stacks *stacks, const char *path)
{
    void **slot = wg_map_slot(&stacks->sources_by_path, path, strlen(path) + 1);
    if (!*slot) {
        /* Host and device compilers spell "./a.cu" and "../src/a.cu" differently. */
        char resolved[PATH_MAX];
        if ((*path != '/' || strstr(path, "./")) && realpath(path, resolved))
            path = resolved;
        struct source source = {wg_python_source_name(stacks->arena, path),
                                wg_source_is_library(path) || wg_python_is_library(path)};
        *slot = wg_arena_copy(stacks->arena, &source, 1, sizeof source);
    }
    return *slot;
}

static void add_place(struct wg_place place, struct wg_source_stack source, frame_array *out)
{
    for (size_t i = 0; i < source.count; i++) {
        const struct wg_source_frame *found = &source.frames[i];
        struct wg_frame frame = {
            .file = found->file,
            .line = found->line,
            .column = found->column,
            .function = found->function ? found->function : "",
            .object = place.object,
            .address = place.object ? place.position : 0,
            .is_inlined = i + 1 < source.count,
        };
        WG_PUSH(out, frame);
    }
}

static void add_python_place(struct wg_place place, frame_array *out)
{
    WG_PUSH(out, (struct wg_frame){.file = place.object,
                                   .line = (uint32_t)place.position,
                                   .function = place.function,
                                   .object = place.object});
}

static bool is_library_line(struct wg_stacks *stacks, const struct wg_source_frame *frame)
{
    return frame->file && find_source(stacks, frame->file)->is_library;
}

/*
 * With -G, a library's code that was inlined into the user's function does not say at which line.
 * Nothing is reordered in such a build, so it is the last of the user's lines before it. Gives NULL
 * unless `inlined` is such code.
 */
static const struct wg_source_frame *lost_caller(struct wg_stacks *stacks,
                                                 struct wg_catalog_module *module,
                                                 uint64_t ptx_line,
                                                 const struct wg_source_frame *inlined)
{
    if (!is_library_line(stacks, inlined) || wg_name_is_library(inlined->function))
        return NULL;
    for (;;) {
        struct wg_source_stack earlier = wg_catalog_source(module, --ptx_line);
        const struct wg_source_frame *frame =
            earlier.count ? &earlier.frames[earlier.count - 1] : NULL;
        if (!frame || strcmp(frame->function, inlined->function) != 0)
            return NULL;
        if (frame->line && !is_library_line(stacks, frame))
            return frame;
    }
}

static void add_device_place(struct wg_stacks *stacks, struct wg_catalog_module *module,
                             struct wg_place place, frame_array *out)
{
    struct wg_source_stack source = wg_catalog_source(module, place.position);
    if (!source.count)
        return;
    add_place(place, source, out);
    const struct wg_source_frame *caller =
        lost_caller(stacks, module, place.position, &source.frames[source.count - 1]);
    if (caller) {
        out->items[out->count - 1].function = "";
        out->items[out->count - 1].is_inlined = true;
        add_place(place, (struct wg_source_stack){caller, 1}, out);
    }
}

static bool has_lines(struct wg_stack stack)
{
    for (size_t i = 0; i < stack.count; i++)
        if (stack.frames[i].file)
            return true;
    return false;
}

static struct wg_stack polish(struct wg_stacks *stacks, struct wg_stack raw)
{
    struct wg_frame *frames = wg_arena_copy(stacks->arena, raw.frames, raw.count, sizeof *frames);
    for (struct wg_frame *frame = frames; frame < frames + raw.count; frame++) {
        if (frame->file) {
            const struct source *source = find_source(stacks, frame->file);
            frame->file = source->path;
            frame->is_library = source->is_library ||
                                wg_object_is_language_runtime(frame->object) ||
                                wg_python_is_library(frame->object);
        } else {
            /* In a module with lines, the functions without them are the compiler's own. */
            frame->is_library = wg_frame_is_library(frame) || wg_python_is_library(frame->object) ||
                                (!frame->object && has_lines(raw));
        }
        frame->symbol = wg_arena_strdup(stacks->arena, frame->function);
        frame->function = wg_stacks_name(stacks, frame->function);
        if (frame->object)
            frame->object = wg_arena_strdup(stacks->arena, frame->object);
    }
    return (struct wg_stack){frames, raw.count};
}

static frame_array find_frames(struct wg_stacks *stacks, const struct wg_trace *trace,
                               struct wg_catalog_module *module)
{
    frame_array frames = {0};
    for (size_t i = 0; i < trace->count; i++) {
        struct wg_place place = trace->places[i];
        if (place.object && place.function)
            add_python_place(place, &frames);
        else if (place.object)
            add_place(place, wg_host_lines_find(&stacks->host_lines, place), &frames);
        else
            add_device_place(stacks, module, place, &frames);
    }
    return frames;
}

/* If they were all, the program's own would be missing, and these are better than none. */
static size_t count_runtime_frames(const struct wg_stacks *stacks, const struct wg_trace *trace,
                                   const frame_array *frames)
{
    if (!stacks->hears_driver || trace->module)
        return 0;
    size_t count = wg_count_runtime_frames((struct wg_stack){frames->items, frames->count});
    return count < frames->count ? count : 0;
}

const char *wg_stacks_runtime_caller(struct wg_stacks *stacks, const struct wg_trace *trace)
{
    frame_array frames = find_frames(stacks, trace, NULL);
    size_t count = count_runtime_frames(stacks, trace, &frames);
    const char *name = count ? frames.items[count - 1].function : "";
    free(frames.items);
    return *name ? name : NULL;
}

struct wg_stack wg_stacks_resolve(struct wg_stacks *stacks, const struct wg_trace *trace,
                                  struct wg_catalog_module *module, const char *kernel)
{
    frame_array frames = find_frames(stacks, trace, module);
    if (!frames.count)
        return (struct wg_stack){0};
    size_t hidden = count_runtime_frames(stacks, trace, &frames);
    struct wg_stack stack = {frames.items + hidden, frames.count - hidden};
    stack = polish(stacks, trace->module ? stack : wg_host_stack_trim(stack, kernel));
    free(frames.items);
    return stack;
}
