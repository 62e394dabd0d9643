#include "inspect/compiled.h"

#include <assert.h>
#include <stdlib.h>

enum part {
    PTX,
    MACHINE_CODE,
};

/* One part of a container, as one GPU sees it. */
struct wg_opening {
    enum wg_status status;
    struct wg_error err;
    struct wg_listing listing;
    struct wg_machine_code *code;
    struct wg_glossary glossary; /* of the code */
};

static void name_routines(const struct wg_program *program, struct wg_bytes container,
                          struct wg_opening *opening)
{
    size_t count;
    const struct wg_routine *routines = wg_machine_code_routines(opening->code, &count);
    const char **symbols = wg_alloc(count, sizeof *symbols);
    for (size_t i = 0; i < count; i++)
        symbols[i] = routines[i].symbol;
    wg_glossary_add(&opening->glossary, program, container, symbols, count);
    free(symbols);
}

static struct wg_opening *open_part(struct wg_finder *finder, enum part part,
                                    const struct wg_container *container, const struct wg_gpu *gpu)
{
    uintptr_t key[] = {part, (uintptr_t)container, (uintptr_t)gpu};
    void **slot = wg_map_slot(&finder->openings_by_key, key, sizeof key);
    if (*slot)
        return *slot;
    const struct wg_program *program = finder->question->program;
    struct wg_opening *made = *slot = wg_alloc(1, sizeof *made);
    WG_PUSH(&finder->openings, made);
    made->status = part == PTX
                       ? wg_listing_open(program, container->bytes, gpu, &made->err, &made->listing)
                       : wg_machine_code_open(container->bytes, gpu, &made->err, &made->code);
    if (made->status != WG_OK)
        wg_listing_clear(&made->listing);
    else if (made->code)
        name_routines(program, container->bytes, made);
    return made;
}

void wg_finder_clear(struct wg_finder *finder)
{
    for (size_t i = 0; i < finder->openings.count; i++) {
        struct wg_opening *opening = finder->openings.items[i];
        wg_machine_code_close(opening->code);
        wg_listing_clear(&opening->listing);
        wg_glossary_clear(&opening->glossary);
        free(opening);
    }
    free(finder->openings.items);
    wg_map_clear(&finder->openings_by_key);
    wg_map_clear(&finder->default_gpus);
}

uint32_t wg_compiled_ptx_line(const struct wg_compiled *compiled, const struct wg_routine *routine,
                              uint64_t address)
{
    if (!compiled->listing)
        return 0;
    return wg_machine_code_ptx_line(compiled->code, routine, address,
                                    wg_loadable_ptx(compiled->listing->loadable));
}

/* The search for one kernel's parts on one GPU. */
struct search {
    struct wg_finder *finder;
    const struct wg_kernel *kernel;
    const struct wg_gpu *gpu;
    struct wg_compiled found;
    const struct wg_error *corruption;
};

static const struct wg_error lacks_kernel = {
    .message = "the code for that GPU lacks the kernel; try another --arch"};
static const struct wg_error lacks_units = {
    .message = "the code is device-linked, and only the objects that were linked have its PTX"};

/* Last container first. NULL if it cannot be opened, and the first such failure is kept. */
static struct wg_opening *open_nth(struct search *search, enum part part, size_t nth,
                                   const struct wg_error **failure)
{
    const struct wg_kernel *kernel = search->kernel;
    const struct wg_container *container =
        kernel->containers.items[kernel->containers.count - 1 - nth];
    struct wg_opening *opening = open_part(search->finder, part, container, search->gpu);
    if (opening->status == WG_MALFORMED)
        search->corruption = &opening->err;
    if (opening->status != WG_OK && *failure == &lacks_kernel)
        *failure = &opening->err;
    return opening->status == WG_OK ? opening : NULL;
}

static bool is_linked(const struct wg_machine_code *code)
{
    return code && wg_machine_code_cubin(code)->is_linked;
}

