#include "inject/fault.h"

#include "inject/machine.h"

#include <errno.h>
#include <signal.h>

static void (*observer)(const struct wg_fault *fault);
static struct sigaction previous;

static void handle(int number, siginfo_t *info, void *context)
{
    bool is_fault = info->si_code > 0; /* rather than sent by kill or raise */
    if (is_fault) {
        int saved_errno = errno;
        observer(&(struct wg_fault){(uintptr_t)info->si_addr,
                                    wg_machine_faulting_instruction(context),
                                    wg_machine_fault_is_write(context)});
        errno = saved_errno;
    }

    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
        /* On return the instruction faults again, so a core dump shows the true place. */
        sigaction(number, &previous, NULL);
        if (!is_fault)
            raise(number);
    } else if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, info, context);
    } else {
        previous.sa_handler(number);
    }
}

void wg_fault_watch(void (*observe)(const struct wg_fault *fault))
{
    observer = observe;
    sigaction(SIGSEGV, NULL, &previous);
    /* With the program's mask and flags, its handler runs on the stack that it asked for. */
    struct sigaction ours = previous;
    ours.sa_sigaction = handle;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGSEGV, &ours, NULL);
}
