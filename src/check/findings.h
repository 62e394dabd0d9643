/*
 * The findings of a process. One cause makes one finding, however many threads hit it: reports of
 * one kind, from one source line and call stack, about memory from one place, are folded and
 * counted here, before they go to the launcher. Thread-safe.
 */
#pragma once

#include "device/observer.h"

/* See struct wg_finding_event. The text is copied, and NULL stands for "". */
struct wg_finding {
    const struct wg_origin *origin;
    const struct wg_origin *met_by; /* who is running as it is found, if that is another */
    const char *message, *detail, *variable;
    const struct wg_trace *allocated, *freed;
    struct wg_other_event others[WG_MOST_OTHERS];
    size_t other_count;
    const char *advice;    /* a constant */
    struct wg_facts facts; /* its error and the error's text are constants */
    enum wg_kind kind;

    /* Only with an origin on the host: */
    uint32_t module;
    const char *kernel;
    uint64_t count; /* 0 means 1 */
};

struct wg_findings *wg_findings_create(void);
void wg_findings_add(struct wg_findings *findings, const struct wg_finding *finding);

/* Has `listen` called after each report from a kernel. `id` is that of its finding. */
void wg_findings_listen(struct wg_findings *findings,
                        void (*listen)(struct wg_findings *findings,
                                       const struct wg_finding *finding, uint32_t id));

/* Has the launcher print a finding now, and not when its launch ends. */
void wg_findings_show(struct wg_findings *findings, uint32_t id);

/* Settles a launch's findings when it ends. */
struct wg_observer wg_findings_observer(struct wg_findings *findings);
