/* What a run or `lint` came to. Zero is the empty report; what it points to lives in its arena. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "report/finding.h"
#include "report/json_tree.h"

/* Reasons why a kernel, and why a check, is among the unchecked. */
#define WG_NOT_SELECTED "not selected by -k"
#define WG_ONLY_ON_CPU "only a run without --gpu has this check"

enum {
    WG_FINGERPRINT_LENGTH = 12
};

typedef WG_ARRAY(const char *) wg_names;

/* How a cause compares with a baseline. */
enum wg_novelty {
    WG_NOT_COMPARED,
    WG_NEW,
    WG_GROWN,
    WG_KNOWN,
};

/* The findings of one cause. */
struct wg_cause {
    WG_ARRAY(const struct wg_resolved_finding *) findings;
    char fingerprint[WG_FINGERPRINT_LENGTH + 1];
    enum wg_novelty novelty;
    uint64_t size_before;      /* in the baseline: its bytes, or else its count */
    const char *suppressed_by; /* the place of a rule, or NULL */
    wg_names runs;             /* those of a merged report that have it */
};

/* Something that Warpglass could not go on with. */
struct wg_stop {
    const char *message;
    const char *kernel; /* or "" */
    struct wg_stack stack;
};

struct wg_unchecked {
    const char *name; /* of a kernel; or "a process", "leaks" */
    const char *reason;
};

/* A line of a suppression file. */
struct wg_rule {
    const char *place, *text;
    bool is_used;
};

struct wg_report {
    unsigned checks; /* a set of enum wg_check */
    uint64_t launches;
    int status;            /* the program's own, as a shell gives it */
    const char *cut_short; /* by what, other than a stop; or NULL */
    unsigned scope;        /* only findings that are added under one value of it fold */
    WG_ARRAY(struct wg_cause *) causes;
    WG_ARRAY(struct wg_stop) stops;
    WG_ARRAY(struct wg_unchecked) unchecked;
    WG_ARRAY(struct wg_rule) rules;
    wg_names runs; /* the files that it was merged from */

    /* From `lint` alone. */
    wg_names lint_checks;
    json_t *files; /* where each runs; or NULL */

    struct wg_arena arena;
    struct wg_map causes_by_key, causes_by_fingerprint, unchecked_by_key, rules_by_key;
};

void wg_report_clear(struct wg_report *report);

/* Borrows the finding, which its owner may bring up to date. */
void wg_report_add(struct wg_report *report, const struct wg_resolved_finding *finding);
void wg_report_add_copy(struct wg_report *report, const struct wg_resolved_finding *finding);

/* The cause with that fingerprint. If it is new, it must be extended before the report is used. */
struct wg_cause *wg_report_cause(struct wg_report *report, const char *fingerprint);

/* Adds a copy of a finding that was folded before, so that its count adds to the cause's. */
void wg_report_extend(struct wg_report *report, struct wg_cause *cause,
                      const struct wg_resolved_finding *finding);

/* These three leave out a repeat. The first says whether the stop was new. */
bool wg_report_add_stop(struct wg_report *report, struct wg_stop stop);
void wg_report_add_unchecked(struct wg_report *report, const char *name, const char *reason);
void wg_report_add_rule(struct wg_report *report, struct wg_rule rule);

/* Of the causes that are not excused. */
size_t wg_report_count(const struct wg_report *report, enum wg_severity severity);
bool wg_report_is_complete(const struct wg_report *report);

/* Whether it is about files alone, and no run. */
bool wg_report_is_lint(const struct wg_report *report);

/* Whether it is suppressed, or a baseline knows it. */
bool wg_cause_is_excused(const struct wg_cause *cause);

/* "new", "grown" or "known"; NULL if it was not compared. */
const char *wg_novelty_name(enum wg_novelty novelty);

/* The earliest of the cause's findings, with the count of them all; from `lint`, the largest. */
struct wg_resolved_finding wg_cause_fold(const struct wg_cause *cause);

/* The `nth` of the architectures that its findings name, from 0; NULL after the last. */
const char *wg_cause_arch(const struct wg_cause *cause, size_t nth);
