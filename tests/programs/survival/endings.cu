// Ways for a process to end or to change under us; argv[1] chooses one. Each has one finding.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void overrun(int *out)
{
    out[100] = 1; // overrun
}

// Loops, rather than waits, so that the call that launched it does not return.
__global__ void churn(volatile int *flags)
{
    while (!flags[1])
        flags[0] += 1;
}

static int *cell;

static void err()
{
    if (!cell)
        cudaMalloc(&cell, sizeof *cell);
    overrun<<<1, 1>>>(cell); // launch
    cudaDeviceSynchronize();
}

// Returns once another thread is in the middle of a kernel, which has no end.
static void start_churning()
{
    volatile int *flags;
    cudaMallocHost((void **)&flags, 2 * sizeof *flags);
    flags[0] = flags[1] = 0;
    std::thread([=] { churn<<<1, 1>>>(flags); }).detach();
    while (!flags[0])
        usleep(1000);
}

// Each child tries CUDA, and ends by exit with all its handlers. Prints how many were refused.
static void fork_children(int count)
{
    for (int i = 0; i < count; i++) {
        void *memory;
        if (fork() == 0) {
            alarm(60); // in place of a hang
            exit(cudaMalloc(&memory, 1) != cudaErrorInitializationError);
        }
    }
    int refused = 0;
    for (int status; wait(&status) > 0;)
        refused += status == 0;
    printf("%d refused\n", refused);
}

static void fork_beside_calls()
{
    std::atomic<bool> is_over{};
    std::thread caller([&] {
        for (; !is_over; usleep(100))
            err();
    });
    fork_children(40);
    is_over = true;
    caller.join();
}

static void close_everything()
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
}

static void close_beside_findings()
{
    std::atomic<bool> is_over{};
    std::thread closer([&] {
        for (; !is_over; usleep(200))
            close_everything();
    });
    for (int i = 0; i < 99; i++)
        err();
    is_over = true;
    closer.join();
}

// Until the test closes our standard input.
static void linger()
{
    printf("%d\n", getpid());
    fflush(stdout);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    getchar();
}

int main(int, char **argv)
{
    auto is = [&](const char *name) { return strstr(argv[1], name) != nullptr; };
    setrlimit(RLIMIT_CORE, &(const rlimit &)rlimit{});
    if (is("early daemon") && daemon(1, 1) == 0) {
        linger();
        return 0;
    }
    err();
    if (is("mid-kernel"))
        start_churning();

    if (is("helper")) {
        pid_t helper = fork();
        if (helper == 0)
            _exit(getchar());
        printf("%d\n", helper);
        fflush(stdout);
    }
    if (is("segfault"))
        *(volatile int *)nullptr = 0;
    if (is("abort"))
        abort();
    if (is("kill"))
        raise(SIGKILL);
    if (is("_exit"))
        _exit(0);
    if (is("exec"))
        execl(argv[0], argv[0], "again", nullptr);
    if (is("wait"))
        linger();
    if (is("fork once"))
        fork_children(1);
    if (is("fork often"))
        fork_beside_calls();
    if (is("close often"))
        close_beside_findings();
    if (is("no descriptors")) {
        close_everything();
        setrlimit(RLIMIT_NOFILE, &(const rlimit &)rlimit{3, 3});
        err();
    }
    if (!is("mid-kernel"))
        cudaFree(cell);
}
