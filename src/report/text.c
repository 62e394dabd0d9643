#include "report/text.h"

#include "report/text_stack.h"

#include <inttypes.h>

enum {
    MOST_NAMED_RUNS = 4,
    MOST_LISTED_LINES = 12,
};

static const char *const severity_styles[] = {
    [WG_ERROR] = WG_PAINT_RED, [WG_WARNING] = WG_PAINT_YELLOW, [WG_NOTE] = WG_PAINT_CYAN};

/* Findings */

static void print_heading(struct wg_printer *printer, const char *style, const char *label,
                          const char *message)
{
    wg_put_painted(printer, style, label);
    wg_put(printer, ": ");
    wg_put_painted(printer, WG_PAINT_BOLD, message);
}

static void print_kernel(struct wg_printer *printer, const char *before, const char *kernel)
{
    if (!*kernel)
        return;
    wg_put(printer, before);
    wg_put_quoted(printer, kernel);
    wg_put(printer, "\n");
}

static void print_threads(struct wg_printer *printer, const struct wg_resolved_finding *finding)
{
    const uint32_t *thread = finding->thread, *block = finding->block;
    wg_text_printf(&printer->text, "  thread (%u,%u,%u) of block (%u,%u,%u)", thread[0], thread[1],
                   thread[2], block[0], block[1], block[2]);
    if (finding->count > 1)
        wg_text_printf(&printer->text, ", and %" PRIu64 " more", finding->count - 1);
    wg_put(printer, *finding->kernel ? ", in " : "");
    wg_put_quoted(printer, finding->kernel);
    wg_put(printer, "\n");
}

static void print_sass(struct wg_printer *printer, const struct wg_resolved_finding *finding)
{
    const struct wg_machine_place *sass = &finding->sass;
    if (!sass->instruction)
        return;
    wg_put(printer, "  ");
    wg_put_quoted(printer, sass->arch);
    wg_put(printer, " ");
    if (strcmp(sass->function, finding->kernel) != 0)
        wg_put_quoted(printer, sass->function);
    wg_text_printf(&printer->text, "+0x%04" PRIx64 "  ", sass->offset);
    wg_put_quoted(printer, sass->instruction);
    wg_put(printer, "\n");
}

