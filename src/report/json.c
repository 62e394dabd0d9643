#include "report/json.h"

#include "events/settings.h"
#include "report/source_age.h"

static void add_names(json_t *array, const wg_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(array, wg_json_text(names->items[i]));
}

static void set_runs(json_t *object, const wg_names *runs)
{
    if (runs->count)
        add_names(wg_json_add_array(object, "runs"), runs);
}

static void set_coordinates(json_t *object, const char *key, const uint32_t coordinates[3])
{
    json_t *array = wg_json_add_array(object, key);
    for (size_t i = 0; i < 3; i++)
        json_array_append_new(array, json_integer(coordinates[i]));
}

static void set_frame(json_t *object, const struct wg_frame *frame)
{
    wg_json_set_text(object, "file", frame->file);
    if (frame->line)
        wg_json_set_number(object, "line", frame->line);
    if (frame->column)
        wg_json_set_number(object, "column", frame->column);
    wg_json_set_text(object, "function", frame->function);
    wg_json_set_text(object, "object", frame->object);
    if (frame->object)
        wg_json_set_number(object, "address", frame->address);
    if (frame->is_inlined)
        wg_json_set(object, "inlined", json_true());
    if (frame->is_library)
        wg_json_set(object, "library", json_true());
}

static void add_frames(json_t *frames, struct wg_stack stack)
{
    for (size_t i = 0; i < stack.count; i++)
        set_frame(wg_json_add_object(frames), &stack.frames[i]);
}

static void set_stack(json_t *object, struct wg_stack stack)
{
    add_frames(wg_json_add_array(object, "stack"), stack);
}

static void set_sass(json_t *finding, const struct wg_machine_place *sass)
{
    if (!sass->instruction)
        return;
    json_t *object = wg_json_set_object(finding, "sass");
    wg_json_set_text(object, "arch", sass->arch);
    wg_json_set_text(object, "function", sass->function);
    wg_json_set_number(object, "offset", sass->offset);
    wg_json_set_text(object, "instruction", sass->instruction);
}

static void set_lint(json_t *object, const struct wg_cause *cause,
                     const struct wg_resolved_finding *finding)
{
    wg_json_set_text(object, "object", finding->object);
    wg_json_set_text(object, "arch", finding->arch);
    json_t *archs = wg_json_add_array(object, "archs");
    const char *arch;
    for (size_t i = 0; (arch = wg_cause_arch(cause, i)); i++)
        json_array_append_new(archs, json_string(arch));
    if (finding->bytes)
        wg_json_set_number(object, "bytes", finding->bytes);
    for (size_t i = 0; i < WG_MOST_FIGURES && finding->figures[i].name; i++)
        wg_json_set_number(object, finding->figures[i].name, finding->figures[i].value);
    wg_json_set_text(object, "lines_heading", finding->lines_heading);
    add_frames(wg_json_add_array(object, "lines"), finding->lines);
}

static void set_cause(json_t *object, const struct wg_cause *cause)
{
    struct wg_resolved_finding finding = wg_cause_fold(cause);
    wg_json_set_text(object, "kind", wg_kind_name(finding.kind));
    wg_json_set_text(object, "severity", wg_severity_name(wg_kind_severity(finding.kind)));
    wg_json_set_text(object, "fingerprint", cause->fingerprint);
    wg_json_set_number(object, "count", finding.count);
    wg_json_set_text(object, "message", finding.message);
    wg_json_set_text(object, "detail", finding.detail);
    if (finding.kind == WG_KIND_LEAK && cause->findings.items[0]->count < finding.count)
        wg_json_set_number(object, "detail_count", cause->findings.items[0]->count);
    wg_json_set_text(object, "kernel", finding.kernel);
    wg_json_set_text(object, "baseline", wg_novelty_name(cause->novelty));
    if (cause->novelty == WG_GROWN || cause->novelty == WG_KNOWN)
        wg_json_set_number(object, "baseline_size", cause->size_before);
    wg_json_set_text(object, "suppressed_by", cause->suppressed_by);
    set_runs(object, &cause->runs);
    wg_json_set_text(object, "advice", finding.advice);
    if (wg_kind_is_lint(finding.kind))
        set_lint(object, cause, &finding);
    if (finding.launch) {
        set_coordinates(object, "thread", finding.thread);
        set_coordinates(object, "block", finding.block);
    }
    set_sass(object, &finding.sass);
    json_t *frames = wg_json_add_array(object, "stack");
    add_frames(frames, finding.stack);
    /* Whoever reads only the stack must still come to the user's own line. */
    if (wg_finding_blames_launch(&finding))
        add_frames(frames, finding.related[WG_ROLE_LAUNCHED]);

    json_t *related = wg_json_add_array(object, "related");
    for (enum wg_role role = 0; role < WG_ROLE_COUNT; role++) {
        if (!finding.related[role].count)
            continue;
        json_t *entry = wg_json_add_object(related);
        wg_json_set_text(entry, "role", wg_role_name(role));
        set_stack(entry, finding.related[role]);
    }
    for (size_t i = 0; i < finding.other_count; i++) {
        json_t *entry = wg_json_add_object(related);
        wg_json_set_text(entry, "role", "other");
        wg_json_set_text(entry, "text", finding.others[i].text);
        set_stack(entry, finding.others[i].stack);
        if (finding.others[i].launched.count)
            add_frames(wg_json_add_array(entry, "launched"), finding.others[i].launched);
    }
}