/* An -rdc build has its units, each with its PTX and its own cubin. But the linked code runs. */
static void find_code(struct search *search)
{
    struct wg_compiled *found = &search->found;
    found->no_code = &lacks_kernel;
    for (size_t i = 0; i < search->kernel->containers.count && !is_linked(found->code); i++) {
        struct wg_opening *opening = open_nth(search, MACHINE_CODE, i, &found->no_code);
        if (!opening || !wg_machine_code_find(opening->code, NULL, search->kernel->symbol))
            continue;
        if (!found->code || is_linked(opening->code)) {
            found->code = opening->code;
            found->glossary = &opening->glossary;
        }
        if (wg_machine_code_cubin(found->code)->elf.type != ET_REL)
            break;
    }
    if (found->code)
        found->no_code = NULL;
}

/* Several units may have a template's PTX, of which the linker took one. */
static bool is_linked_unit(const struct search *search, struct wg_listing *listing)
{
    struct wg_compiled pair = {.listing = listing, .code = search->found.code};
    const struct wg_routine *kernel = wg_machine_code_find(pair.code, NULL, search->kernel->symbol);
    return wg_compiled_ptx_line(&pair, kernel, 0) != 0;
}

static void find_listing(struct search *search)
{
    struct wg_compiled *found = &search->found;
    found->no_listing = &lacks_kernel;
    for (size_t i = 0; i < search->kernel->containers.count; i++) {
        struct wg_opening *opening = open_nth(search, PTX, i, &found->no_listing);
        if (!opening || !wg_listing_has_kernel(&opening->listing, search->kernel->symbol))
            continue;
        bool is_best = !is_linked(found->code) || is_linked_unit(search, &opening->listing);
        if (is_best || !found->listing)
            found->listing = &opening->listing;
        if (is_best)
            break;
    }
    if (found->listing) {
        found->glossary = &found->listing->glossary;
        found->no_listing = NULL;
    } else if (is_linked(found->code) && search->kernel->containers.count == 1) {
        found->no_listing = &lacks_units;
    }
}

/* Source lines come with either part. */
static void search_gpu(struct search *search)
{
    const struct wg_question *question = search->finder->question;
    if (question->wants_sass)
        find_code(search);
    if (question->wants_ptx || (question->wants_source && !search->found.code))
        find_listing(search);
}

/* Finding it reads all of a bare cubin, which must not happen for each of its kernels. */
static const struct wg_gpu *default_gpu(struct wg_finder *finder,
                                        const struct wg_container *container)
{
    uintptr_t key = (uintptr_t)container;
    void **slot = wg_map_slot(&finder->default_gpus, &key, sizeof key);
    if (!*slot)
        *slot = (void *)wg_container_default_gpu(container->bytes);
    return *slot;
}

/* The GPU that was named; else the container's default, then those of the kernel's own images. */
static const struct wg_gpu *nth_gpu(struct wg_finder *finder, const struct wg_kernel *kernel,
                                    size_t nth)
{
    if (finder->question->gpu)
        return finder->question->gpu;
    const struct wg_gpu *gpu =
        nth ? wg_gpu_find(kernel->images.items[kernel->images.count - nth].arch.sm) : NULL;
    const struct wg_container *last = kernel->containers.items[kernel->containers.count - 1];
    return gpu ? gpu : default_gpu(finder, last);
}

static int count_missing(const struct wg_compiled *compiled)
{
    return (compiled->no_listing != NULL) + (compiled->no_code != NULL);
}

enum wg_status wg_finder_find(struct wg_finder *finder, const struct wg_kernel *kernel,
                              struct wg_error *err, struct wg_compiled *out)
{
    for (size_t nth = 0; nth <= kernel->images.count && (!nth || count_missing(out)); nth++) {
        struct search search = {finder, kernel, .gpu = nth_gpu(finder, kernel, nth)};
        search_gpu(&search);
        if (search.corruption)
            return wg_fail(err, WG_MALFORMED, "%s", search.corruption->message);
        if (!nth || count_missing(&search.found) < count_missing(out))
            *out = search.found;
    }
    if (out->listing || out->code)
        return WG_OK;
    assert(out->no_listing || out->no_code); /* a question asks for one of them */
    *err = *(out->no_listing ? out->no_listing : out->no_code);
    return WG_NOT_FOUND;
}
