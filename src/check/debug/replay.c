#include "check/debug/replay.h"

#include "events/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How a replay exits. Anything else is a failure. */
enum {
    REACHED_END = 70,
    WANTS_ANOTHER,
    DIVERGED,
};

static struct wg_goal *next_goal; /* shared by all the copies */
static pid_t keeper;
static int keeper_line = -1;
static bool is_replay;

static void die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(DIVERGED);
}

/* What the program would print, or do on a signal, the real process does. */
static void withdraw(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    wg_channel_fall_silent();
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

/* Returns only in a replay. */
static void keep(int line)
{
    pid_t self = getpid();
    for (char request; TEMP_FAILURE_RETRY(read(line, &request, 1)) == 1;) {
        int status;
        do {
            pid_t replay = fork();
            if (replay == 0) {
                die_with(self);
                return;
            }
            if (replay < 0 || waitpid(replay, &status, 0) != replay)
                _exit(DIVERGED);
        } while (WIFEXITED(status) && WEXITSTATUS(status) == WANTS_ANOTHER);
        bool has_ended = WIFEXITED(status) && WEXITSTATUS(status) == REACHED_END;
        send(line, &has_ended, sizeof has_ended, MSG_NOSIGNAL);
    }
    _exit(DIVERGED);
}

bool wg_replay_record(struct wg_goal *goal)
{
    int ends[2];
    pid_t self = getpid();
    if (!next_goal)
        next_goal = mmap(NULL, sizeof *next_goal, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (next_goal == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    keeper = fork();
    close(ends[keeper != 0]);
    keeper_line = ends[keeper == 0];
    if (keeper != 0)
        return false;
    die_with(self);
    withdraw();
    keep(keeper_line);
    is_replay = true;
    *goal = *next_goal;
    return true;
}

bool wg_replay_is_recorded(void)
{
    return is_replay || keeper > 0;
}

bool wg_replay_is_this_process(void)
{
    return is_replay;
}

bool wg_replay_travel(const struct wg_goal *goal)
{
    *next_goal = *goal;
    if (is_replay)
        _exit(WANTS_ANOTHER);
    bool has_ended = false;
    return send(keeper_line, "", 1, MSG_NOSIGNAL) == 1 &&
           TEMP_FAILURE_RETRY(read(keeper_line, &has_ended, sizeof has_ended)) > 0 && has_ended;
}

void wg_replay_end(bool is_expected)
{
    if (is_replay)
        _exit(is_expected ? REACHED_END : DIVERGED);
    if (keeper_line >= 0)
        close(keeper_line);
    if (keeper > 0 && kill(keeper, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(keeper, NULL, 0));
    keeper_line = -1;
    keeper = 0;
}