static void set_coverage(json_t *root, const struct wg_report *report)
{
    json_t *checks = wg_json_add_array(root, "checks");
    for (unsigned bit = 0; bit < WG_CHECK_COUNT; bit++)
        if (report->checks >> bit & 1)
            json_array_append_new(checks, json_string(wg_check_name(bit)));
    add_names(checks, &report->lint_checks);

    json_t *unchecked = wg_json_add_array(root, "unchecked");
    for (size_t i = 0; i < report->unchecked.count; i++) {
        json_t *entry = wg_json_add_object(unchecked);
        wg_json_set_text(entry, "name", report->unchecked.items[i].name);
        wg_json_set_text(entry, "reason", report->unchecked.items[i].reason);
    }

    json_t *stops = wg_json_add_array(root, "stops");
    for (size_t i = 0; i < report->stops.count; i++) {
        json_t *entry = wg_json_add_object(stops);
        wg_json_set_text(entry, "message", report->stops.items[i].message);
        wg_json_set_text(entry, "kernel", report->stops.items[i].kernel);
        set_stack(entry, report->stops.items[i].stack);
    }
}

static void add_causes(json_t *array, const struct wg_report *report, bool are_suppressed)
{
    for (size_t i = 0; i < report->causes.count; i++)
        if ((report->causes.items[i]->suppressed_by != NULL) == are_suppressed)
            set_cause(wg_json_add_object(array), report->causes.items[i]);
}

/* Suppressed findings stand apart, so that whoever counts `findings` need not know of them. */
static void set_suppressions(json_t *root, const struct wg_report *report)
{
    json_t *suppressed = json_array();
    add_causes(suppressed, report, true);
    if (!report->rules.count && !json_array_size(suppressed)) {
        json_decref(suppressed);
        return;
    }
    wg_json_set(root, "suppressed", suppressed);
    json_t *rules = wg_json_add_array(root, "suppressions");
    for (size_t i = 0; i < report->rules.count; i++) {
        json_t *entry = wg_json_add_object(rules);
        wg_json_set_text(entry, "place", report->rules.items[i].place);
        wg_json_set_text(entry, "rule", report->rules.items[i].text);
        wg_json_set(entry, "used", json_boolean(report->rules.items[i].is_used));
    }
}

/* Whoever reads the report later can tell by these whether its lines are still there. */
static void add_source_sizes(json_t *tree, json_t *sizes)
{
    const char *file = json_string_value(json_object_get(tree, "file")), *key;
    uint64_t size = file && !json_object_get(sizes, file) ? wg_source_built_size(file) : 0;
    if (size)
        wg_json_set_number(sizes, file, size);
    json_t *member;
    json_object_foreach(tree, key, member) add_source_sizes(member, sizes);
    for (size_t i = 0; i < json_array_size(tree); i++)
        add_source_sizes(json_array_get(tree, i), sizes);
}

static void set_source_sizes(json_t *root)
{
    json_t *sizes = json_object();
    add_source_sizes(root, sizes);
    if (json_object_size(sizes))
        json_object_set(root, "source_sizes", sizes);
    json_decref(sizes);
}

json_t *wg_report_json_tree(const struct wg_report *report)
{
    json_t *root = json_object();
    wg_json_set_number(root, "version", WG_REPORT_VERSION);
    wg_json_set_number(root, "status", (uint64_t)report->status);
    wg_json_set(root, "complete", json_boolean(wg_report_is_complete(report)));
    wg_json_set_text(root, "cut_short", report->cut_short);
    wg_json_set_number(root, "launches", report->launches);
    set_coverage(root, report);
    set_runs(root, &report->runs);
    add_causes(wg_json_add_array(root, "findings"), report, false);
    set_suppressions(root, report);
    set_source_sizes(root);
    if (report->files)
        json_object_set(root, "files", report->files);
    return root;
}

void wg_report_json(const struct wg_report *report, struct wg_text *out)
{
    json_t *root = wg_report_json_tree(report);
    wg_json_write(root, out);
    json_decref(root);
}
