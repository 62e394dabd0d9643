#include "base/embed.h"
#include "base/file.h"
#include "report/markup.h"
#include "report/profile/advice.h"
#include "report/profile/figures.h"
#include "report/profile/formats.h"
#include "report/profile/remarks.h"
#include "report/source.h"

#include <stdlib.h>

WG_EMBED(wg_profile_base_style, WG_STYLE);
WG_EMBED(wg_profile_heat_style, WG_HEAT_STYLE);

enum {
    REACH = 3, /* lines of source on either side of one that became code */
    MOST_SOURCE_BYTES = 400,
    LANES = 32,
};

struct page {
    const struct wg_profile *profile;
    struct wg_text *out;
    bool shows[WG_PROFILE_COLUMN_COUNT];
    size_t column_count;
    struct wg_arena arena;
};

/* The most that any row of a table has. */
struct peaks {
    uint64_t columns[WG_PROFILE_COLUMN_COUNT], weight;
};

static void raise_peaks(struct peaks *peaks, const uint64_t *counts)
{
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        peaks->columns[column] = WG_MAX(peaks->columns[column], wg_column_value(column, counts));
    peaks->weight = WG_MAX(peaks->weight, wg_profile_weight(counts));
}

static unsigned percent(uint64_t part, uint64_t whole)
{
    return whole ? (unsigned)(100.0 * (double)part / (double)whole) : 0;
}

/* Lanes are hot when they are idle, and the ideal never is. */
static unsigned heat_of(enum wg_profile_column column, const uint64_t *counts,
                        const struct peaks *peaks)
{
    if (column == WG_COLUMN_LANES)
        return percent(LANES * counts[WG_INSTRUCTIONS] - counts[WG_ACTIVE_LANES],
                       LANES * peaks->columns[WG_COLUMN_INSTRUCTIONS]);
    return column == WG_COLUMN_IDEAL
               ? 0
               : percent(wg_column_value(column, counts), peaks->columns[column]);
}

static void add_headings(struct page *page)
{
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        if (page->shows[column])
            wg_text_printf(page->out, "<th title=\"%s\">%s", wg_column_meaning(column),
                           wg_column_heading(column));
}

static void add_cells(struct page *page, const uint64_t *counts, const struct peaks *peaks)
{
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++) {
        if (!page->shows[column])
            continue;
        unsigned heat = heat_of(column, counts, peaks);
        wg_text_printf(page->out, heat ? "<td style=\"--heat:%u%%\">" : "<td>", heat);
        wg_text_add(page->out, wg_column_text(column, counts, &page->arena));
    }
}

/* Source */

/* A file's text, and how far it has been gone through. */
struct listing {
    const char *file;
    struct wg_bytes text; /* empty if it is not at hand */
    size_t offset;
    uint32_t line; /* that starts at the offset */
};

/* False if the file lacks the line. Lines are asked for in order. */
static bool read_line(struct listing *listing, uint32_t number, struct wg_text *out)
{
    for (; listing->offset < listing->text.size && listing->line <= number; listing->line++) {
        const char *start = (const char *)listing->text.data + listing->offset;
        const char *newline = memchr(start, '\n', listing->text.size - listing->offset);
        size_t length = newline ? (size_t)(newline - start) : listing->text.size - listing->offset;
        listing->offset += length + 1;
        if (listing->line == number)
            wg_text_append(out, start, length - (length && start[length - 1] == '\r'));
    }
    return listing->line > number;
}

static void add_notes(struct page *page, const struct wg_profiled_kernel *kernel,
                      const struct wg_profile_line *line)
{
    for (size_t i = 0; i < page->profile->advice.count; i++) {
        const struct wg_advice *advice = &page->profile->advice.items[i];
        if (advice->line->file != line->file || advice->line->line != line->line ||
            !line->excesses[advice->waste].requests || (!line->file && advice->kernel != kernel))
            continue;
        struct wg_advice here = {.waste = advice->waste, .excess = line->excesses[advice->waste]};
        wg_text_add(page->out, "<p class=\"remark\"");
        if (advice->line == line)
            wg_text_printf(page->out, " id=\"advice-%zu\"", i);
        wg_markup_add(page->out, ">", wg_advice_message(&here, &page->arena), "</p>");
    }
}

