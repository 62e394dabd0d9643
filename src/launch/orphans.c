#include "launch/orphans.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "binary/gpu_code.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 2000, /* before SIGKILL, and as long after it */
    POLL_MS = 10,
};

typedef WG_ARRAY(pid_t) process_array;

/* Those that we had before the run, such as the `tee` of a shell's `2> >(tee log)`. */
static process_array earlier_children;

struct proc_path {
    char text[40];
};

static struct proc_path proc_path(pid_t process, const char *name)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", process, name);
    return path;
}

/* Reaps those that have ended. */
static bool has_children(void)
{
    pid_t reaped;
    do
        reaped = waitpid(-1, NULL, WNOHANG);
    while (reaped > 0);
    return reaped == 0;
}

static bool is_child(pid_t process)
{
    siginfo_t ignored;
    return process > 0 && waitid(P_PID, (id_t)process, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool is_earlier(pid_t process)
{
    for (size_t i = 0; i < earlier_children.count; i++)
        if (earlier_children.items[i] == process)
            return true;
    return false;
}

/* The id of a child stays its own until we reap it, so a signal cannot reach a stranger. */
static process_array list_children(void)
{
    process_array children = {0};
    DIR *processes = has_children() ? opendir("/proc") : NULL;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (is_child(process) && !is_earlier(process))
            WG_PUSH(&children, process);
    }
    if (processes)
        closedir(processes);
    return children;
}

static bool has_kernels(pid_t process)
{
    struct wg_error ignored;
    struct wg_gpu_code code = {0};
    bool has_code = wg_gpu_code_open(proc_path(process, "exe").text, &ignored, &code) == WG_OK;
    wg_gpu_code_clear(&code);
    return has_code;
}

void wg_orphans_adopt(void)
{
    static bool has_adopted;
    if (!has_adopted)
        earlier_children = list_children();
    has_adopted = true;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool wg_orphans_have_kernels(void)
{
    process_array children = list_children();
    bool is_found = false;
    for (size_t i = 0; i < children.count && !is_found; i++)
        is_found = has_kernels(children.items[i]);
    free(children.items);
    return is_found;
}

/* Gives whether any are left. `told` has those that have had the signal. */
static bool signal_orphans(int signal, struct wg_map *told)
{
    process_array children = list_children();
    bool is_any_left = false;
    for (size_t i = 0; i < children.count; i++) {
        pid_t child = children.items[i];
        void **was_told = wg_map_slot(told, &child, sizeof child);
        bool is_new = !*was_told && (getsid(child) == getsid(0) || has_kernels(child));
        if ((is_new || (*was_told && signal == SIGKILL)) && kill(child, signal) == 0)
            *was_told = told;
        is_any_left |= *was_told != NULL;
    }
    free(children.items);
    return is_any_left;
}

void wg_orphans_end(int signal)
{
    struct wg_map told = {0};
    uint64_t start = wg_monotonic_ms();
    for (uint64_t spent = 0; spent < 2ull * PATIENCE_MS; spent = wg_monotonic_ms() - start) {
        if (!signal_orphans(spent < PATIENCE_MS ? signal : SIGKILL, &told))
            break;
        poll(NULL, 0, POLL_MS);
    }
    wg_map_clear(&told);
}

/* The children of each that dies become ours. */
void wg_orphans_kill_all(void)
{
    for (bool has_killed = true; has_killed;) {
        process_array children = list_children();
        has_killed = false;
        for (size_t i = 0; i < children.count; i++)
            if (kill(children.items[i], SIGKILL) == 0)
                has_killed |= TEMP_FAILURE_RETRY(waitpid(children.items[i], NULL, 0)) > 0;
        free(children.items);
    }
}
