#include "launch/launch.h"

#include "launch/child.h"
#include "launch/deadline.h"
#include "launch/environment.h"
#include "launch/listener.h"
#include "launch/orphans.h"
#include "launch/probe.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* If a standard stream is closed, none of our sockets may take its number and receive our text. */
static void cover_closed_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

/* Each process of the run takes a descriptor. The program has started, and keeps its own limit. */
static void allow_many_connections(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Returns whether the time ran out. `had_kernel`: one was running at that time, or at a Ctrl-C. */
static bool await_end(struct wg_child *child, struct wg_listener *listener,
                      const struct wg_collector *collector, const struct wg_run_request *request,
                      bool *had_kernel)
{
    struct wg_shared_page *page = wg_listener_page(listener);
    struct wg_deadline deadline = wg_deadline_after(request->timeout);
    struct wg_status_line line =
        wg_status_line_start(request->shows_progress && !request->is_on_gpu);
    while (!child->has_ended) {
        /* As unsigned, -1 is the longest. */
        unsigned until_deadline = (unsigned)wg_deadline_attend(&deadline, child->id, page);
        unsigned until_line =
            (unsigned)wg_status_line_attend(&line, wg_collector_progress(collector), page);
        if (wg_listener_serve(listener, child->signals, (int)WG_MIN(until_deadline, until_line)))
            wg_child_attend(child);
        if (page->ctrl_c_count != child->ctrl_c_count || page->is_time_up)
            *had_kernel |= page->running_kernels > 0;
        page->ctrl_c_count = child->ctrl_c_count;
    }
    wg_status_line_end(&line);
    *had_kernel |= page->has_stopped_kernel;
    return page->is_time_up;
}

/* A run that was cut short leaves nothing running. After any other, a daemon is meant to stay. */
static void attend_to_orphans(struct wg_listener *listener, struct wg_collector *collector,
                              bool is_cut_short)
{
    if (is_cut_short) {
        wg_orphans_end(SIGTERM);
        wg_listener_kill_peers(listener);
    } else if (wg_orphans_have_kernels()) {
        wg_collector_miss(collector, WG_OUTLIVED);
    }
}

static void follow(struct wg_child *child, struct wg_listener *listener,
                   struct wg_collector *collector, const struct wg_run_request *request,
                   struct wg_report *report)
{
    allow_many_connections();
    unsigned timeout = request->timeout;
    /* We cannot tell whether a GPU is busy. */
    bool had_kernel = request->is_on_gpu,
         is_time_up = await_end(child, listener, collector, request, &had_kernel);
    close(child->signals);

    report->status = child->status;
    const char *idle = had_kernel ? "" : ", while no kernel was running";
    int signal = child->fatal_signal ? child->fatal_signal : child->interruption;
    if (is_time_up) {
        /* A program that bows out politely has not passed. */
        report->status = child->status ? child->status : 128 + SIGTERM;
        report->cut_short = wg_arena_printf(&report->arena, "--timeout %u%s", timeout, idle);
    } else if (signal) {
        report->cut_short = wg_arena_printf(&report->arena, "signal %d (%s)%s", signal,
                                            strsignal(signal), child->ctrl_c_count ? idle : "");
    }
    if (!request->is_debugged)
        attend_to_orphans(listener, collector, is_time_up || signal);
    wg_listener_finish(listener);
}

static enum wg_status run_executable(const struct wg_run_request *request,
                                     const struct wg_executable *executable,
                                     struct wg_collector *collector, struct wg_error *err,
                                     struct wg_report *report)
{
    struct wg_invitation invitation = {.settings = request->settings};
    invitation.settings.checks = report->checks;
    struct wg_listener *listener;
    WG_TRY(wg_listener_create(collector, &invitation, err, &listener));

    struct wg_child child;
    enum wg_status status = wg_environment_prepare(&invitation, request, err);
    if (status == WG_OK) {
        wg_collector_save(collector, 0);
        wg_orphans_adopt();
        status = wg_child_start(executable, request->arguments, err, &child);
    }
    if (status == WG_OK)
        follow(&child, listener, collector, request, report);
    else if (request->save)
        request->save(
            &(struct wg_report){.checks = report->checks, .cut_short = "a failure to start"},
            request->context);
    wg_listener_destroy(listener);
    return status;
}

static void drop_cpu_checks(struct wg_report *report)
{
    for (unsigned bit = 0; bit < WG_CHECK_COUNT; bit++)
        if ((report->checks & ~WG_GPU_CHECKS) >> bit & 1)
            wg_report_add_unchecked(report, wg_check_name(bit), WG_ONLY_ON_CPU);
    report->checks &= WG_GPU_CHECKS;
}

enum wg_status wg_run_program(const struct wg_run_request *request, struct wg_error *err,
                              struct wg_report *out)
{
    *out = (struct wg_report){.checks = request->settings.checks};
    cover_closed_streams();
    struct wg_executable executable;
    enum wg_status status = wg_executable_find(request->arguments[0], err, &executable);
    if (status == WG_OK && request->is_on_gpu) {
        status = wg_probe_gpu(err);
        drop_cpu_checks(out);
    }
    if (status == WG_OK) {
        struct wg_collector *collector = wg_collector_create(out, request);
        status = run_executable(request, &executable, collector, err, out);
        wg_collector_destroy(collector);
    }
    wg_text_clear(&executable.path);
    return status;
}