/* `line` is NULL for one that is only there to be read. */
static void add_row(struct page *page, const struct wg_profiled_kernel *kernel,
                    struct listing *listing, uint32_t number, const struct wg_profile_line *line,
                    const struct peaks *peaks)
{
    static const uint64_t nothing[WG_COUNTER_COUNT];
    struct wg_text source = {0};
    if (!read_line(listing, number, &source) && !line)
        return;
    const uint64_t *counts = line ? line->counts : nothing;
    bool never_ran = wg_profile_never_ran(page->profile, listing->file, number);
    wg_text_add(page->out, never_ran ? "<tr class=\"never\">" : "<tr>");
    add_cells(page, counts, peaks);
    if (number)
        wg_text_printf(page->out, "<td class=\"number\">%u", number);
    else
        wg_text_add(page->out, "<td>");
    wg_text_printf(page->out, "<td class=\"source\" style=\"--heat:%u%%\">",
                   percent(wg_profile_weight(counts), peaks->weight));
    size_t shown = wg_source_clip(&source, MOST_SOURCE_BYTES);
    wg_markup_add(page->out, "<code>",
                  wg_arena_strndup(&page->arena, wg_text_string(&source), shown),
                  shown < source.length ? "...</code>" : "</code>");
    if (line)
        add_notes(page, kernel, line);
    wg_text_add(page->out, "</tr>\n");
    wg_text_clear(&source);
}

static void add_divider(struct page *page, const char *class, const char *text)
{
    wg_text_printf(page->out, "<tr class=\"%s\"><td colspan=\"%zu\"><td class=\"source\">", class,
                   page->column_count + 1);
    wg_markup_add(page->out, "", text, "</tr>\n");
}

/* The lines are of one file. A library's are shown without their neighbours. */
static void add_file(struct page *page, const struct wg_profiled_kernel *kernel,
                     struct wg_profile_line *const *lines, size_t count, const struct peaks *peaks)
{
    struct listing listing = {.file = lines[0]->file, .line = 1};
    add_divider(page, "file",
                listing.file ? wg_source_short_path(listing.file) : "code that has no line");
    struct wg_error ignored;
    bool is_mapped = listing.file && wg_file_map(listing.file, &ignored, &listing.text) == WG_OK;
    listing.text = is_mapped ? listing.text : (struct wg_bytes){0};

    uint64_t reach = is_mapped && !lines[0]->is_library ? REACH : 0, next = listing.file != NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = lines[i]->line, first = WG_MAX(next, line - WG_MIN(line, reach));
        uint64_t last = WG_MIN(line + reach, i + 1 < count ? lines[i + 1]->line - 1 : UINT32_MAX);
        if (i && reach && first > next)
            add_divider(page, "gap", "...");
        for (next = first; next <= last; next++)
            add_row(page, kernel, &listing, (uint32_t)next, next == line ? lines[i] : NULL, peaks);
    }
    if (is_mapped)
        wg_file_unmap(listing.text);
}

static void add_kernel(struct page *page, size_t index)
{
    const struct wg_profiled_kernel *kernel = page->profile->kernels.items[index];
    struct wg_profile_line *const *lines = kernel->lines.items;
    struct peaks peaks = {0};
    for (size_t i = 0; i < kernel->lines.count; i++)
        raise_peaks(&peaks, lines[i]->counts);

    wg_text_printf(page->out, "<section id=\"kernel-%zu\">", index);
    wg_markup_add(page->out, "<h2>", kernel->name, "</h2>\n<div><table class=\"heat\"><tr>");
    add_headings(page);
    wg_text_add(page->out, "<th><th class=\"source\"></tr>\n");
    for (size_t first = 0, end = 0; first < kernel->lines.count; first = end) {
        while (end < kernel->lines.count && lines[end]->file == lines[first]->file)
            end++;
        add_file(page, kernel, lines + first, end - first, &peaks);
    }
    wg_text_add(page->out, "</table></div></section>\n");
}

