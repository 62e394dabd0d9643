#include "launch/count_book.h"

#include "ptx/module.h"

#include <stdlib.h>

struct instruction {
    uint32_t ptx_line;
    uint64_t counts[WG_COUNTER_COUNT];
};

struct wg_counted_kernel {
    struct wg_catalog_module *module;
    const char *symbol;
    bool is_debug;
    uint64_t launches, warps, threads;
    WG_ARRAY(struct instruction *) instructions;
    struct wg_map instructions_by_line;
};

void wg_count_book_clear(struct wg_count_book *book)
{
    for (size_t i = 0; i < book->kernels.count; i++) {
        free(book->kernels.items[i]->instructions.items);
        wg_map_clear(&book->kernels.items[i]->instructions_by_line);
    }
    free(book->kernels.items);
    wg_map_clear(&book->kernels_by_key);
    wg_arena_clear(&book->arena);
    *book = (struct wg_count_book){0};
}

static struct wg_counted_kernel *find_kernel(struct wg_count_book *book,
                                             struct wg_catalog_module *module, const char *symbol)
{
    struct wg_text key = {0};
    wg_text_printf(&key, "%p %s", (void *)module, symbol);
    void **slot = wg_map_slot(&book->kernels_by_key, key.data, key.length);
    wg_text_clear(&key);
    if (!*slot) {
        struct wg_counted_kernel kernel = {.module = module,
                                           .symbol = wg_arena_strdup(&book->arena, symbol)};
        *slot = wg_arena_copy(&book->arena, &kernel, 1, sizeof kernel);
        WG_PUSH(&book->kernels, *slot);
    }
    return *slot;
}

static struct instruction *find_instruction(struct wg_count_book *book,
                                            struct wg_counted_kernel *kernel, uint32_t ptx_line)
{
    void **slot = wg_map_slot(&kernel->instructions_by_line, &ptx_line, sizeof ptx_line);
    if (!*slot) {
        struct instruction instruction = {.ptx_line = ptx_line};
        *slot = wg_arena_copy(&book->arena, &instruction, 1, sizeof instruction);
        WG_PUSH(&kernel->instructions, *slot);
    }
    return *slot;
}

void wg_count_book_add(struct wg_count_book *book, struct wg_catalog_module *module,
                       const struct wg_counts_event *event)
{
    struct wg_counted_kernel *kernel = find_kernel(book, module, event->kernel);
    kernel->is_debug = event->is_debug;
    kernel->launches += event->launches;
    kernel->warps += event->warps;
    kernel->threads += event->threads;
    for (size_t i = 0; i < event->count; i++) {
        const struct wg_count *count = &event->items[i];
        find_instruction(book, kernel, count->ptx_line)->counts[count->counter] += count->value;
    }
}

struct resolver {
    struct wg_stacks *stacks;
    struct wg_map stacks_by_frames, files_by_path, copies_by_original;
};

static struct wg_stack resolve_afresh(struct resolver *resolver, struct wg_catalog_module *module,
                                      uint32_t ptx_line)
{
    struct wg_trace trace = {
        .module = 1, .count = 1, .places = &(struct wg_place){.position = ptx_line}};
    struct wg_stack stack = wg_stacks_resolve(resolver->stacks, &trace, module, "");
    /* Two spellings of a path resolve to two copies of one text. */
    struct wg_frame *frames = (struct wg_frame *)stack.frames;
    for (size_t i = 0; i < stack.count; i++) {
        if (!frames[i].file)
            continue;
        void **first =
            wg_map_slot(&resolver->files_by_path, frames[i].file, strlen(frames[i].file) + 1);
        *first = *first ? *first : (void *)frames[i].file;
        frames[i].file = *first;
    }
    return stack;
}

/* A library's kernel has thousands of instructions under the same deep stacks of long names. */
static struct wg_stack resolve(struct resolver *resolver, struct wg_catalog_module *module,
                               uint32_t ptx_line)
{
    struct wg_source_stack source = wg_catalog_source(module, ptx_line);
    if (source.count < 2)
        return resolve_afresh(resolver, module, ptx_line);
    void **slot = wg_map_slot(&resolver->stacks_by_frames, source.frames,
                              source.count * sizeof *source.frames);
    if (!*slot) {
        struct wg_stack stack = resolve_afresh(resolver, module, ptx_line);
        *slot = wg_arena_copy(resolver->stacks->arena, &stack, 1, sizeof stack);
    }
    return *(struct wg_stack *)*slot;
}

/* The profile outlives the catalog, so it has a copy of each module and function's name. */
static void **copy_of(struct resolver *resolver, const void *original)
{
    return wg_map_slot(&resolver->copies_by_original, &original, sizeof original);
}

static const struct wg_profiled_module *keep_module(struct resolver *resolver,
                                                    const struct wg_catalog_module *module,
                                                    struct wg_profile *out)
{
    void **copy = copy_of(resolver, module);
    if (module && !*copy) {
        struct wg_module_event origin = wg_catalog_origin(module);
        *copy = (void *)wg_profile_add_module(
            out, (struct wg_profiled_module){origin.object, origin.container, origin.sm});
    }
    return *copy;
}

static void keep_instruction(struct resolver *resolver, struct wg_catalog_module *module,
                             const struct instruction *instruction, struct wg_profile *profile,
                             struct wg_profiled_kernel *kernel)
{
    const struct wg_ptx_function *function =
        instruction->counts[WG_INSTRUCTIONS] ? wg_catalog_function(module, instruction->ptx_line)
                                             : NULL;
    if (!function)
        return;
    void **name = copy_of(resolver, function);
    if (!*name)
        *name = wg_arena_strdup(&profile->arena, function->name);
    struct wg_profile_instruction kept = {.function = *name,
                                          .line = instruction->ptx_line - function->first_line};
    memcpy(kept.counts, instruction->counts, sizeof kept.counts);
    WG_PUSH(&kernel->instructions, kept);
}

void wg_count_book_resolve(struct wg_count_book *book, struct wg_catalog *catalog,
                           struct wg_stacks *stacks, uint64_t missing_launches,
                           struct wg_profile *out)
{
    struct resolver resolver = {.stacks = stacks};
    for (size_t k = 0; k < book->kernels.count; k++) {
        const struct wg_counted_kernel *counted = book->kernels.items[k];
        struct wg_profiled_kernel *kernel = wg_profile_add_kernel(
            out, counted->symbol,
            wg_catalog_kernel_name(catalog, counted->module, counted->symbol));
        kernel->module = keep_module(&resolver, counted->module, out);
        kernel->is_debug = counted->is_debug;
        kernel->launches = counted->launches;
        kernel->warps = counted->warps;
        kernel->threads = counted->threads;
        for (size_t i = 0; i < counted->instructions.count; i++) {
            const struct instruction *instruction = counted->instructions.items[i];
            wg_profile_add(out, kernel, resolve(&resolver, counted->module, instruction->ptx_line),
                           instruction->counts);
            keep_instruction(&resolver, counted->module, instruction, out, kernel);
        }
    }
    out->missing_launches = missing_launches;
    wg_profile_finish(out);
    wg_map_clear(&resolver.stacks_by_frames);
    wg_map_clear(&resolver.files_by_path);
    wg_map_clear(&resolver.copies_by_original);
}
