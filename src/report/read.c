/* A member that is missing or null takes its default, and one that we do not know is passed over.
 */
#include "report/read.h"

#include "base/source_path.h"
#include "events/settings.h"
#include "report/json.h"
#include "report/source_age.h"
#include "report/stored.h"

/* It keeps the first failure and reads on with defaults, so that callers check once. */
struct reader {
    struct wg_report *report;
    struct wg_error *err;
    bool has_failed;
};

/* Members */

static void complain(struct reader *reader, const char *key, const char *flaw)
{
    if (!reader->has_failed)
        wg_error_set(reader->err, "`%s` %s", key, flaw);
    reader->has_failed = true;
}

static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const char *get_text(struct reader *reader, const json_t *object, const char *key,
                            const char *otherwise)
{
    const json_t *value = member(object, key);
    if (json_is_string(value))
        return wg_arena_strdup(&reader->report->arena, json_string_value(value));
    if (value)
        complain(reader, key, "must be a string");
    return otherwise;
}

static const char *need_text(struct reader *reader, const json_t *object, const char *key)
{
    const char *text = get_text(reader, object, key, "");
    if (!*text)
        complain(reader, key, "is missing");
    return text;
}

static uint64_t to_number(struct reader *reader, const json_t *value, const char *key,
                          json_int_t most)
{
    json_int_t number = json_integer_value(value);
    if (value && !json_is_integer(value))
        complain(reader, key, "must be a whole number");
    else if (number < 0 || number > most)
        complain(reader, key, "is out of range");
    return (uint64_t)number;
}

static uint64_t get_number(struct reader *reader, const json_t *object, const char *key,
                           json_int_t most)
{
    return to_number(reader, member(object, key), key, most);
}

static bool get_flag(struct reader *reader, const json_t *object, const char *key, bool otherwise)
{
    const json_t *value = member(object, key);
    if (value && !json_is_boolean(value))
        complain(reader, key, "must be true or false");
    return value ? json_is_true(value) : otherwise;
}

/* NULL, which Jansson takes for an empty array, unless all of its items are of that type. */
static json_t *get_array(struct reader *reader, const json_t *object, const char *key,
                         json_type type)
{
    json_t *array = member(object, key);
    bool is_sound = !array || json_is_array(array);
    for (size_t i = 0; i < json_array_size(array); i++)
        is_sound &= json_typeof(json_array_get(array, i)) == type;
    if (!is_sound)
        complain(reader, key,
                 type == JSON_OBJECT ? "must be an array of objects"
                                     : "must be an array of strings");
    return is_sound ? array : NULL;
}

static const char *text_at(struct reader *reader, const json_t *strings, size_t index)
{
    return wg_arena_strdup(&reader->report->arena,
                           json_string_value(json_array_get(strings, index)));
}

static void get_names(struct reader *reader, const json_t *object, const char *key, wg_names *out)
{
    const json_t *names = get_array(reader, object, key, JSON_STRING);
    for (size_t i = 0; i < json_array_size(names); i++)
        WG_PUSH(out, text_at(reader, names, i));
}

/* Findings */

static struct wg_stack get_stack(struct reader *reader, const json_t *object, const char *key)
{
    const json_t *array = get_array(reader, object, key, JSON_OBJECT);
    size_t count = json_array_size(array);
    struct wg_frame *frames = wg_arena_alloc(&reader->report->arena, count, sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        const json_t *frame = json_array_get(array, i);
        frames[i] = (struct wg_frame){
            .file =
                wg_source_path_now(&reader->report->arena, get_text(reader, frame, "file", NULL)),
            .line = (uint32_t)get_number(reader, frame, "line", UINT32_MAX),
            .column = (uint32_t)get_number(reader, frame, "column", UINT32_MAX),
            .function = get_text(reader, frame, "function", ""),
            .object = get_text(reader, frame, "object", NULL),
            .address = get_number(reader, frame, "address", INT64_MAX),
            .is_inlined = get_flag(reader, frame, "inlined", false),
            .is_library = get_flag(reader, frame, "library", false),
        };
    }
    return (struct wg_stack){frames, count};
}

static void get_coordinates(struct reader *reader, const json_t *object, const char *key,
                            uint32_t out[3])
{
    const json_t *array = member(object, key);
    if (array && json_array_size(array) != 3)
        complain(reader, key, "must be an array of three numbers");
    for (size_t i = 0; i < 3; i++)
        out[i] = (uint32_t)to_number(reader, json_array_get(array, i), key, UINT32_MAX);
}

static struct wg_machine_place get_sass(struct reader *reader, const json_t *finding)
{
    const json_t *sass = member(finding, "sass");
    if (!sass)
        return (struct wg_machine_place){0};
    return (struct wg_machine_place){
        .instruction = need_text(reader, sass, "instruction"),
        .arch = get_text(reader, sass, "arch", ""),
        .function = get_text(reader, sass, "function", ""),
        .offset = get_number(reader, sass, "offset", INT64_MAX),
    };
}

