#include "cli/reporting.h"

#include "base/output.h"
#include "base/spelling.h"
#include "report/baseline.h"
#include "report/html.h"
#include "report/json.h"
#include "report/sarif.h"
#include "report/text.h"

#include <stdlib.h>
#include <unistd.h>

static const struct format {
    const char *ending;
    void (*render)(const struct wg_report *report, struct wg_text *out);
} formats[] = {{".html", wg_report_html},
               {".json", wg_report_json},
               {".sarif", wg_report_sarif},
               {".txt", wg_report_text}};

struct wg_report_file {
    struct wg_text path;
    const struct format *format;
    struct wg_draft draft;
};

static enum wg_status add_check(struct wg_view name, struct wg_error *err, unsigned *checks)
{
    if (wg_view_is(name, "default") || wg_view_is(name, "all")) {
        *checks |= WG_EVERY_CHECK;
        return WG_OK;
    }
    for (unsigned bit = 0; bit < WG_CHECK_COUNT; bit++) {
        if (wg_view_is(name, wg_check_name(bit))) {
            *checks |= 1u << bit;
            return WG_OK;
        }
    }
    if (wg_view_is(name, "none"))
        return WG_OK;
    static const char choices[] = "memory, leak, api, init, race, sync, printf, default, all, none";
    return wg_fail(err, WG_USAGE, "unknown check '%.*s'%s; choose from %s", WG_VIEW_ARGS(name),
                   wg_hint_among(name, choices, "").text, choices);
}

static enum wg_status plan_checks(const char *list, struct wg_error *err, unsigned *checks)
{
    for (const char *name = list ? list : "default";; name++) {
        size_t length = strcspn(name, ",");
        WG_TRY(add_check((struct wg_view){name, length}, err, checks));
        name += length;
        if (!*name)
            return WG_OK;
    }
}

enum wg_status wg_argument_settings(const struct wg_arguments *arguments, struct wg_error *err,
                                    struct wg_settings *out)
{
    const struct wg_gpu *gpu = NULL;
    WG_TRY(wg_argument_gpu(arguments, err, &gpu));
    out->sm = gpu ? gpu->sm : 0;
    WG_TRY(wg_argument_threads(arguments, err, &out->threads));
    WG_TRY(wg_argument_number(arguments, "--seed", 0, UINT32_MAX - 1, err, &out->seed));
    out->seed += wg_argument(arguments, "--seed", 0) != NULL;
    return plan_checks(wg_argument(arguments, "--check", 0), err, &out->checks);
}

enum wg_status wg_argument_excuses(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct wg_excuses *out)
{
    const char *path;
    for (size_t i = 0; (path = wg_argument(arguments, "--suppress", i)); i++)
        WG_TRY(wg_suppressions_read(&out->suppressions, path, err));
    path = wg_argument(arguments, "--baseline", 0);
    return path ? wg_baseline_read(path, err, &out->baseline) : WG_OK;
}

static enum wg_status plan_file(const char *pattern, struct wg_error *err,
                                struct wg_report_file *out)
{
    WG_TRY(wg_output_expand(pattern, getpid(), err, &out->path));
    const char *path = wg_text_string(&out->path), *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < WG_COUNT(formats); i++)
        if (strcmp(ending, formats[i].ending) == 0)
            out->format = &formats[i];
    if (!out->format)
        return wg_fail(err, WG_USAGE, "-o %s: the name must end in .html, .json, .sarif or .txt",
                       path);
    return wg_output_probe(path, err);
}

enum wg_status wg_report_files_plan(wg_report_files *files, const struct wg_arguments *arguments,
                                    struct wg_error *err)
{
    const char *pattern;
    for (size_t i = 0; (pattern = wg_argument(arguments, "-o", i)); i++) {
        WG_PUSH(files, (struct wg_report_file){0});
        WG_TRY(plan_file(pattern, err, &files->items[i]));
    }
    return WG_OK;
}

static enum wg_status write_file(struct wg_report_file *file, const struct wg_report *report,
                                 struct wg_error *err)
{
    struct wg_text text = {0};
    file->format->render(report, &text);
    enum wg_status status = wg_output_write(file->path.data, wg_view_of(text.data), err);
    if (status != WG_OK)
        wg_draft_withdraw(&file->draft, file->path.data);
    wg_text_clear(&text);
    return status;
}

bool wg_report_files_write(const wg_report_files *files, const struct wg_report *report)
{
    bool wrote_all = true;
    for (size_t i = 0; i < files->count; i++) {
        struct wg_error err;
        if (write_file(&files->items[i], report, &err) != WG_OK) {
            wg_complain(err.message);
            wrote_all = false;
        }
    }
    return wrote_all;
}

void wg_report_files_draft(const wg_report_files *files, const struct wg_report *draft)
{
    for (size_t i = 0; i < files->count; i++) {
        struct wg_report_file *file = &files->items[i];
        struct wg_text text = {0};
        file->format->render(draft, &text);
        wg_draft_write(&file->draft, file->path.data, wg_view_of(text.data));
        wg_text_clear(&text);
    }
}

void wg_report_files_clear(wg_report_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        wg_text_clear(&files->items[i].path);
        wg_draft_clear(&files->items[i].draft);
    }
    free(files->items);
    *files = (wg_report_files){0};
}

/* Leaks and the CPU's own checks are no kernel's: they are left out of many a sound run. */
static const struct wg_unchecked *find_unchecked(const struct wg_report *report)
{
    for (size_t i = 0; i < report->unchecked.count; i++) {
        const struct wg_unchecked *entry = &report->unchecked.items[i];
        bool is_leaks =
            strcmp(entry->name, "leaks") == 0 && strcmp(entry->reason, WG_NOT_SELECTED) != 0;
        if (!is_leaks && strcmp(entry->reason, WG_ONLY_ON_CPU) != 0)
            return entry;
    }
    return NULL;
}

bool wg_require_checked(const struct wg_report *report)
{
    const struct wg_unchecked *unchecked = find_unchecked(report);
    struct wg_error flaw;
    if (unchecked)
        wg_error_set(&flaw, "%s went unchecked (%s)", unchecked->name, unchecked->reason);
    else if (!report->launches)
        wg_error_set(&flaw, "no kernel ran");
    else if (!report->checks)
        wg_error_set(&flaw, "the checks were off");
    else
        return true;
    wg_error_prefix(&flaw, "--require-checked fails");
    wg_complain(flaw.message);
    return false;
}
