#include "inspect/show.h"

#include "inspect/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#define NO_LINES "no source lines; build with -lineinfo"

/* A container as one GPU sees it. Each is opened once, however many kernels it has. */
struct attempt {
    struct wg_listing listing;
    enum wg_status status;
    struct wg_error err;
};

struct display {
    const struct wg_question *question;
    struct wg_answer *answer;
    struct wg_layout layout;
    WG_ARRAY(struct attempt *) attempts;
    struct wg_map attempts_by_key, shown_functions;
};

static struct attempt *attempt(struct display *display, const struct wg_container *container,
                               const struct wg_gpu *gpu)
{
    const void *key[] = {container, gpu};
    void **slot = wg_map_slot(&display->attempts_by_key, key, sizeof key);
    if (!*slot) {
        struct attempt *made = wg_alloc(1, sizeof *made);
        made->status = wg_listing_open(display->question->program, container->bytes, gpu,
                                       &made->err, &made->listing);
        if (made->status != WG_OK)
            wg_listing_clear(&made->listing);
        WG_PUSH(&display->attempts, made);
        *slot = made;
    }
    return *slot;
}

/* The GPU that was named; else the container's default, then those of the kernel's own images. */
static const struct wg_gpu *nth_gpu(const struct display *display, const struct wg_kernel *kernel,
                                    const struct wg_container *container, size_t nth)
{
    if (display->question->gpu)
        return display->question->gpu;
    const struct wg_gpu *gpu =
        nth ? wg_gpu_find(kernel->images.items[kernel->images.count - nth].arch.sm) : NULL;
    return gpu ? gpu : wg_container_default_gpu(container->bytes);
}

/* Last container first: an -rdc build has its units, with their PTX, after the linked code. */
static enum wg_status find_listing(struct display *display, const struct wg_kernel *kernel,
                                   struct wg_error *err, struct wg_listing **out)
{
    const struct attempt *first_failure = NULL;
    for (size_t i = kernel->containers.count; i-- > 0;) {
        const struct wg_container *container = kernel->containers.items[i];
        for (size_t nth = 0; nth <= kernel->images.count; nth++) {
            struct attempt *made =
                attempt(display, container, nth_gpu(display, kernel, container, nth));
            *out = &made->listing;
            if (made->status == WG_OK && wg_listing_has_kernel(*out, kernel->symbol))
                return WG_OK;
            if (made->status != WG_OK && !first_failure)
                first_failure = made;
        }
    }
    if (!first_failure)
        return wg_fail(err, WG_NOT_FOUND,
                       "the PTX for that GPU lacks the kernel; try another --arch");
    *err = first_failure->err;
    return first_failure->status;
}

static void add_title(struct wg_answer *answer, const char *kind, const char *name)
{
    wg_answer_start_paragraph(answer);
    wg_answer_add(answer, WG_PLAIN, kind);
    wg_answer_add(answer, WG_BOLD, name);
    wg_answer_end_line(answer);
}

static void add_summary(struct display *display, const struct wg_kernel *kernel,
                        const struct wg_loadable *loadable)
{
    struct wg_text text = {0};
    if (display->question->is_one_of_many)
        wg_text_printf(&text, "%s: ", display->question->path);
    wg_text_printf(&text, "%s PTX%s",
                   wg_image_name(WG_IMAGE_PTX, wg_loadable_ptx_arch(loadable)).text,
                   wg_loadable_ptx_is_embedded(loadable)
                       ? " from the cubin, whose source lines are approximate"
                       : "");
    struct wg_resources resources;
    if (wg_loadable_resources(loadable, kernel->symbol, &resources))
        wg_text_printf(&text, "; on %s, %u registers, %" PRIu64 " bytes shared, %u bytes of stack",
                       wg_arch_name(wg_loadable_cubin_arch(loadable)).text, resources.registers,
                       resources.shared, resources.stack);
    wg_answer_add(display->answer, WG_FAINT, text.data);
    wg_answer_end_line(display->answer);
    wg_text_clear(&text);
}

/* A device function is shown once, after the first kernel that reaches it. */
static void add_text(struct display *display, const struct wg_kernel *kernel,
                     struct wg_listing *listing, const wg_listed_functions *functions)
{
    add_title(display->answer, "kernel ", kernel->short_name);
    add_summary(display, kernel, listing->loadable);
    wg_layout_text(&display->layout, listing, functions->items[0]);
    for (size_t i = 1; i < functions->count; i++) {
        const struct wg_listed_function *function = functions->items[i];
        void **shown = wg_map_slot(&display->shown_functions, &function, sizeof(void *));
        if (*shown || !(display->question->wants_ptx || function->has_lines))
            continue;
        *shown = display;
        add_title(display->answer, "device function ", function->name);
        wg_layout_text(&display->layout, listing, function);
    }
}

static void add_json(struct display *display, const struct wg_kernel *kernel,
                     struct wg_listing *listing, const wg_listed_functions *functions)
{
    json_t *object = wg_answer_add_kernel(display->answer, display->question, kernel);
    wg_json_set_text(object, "arch", wg_arch_name(wg_loadable_ptx_arch(listing->loadable)).text);
    json_t *array = wg_json_add_array(object, "functions");
    for (size_t i = 0; i < functions->count; i++)
        wg_layout_json(&display->layout, listing, functions->items[i], array);
}

static enum wg_status show_kernel(struct display *display, const struct wg_kernel *kernel,
                                  wg_listed_functions *functions, struct wg_error *err)
{
    const struct wg_question *question = display->question;
    struct wg_listing *listing;
    WG_TRY(find_listing(display, kernel, err, &listing));
    WG_TRY(wg_listing_functions(listing, kernel->symbol, err, functions));
    if (question->wants_source && !functions->items[0]->has_lines) {
        if (!question->wants_ptx)
            return wg_fail(err, WG_NOT_FOUND, NO_LINES);
        wg_answer_note(display->answer, "%s: " NO_LINES, question->path);
    }
    add_text(display, kernel, listing, functions);
    if (display->answer->kernels)
        add_json(display, kernel, listing, functions);
    return WG_OK;
}

static enum wg_status show_kernels(struct display *display, struct wg_error *err)
{
    const struct wg_question *question = display->question;
    wg_listed_functions functions = {0};
    enum wg_status failure = WG_OK;
    size_t left_out = 0;
    for (size_t i = 0; i < question->kernels.count && failure != WG_MALFORMED; i++) {
        functions.count = 0;
        enum wg_status status = show_kernel(display, question->kernels.items[i], &functions, err);
        if (status != WG_OK) {
            failure = status;
            left_out++;
        }
    }
    free(functions.items);
    if (failure == WG_MALFORMED || left_out == question->kernels.count)
        return failure;
    if (left_out)
        wg_answer_note(display->answer, "%s: %zu kernel%s left out: %s", question->path, left_out,
                       wg_plural(left_out), err->message);
    return WG_OK;
}

enum wg_status wg_show(const struct wg_question *question, struct wg_error *err,
                       struct wg_answer *answer)
{
    struct display display = {question, answer, .layout = {.question = question, .answer = answer}};
    enum wg_status status = show_kernels(&display, err);
    if (status != WG_OK)
        wg_error_prefix(err, "%s", question->path);

    for (size_t i = 0; i < display.attempts.count; i++) {
        wg_listing_clear(&display.attempts.items[i]->listing);
        free(display.attempts.items[i]);
    }
    free(display.attempts.items);
    wg_map_clear(&display.attempts_by_key);
    wg_map_clear(&display.shown_functions);
    wg_layout_clear(&display.layout);
    return status;
}
