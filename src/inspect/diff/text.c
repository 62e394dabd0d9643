#include "inspect/diff/wording.h"
#include "inspect/diff/write.h"
#include "inspect/layout.h"
#include "report/source.h"

#include <inttypes.h>

enum {
    VERDICT_WIDTH = 9,
    OFFSET_WIDTH = 8,
    PLACE_COLUMN = 44, /* of the text of a line */
    MOST_QUOTES = 3,   /* of source lines over a hunk */
};

static void add_padded(struct wg_answer *answer, enum wg_style style, const char *text,
                       size_t width)
{
    size_t used = wg_answer_width(text);
    wg_answer_add(answer, style, text);
    wg_answer_pad(answer, used < width ? width - used : 1);
}

static enum wg_style style_of(enum wg_change change)
{
    return change == WG_ADDED ? WG_GAINED : change == WG_REMOVED ? WG_LOST : WG_BOLD;
}

/* Hunks. */

static void quote(struct wg_answer *answer, const struct wg_source_frame *frame)
{
    struct wg_text source = {0};
    if (wg_frame_source(&(struct wg_frame){.file = frame->file, .line = frame->line}, &source)) {
        const char *text = wg_text_string(&source);
        wg_answer_pad(answer, 2);
        wg_answer_add(answer, WG_PLACE, wg_answer_place(answer, frame->file, frame->line));
        wg_answer_add(answer, WG_FAINT, " | ");
        wg_answer_add(answer, WG_SOURCE, text + strspn(text, " \t"));
        wg_answer_end_line(answer);
    }
    wg_text_clear(&source);
    if (frame->file)
        wg_layout_note_source(answer, frame->file, true);
}

/* Only for new lines: the source on disk is no longer that of the old. */
static void quote_sources(struct wg_answer *answer, const struct wg_hunk *hunk)
{
    const struct wg_source_frame *quoted[MOST_QUOTES];
    size_t count = 0;
    for (size_t i = 0; i < hunk->count && count < MOST_QUOTES; i++) {
        const struct wg_source_frame *frame =
            hunk->lines[i].sign == '+' ? wg_answer_lead_frame(answer, hunk->lines[i].stack) : NULL;
        for (size_t j = 0; j < count && frame; j++)
            if (quoted[j]->line == frame->line && strcmp(quoted[j]->file, frame->file) == 0)
                frame = NULL;
        if (frame)
            quote(answer, quoted[count++] = frame);
    }
}

static void add_line(struct wg_answer *answer, const struct wg_patch_line *line, bool has_offsets)
{
    enum wg_style style = line->sign == '+' ? WG_GAINED : line->sign == '-' ? WG_LOST : WG_PLAIN;
    wg_answer_add(answer, style, (char[]){line->sign, ' ', '\0'});
    if (line->offset != WG_NO_OFFSET)
        add_padded(answer, WG_FAINT, wg_arena_printf(&answer->arena, "0x%04" PRIx64, line->offset),
                   OFFSET_WIDTH);
    else if (has_offsets && *line->text != '.')
        wg_answer_pad(answer, OFFSET_WIDTH);

    const struct wg_source_frame *frame = wg_answer_lead_frame(answer, line->stack);
    if (frame) {
        add_padded(answer, style, line->text, PLACE_COLUMN);
        wg_answer_add(answer, WG_FAINT, " // ");
        wg_answer_add(answer, WG_PLACE, wg_answer_place(answer, frame->file, frame->line));
    } else {
        wg_answer_add(answer, style, line->text);
    }
    wg_answer_end_line(answer);
}

static void add_hunks(struct wg_answer *answer, const struct wg_image_pair *image)
{
    const char *arch = wg_image_pair_name(&answer->arena, image);
    for (const struct wg_hunk *hunk = image->patch.hunks; hunk; hunk = hunk->next) {
        const char *doubt =
            hunk->kind == WG_PASSAGE_VARIABLE ? ", which it may read" : ", which it may call";
        wg_answer_add(answer, WG_MACHINE,
                      wg_arena_printf(&answer->arena, "@@ %s %s %s%s @@", arch,
                                      wg_passage_kind_name(hunk->kind), hunk->name,
                                      hunk->is_doubtful ? doubt : ""));
        wg_answer_end_line(answer);
        quote_sources(answer, hunk);
        bool has_offsets = image->new->kind == WG_IMAGE_CUBIN || hunk->kind == WG_PASSAGE_VARIABLE;
        for (size_t i = 0; i < hunk->count; i++)
            add_line(answer, &hunk->lines[i], has_offsets);
    }
}

