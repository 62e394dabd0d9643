/* A stored report, which may also be a baseline: what we write of one, we can read. */
#include "fuzz.h"

#include "report/baseline.h"
#include "report/json.h"
#include "report/read.h"

static void write_and_read(const struct wg_report *report)
{
    struct wg_error err = {""};
    struct wg_report again = {0};
    struct wg_text json = {0};
    wg_report_json(report, &json);
    REQUIRE(wg_report_read(file_of(json.data, json.length), &err, &again) == WG_OK);
    REQUIRE(again.causes.count == report->causes.count && again.launches == report->launches);
    REQUIRE(wg_report_is_complete(&again) == wg_report_is_complete(report));
    wg_text_clear(&json);
    wg_report_clear(&again);
}

void fuzz_report(struct wg_bytes input)
{
    struct wg_error err = {""};
    struct wg_report report = {0};
    json_t *baseline = NULL;
    const char *path = file_of(input.data, input.size);
    if (is_accepted(wg_report_read(path, &err, &report), &err)) {
        is_accepted(wg_baseline_read(path, &err, &baseline), &err);
        for (size_t i = 0; baseline && i < report.causes.count; i++)
            wg_baseline_compare(baseline, report.causes.items[i]);
        write_and_read(&report);
    }
    json_decref(baseline);
    wg_report_clear(&report);
}
