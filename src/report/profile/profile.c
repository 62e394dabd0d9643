#include "report/profile/profile.h"

#include "report/profile/advice.h"

#include <stdlib.h>

void wg_profile_clear(struct wg_profile *profile)
{
    for (size_t i = 0; i < profile->kernels.count; i++) {
        free(profile->kernels.items[i]->lines.items);
        free(profile->kernels.items[i]->instructions.items);
    }
    free(profile->modules.items);
    free(profile->kernels.items);
    free(profile->code_lines.items);
    free(profile->advice.items);
    wg_map_clear(&profile->lines_by_place);
    wg_map_clear(&profile->code_lines_by_place);
    wg_arena_clear(&profile->arena);
    *profile = (struct wg_profile){0};
}

const struct wg_profiled_module *wg_profile_add_module(struct wg_profile *profile,
                                                       struct wg_profiled_module module)
{
    struct wg_arena *arena = &profile->arena;
    module.object = wg_arena_strdup(arena, module.object);
    module.container.data = wg_arena_copy(arena, module.container.data, module.container.size, 1);
    struct wg_profiled_module *kept = wg_arena_copy(arena, &module, 1, sizeof module);
    WG_PUSH(&profile->modules, kept);
    return kept;
}

struct wg_profiled_kernel *wg_profile_add_kernel(struct wg_profile *profile, const char *symbol,
                                                 const char *name)
{
    struct wg_profiled_kernel *kernel = wg_arena_alloc(&profile->arena, 1, sizeof *kernel);
    kernel->symbol = wg_arena_strdup(&profile->arena, symbol);
    kernel->name = wg_arena_strdup(&profile->arena, name);
    WG_PUSH(&profile->kernels, kernel);
    return kernel;
}

/* The innermost line of the user's, else the innermost of a library's, else none. */
static struct wg_frame choose_line(struct wg_stack stack)
{
    struct wg_frame chosen = {0};
    for (const struct wg_frame *frame = stack.frames; frame < stack.frames + stack.count; frame++) {
        if (frame->file && frame->line && !frame->is_library)
            return *frame;
        if (frame->file && frame->line && !chosen.file)
            chosen = *frame;
    }
    return chosen;
}

static struct wg_profile_line *find_line(struct wg_profile *profile,
                                         struct wg_profiled_kernel *kernel, struct wg_frame place)
{
    uintptr_t key[] = {(uintptr_t)kernel, (uintptr_t)place.file, place.line};
    void **slot = wg_map_slot(&profile->lines_by_place, key, sizeof key);
    if (!*slot) {
        struct wg_profile_line line = {
            .file = place.file, .line = place.line, .is_library = place.is_library};
        *slot = wg_arena_copy(&profile->arena, &line, 1, sizeof line);
        WG_PUSH(&kernel->lines, *slot);
    }
    return *slot;
}

static void note_code(struct wg_profile *profile, const struct wg_frame *frame, bool has_run)
{
    uintptr_t key[] = {(uintptr_t)frame->file, frame->line};
    void **slot = wg_map_slot(&profile->code_lines_by_place, key, sizeof key);
    if (!*slot) {
        struct wg_code_line line = {.file = frame->file, .line = frame->line};
        *slot = wg_arena_copy(&profile->arena, &line, 1, sizeof line);
        WG_PUSH(&profile->code_lines, *slot);
    }
    ((struct wg_code_line *)*slot)->has_run |= has_run;
}

void wg_profile_add(struct wg_profile *profile, struct wg_profiled_kernel *kernel,
                    struct wg_stack stack, const uint64_t counts[WG_COUNTER_COUNT])
{
    struct wg_profile_line *line = find_line(profile, kernel, choose_line(stack));
    kernel->has_lines |= line->file != NULL;
    for (size_t i = 0; i < WG_COUNTER_COUNT; i++) {
        line->counts[i] += counts[i];
        kernel->counts[i] += counts[i];
    }
    wg_advice_judge(kernel, counts, line->excesses);
    for (size_t i = 0; i < stack.count; i++)
        if (stack.frames[i].file && stack.frames[i].line && !stack.frames[i].is_library)
            note_code(profile, &stack.frames[i], counts[WG_INSTRUCTIONS] > 0);
}

uint64_t wg_profile_weight(const uint64_t counts[WG_COUNTER_COUNT])
{
    return counts[WG_INSTRUCTIONS] + wg_traffic_of(counts, WG_SECTORS) + wg_conflicts_of(counts) +
           counts[WG_ATOMIC_OPERATIONS] - counts[WG_ATOMIC_ADDRESSES] +
           wg_traffic_of(counts, WG_LOCAL_BYTES) / WG_SECTOR_SIZE;
}

static int compare_kernels(const void *left, const void *right)
{
    const struct wg_profiled_kernel *a = *(struct wg_profiled_kernel *const *)left,
                                    *b = *(struct wg_profiled_kernel *const *)right;
    uint64_t x = wg_profile_weight(a->counts), y = wg_profile_weight(b->counts);
    return x != y ? WG_COMPARE(y, x) : strcmp(a->symbol, b->symbol);
}

/* What has no file comes last. */
static int compare_places(const char *a_file, uint32_t a_line, const char *b_file, uint32_t b_line)
{
    if (a_file == b_file)
        return WG_COMPARE(a_line, b_line);
    return a_file && b_file ? strcmp(a_file, b_file) : !a_file - !b_file;
}

static int compare_lines(const void *left, const void *right)
{
    const struct wg_profile_line *a = *(struct wg_profile_line *const *)left,
                                 *b = *(struct wg_profile_line *const *)right;
    return a->is_library != b->is_library && a->file && b->file
               ? a->is_library - b->is_library
               : compare_places(a->file, a->line, b->file, b->line);
}

static int compare_code_lines(const void *left, const void *right)
{
    const struct wg_code_line *a = *(struct wg_code_line *const *)left,
                              *b = *(struct wg_code_line *const *)right;
    return compare_places(a->file, a->line, b->file, b->line);
}

static void sort_pointers(void *items, size_t count, int (*compare)(const void *, const void *))
{
    if (count)
        qsort(items, count, sizeof(void *), compare);
}

void wg_profile_finish(struct wg_profile *profile)
{
    sort_pointers(profile->kernels.items, profile->kernels.count, compare_kernels);
    sort_pointers(profile->code_lines.items, profile->code_lines.count, compare_code_lines);
    for (size_t i = 0; i < profile->kernels.count; i++)
        sort_pointers(profile->kernels.items[i]->lines.items,
                      profile->kernels.items[i]->lines.count, compare_lines);
    wg_advice_gather(profile);
}
