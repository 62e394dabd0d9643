#include "launch/environment.h"

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libwarpglass-cpu.so"
#define GPU_LIBRARY "libwarpglass-gpu.so"

/* The folder lies beside the executable in a build, and beside its bin/ once installed. */
static enum wg_status find_folder(struct wg_arena *arena, struct wg_error *err, char out[PATH_MAX])
{
    char executable[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        return wg_fail(err, WG_SYSTEM, "cannot find our own executable: %s", strerror(errno));
    const char *home = dirname(executable);

    static const char *const places[] = {"lib/warpglass", "../lib/warpglass"};
    for (size_t i = 0; i < WG_COUNT(places); i++)
        if (realpath(wg_arena_printf(arena, "%s/%s", home, places[i]), out) &&
            access(wg_arena_printf(arena, "%s/" LIBRARY, out), R_OK) == 0)
            return WG_OK;
    return wg_fail(err, WG_SYSTEM, "cannot find " LIBRARY " in %s/%s or %s/%s", home, places[0],
                   home, places[1]);
}

/*
 * The loader's lists have no way to quote, so a folder with one of their special characters goes
 * by a descriptor that stays open as long as we run.
 */
static const char *name_for_loader(struct wg_arena *arena, const char *folder)
{
    if (!strpbrk(folder, " :;$"))
        return folder;
    int descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return wg_arena_printf(arena, "/proc/%ld/fd/%d", (long)getpid(), descriptor);
}

static void prepend(struct wg_arena *arena, const char *variable, const char *value, char separator)
{
    const char *old = getenv(variable);
    setenv(variable, old && *old ? wg_arena_printf(arena, "%s%c%s", value, separator, old) : value,
           true);
}

/* Keeps Python's packages from machine code that has no PTX. */
static void prepare_python(struct wg_arena *arena)
{
    /* CuPy's cache may have been filled without us. */
    const char *cache = getenv("CUPY_CACHE_DIR"), *home = getenv("HOME");
    if (!cache && home)
        cache = wg_arena_printf(arena, "%s/.cupy/kernel_cache", home);
    if (cache)
        setenv("CUPY_CACHE_DIR", wg_arena_printf(arena, "%s/warpglass", cache), true);
    /* PyCUDA runs nvcc, which is beyond the wrappers of inject/compilers.h. */
    prepend(arena, "PYCUDA_DEFAULT_NVCC_FLAGS", "-lineinfo", ' ');
}

/* With these each array is an allocation of its own, which is freed when the array is. */
static void turn_off_caching(struct wg_arena *arena, const char *folder)
{
    static const char *const switches[][2] = {
        {"PYTORCH_NO_CUDA_MEMORY_CACHING", "1"}, {"XLA_PYTHON_CLIENT_ALLOCATOR", "platform"},
        {"TF_GPU_ALLOCATOR", "cuda_malloc"},     {"NUMBA_CUDA_MAX_PENDING_DEALLOCS_COUNT", "0"},
        {"CUDF_PANDAS_RMM_MODE", "cuda"},
    };
    for (size_t i = 0; i < WG_COUNT(switches); i++)
        setenv(switches[i][0], switches[i][1], true);
    prepend(arena, "PYTHONPATH", wg_arena_printf(arena, "%s/python", folder), ':');
}

static void stand_in_for_cuda(struct wg_arena *arena, const char *folder)
{
    prepend(arena, "LD_LIBRARY_PATH", folder, ':');
    setenv("NVTX_INJECTION64_PATH", wg_arena_printf(arena, "%s/" LIBRARY, folder), false);
    /* CuPy's build of CUB has PTX for one GPU. */
    setenv("CUPY_ACCELERATORS", "", false);
}

static void preload(struct wg_arena *arena, const char *folder, const char *library)
{
    prepend(arena, "LD_PRELOAD", wg_arena_printf(arena, "%s/%s", folder, library), ':');
    /* A program built with ASan otherwise refuses to start after another library. */
    prepend(arena, "ASAN_OPTIONS", "verify_asan_link_order=0", ':');
#ifdef WG_SANITIZER_RUNTIME
    prepend(arena, "LD_PRELOAD", WG_SANITIZER_RUNTIME, ':');
    /* The program's own leaks and crashes, and those of a shell or Python, are not ours to judge.
     */
    prepend(arena, "ASAN_OPTIONS",
            "detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:"
            "allocator_may_return_null=1",
            ':');
#endif
}

static const char *variable_for(const struct wg_run_request *request)
{
    return request->is_on_gpu ? WG_GPU_INVITATION_VARIABLE : WG_INVITATION_VARIABLE;
}

enum wg_status wg_environment_prepare(const struct wg_invitation *invitation,
                                      const struct wg_run_request *request, struct wg_error *err)
{
    struct wg_arena arena = {0};
    char folder[PATH_MAX];
    enum wg_status status = find_folder(&arena, err, folder);
    if (status == WG_OK) {
        const char *name = name_for_loader(&arena, folder);
        preload(&arena, name, request->is_on_gpu ? GPU_LIBRARY : LIBRARY);
        if (!request->is_on_gpu)
            stand_in_for_cuda(&arena, name);
        if (request->stops_caching)
            turn_off_caching(&arena, name);
        if (!request->timeline)
            prepare_python(&arena);
        struct wg_text text = {0};
        wg_invitation_format(invitation, &text);
        setenv(variable_for(request), text.data, true);
        wg_text_clear(&text);
    }
    wg_arena_clear(&arena);
    return status;
}
