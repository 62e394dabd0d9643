#include "report/markup.h"

#include "report/source.h"

#include <inttypes.h>

enum {
    MOST_SOURCE_BYTES = 400
};

static void add_escaped(struct wg_text *out, struct wg_view line)
{
    struct wg_text printable = {0};
    wg_text_add_printable(&printable, line);
    for (const char *at = wg_text_string(&printable); *at; at++) {
        if (strchr("<>&\"", *at))
            wg_text_printf(out, "&#%d;", *at);
        else
            wg_text_append(out, at, 1);
    }
    wg_text_clear(&printable);
}

void wg_markup_add(struct wg_text *out, const char *before, const char *text, const char *after)
{
    wg_text_add(out, before);
    while (*text) {
        size_t length = strcspn(text, "\n");
        add_escaped(out, (struct wg_view){text, length});
        text += length + (text[length] == '\n');
        wg_text_add(out, *text ? "<br>" : "");
    }
    wg_text_add(out, after);
}

void wg_markup_place(struct wg_text *out, const struct wg_frame *frame)
{
    wg_text_add(out, "<code class=\"place\">");
    if (frame->file) {
        wg_markup_add(out, "", wg_source_short_path(frame->file), "");
        if (frame->line)
            wg_text_printf(out, ":%" PRIu32, frame->line);
    } else {
        wg_markup_add(out, "", *frame->function ? frame->function : "an unnamed function", "");
        if (frame->object) {
            wg_markup_add(out, " (", basename(frame->object), "");
            wg_text_printf(out, "+0x%" PRIx64 ")", frame->address);
        }
    }
    wg_text_add(out, "</code>");
}

static bool add_line(struct wg_text *out, struct wg_frame frame, uint32_t line)
{
    bool is_marked = line == frame.line;
    frame.line = line;
    struct wg_text source = {0};
    bool is_at_hand = wg_frame_source(&frame, &source);
    if (is_at_hand) {
        size_t shown = wg_source_clip(&source, MOST_SOURCE_BYTES);
        wg_text_printf(out, "<span%s data-line=\"%" PRIu32 "\">",
                       is_marked ? " class=\"marked\"" : "", line);
        add_escaped(out, (struct wg_view){source.data, shown});
        wg_text_add(out, shown < source.length ? "...</span>" : "</span>");
    }
    wg_text_clear(&source);
    return is_at_hand;
}

/* The frame's line with `reach` more on either side; nothing if the source is not at hand. */
static void add_source(struct wg_text *out, const struct wg_frame *frame, uint32_t reach)
{
    struct wg_text lines = {0};
    uint32_t before = frame->line > reach ? reach : frame->line - 1;
    bool is_at_hand = false;
    for (uint32_t i = 0; frame->line && i <= before + reach; i++)
        is_at_hand |= add_line(&lines, *frame, frame->line - before + i) && i == before;
    if (is_at_hand)
        wg_text_printf(out, "<pre><code>%s</code></pre>", lines.data);
    wg_text_clear(&lines);
    const char *caveat = wg_source_caveat(frame->file);
    if (caveat)
        wg_text_printf(out, "<p>This file %s.</p>", caveat);
}

static void add_location(struct wg_text *out, const struct wg_frame *frame)
{
    wg_markup_place(out, frame);
    if (frame->file && *frame->function)
        wg_markup_add(out, " in <code>", frame->function, "</code>");
}

static void add_frames(struct wg_text *out, struct wg_stack stack)
{
    wg_text_printf(out, "<details class=\"stack\"><summary>%zu frames</summary><ol>", stack.count);
    for (size_t i = 0; i < stack.count; i++) {
        const struct wg_frame *frame = &stack.frames[i];
        wg_text_add(out, frame->is_library ? "<li class=\"library\">" : "<li>");
        add_location(out, frame);
        wg_text_add(out, frame->is_inlined ? ", inlined" : "");
        if (!frame->is_library)
            add_source(out, frame, 0);
        wg_text_add(out, "</li>");
    }
    wg_text_add(out, "</ol></details>");
}

void wg_markup_stack(struct wg_text *out, const char *caption, struct wg_stack stack,
                     uint32_t reach)
{
    const struct wg_frame *site = wg_stack_site(stack);
    if (!site && !*caption)
        return;
    wg_markup_add(out, "<figure><figcaption>", caption, "");
    if (site) {
        wg_text_add(out, !*caption ? "" : site->file ? " at " : " in ");
        add_location(out, site);
    }
    wg_text_add(out, "</figcaption>");
    if (site && !site->is_library)
        add_source(out, site, reach);
    if (stack.count > 1)
        add_frames(out, stack);
    wg_text_add(out, "</figure>\n");
}