/* The page */

static void add_advice(struct page *page, size_t index)
{
    const struct wg_advice *advice = &page->profile->advice.items[index];
    struct wg_frame place = {.file = advice->line->file, .line = advice->line->line};
    wg_text_printf(page->out, "<article class=\"warning\"><h2><a href=\"#advice-%zu\">", index);
    wg_markup_add(page->out, "", wg_advice_message(advice, &page->arena), "</a></h2><p>");
    if (place.file)
        wg_markup_place(page->out, &place);
    wg_markup_add(page->out, place.file ? ": " : "", wg_advice_extent(advice, &page->arena),
                  "</p>");
    wg_markup_source(page->out, &place, 0);
    wg_markup_add(page->out, "<p><b>help:</b> ", wg_advice_help(advice), "</p></article>\n");
}

static void add_index(struct page *page)
{
    const struct wg_profile *profile = page->profile;
    struct peaks peaks = {0};
    for (size_t i = 0; i < profile->kernels.count; i++)
        raise_peaks(&peaks, profile->kernels.items[i]->counts);
    wg_text_add(page->out, "<nav><table class=\"heat\"><tr>");
    add_headings(page);
    wg_text_add(page->out, "<th>launches<th class=\"source\">kernel</tr>\n");
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const struct wg_profiled_kernel *kernel = profile->kernels.items[i];
        wg_text_add(page->out, "<tr>");
        add_cells(page, kernel->counts, &peaks);
        wg_text_printf(page->out, "<td>%s<td class=\"source\"><a href=\"#kernel-%zu\">",
                       wg_figure_count(&page->arena, kernel->launches), i);
        wg_markup_add(page->out, "", kernel->name, "</a></tr>\n");
    }
    wg_text_add(page->out, "</table></nav>\n");
}

static void add_remarks(struct page *page, const char *before, wg_names remarks)
{
    for (size_t i = 0; i < remarks.count; i++)
        wg_markup_add(page->out, before, remarks.items[i], "</p>\n");
    free(remarks.items);
}

static void add_legend(struct page *page)
{
    wg_text_add(page->out, "<footer><dl>");
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++)
        if (page->shows[column])
            wg_text_printf(page->out, "<dt>%s<dd>%s", wg_column_heading(column),
                           wg_column_meaning(column));
    wg_text_add(page->out, "</dl></footer>\n");
}

void wg_profile_html(const struct wg_profile *profile, const struct wg_report *report,
                     struct wg_text *out)
{
    struct page page = {.profile = profile, .out = out};
    for (enum wg_profile_column column = 0; column < WG_PROFILE_COLUMN_COUNT; column++) {
        page.shows[column] = wg_column_is_used(column, profile);
        page.column_count += page.shows[column];
    }
    wg_text_printf(out,
                   "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<title>Warpglass: profile</title>\n<style>\n%s%s</style>\n"
                   "<header><h1><span>Warpglass:</span> profile</h1>\n",
                   wg_profile_base_style, wg_profile_heat_style);
    add_remarks(&page, "<p>", wg_remarks_summary(profile, report, &page.arena));
    add_remarks(&page, "<p>never ran: ", wg_remarks_never_ran(profile, SIZE_MAX, &page.arena));
    wg_text_add(out, "</header>\n<main>\n");
    for (size_t i = 0; i < profile->advice.count; i++)
        add_advice(&page, i);
    if (profile->kernels.count)
        add_index(&page);
    for (size_t i = 0; i < profile->kernels.count; i++)
        add_kernel(&page, i);
    wg_text_add(out, "</main>\n");
    add_legend(&page);
    wg_text_add(out, "</html>\n");
    wg_arena_clear(&page.arena);
}
