#include "launch/python.h"

#include "program/origin.h"

#include <fnmatch.h>
#include <string.h>

#define INSTALLED "*/*-packages/"

/* They pass a call on and leave its result to their caller. */
static const char *const bindings[] = {"*/cuda/bindings/*.so", "*/_ctypes.*.so", "*/libffi*.so*",
                                       NULL};

static const char *const interpreters[] = {"*/bin/python3*", "*/libpython3*", NULL};

static const char *const frameworks[] = {
    "*/cuda/core/*.so",
    INSTALLED "cuda/*",
    INSTALLED "cupy*/*",
    INSTALLED "numba*/*",
    INSTALLED "torch/*",
    INSTALLED "pycuda/*",
    INSTALLED "triton/*",
    INSTALLED "jax*/*",
    INSTALLED "tensorflow/*",
    INSTALLED "nvidia/*",
    NULL,
};

static const char *const other_libraries[] = {
    "*/site-packages/*", "*/dist-packages/*", "*/lib*/python3*/*",
    "*/bin/pytest",      "<frozen *",         NULL,
};

bool wg_python_is_library(const char *path)
{
    return path && (wg_matches_any(path, bindings) || wg_matches_any(path, interpreters) ||
                    wg_matches_any(path, frameworks) || wg_matches_any(path, other_libraries));
}

const char *wg_python_source_name(struct wg_arena *arena, const char *path)
{
    const char *name = strrchr(path, '/');
    bool is_cupys =
        name && strspn(name + 1, "0123456789abcdef") >= 32 && fnmatch("*.*.cu", name, 0) == 0;
    return is_cupys ? wg_arena_printf(arena, "<CuPy source %.8s>", name + 1)
                    : wg_arena_strdup(arena, path);
}

bool wg_python_is_frameworks_call(struct wg_stack stack)
{
    for (size_t i = 0; i < stack.count && stack.frames[i].object; i++) {
        const char *caller = stack.frames[i].object;
        /* Without Python's frames we cannot tell, and a false alarm is the worse mistake. */
        if (!wg_matches_any(caller, bindings))
            return wg_matches_any(caller, frameworks) || wg_matches_any(caller, interpreters);
    }
    return false;
}
