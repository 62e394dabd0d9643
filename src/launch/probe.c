#include "launch/probe.h"

#include "device/errors.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OLDEST_DRIVER = 12000
};

#define ADVICE "; without --gpu, the program runs on the CPU"

static enum wg_status ask_driver(struct wg_error *err)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*initialise)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    if (!initialise || !get_version)
        return wg_fail(err, WG_SYSTEM,
                       "--gpu needs NVIDIA's driver, and there is no libcuda.so.1" ADVICE);
    int code = initialise(0), version = 0;
    if (code)
        return wg_fail(err, WG_SYSTEM, "--gpu needs a GPU, but the driver says: %s" ADVICE,
                       wg_driver_error(code).text);
    if (get_version(&version) || version < OLDEST_DRIVER)
        return wg_fail(err, WG_SYSTEM,
                       "--gpu needs a driver for CUDA 12 or later, not %d.%d" ADVICE,
                       version / 1000, version % 1000 / 10);
    return WG_OK;
}

enum wg_status wg_probe_gpu(struct wg_error *err)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return wg_fail(err, WG_SYSTEM, "cannot look for a GPU: %s", strerror(errno));
    struct wg_error answer = {0};
    if (child == 0) {
        ask_driver(&answer);
        _exit(write(ends[1], &answer, sizeof answer) != sizeof answer);
    }
    close(ends[1]);
    ssize_t size = TEMP_FAILURE_RETRY(read(ends[0], &answer, sizeof answer));
    close(ends[0]);
    waitpid(child, NULL, 0);
    if (size != sizeof answer)
        return wg_fail(err, WG_SYSTEM, "--gpu needs a GPU, but the driver crashed" ADVICE);
    return *answer.message ? wg_fail(err, WG_SYSTEM, "%s", answer.message) : WG_OK;
}
