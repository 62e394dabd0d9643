/* Running a program under our library, from its start to its report. */
#pragma once

#include "base/error.h"
#include "events/settings.h"
#include "launch/front.h"
#include "report/excuses.h"
#include "report/profile/profile.h"
#include "report/timeline.h"

struct wg_run_request {
    char *const *arguments;        /* the program first; ends with NULL */
    const char *const *selections; /* the texts of -k; ends with NULL */
    struct wg_settings settings;
    bool is_on_gpu;
    bool is_debugged; /* so the debugger, which keeps copies of processes, ends what is left */
    struct wg_timeline *timeline; /* if set, launches are timed into it, and there is no summary */
    struct wg_profile *profile;   /* likewise, for counts; it borrows from the report */
    bool stops_caching;           /* by the allocators of frameworks */
    bool shows_progress;          /* of a long run on the CPU, if there is a terminal */
    unsigned timeout;             /* in seconds; 0 is none */
    const struct wg_front *front; /* or NULL */
    const struct wg_excuses *excuses; /* or NULL */
    /* If set, it gets the report so far: before the program starts, and as findings come. */
    void (*save)(const struct wg_report *draft, const void *context);
    const void *context;
};

/*
 * Prints findings and the summary to standard error. It takes over this process's environment and
 * signals for good. It fails only if the program never started: with WG_NOT_FOUND if there is no
 * such program, WG_MALFORMED if it cannot be executed, and otherwise for reasons of our own.
 */
enum wg_status wg_run_program(const struct wg_run_request *request, struct wg_error *err,
                              struct wg_report *out);