static enum wg_kind get_kind(struct reader *reader, const json_t *finding)
{
    const char *name = need_text(reader, finding, "kind");
    for (enum wg_kind kind = 0; kind < WG_KIND_COUNT; kind++)
        if (strcmp(name, wg_kind_name(kind)) == 0)
            return kind;
    complain(reader, name, "is no kind that this Warpglass knows; use a newer one");
    return 0;
}

/* JSON gives the launch's frames again, after those of a kernel that is wholly a library's. */
static void drop_launch_frames(const json_t *stack, const json_t *launched,
                               struct wg_resolved_finding *finding)
{
    size_t count = json_array_size(launched);
    if (count > finding->stack.count)
        return;
    struct wg_resolved_finding shorter = *finding;
    shorter.stack.count -= count;
    for (size_t i = 0; i < count; i++)
        if (!json_equal(json_array_get(launched, i),
                        json_array_get(stack, shorter.stack.count + i)))
            return;
    if (wg_finding_blames_launch(&shorter))
        *finding = shorter;
}

static void read_related(struct reader *reader, const json_t *object,
                         struct wg_resolved_finding *finding)
{
    const json_t *related = get_array(reader, object, "related", JSON_OBJECT);
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *entry = json_array_get(related, i);
        const char *name = need_text(reader, entry, "role");
        struct wg_stack stack = get_stack(reader, entry, "stack");
        enum wg_role role = 0;
        while (role < WG_ROLE_COUNT && strcmp(name, wg_role_name(role)) != 0)
            role++;
        if (role < WG_ROLE_COUNT)
            finding->related[role] = stack;
        else if (finding->other_count < WG_MOST_OTHERS)
            finding->others[finding->other_count++] = (struct wg_other){
                get_text(reader, entry, "text", name), stack, get_stack(reader, entry, "launched")};
        else
            complain(reader, "related", "has more places than this Warpglass can hold");
        if (role == WG_ROLE_LAUNCHED)
            drop_launch_frames(member(object, "stack"), member(entry, "stack"), finding);
    }
}

static void read_lint(struct reader *reader, json_t *object, struct wg_resolved_finding *finding)
{
    finding->object = get_text(reader, object, "object", NULL);
    finding->arch = get_text(reader, object, "arch", NULL);
    finding->bytes = get_number(reader, object, "bytes", INT64_MAX);
    finding->lines_heading = get_text(reader, object, "lines_heading", NULL);
    finding->lines = get_stack(reader, object, "lines");
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        bool is_figure = json_is_integer(json_object_iter_value(at)) && strcmp(key, "count") != 0 &&
                         strcmp(key, "bytes") != 0 && strcmp(key, "baseline_size") != 0;
        if (is_figure && count < WG_MOST_FIGURES)
            finding->figures[count++] =
                (struct wg_figure){key, get_number(reader, object, key, INT64_MAX)};
    }
}

static struct wg_resolved_finding read_finding(struct reader *reader, json_t *object)
{
    struct wg_resolved_finding finding = {.kind = get_kind(reader, object)};
    finding.message = need_text(reader, object, "message");
    finding.detail = get_text(reader, object, "detail", "");
    finding.kernel = get_text(reader, object, "kernel", "");
    finding.advice = get_text(reader, object, "advice", NULL);
    finding.count = member(object, "count") ? get_number(reader, object, "count", INT64_MAX) : 1;
    finding.launch = member(object, "thread") != NULL;
    get_coordinates(reader, object, "thread", finding.thread);
    get_coordinates(reader, object, "block", finding.block);
    finding.sass = get_sass(reader, object);
    finding.stack = get_stack(reader, object, "stack");
    read_related(reader, object, &finding);
    if (wg_kind_is_lint(finding.kind))
        read_lint(reader, object, &finding);
    return finding;
}

/* Gives the cause findings that fold to what was written. */
static void unfold(struct reader *reader, const json_t *object, struct wg_resolved_finding folded,
                   struct wg_cause *cause)
{
    uint64_t described = get_number(reader, object, "detail_count", INT64_MAX);
    if (described && described < folded.count) {
        struct wg_resolved_finding first = folded;
        first.count = described;
        wg_report_extend(reader->report, cause, &first);
        folded.count -= described;
    }
    const json_t *archs = get_array(reader, object, "archs", JSON_STRING);
    bool is_listed = false;
    for (size_t i = 0; folded.arch && i < json_array_size(archs); i++) {
        struct wg_resolved_finding one = folded;
        one.arch = text_at(reader, archs, i);
        bool is_described = strcmp(one.arch, folded.arch) == 0;
        one.bytes = is_described ? one.bytes : 0;
        is_listed |= is_described;
        wg_report_extend(reader->report, cause, &one);
    }
    if (!is_listed)
        wg_report_extend(reader->report, cause, &folded);
}

static enum wg_novelty get_novelty(struct reader *reader, const json_t *object)
{
    const char *name = get_text(reader, object, "baseline", "");
    for (enum wg_novelty novelty = WG_NEW; novelty <= WG_KNOWN; novelty++)
        if (strcmp(name, wg_novelty_name(novelty)) == 0)
            return novelty;
    return WG_NOT_COMPARED;
}

