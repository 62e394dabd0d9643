#include "launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the launcher changes for itself, and the program must find as it was. */
struct inheritance {
    pid_t launcher;
    sigset_t mask;
    struct sigaction on_child;
};

static int take_signals(struct inheritance *out)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t taken;
    sigemptyset(&taken);
    for (size_t i = 0; i < WG_COUNT(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&taken, passed_on[i]);
    }
    sigaddset(&taken, SIGCHLD);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &out->on_child);

    sigprocmask(SIG_BLOCK, &taken, &out->mask);
    return signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Returns only if exec fails. */
static void become_program(const struct wg_executable *executable, char *const *arguments,
                           const struct inheritance *inheritance)
{
    /* Whoever kills the launcher outright means to end the program too. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != inheritance->launcher)
        return;
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    /* execvp hands whatever the kernel does not know to the shell. */
    (executable->needs_shell ? execvp : execv)(executable->path.data, arguments);
}

/* Gives the errno of a failed exec, or 0: a successful one closes the pipe. */
static int await_exec(pid_t child, int pipe)
{
    int cause = 0;
    if (TEMP_FAILURE_RETRY(read(pipe, &cause, sizeof cause)) > 0)
        waitpid(child, NULL, 0);
    return cause;
}

enum wg_status wg_child_start(const struct wg_executable *executable, char *const *arguments,
                              struct wg_error *err, struct wg_child *out)
{
    struct inheritance inheritance = {.launcher = getpid()};
    *out = (struct wg_child){.signals = take_signals(&inheritance)};
    int ends[2];
    if (out->signals < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return wg_fail(err, WG_SYSTEM, "cannot start %s: %s", arguments[0], strerror(errno));

    out->id = fork();
    if (out->id == 0) {
        become_program(executable, arguments, &inheritance);
        _exit(write(ends[1], &errno, sizeof errno) > 0);
    }
    int cause = errno;
    close(ends[1]);
    if (out->id > 0)
        cause = await_exec(out->id, ends[0]);
    close(ends[0]);

    if (out->id < 0)
        return wg_fail(err, WG_SYSTEM, "cannot start %s: %s", arguments[0], strerror(cause));
    if (cause == ENOENT)
        return wg_fail(err, WG_NOT_FOUND, "%s: its interpreter was not found", arguments[0]);
    return cause ? wg_fail(err, WG_MALFORMED, "%s: %s", arguments[0], strerror(cause)) : WG_OK;
}

static void pass_on(struct wg_child *child, const struct signalfd_siginfo *received)
{
    int number = (int)received->ssi_signo;
    if (number != SIGUSR1 && number != SIGUSR2)
        child->interruption = number;
    child->ctrl_c_count += number == SIGINT;
    /* The terminal's keys have reached the whole group already. */
    bool is_from_key = received->ssi_code == SI_KERNEL && number != SIGHUP;
    if (!is_from_key || getpgid(child->id) != getpgrp())
        kill(child->id, number);
}

void wg_child_attend(struct wg_child *child)
{
    struct signalfd_siginfo received;
    while (read(child->signals, &received, sizeof received) == sizeof received)
        if (received.ssi_signo != SIGCHLD)
            pass_on(child, &received);

    /* The others are orphans that we have adopted. */
    int status;
    pid_t ended;
    do
        ended = waitpid(-1, &status, WNOHANG);
    while (ended > 0 && ended != child->id);
    if (ended != child->id)
        return;
    child->has_ended = true;
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->fatal_signal ? 128 + child->fatal_signal : WEXITSTATUS(status);
}