static void print_history(struct wg_printer *printer, const struct wg_resolved_finding *finding,
                          const struct wg_frame *lead)
{
    bool is_continued = *finding->detail && finding->related[WG_ROLE_ALLOCATED].count;
    if (*finding->detail) {
        wg_put(printer, "  ");
        wg_put_quoted(printer, finding->detail);
        wg_put(printer, is_continued ? "" : "\n");
    }
    for (enum wg_role role = 0; role < WG_ROLE_COUNT; role++) {
        if (role == WG_ROLE_LAUNCHED)
            print_sass(printer, finding);
        bool was_lead = role == WG_ROLE_LAUNCHED && wg_finding_blames_launch(finding);
        if (was_lead || !finding->related[role].count)
            continue;
        wg_put(printer, role == WG_ROLE_ALLOCATED && is_continued ? " " : "  ");
        wg_put_related(printer, role, finding->related[role], lead);
        wg_put(printer, "\n");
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
    wg_put(printer, "  and ");
    wg_put_count(printer, count - described, is_leak ? "more allocation" : "more time");
    wg_put(printer, "\n");
}

static void print_hint(struct wg_printer *printer, const char *hint)
{
    wg_put(printer, "  ");
    wg_put_painted(printer, WG_PAINT_BOLD, "hint");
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
    wg_put(printer, "\n");
}

/* The label, if any, leads the first line, and the others stand under its text. */
static void print_paragraph(struct wg_printer *printer, const char *label, const char *text)
{
    for (const char *line = text; line && *line;) {
        size_t length = strcspn(line, "\n");
        wg_put(printer, "  ");
        if (*label && line == text)
            wg_put_painted(printer, WG_PAINT_BOLD, label);
        else
            wg_text_printf(&printer->text, "%*s", (int)strlen(label), "");
        wg_text_add_printable(&printer->text, (struct wg_view){line, length});
        wg_put(printer, "\n");
        line += length + (line[length] == '\n');
    }
}

static void print_other(struct wg_printer *printer, const struct wg_other *other,
                        const struct wg_frame *lead)
{
    const struct wg_frame *frame = wg_stack_site(other->stack);
    wg_put(printer, "  ");
    wg_put_quoted(printer, other->text);
    if (frame)
        wg_put_stack(printer, other->stack, lead);
    if (other->launched.count) {
        wg_put(printer, ", ");
        wg_put_related(printer, WG_ROLE_LAUNCHED, other->launched, lead);
    }
    wg_put(printer, "\n");
    bool is_shown = frame && lead && frame->line == lead->line && frame->file && lead->file &&
                    strcmp(frame->file, lead->file) == 0;
    if (frame && !is_shown)
        wg_print_source(printer, frame);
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
    wg_put(printer, "  in ");
    wg_put_quoted(printer, finding->kernel);
    if (finding->object && printer->names_objects) {
        wg_put(printer, " of ");
        wg_put_quoted(printer, finding->object);
    }
    const char *arch;
    for (size_t i = 0; (arch = wg_cause_arch(cause, i)); i++) {
        wg_put(printer, i ? ", " : ", for ");
        wg_put_quoted(printer, arch);
    }
    wg_put(printer, "\n");
}

static void print_listed_lines(struct wg_printer *printer,
                               const struct wg_resolved_finding *finding,
                               const struct wg_frame *lead)
{
    struct wg_stack lines = finding->lines;
    if (lines.count && finding->lines_heading) {
        wg_put(printer, "  ");
        wg_put_quoted(printer, finding->lines_heading);
        wg_put(printer, ":\n");
    }
    const char *named = lead ? lead->file : NULL;
    for (size_t i = 0; i < WG_MIN(lines.count, MOST_LISTED_LINES); i++) {
        const struct wg_frame *frame = &lines.frames[i];
        bool is_named = named && frame->file && strcmp(named, frame->file) == 0;
        if (is_named && wg_print_source(printer, frame))
            continue;
        wg_put(printer, "    ");
        wg_put_place(printer, frame, lead);
        wg_put(printer, "\n");
        wg_print_source(printer, frame);
        named = frame->file;
    }
    if (lines.count > MOST_LISTED_LINES) {
        wg_put(printer, "    and ");
        wg_put_count(printer, lines.count - MOST_LISTED_LINES, "more line");
        wg_put(printer, "\n");
    }
}

static void print_lint(struct wg_printer *printer, const struct wg_cause *cause,
                       const struct wg_resolved_finding *finding, const struct wg_frame *lead)
{
    if (*finding->kernel) {
        print_whereabouts(printer, cause, finding);
    } else if (finding->object) {
        wg_print_arrow(printer);
        wg_put(printer, " ");
        wg_put_quoted(printer, finding->object);
        wg_put(printer, "\n");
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
        wg_put(printer, i ? ", " : ": ");
        wg_put_quoted(printer, runs->items[i]);
    }
    wg_put(printer, runs->count > MOST_NAMED_RUNS ? ", ...\n" : "\n");
}

/* The other place of a finding is a library's line then, and means little without this one. */
static void print_library_line(struct wg_printer *printer, struct wg_stack stack)
{
    if (!stack.count || !stack.frames->file)
        return;
    wg_put(printer, "  at ");
    wg_put_place(printer, stack.frames, NULL);
    wg_put(printer, "\n");
    wg_print_source(printer, stack.frames);
}

void wg_print_cause(struct wg_printer *printer, const struct wg_cause *cause)
{
    struct wg_resolved_finding finding = wg_cause_fold(cause);
    enum wg_severity severity = wg_kind_severity(finding.kind);
    bool is_lint = wg_kind_is_lint(finding.kind);
    print_heading(printer, severity_styles[severity], wg_severity_name(severity), finding.message);
    if (is_lint)
        wg_text_printf(&printer->text, " [%s]", wg_kind_name(finding.kind));
    wg_put(printer, "\n");
    struct wg_stack stack = wg_finding_lead(&finding);
    /* A lint finding names its kernel anyway, so a frame that says no more is left out. */
    if (is_lint && stack.count == 1 && !stack.frames->file &&
        strcmp(stack.frames->function, finding.kernel) == 0) {
        stack.count = 0;
        printer->lacked_device_lines = true;
    }
    const struct wg_frame *lead = wg_print_stack(printer, stack);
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
    print_heading(printer, WG_PAINT_RED, "warpglass", stop->message);
    wg_put(printer, "\n");
    wg_print_stack(printer, stop->stack);
    print_kernel(printer, "  in the kernel ", stop->kernel);
    end_entry(printer);
}

void wg_print_count(struct wg_printer *printer, size_t count, enum wg_severity severity)
{
    wg_put_style(printer, severity_styles[severity]);
    wg_put_count(printer, count, wg_severity_name(severity));
    wg_put_style(printer, "");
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
