#include "program/origin.h"

#include "base/text.h"

#include <fnmatch.h>
#include <unistd.h>

bool wg_matches_any(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

/* Whether a folder above `path` is a library's own, by a file that it is known to hold. */
static bool lies_in_library(const char *path)
{
    static const char *const landmarks[] = {
        "cuda_runtime_api.h", "iterator/iterator_facade.h", "util_ptx.cuh",
        "std/__cccl",         "std/detail/libcxx",          "cta_load_balance.hxx",
    };
    struct wg_text probe = {0};
    bool found = false;
    for (const char *slash = path; !found && (slash = strchr(slash + 1, '/'));) {
        for (size_t i = 0; !found && i < WG_COUNT(landmarks); i++) {
            wg_text_printf(&probe, "%.*s/%s", (int)(slash - path), path, landmarks[i]);
            found = access(probe.data, F_OK) == 0;
            wg_text_clear(&probe);
        }
    }
    return found;
}

bool wg_source_is_library(const char *path)
{
    static const char *const sources[] = {"*.cu", "*.c", "*.cc", "*.cpp", "*.cxx", "", NULL};
    /* These hold even if the program was built on another machine. */
    static const char *const usual_places[] = {
        "/usr/include/*",
        "/usr/local/include/*",
        "/usr/local/cuda*/include/*",
        "*/targets/*-linux/include/*",
        "*/include/c++/*",
        "*/lib/gcc/*",
        "*/lib/clang/*",
        "*/sysroot/usr/include/*",
        "*/include/cccl/*",
        "*/include/thrust/*",
        "*/include/cub/*",
        "*/include/cuda/std/*",
        NULL,
    };
    return !wg_matches_any(path, sources) &&
           (wg_matches_any(path, usual_places) || lies_in_library(path));
}

bool wg_object_is_language_runtime(const char *path)
{
    static const char *const objects[] = {"*/libc.so*", "*/libstdc++.so*", "*/libasan.so*", NULL};
    return wg_matches_any(path, objects);
}