/* Kernels. */

static void add_heading(struct wg_answer *answer, const struct wg_kernel_pair *pair)
{
    const struct wg_kernel *kernel = wg_latest_kernel(pair);
    add_padded(answer, style_of(pair->change), pair->grew ? "grew" : wg_change_name(pair->change),
               VERDICT_WIDTH);
    wg_answer_add(answer, WG_BOLD, kernel->short_name);
    if (kernel->file) {
        wg_answer_pad(answer, 2);
        wg_answer_add(answer, WG_PLACE, wg_answer_place(answer, kernel->file, kernel->line));
    }
    wg_answer_end_line(answer);
}

static void add_detail(struct wg_answer *answer, const char *label, size_t width, const char *text)
{
    wg_answer_pad(answer, 2);
    add_padded(answer, WG_FAINT, label, width + 2);
    wg_answer_add(answer, WG_PLAIN, text);
    wg_answer_end_line(answer);
}

static void add_changed(const struct wg_comparison *comparison, const struct wg_kernel_pair *pair,
                        struct wg_answer *answer)
{
    struct wg_arena *arena = &answer->arena;
    size_t width = 0;
    for (size_t i = 0; i < pair->images.count; i++) {
        size_t own = strlen(wg_image_pair_name(arena, &pair->images.items[i]));
        width = WG_MAX(width, own);
    }
    wg_answer_start_paragraph(answer);
    add_heading(answer, pair);
    if (pair->has_other_signature) {
        add_detail(answer, "was", width, pair->old->name);
        add_detail(answer, "now", width, pair->new->name);
    }
    for (size_t i = 0; i < pair->images.count; i++) {
        const struct wg_image_pair *image = &pair->images.items[i];
        if (image->change != WG_UNCHANGED && !wg_comparison_explains(comparison, image))
            add_detail(answer, wg_image_pair_name(arena, image), width,
                       wg_image_pair_change(arena, image));
    }
    const struct wg_image_pair *lead = wg_kernel_pair_lead(pair);
    if (lead)
        add_hunks(answer, lead);
}

static void add_summary(const struct wg_comparison *comparison, struct wg_answer *answer)
{
    static const enum wg_change order[] = {WG_CHANGED, WG_ADDED, WG_REMOVED, WG_UNCHANGED};
    struct wg_text text = {0};
    for (size_t i = 0; i < WG_COUNT(order); i++) {
        size_t count = comparison->counts[order[i]];
        if (!count)
            continue;
        if (text.length)
            wg_text_printf(&text, ", %zu ", count);
        else
            wg_text_printf(&text, "%zu kernel%s ", count, wg_plural(count));
        bool is_unread = order[i] == WG_UNCHANGED && comparison->depth == WG_FIGURES_ONLY;
        wg_text_add(&text, is_unread ? "with the same figures" : wg_change_name(order[i]));
    }
    if (comparison->grown)
        wg_text_printf(&text, "; %zu grew", comparison->grown);
    else if (comparison->is_gate)
        wg_text_add(&text, "; none grew");
    wg_answer_start_paragraph(answer);
    wg_answer_add(answer, WG_BOLD, wg_text_string(&text));
    wg_answer_end_line(answer);
    wg_text_clear(&text);
}

void wg_comparison_write_text(const struct wg_comparison *comparison, struct wg_answer *answer)
{
    for (size_t i = 0; i < comparison->architectures.count; i++) {
        struct wg_arch_change it = comparison->architectures.items[i];
        add_padded(answer, style_of(it.change), wg_change_name(it.change), VERDICT_WIDTH);
        wg_answer_add(answer, WG_PLAIN, "all code for ");
        wg_answer_add(answer, WG_BOLD, wg_image_name(it.example->kind, it.example->arch).text);
        wg_answer_end_line(answer);
    }
    for (enum wg_change change = WG_ADDED; change <= WG_CHANGED; change++) {
        for (size_t i = 0; i < comparison->kernels.count; i++) {
            const struct wg_kernel_pair *pair = &comparison->kernels.items[i];
            if (pair->change == change && change == WG_CHANGED)
                add_changed(comparison, pair, answer);
            else if (pair->change == change)
                add_heading(answer, pair);
        }
    }
    add_summary(comparison, answer);
}
