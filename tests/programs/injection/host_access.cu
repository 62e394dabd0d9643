// Host code that touches what it must not. Arguments: what to do, and optionally "handler".
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

static void handler(int, siginfo_t *info, void *)
{
    dprintf(STDOUT_FILENO, "own handler%s\n", info->si_addr ? "" : " for null");
    _exit(7);
}

static void install_handler()
{
    static char memory[1 << 16];
    stack_t stack = {memory, 0, sizeof memory};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
}

static int recurse(int depth)
{
    volatile char frame[4096] = {};
    return recurse(depth + 1) + frame[0];
}

int main(int argc, char **argv)
{
    auto is = [&](const char *what) { return !strcmp(argv[1], what); };
    if (argc > 2)
        install_handler();

    char *device, *managed, *pinned, copy[100];
    cudaMalloc(&device, 100);         // device
    cudaMallocManaged(&managed, 100); // managed
    cudaMallocHost(&pinned, 100);     // pinned
    managed[0] = pinned[0] = 1;
    cudaFree(managed);    // managed freed
    cudaFreeHost(pinned); // pinned freed
    puts("before");

    volatile size_t size = sizeof copy;
    if (is("read"))
        return device[8]; // read
    if (is("write"))
        device[8] = 1; // write
    if (is("past-the-end"))
        device[104] = 1; // past-the-end
    if (is("memcpy"))
        memcpy(copy, device, size); // memcpy
    if (is("printf"))
        printf("[%s]\n", device); // printf
    if (is("free"))
        free(device); // free
    if (is("freed-managed"))
        return managed[0]; // freed-managed
    if (is("freed-pinned"))
        pinned[0] = 2; // freed-pinned
    if (is("overrun")) {
        cudaMallocManaged(&managed, 100); // live
        managed[8192] = 1;                // overrun
    }
    if (is("null"))
        *(volatile char *)nullptr = 1;
    if (is("raise"))
        raise(SIGSEGV);
    if (is("overflow"))
        return recurse(0);
    return cudaFree(device);
}