static void read_cause(struct reader *reader, json_t *object, bool is_suppressed)
{
    const char *fingerprint = need_text(reader, object, "fingerprint");
    if (!wg_is_fingerprint(fingerprint))
        complain(reader, "fingerprint", "must be twelve hexadecimal digits");
    struct wg_resolved_finding finding = read_finding(reader, object);
    if (reader->has_failed)
        return;
    struct wg_cause *cause = wg_report_cause(reader->report, fingerprint);
    unfold(reader, object, finding, cause);
    cause->novelty = get_novelty(reader, object);
    cause->size_before = get_number(reader, object, "baseline_size", INT64_MAX);
    cause->suppressed_by = is_suppressed ? need_text(reader, object, "suppressed_by") : NULL;
    get_names(reader, object, "runs", &cause->runs);
}

static void read_causes(struct reader *reader, const json_t *root, bool are_suppressed)
{
    const json_t *array =
        get_array(reader, root, are_suppressed ? "suppressed" : "findings", JSON_OBJECT);
    for (size_t i = 0; i < json_array_size(array) && !reader->has_failed; i++) {
        read_cause(reader, json_array_get(array, i), are_suppressed);
        if (reader->has_failed)
            wg_error_prefix(reader->err, "%sfinding %zu", are_suppressed ? "suppressed " : "",
                            i + 1);
    }
}

/* The report */

static void read_checks(struct reader *reader, const json_t *root)
{
    const json_t *checks = get_array(reader, root, "checks", JSON_STRING);
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const char *name = text_at(reader, checks, i);
        for (unsigned bit = 0; bit < WG_CHECK_COUNT; bit++)
            if (strcmp(name, wg_check_name(bit)) == 0)
                reader->report->checks |= 1u << bit;
        if (strcmp(name, "images") == 0 || strcmp(name, "code") == 0)
            WG_PUSH(&reader->report->lint_checks, name);
    }
}

static void read_coverage(struct reader *reader, const json_t *root)
{
    struct wg_report *report = reader->report;
    const json_t *unchecked = get_array(reader, root, "unchecked", JSON_OBJECT);
    for (size_t i = 0; i < json_array_size(unchecked); i++) {
        const json_t *entry = json_array_get(unchecked, i);
        const char *name = get_text(reader, entry, "name", "");
        wg_report_add_unchecked(report, name, get_text(reader, entry, "reason", ""));
    }
    const json_t *stops = get_array(reader, root, "stops", JSON_OBJECT);
    for (size_t i = 0; i < json_array_size(stops); i++) {
        const json_t *entry = json_array_get(stops, i);
        wg_report_add_stop(report, (struct wg_stop){need_text(reader, entry, "message"),
                                                    get_text(reader, entry, "kernel", ""),
                                                    get_stack(reader, entry, "stack")});
    }
    report->cut_short = get_text(reader, root, "cut_short", NULL);
    if (!get_flag(reader, root, "complete", true) && wg_report_is_complete(report))
        report->cut_short = "an unknown cause";
}

static void read_rules(struct reader *reader, const json_t *root)
{
    const json_t *rules = get_array(reader, root, "suppressions", JSON_OBJECT);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *entry = json_array_get(rules, i);
        wg_report_add_rule(reader->report,
                           (struct wg_rule){need_text(reader, entry, "place"),
                                            need_text(reader, entry, "rule"),
                                            get_flag(reader, entry, "used", false)});
    }
}

static void read_source_sizes(struct reader *reader, const json_t *root)
{
    json_t *sizes = json_object_get(root, "source_sizes");
    for (void *at = json_object_iter(sizes); at; at = json_object_iter_next(sizes, at)) {
        const char *file = json_object_iter_key(at);
        wg_source_note_size(wg_source_path_now(&reader->report->arena, file),
                            get_number(reader, sizes, file, INT64_MAX));
    }
}

static enum wg_status read_root(const json_t *root, struct wg_error *err, struct wg_report *report)
{
    struct reader reader = {report, err, false};
    report->status = (int)get_number(&reader, root, "status", 255);
    report->launches = get_number(&reader, root, "launches", INT64_MAX);
    report->files = json_incref(get_array(&reader, root, "files", JSON_OBJECT));
    get_names(&reader, root, "runs", &report->runs);
    read_checks(&reader, root);
    read_coverage(&reader, root);
    read_rules(&reader, root);
    read_source_sizes(&reader, root);
    read_causes(&reader, root, false);
    read_causes(&reader, root, true);
    return reader.has_failed ? WG_MALFORMED : WG_OK;
}

enum wg_status wg_report_read(const char *path, struct wg_error *err, struct wg_report *out)
{
    json_t *root = NULL;
    enum wg_status status = wg_stored_report(path, err, &root);
    if (status == WG_OK)
        status = read_root(root, err, out);
    if (status != WG_OK)
        wg_error_prefix(err, "%s", path);
    json_decref(root);
    return status;
}
