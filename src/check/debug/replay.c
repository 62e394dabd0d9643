#include "check/debug/replay.h"

#include "base/clock.h"
#include "base/map.h"
#include "check/debug/descriptor.h"
#include "events/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* before Linux 5.14 it fails, which only costs time */
#endif

/* How a replay exits. Anything else is a failure. */
enum {
    REACHED_END = 70,
    WANTS_ANOTHER,
    DIVERGED,
};

enum {
    LEAST_UNSHARED = 1 << 20
};

/* To the keeper: to unshare the storage, or with none, to start a replay. */
struct request {
    uint8_t *storage;
    uint64_t size;
};

static struct wg_goal *next_goal; /* shared by all the copies */
static pid_t keeper;
static struct wg_descriptor keeper_line;
static bool is_replay;
static pthread_mutex_t unsharing = PTHREAD_MUTEX_INITIALIZER;
static struct wg_map unshared; /* by storage */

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

/* Whether the last replay came to the end of the launch. In each replay it returns at once. */
static bool run_replays(void)
{
    pid_t self = getpid();
    int status;
    do {
        pid_t replay = fork();
        is_replay = replay == 0;
        if (is_replay) {
            die_with(self);
            return false;
        }
        if (replay < 0 || waitpid(replay, &status, 0) != replay)
            _exit(DIVERGED);
    } while (WIFEXITED(status) && WEXITSTATUS(status) == WANTS_ANOTHER);
    return WIFEXITED(status) && WEXITSTATUS(status) == REACHED_END;
}

/* Returns only in a replay. */
static void keep(int line)
{
    for (struct request request;
         TEMP_FAILURE_RETRY(read(line, &request, sizeof request)) == sizeof request;) {
        bool is_done = request.storage
                           ? madvise(request.storage, request.size, MADV_POPULATE_WRITE) == 0
                           : run_replays();
        if (is_replay)
            return;
        send(line, &is_done, sizeof is_done, MSG_NOSIGNAL);
    }
    _exit(DIVERGED);
}

static bool ask_keeper(struct request request)
{
    bool is_done = false;
    return wg_descriptor_is_ours(&keeper_line) &&
           send(keeper_line.number, &request, sizeof request, MSG_NOSIGNAL) == sizeof request &&
           TEMP_FAILURE_RETRY(read(keeper_line.number, &is_done, sizeof is_done)) > 0 && is_done;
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
    /* A fork takes long enough for another thread to close them. */
    struct wg_descriptor lines[] = {wg_descriptor_adopt(ends[0]), wg_descriptor_adopt(ends[1])};
    keeper = fork();
    wg_descriptor_close(&lines[keeper != 0]);
    keeper_line = lines[keeper == 0];
    if (keeper != 0)
        return false;
    die_with(self);
    withdraw();
    if (!wg_descriptor_is_ours(&keeper_line))
        _exit(DIVERGED);
    keep(keeper_line.number);
    *goal = *next_goal;
    return true;
}

uint64_t wg_replay_unshare(uint8_t *storage, uint64_t size)
{
    if (keeper <= 0 || size < LEAST_UNSHARED)
        return 0;
    pthread_mutex_lock(&unsharing);
    uint64_t started = wg_monotonic_ns();
    void **slot = wg_map_slot(&unshared, &storage, sizeof storage);
    if (!*slot)
        ask_keeper((struct request){storage, size});
    *slot = storage;
    pthread_mutex_unlock(&unsharing);
    return wg_monotonic_ns() - started;
}

bool wg_replay_is_recorded(void)
{
    return is_replay || (keeper > 0 && wg_descriptor_is_ours(&keeper_line));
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
    return ask_keeper((struct request){0});
}

void wg_replay_discard(void)
{
    if (is_replay)
        _exit(DIVERGED);
    wg_descriptor_close(&keeper_line);
    if (keeper > 0 && kill(keeper, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(keeper, NULL, 0));
    wg_map_clear(&unshared);
    keeper = 0;
}

void wg_replay_end(bool is_expected)
{
    if (is_replay && is_expected)
        _exit(REACHED_END);
    wg_replay_discard();
}
