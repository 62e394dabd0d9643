#include "report/text.h"

#include "report/source.h"

#include <fnmatch.h>
#include <inttypes.h>

#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define YELLOW "1;33"
#define CYAN "1;36"
#define BLUE "1;34"

enum {
    MOST_SOURCE_BYTES = 200,
    MOST_CALLER_LINES = 6, /* under the source line */
    MOST_RELATED_CALLERS = 2,
    MOST_NAMED_RUNS = 4,
    MOST_LISTED_LINES = 12,
};

static const char *const severity_styles[] = {
    [WG_ERROR] = RED, [WG_WARNING] = YELLOW, [WG_NOTE] = CYAN};

/* Words */

static void say(struct wg_printer *printer, const char *ours)
{
    wg_text_add(&printer->text, ours);
}

static void quote(struct wg_printer *printer, const char *theirs)
{
    wg_text_add_printable(&printer->text, wg_view_of(theirs));
}

/* "" ends the style. */
static void set_style(struct wg_printer *printer, const char *style)
{
    if (printer->has_colour)
        wg_text_printf(&printer->text, "\033[%sm", style);
}

static void paint(struct wg_printer *printer, const char *style, const char *words)
{
    set_style(printer, style);
    quote(printer, words);
    set_style(printer, "");
}

static void say_count(struct wg_printer *printer, uint64_t count, const char *noun)
{
    wg_text_printf(&printer->text, "%" PRIu64 " %s%s", count, noun, wg_plural(count));
}

/* Places */

/* The file of `lead` was named already, so its last name is enough. */
static const char *short_path(const char *path, const struct wg_frame *lead)
{
    if (lead && lead->file && strcmp(path, lead->file) == 0)
        return basename(path);
    return wg_source_short_path(path);
}

