#include "report/json.h"

#include "events/settings.h"

#include <jansson.h>

enum {
    VERSION = 1
};

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static void set_number(json_t *object, const char *key, uint64_t number)
{
    set(object, key, json_integer((json_int_t)number));
}

/* Leaves out empty text. JSON holds only UTF-8, and a path may hold any bytes. */
static void set_text(json_t *object, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    json_t *value = json_string(text);
    if (!value) {
        struct wg_text printable = {0};
        wg_text_add_printable(&printable, wg_view_of(text));
        value = json_string(printable.data);
        wg_text_clear(&printable);
    }
    set(object, key, value);
}

static json_t *add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    set(object, key, array);
    return array;
}

static json_t *add_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static void set_coordinates(json_t *object, const char *key, const uint32_t coordinates[3])
{
    json_t *array = add_array(object, key);
    for (size_t i = 0; i < 3; i++)
        json_array_append_new(array, json_integer(coordinates[i]));
}

static void set_frame(json_t *object, const struct wg_frame *frame)
{
    set_text(object, "file", frame->file);
    if (frame->line)
        set_number(object, "line", frame->line);
    if (frame->column)
        set_number(object, "column", frame->column);
    set_text(object, "function", frame->function);
    set_text(object, "object", frame->object);
    if (frame->object)
        set_number(object, "address", frame->address);
    if (frame->is_inlined)
        set(object, "inlined", json_true());
    if (frame->is_library)
        set(object, "library", json_true());
}

static void set_stack(json_t *object, struct wg_stack stack)
{
    json_t *frames = add_array(object, "stack");
    for (size_t i = 0; i < stack.count; i++)
        set_frame(add_object(frames), &stack.frames[i]);
}

static void set_cause(json_t *object, const struct wg_cause *cause)
{
    struct wg_finding finding = wg_cause_fold(cause);
    set_text(object, "kind", wg_kind_name(finding.kind));
    set_text(object, "severity", wg_kind_severity(finding.kind));
    set_text(object, "fingerprint", cause->fingerprint);
    set_number(object, "count", finding.count);
    set_text(object, "message", finding.message);
    set_text(object, "detail", finding.detail);
    set_text(object, "kernel", finding.kernel);
    if (finding.launch) {
        set_coordinates(object, "thread", finding.thread);
        set_coordinates(object, "block", finding.block);
    }
    set_stack(object, finding.stack);

    json_t *related = add_array(object, "related");
    for (enum wg_role role = 0; role < WG_ROLE_COUNT; role++) {
        if (!finding.related[role].count)
            continue;
        json_t *entry = add_object(related);
        set_text(entry, "role", wg_role_name(role));
        set_stack(entry, finding.related[role]);
    }
}

static void set_coverage(json_t *root, const struct wg_report *report)
{
    json_t *checks = add_array(root, "checks");
    for (unsigned bit = 0; bit < WG_CHECK_COUNT; bit++)
        if (report->checks >> bit & 1)
            json_array_append_new(checks, json_string(wg_check_name(bit)));

    json_t *unchecked = add_array(root, "unchecked");
    for (size_t i = 0; i < report->unchecked.count; i++) {
        json_t *entry = add_object(unchecked);
        set_text(entry, "name", report->unchecked.items[i].name);
        set_text(entry, "reason", report->unchecked.items[i].reason);
    }

    json_t *stops = add_array(root, "stops");
    for (size_t i = 0; i < report->stops.count; i++) {
        json_t *entry = add_object(stops);
        set_text(entry, "message", report->stops.items[i].message);
        set_text(entry, "kernel", report->stops.items[i].kernel);
        set_stack(entry, report->stops.items[i].stack);
    }
}

static int append(const char *piece, size_t size, void *text)
{
    wg_text_append(text, piece, size);
    return 0;
}

void wg_report_json(const struct wg_report *report, struct wg_text *out)
{
    json_t *root = json_object();
    set_number(root, "version", VERSION);
    set_number(root, "status", (uint64_t)report->status);
    set(root, "complete", json_boolean(wg_report_is_complete(report)));
    set_text(root, "cut_short", report->cut_short);
    set_number(root, "launches", report->launches);
    set_coverage(root, report);
    json_t *findings = add_array(root, "findings");
    for (size_t i = 0; i < report->causes.count; i++)
        set_cause(add_object(findings), report->causes.items[i]);

    json_dump_callback(root, append, out, JSON_INDENT(2));
    wg_text_add(out, "\n");
    json_decref(root);
}
