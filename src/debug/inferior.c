#include "debug/inferior.h"

#include "events/talk.h"

#include <dirent.h>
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
    /* Ctrl-C reaches the whole group, and is meant for the debugger alone. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_DFL);
    for (int i = STDIN_FILENO; streams && i <= STDERR_FILENO; i++)
        dup2(streams[i], i);
    struct wg_error err;
    struct wg_report report;
    if (wg_run_program(request, &err, &report) == WG_OK)
        return report.status;
    fprintf(stderr, "warpglass: %s\n", err.message);
    return WG_EXIT_CANNOT_GO_ON;
}

enum wg_status wg_inferior_start(const struct wg_run_request *request, uint64_t token,
                                 const int *streams, struct wg_error *err, struct wg_inferior *out)
{
    int ends[2];
    pid_t self = getpid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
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

static pid_t parent_of(pid_t process)
{
    char text[512] = "";
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[WG_MAX(length, 0)] = '\0';
    /* Its name, which may hold anything, is followed by its state and then its parent. */
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && name_end[2] ? (pid_t)strtol(name_end + 3, NULL, 10) : 0;
}

/* We are the subreaper, so the children of each that dies become ours. */
static bool end_children(void)
{
    DIR *processes = opendir("/proc");
    bool has_found = false;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(process) == getpid() && kill(process, SIGKILL) == 0)
            has_found |= TEMP_FAILURE_RETRY(waitpid(process, NULL, 0)) == process;
    }
    if (processes)
        closedir(processes);
    return has_found;
}

int wg_inferior_end(struct wg_inferior *inferior)
{
    int status = 0;
    if (!inferior->launcher)
        return status;
    kill(inferior->launcher, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(inferior->launcher, &status, 0));
    while (waitpid(-1, NULL, WNOHANG) >= 0 && end_children())
        continue;
    close(inferior->lifeline);
    *inferior = (struct wg_inferior){0};
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