/* "a.cu:9"; without lines, "main (app+0x8cbb)". */
static void say_place(struct wg_printer *printer, const struct wg_frame *frame,
                      const struct wg_frame *lead)
{
    if (frame->file) {
        printer->has_seen_python |= fnmatch("*.py", frame->file, 0) == 0;
        quote(printer, short_path(frame->file, lead));
        if (frame->line)
            wg_text_printf(&printer->text, ":%" PRIu32, frame->line);
        return;
    }
    quote(printer, *frame->function ? frame->function : "an unnamed function");
    if (frame->object) {
        say(printer, " (");
        quote(printer, basename(frame->object));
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
    say(printer, "  ");
    paint(printer, BOLD, "note");
    say(printer, ": ");
    quote(printer, basename(frame->file));
    wg_text_printf(&printer->text, " %s\n", caveat);
}

/* False if the source is not at hand. */
static bool print_source(struct wg_printer *printer, const struct wg_frame *frame)
{
    struct wg_text source = {0};
    bool is_at_hand = wg_frame_source(frame, &source);
    if (is_at_hand) {
        set_style(printer, BLUE);
        wg_text_printf(&printer->text, "%5" PRIu32 " |", frame->line);
        set_style(printer, "");
        size_t shown = wg_source_clip(&source, MOST_SOURCE_BYTES);
        say(printer, " ");
        wg_text_add_printable(&printer->text, (struct wg_view){source.data, shown});
        say(printer, shown < source.length ? "...\n" : "\n");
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
    say(printer, "  ");
    set_style(printer, FAINT);
    say(printer, "inside ");
    quote(printer, frames[count - 1].function);
    if (count > 1)
        wg_text_printf(&printer->text, " (%zu library frames)", count);
    set_style(printer, "");
    say(printer, "\n");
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
        say(printer, "  called from ");
        if (frame->file && *frame->function) {
            quote(printer, frame->function);
            say(printer, " at ");
        }
        say_place(printer, frame, lead);
        say(printer, "\n");
    }
    if (count > MOST_CALLER_LINES) {
        say(printer, "  and from ");
        say_count(printer, count - MOST_CALLER_LINES, "more caller");
        say(printer, "\n");
    }
}

static void print_arrow(struct wg_printer *printer)
{
    say(printer, "  ");
    paint(printer, BLUE, "-->");
}

/* Returns the frame that it led with, or NULL. */
static const struct wg_frame *print_stack(struct wg_printer *printer, struct wg_stack stack)
{
    const struct wg_frame *lead = wg_stack_site(stack);
    if (!lead)
        return NULL;
    print_arrow(printer);
    say(printer, lead->file ? " " : " in ");
    say_place(printer, lead, NULL);
    say(printer, "\n");
    print_source(printer, lead);
    print_folded(printer, stack.frames, (size_t)(lead - stack.frames));
    print_callers(printer, stack, lead);
    return lead;
}

/* " at a.cu:9, from a.cu:31". */
static void say_stack(struct wg_printer *printer, struct wg_stack stack,
                      const struct wg_frame *lead)
{
    const struct wg_frame *frame = wg_stack_site(stack);
    say(printer, frame->file ? " at " : " in ");
    say_place(printer, frame, lead);
    for (size_t i = 0; i < MOST_RELATED_CALLERS && (frame = user_caller(stack, frame)); i++) {
        say(printer, ", from ");
        say_place(printer, frame, lead);
    }
}

static void say_related(struct wg_printer *printer, enum wg_role role, struct wg_stack stack,
                        const struct wg_frame *lead)
{
    say(printer, wg_role_name(role));
    say_stack(printer, stack, lead);
}

/* Findings */

static void print_heading(struct wg_printer *printer, const char *style, const char *label,
                          const char *message)
{
    paint(printer, style, label);
    say(printer, ": ");
    paint(printer, BOLD, message);
}

static void print_kernel(struct wg_printer *printer, const char *before, const char *kernel)
{
    if (!*kernel)
        return;
    say(printer, before);
    quote(printer, kernel);
    say(printer, "\n");
}

static void print_threads(struct wg_printer *printer, const struct wg_resolved_finding *finding)
{
    const uint32_t *thread = finding->thread, *block = finding->block;
    wg_text_printf(&printer->text, "  thread (%u,%u,%u) of block (%u,%u,%u)", thread[0], thread[1],
                   thread[2], block[0], block[1], block[2]);
    if (finding->count > 1)
        wg_text_printf(&printer->text, ", and %" PRIu64 " more", finding->count - 1);
    say(printer, *finding->kernel ? ", in " : "");
    quote(printer, finding->kernel);
    say(printer, "\n");
}

static void print_sass(struct wg_printer *printer, const struct wg_resolved_finding *finding)
{
    const struct wg_machine_place *sass = &finding->sass;
    if (!sass->instruction)
        return;
    say(printer, "  ");
    quote(printer, sass->arch);
    say(printer, " ");
    if (strcmp(sass->function, finding->kernel) != 0)
        quote(printer, sass->function);
    wg_text_printf(&printer->text, "+0x%04" PRIx64 "  ", sass->offset);
    quote(printer, sass->instruction);
    say(printer, "\n");
}

static void print_history(struct wg_printer *printer, const struct wg_resolved_finding *finding,
                          const struct wg_frame *lead)
{
    bool is_continued = *finding->detail && finding->related[WG_ROLE_ALLOCATED].count;
    if (*finding->detail) {
        say(printer, "  ");
        quote(printer, finding->detail);
        say(printer, is_continued ? "" : "\n");
    }
    for (enum wg_role role = 0; role < WG_ROLE_COUNT; role++) {
        if (role == WG_ROLE_LAUNCHED)
            print_sass(printer, finding);
        bool was_lead = role == WG_ROLE_LAUNCHED && wg_finding_blames_launch(finding);
        if (was_lead || !finding->related[role].count)
            continue;
        say(printer, role == WG_ROLE_ALLOCATED && is_continued ? " " : "  ");
        say_related(printer, role, finding->related[role], lead);
        say(printer, "\n");
    }
}

/* The detail of a leak counts its own allocations, but not those that were folded into it. */
static void print_repeats(struct wg_printer *printer, const struct wg_cause *cause, uint64_t count)
{
    const struct wg_resolved_finding *first = cause->findings.items[0];
    bool is_leak = first->kind == WG_KIND_LEAK;
    uint64_t described = is_leak ? first->count : 1;
    if (count <= described)
        return;
    say(printer, "  and ");
    say_count(printer, count - described, is_leak ? "more allocation" : "more time");
    say(printer, "\n");
}

static void print_hint(struct wg_printer *printer, const char *hint)
{
    say(printer, "  ");
    paint(printer, BOLD, "hint");
    wg_text_printf(&printer->text, ": %s\n", hint);
}

static void end_entry(struct wg_printer *printer)
{
    if (printer->lacked_device_lines && !printer->hinted_device_lines)
        print_hint(printer, printer->has_seen_python
                                ? "use lineinfo=True or -lineinfo to see the lines of device code"
                                : "build with -lineinfo to see the lines of device code");
    if (printer->lacked_host_lines && !printer->hinted_host_lines)
        print_hint(printer, "build with -g to see the lines of host code");
    printer->doubted_file = NULL;
    printer->hinted_device_lines = printer->lacked_device_lines;
    printer->hinted_host_lines = printer->lacked_host_lines;
    say(printer, "\n");
}

/* The label, if any, leads the first line, and the others stand under its text. */
static void print_paragraph(struct wg_printer *printer, const char *label, const char *text)
{
    for (const char *line = text; line && *line;) {
        size_t length = strcspn(line, "\n");
        say(printer, "  ");
        if (*label && line == text)
            paint(printer, BOLD, label);
        else
            wg_text_printf(&printer->text, "%*s", (int)strlen(label), "");
        wg_text_add_printable(&printer->text, (struct wg_view){line, length});
        say(printer, "\n");
        line += length + (line[length] == '\n');
    }
}

static void print_other(struct wg_printer *printer, const struct wg_other *other,
                        const struct wg_frame *lead)
{
    const struct wg_frame *frame = wg_stack_site(other->stack);
    say(printer, "  ");
    quote(printer, other->text);
    if (frame)
        say_stack(printer, other->stack, lead);
    if (other->launched.count) {
        say(printer, ", ");
        say_related(printer, WG_ROLE_LAUNCHED, other->launched, lead);
    }
    say(printer, "\n");
    bool is_shown = frame && lead && frame->line == lead->line && frame->file && lead->file &&
                    strcmp(frame->file, lead->file) == 0;
    if (frame && !is_shown)
        print_source(printer, frame);
}

static void print_occurrence(struct wg_printer *printer, const struct wg_cause *cause,
                             const struct wg_resolved_finding *finding, const struct wg_frame *lead)
{
    if (finding->launch) {
        printer->lacked_device_lines |=
            finding->stack.count && !wg_stack_site(finding->stack)->file;
        print_threads(printer, finding);
    } else {
        print_kernel(printer, "  for the kernel ", finding->kernel);
    }
    for (size_t i = 0; i < finding->other_count; i++)
        print_other(printer, &finding->others[i], lead);
    print_history(printer, finding, lead);
    if (!finding->launch)
        print_repeats(printer, cause, finding->count);
}

/* Findings of `lint` */

static void print_whereabouts(struct wg_printer *printer, const struct wg_cause *cause,
                              const struct wg_resolved_finding *finding)
{
    say(printer, "  in ");
    quote(printer, finding->kernel);
    if (finding->object && printer->names_objects) {
        say(printer, " of ");
        quote(printer, finding->object);
    }
    const char *arch;
    for (size_t i = 0; (arch = wg_cause_arch(cause, i)); i++) {
        say(printer, i ? ", " : ", for ");
        quote(printer, arch);
    }
    say(printer, "\n");
}

static void print_listed_lines(struct wg_printer *printer,
                               const struct wg_resolved_finding *finding,
                               const struct wg_frame *lead)
{
    struct wg_stack lines = finding->lines;
    if (lines.count && finding->lines_heading) {
        say(printer, "  ");
        quote(printer, finding->lines_heading);
        say(printer, ":\n");
    }
    const char *named = lead ? lead->file : NULL;
    for (size_t i = 0; i < WG_MIN(lines.count, MOST_LISTED_LINES); i++) {
        const struct wg_frame *frame = &lines.frames[i];
        bool is_named = named && frame->file && strcmp(named, frame->file) == 0;
        if (is_named && print_source(printer, frame))
            continue;
        say(printer, "    ");
        say_place(printer, frame, lead);
        say(printer, "\n");
        print_source(printer, frame);
        named = frame->file;
    }
    if (lines.count > MOST_LISTED_LINES) {
        say(printer, "    and ");
        say_count(printer, lines.count - MOST_LISTED_LINES, "more line");
        say(printer, "\n");
    }
}

static void print_lint(struct wg_printer *printer, const struct wg_cause *cause,
                       const struct wg_resolved_finding *finding, const struct wg_frame *lead)
{
    if (*finding->kernel) {
        print_whereabouts(printer, cause, finding);
    } else if (finding->object) {
        print_arrow(printer);
        say(printer, " ");
        quote(printer, finding->object);
        say(printer, "\n");
    }
    print_paragraph(printer, "", finding->detail);
    print_listed_lines(printer, finding, lead);
}

/* Entries */

static void print_runs(struct wg_printer *printer, const wg_names *runs)
{
    if (printer->run_count < 2 || !runs->count)
        return;
    if (runs->count == printer->run_count) {
        wg_text_printf(&printer->text, "  in all %zu runs\n", runs->count);
        return;
    }
    wg_text_printf(&printer->text, "  in %zu of %zu runs", runs->count, printer->run_count);
    for (size_t i = 0; i < WG_MIN(runs->count, MOST_NAMED_RUNS); i++) {
        say(printer, i ? ", " : ": ");
        quote(printer, runs->items[i]);
    }
    say(printer, runs->count > MOST_NAMED_RUNS ? ", ...\n" : "\n");
}

/* The other place of a finding is a library's line then, and means little without this one. */
static void print_library_line(struct wg_printer *printer, struct wg_stack stack)
{
    if (!stack.count || !stack.frames->file)
        return;
    say(printer, "  at ");
    say_place(printer, stack.frames, NULL);
    say(printer, "\n");
    print_source(printer, stack.frames);
}

void wg_print_cause(struct wg_printer *printer, const struct wg_cause *cause)
{
    struct wg_resolved_finding finding = wg_cause_fold(cause);
    enum wg_severity severity = wg_kind_severity(finding.kind);
    bool is_lint = wg_kind_is_lint(finding.kind);
    print_heading(printer, severity_styles[severity], wg_severity_name(severity), finding.message);
    if (is_lint)
        wg_text_printf(&printer->text, " [%s]", wg_kind_name(finding.kind));
    say(printer, "\n");
    struct wg_stack stack = wg_finding_lead(&finding);
    /* A lint finding names its kernel anyway, so a frame that says no more is left out. */
    if (is_lint && stack.count == 1 && !stack.frames->file &&
        strcmp(stack.frames->function, finding.kernel) == 0) {
        stack.count = 0;
        printer->lacked_device_lines = true;
    }
    const struct wg_frame *lead = print_stack(printer, stack);
    if (finding.other_count && wg_finding_blames_launch(&finding))
        print_library_line(printer, finding.stack);
    (is_lint ? print_lint : print_occurrence)(printer, cause, &finding, lead);
    print_runs(printer, &cause->runs);
    if (cause->novelty == WG_GROWN)
        wg_text_printf(&printer->text, "  the baseline has %" PRIu64 " %s\n", cause->size_before,
                       finding.bytes ? "bytes" : "of them");
    print_paragraph(printer, "help: ", finding.advice);
    end_entry(printer);
}

void wg_print_stop(struct wg_printer *printer, const struct wg_stop *stop)
{
    print_heading(printer, RED, "warpglass", stop->message);
    say(printer, "\n");
    print_stack(printer, stop->stack);
    print_kernel(printer, "  in the kernel ", stop->kernel);
    end_entry(printer);
}

void wg_print_count(struct wg_printer *printer, size_t count, enum wg_severity severity)
{
    set_style(printer, severity_styles[severity]);
    say_count(printer, count, wg_severity_name(severity));
    set_style(printer, "");
}

/* Reports */

static void print_causes(struct wg_printer *printer, const struct wg_report *report)
{
    for (size_t i = 0; i < report->causes.count; i++)
        if (!wg_cause_is_excused(report->causes.items[i]))
            wg_print_cause(printer, report->causes.items[i]);
}

void wg_print_lint(struct wg_printer *printer, const struct wg_report *report, const char *scope)
{
    print_causes(printer, report);
    wg_print_lint_summary(printer, report, scope);
}

void wg_print_report(struct wg_printer *printer, const struct wg_report *report)
{
    printer->names_objects = true;
    printer->run_count = report->runs.count;
    print_causes(printer, report);
    for (size_t i = 0; i < report->stops.count; i++)
        wg_print_stop(printer, &report->stops.items[i]);
    wg_print_summary(printer, report);
}

void wg_report_text(const struct wg_report *report, struct wg_text *out)
{
    struct wg_printer printer = {.text = *out};
    wg_print_report(&printer, report);
    *out = printer.text;
}
