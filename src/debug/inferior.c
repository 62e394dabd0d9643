#include "debug/inferior.h"

#include "base/source_path.h"
#include "events/talk.h"
#include "launch/orphans.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int launch(const struct wg_run_request *request, uint64_t token, const int *streams)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, token);
    setenv(WG_DEBUGGER_VARIABLE, text, true);
    wg_source_path_export_moves();
    /* Ctrl-C reaches the whole group, and is meant for the debugger alone. */
    signal(SIGINT, SIG_IGN);
    for (int i = STDIN_FILENO; streams && i <= STDERR_FILENO; i++)
        dup2(streams[i], i);
    struct wg_error err;
    struct wg_report report;
    struct wg_run_request debugged = *request;
    debugged.is_debugged = true;
    if (wg_run_program(&debugged, &err, &report) == WG_OK)
        return report.status;
    fprintf(stderr, "warpglass: %s\n", err.message);
    return WG_EXIT_CANNOT_GO_ON;
}

enum wg_status wg_inferior_start(const struct wg_run_request *request, uint64_t token,
                                 const int *streams, struct wg_error *err, struct wg_inferior *out)
{
    int ends[2];
    pid_t self = getpid();
    wg_orphans_adopt();
    if (pipe2(ends, O_CLOEXEC) != 0)
        return wg_fail(err, WG_SYSTEM, "cannot start the program: %s", strerror(errno));
    pid_t launcher = fork();
    if (launcher == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(getppid() == self ? launch(request, token, streams) : WG_EXIT_CANNOT_GO_ON);
    }
    int cause = errno;
    close(ends[1]);
    if (launcher < 0) {
        close(ends[0]);
        return wg_fail(err, WG_SYSTEM, "cannot start the program: %s", strerror(cause));
    }
    *out = (struct wg_inferior){launcher, ends[0]};
    return WG_OK;
}

int wg_inferior_end(struct wg_inferior *inferior)
{
    int status = 0;
    if (!inferior->launcher)
        return status;
    kill(inferior->launcher, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(inferior->launcher, &status, 0));
    wg_orphans_kill_all();
    close(inferior->lifeline);
    *inferior = (struct wg_inferior){0};
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
