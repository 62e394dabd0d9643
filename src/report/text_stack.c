#include "report/text_stack.h"

#include "report/source.h"

#include <fnmatch.h>
#include <inttypes.h>

enum {
    MOST_SOURCE_BYTES = 200,
    MOST_CALLER_LINES = 6, /* under the source line */
    MOST_RELATED_CALLERS = 2,
};

/* The file of `lead` was named already, so its last name is enough. */
static const char *short_path(const char *path, const struct wg_frame *lead)
{
    if (lead && lead->file && strcmp(path, lead->file) == 0)
        return basename(path);
    return wg_source_short_path(path);
}

void wg_put_place(struct wg_printer *printer, const struct wg_frame *frame,
                  const struct wg_frame *lead)
{
    if (frame->file) {
        printer->has_seen_python |= fnmatch("*.py", frame->file, 0) == 0;
        wg_put_quoted(printer, short_path(frame->file, lead));
        if (frame->line)
            wg_text_printf(&printer->text, ":%" PRIu32, frame->line);
        return;
    }
    wg_put_quoted(printer, *frame->function ? frame->function : "an unnamed function");
    if (frame->object) {
        wg_put(printer, " (");
        wg_put_quoted(printer, basename(frame->object));
        wg_text_printf(&printer->text, "+0x%" PRIx64 ")", frame->address);
    }
    if (!frame->is_library)
        *(frame->object ? &printer->lacked_host_lines : &printer->lacked_device_lines) = true;
}

static void print_caveat(struct wg_printer *printer, const struct wg_frame *frame)
{
    const char *caveat = frame->file ? wg_source_caveat(frame->file) : NULL;
    if (!caveat || (printer->doubted_file && strcmp(printer->doubted_file, frame->file) == 0))
        return;
    printer->doubted_file = frame->file;
    wg_put(printer, "  ");
    wg_put_painted(printer, WG_PAINT_BOLD, "note");
    wg_put(printer, ": ");
    wg_put_quoted(printer, basename(frame->file));
    wg_text_printf(&printer->text, " %s\n", caveat);
}

bool wg_print_source(struct wg_printer *printer, const struct wg_frame *frame)
{
    struct wg_text source = {0};
    bool is_at_hand = wg_frame_source(frame, &source);
    if (is_at_hand) {
        wg_put_style(printer, WG_PAINT_BLUE);
        wg_text_printf(&printer->text, "%5" PRIu32 " |", frame->line);
        wg_put_style(printer, "");
        size_t shown = wg_source_clip(&source, MOST_SOURCE_BYTES);
        wg_put(printer, " ");
        wg_text_add_printable(&printer->text, (struct wg_view){source.data, shown});
        wg_put(printer, shown < source.length ? "...\n" : "\n");
    }
    wg_text_clear(&source);
    print_caveat(printer, frame);
    return is_at_hand;
}

/* Of the library's frames, only the outermost means anything to the user who called it. */
static void print_folded(struct wg_printer *printer, const struct wg_frame *frames, size_t count)
{
    if (!count || !*frames[count - 1].function)
        return;
    wg_put(printer, "  ");
    wg_put_style(printer, WG_PAINT_FAINT);
    wg_put(printer, "inside ");
    wg_put_quoted(printer, frames[count - 1].function);
    if (count > 1)
        wg_text_printf(&printer->text, " (%zu library frames)", count);
    wg_put_style(printer, "");
    wg_put(printer, "\n");
}

/* The user's next frame outside `frame`, at another line; or NULL. */
static const struct wg_frame *user_caller(struct wg_stack stack, const struct wg_frame *frame)
{
    for (const struct wg_frame *next = frame + 1; next < stack.frames + stack.count; next++) {
        bool is_same_line = frame->file && next->file && frame->line == next->line &&
                            strcmp(frame->file, next->file) == 0;
        if (!next->is_library && !is_same_line)
            return next;
    }
    return NULL;
}

static void print_callers(struct wg_printer *printer, struct wg_stack stack,
                          const struct wg_frame *lead)
{
    size_t count = 0;
    for (const struct wg_frame *frame = lead; (frame = user_caller(stack, frame));) {
        if (++count > MOST_CALLER_LINES)
            continue;
        wg_put(printer, "  called from ");
        if (frame->file && *frame->function) {
            wg_put_quoted(printer, frame->function);
            wg_put(printer, " at ");
        }
        wg_put_place(printer, frame, lead);
        wg_put(printer, "\n");
    }
    if (count > MOST_CALLER_LINES) {
        wg_put(printer, "  and from ");
        wg_put_count(printer, count - MOST_CALLER_LINES, "more caller");
        wg_put(printer, "\n");
    }
}

void wg_print_arrow(struct wg_printer *printer)
{
    wg_put(printer, "  ");
    wg_put_painted(printer, WG_PAINT_BLUE, "-->");
}

const struct wg_frame *wg_print_stack(struct wg_printer *printer, struct wg_stack stack)
{
    const struct wg_frame *lead = wg_stack_site(stack);
    if (!lead)
        return NULL;
    wg_print_arrow(printer);
    wg_put(printer, lead->file ? " " : " in ");
    wg_put_place(printer, lead, NULL);
    wg_put(printer, "\n");
    wg_print_source(printer, lead);
    print_folded(printer, stack.frames, (size_t)(lead - stack.frames));
    print_callers(printer, stack, lead);
    return lead;
}

void wg_put_stack(struct wg_printer *printer, struct wg_stack stack, const struct wg_frame *lead)
{
    const struct wg_frame *frame = wg_stack_site(stack);
    wg_put(printer, frame->file ? " at " : " in ");
    wg_put_place(printer, frame, lead);
    for (size_t i = 0; i < MOST_RELATED_CALLERS && (frame = user_caller(stack, frame)); i++) {
        wg_put(printer, ", from ");
        wg_put_place(printer, frame, lead);
    }
}

void wg_put_related(struct wg_printer *printer, enum wg_role role, struct wg_stack stack,
                    const struct wg_frame *lead)
{
    wg_put(printer, wg_role_name(role));
    wg_put_stack(printer, stack, lead);
}
