#include "inspect/list.h"

#include "program/compatibility.h"

#include <inttypes.h>
#include <stdlib.h>

enum column {
    KERNEL,
    SOURCE,
    GPUS,
    REGISTERS, /* the first of the numbers */
    SHARED,
    STACK,
    SIZE,
    COLUMN_COUNT
};

struct row {
    const char *cells[COLUMN_COUNT];
};

struct images {
    const struct wg_kernel_image *items;
    size_t count;
};

/* All of the kernel's images, or the one that the GPU would load, or none. */
static struct images images_for(const struct wg_kernel *kernel, const struct wg_gpu *gpu)
{
    if (!gpu)
        return (struct images){kernel->images.items, kernel->images.count};
    struct images best = {0};
    unsigned best_rank = 0;
    for (size_t i = 0; i < kernel->images.count; i++) {
        const struct wg_kernel_image *image = &kernel->images.items[i];
        unsigned rank = wg_image_rank(gpu, image->kind, image->arch);
        if (rank > best_rank) {
            best = (struct images){image, 1};
            best_rank = rank;
        }
    }
    return best;
}

static uint64_t figure(const struct wg_resources *resources, enum column column)
{
    const uint64_t figures[] = {[REGISTERS] = resources->registers,
                                [SHARED] = resources->shared,
                                [STACK] = resources->stack,
                                [SIZE] = resources->code_size};
    return figures[column];
}

/* A range if the cubins differ. PTX has no figures: they are settled when it is compiled. */
static const char *figure_cell(struct wg_arena *arena, struct images images, enum column column)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < images.count; i++) {
        if (images.items[i].kind != WG_IMAGE_CUBIN)
            continue;
        uint64_t value = figure(&images.items[i].resources, column);
        least = WG_MIN(least, value);
        most = WG_MAX(most, value);
    }
    if (least > most)
        return "-";
    return least == most ? wg_arena_printf(arena, "%" PRIu64, least)
                         : wg_arena_printf(arena, "%" PRIu64 "-%" PRIu64, least, most);
}

static const char *gpus_cell(struct wg_arena *arena, struct images images)
{
    const char *cell = "none";
    for (size_t i = 0; i < images.count; i++)
        cell = wg_arena_printf(arena, "%s%s%s", i ? cell : "", i ? " " : "",
                               wg_image_name(images.items[i].kind, images.items[i].arch).text);
    return cell;
}

static struct row make_row(struct wg_answer *answer, const struct wg_kernel *kernel,
                           struct images images)
{
    struct row row = {{
        [KERNEL] = kernel->short_name,
        [SOURCE] = kernel->file ? wg_answer_place(answer, kernel->file, kernel->line) : "-",
        [GPUS] = gpus_cell(&answer->arena, images),
    }};
    for (enum column column = REGISTERS; column < COLUMN_COUNT; column++)
        row.cells[column] = figure_cell(&answer->arena, images, column);
    return row;
}

static void add_table(struct wg_answer *answer, const struct row *rows, size_t count)
{
    size_t widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        for (enum column column = 0; column < COLUMN_COUNT; column++)
            widths[column] = WG_MAX(widths[column], wg_answer_width(rows[i].cells[column]));

    for (size_t i = 0; i < count; i++) {
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            const char *cell = rows[i].cells[column];
            size_t slack = widths[column] - wg_answer_width(cell);
            size_t before = column >= REGISTERS ? slack : 0;
            enum wg_style style = column == SOURCE ? WG_PLACE : WG_PLAIN;
            wg_answer_pad(answer, before + (column ? 2 : 0));
            wg_answer_add(answer, i ? style : WG_BOLD, cell);
            wg_answer_pad(answer, slack - before);
        }
        wg_answer_end_line(answer);
    }
}

static void add_json_images(json_t *kernel, struct images images)
{
    json_t *array = wg_json_add_array(kernel, "images");
    for (size_t i = 0; i < images.count; i++) {
        const struct wg_kernel_image *image = &images.items[i];
        json_t *object = wg_json_add_object(array);
        wg_json_set_text(object, "kind", image->kind == WG_IMAGE_CUBIN ? "sass" : "ptx");
        wg_json_set_text(object, "arch", wg_arch_name(image->arch).text);
        if (image->kind != WG_IMAGE_CUBIN)
            continue;
        wg_json_set_number(object, "registers", image->resources.registers);
        wg_json_set_number(object, "shared", image->resources.shared);
        wg_json_set_number(object, "stack", image->resources.stack);
        wg_json_set_number(object, "size", image->resources.code_size);
    }
}

enum wg_status wg_list(const struct wg_question *question, struct wg_error *err,
                       struct wg_answer *answer)
{
    (void)err;
    size_t count = question->kernels.count, unloadable = 0;
    struct row *rows = wg_alloc(count + 1, sizeof *rows);
    rows[0] = (struct row){{"KERNEL", "SOURCE", "GPUS", "REGISTERS", "SHARED", "STACK", "SIZE"}};
    for (size_t i = 0; i < count; i++) {
        const struct wg_kernel *kernel = question->kernels.items[i];
        struct images images = images_for(kernel, question->gpu);
        rows[i + 1] = make_row(answer, kernel, images);
        unloadable += !images.count;
        if (answer->kernels)
            add_json_images(wg_answer_add_kernel(answer, question, kernel), images);
    }

    wg_answer_start_paragraph(answer);
    if (question->is_one_of_many) {
        wg_answer_add(answer, WG_BOLD, wg_arena_printf(&answer->arena, "%s:", question->path));
        wg_answer_end_line(answer);
    }
    add_table(answer, rows, count + 1);
    free(rows);
    if (question->gpu && unloadable)
        wg_answer_note(answer,
                       "%s: an sm_%u GPU has no image for %zu kernel%s; build with -arch=sm_%u",
                       question->path, question->gpu->sm, unloadable, wg_plural(unloadable),
                       question->gpu->sm);
    return WG_OK;
}
