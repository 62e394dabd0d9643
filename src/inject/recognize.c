/*
 * A shared runtime or driver is known by its soname, and all that it exports is CUDA's.
 *
 * A static runtime shares a file with the user's functions, which may be called cudaCheck, or
 * cudaThreadSynchronize where the runtime has dropped that name. So names do not decide; places do.
 * The runtime is a single object file with nearly all its code in one section, which a linker keeps
 * in one piece. Its internal functions have names of their own kind, and enclose the entry points:
 *
 *     main  cudaCheck | internal...  cudaMalloc  __cudaRegisterFatBinary  internal... | atexit
 */
#include "inject/recognize.h"

#include "base/text.h"

#include <string.h>

static bool is_internal(const char *name)
{
    return wg_starts_with(name, "libcudart_static_") || wg_starts_with(name, "__cudart");
}

static bool is_runtime_name(const char *name)
{
    return (wg_starts_with(name, "cuda") || wg_starts_with(name, "__cuda")) && !is_internal(name);
}

static bool holds_string(struct wg_bytes bytes, const char *string)
{
    return bytes.size && memmem(bytes.data, bytes.size, string, strlen(string) + 1);
}

static const Elf64_Sym *find_function(const struct wg_host_symbols *symbols, const char *wanted)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = wg_host_function_name(symbols, i);
        if (name && !strcmp(name, wanted))
            return &symbols->items[i];
    }
    return NULL;
}

/* Narrows the range to the nearest functions around `inside` that cannot be the runtime's. */
static void exclude_strangers(struct wg_entry_points *points, uint64_t inside)
{
    for (size_t i = 0; i < points->symbols->count; i++) {
        uint64_t address = points->symbols->items[i].st_value;
        if (address <= points->start || address >= points->end)
            continue;
        const char *name = wg_host_function_name(points->symbols, i);
        if (name && !is_internal(name) && !is_runtime_name(name))
            *(address < inside ? &points->start : &points->end) = address;
    }
}

/* Narrows the range to its first and last internal function. */
static void shrink_to_internals(struct wg_entry_points *points)
{
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < points->symbols->count; i++) {
        const Elf64_Sym *symbol = &points->symbols->items[i];
        if (symbol->st_value <= points->start || symbol->st_value >= points->end)
            continue;
        const char *name = wg_host_function_name(points->symbols, i);
        if (name && is_internal(name)) {
            first = WG_MIN(first, symbol->st_value);
            last = WG_MAX(last, symbol->st_value + symbol->st_size);
        }
    }
    points->start = first;
    points->end = last;
}

static bool find_static_runtime(const struct wg_host_file *file, struct wg_entry_points *out)
{
    /* A runtime has to load the driver. This spares most large files a walk of their symbols. */
    if (!file->symbols.count || !holds_string(file->dynamic_symbols.names, "dlopen"))
        return false;
    const Elf64_Sym *anchor = find_function(&file->symbols, "__cudaRegisterFatBinary");
    if (!anchor)
        return false;
    *out = (struct wg_entry_points){.symbols = &file->symbols, .end = UINT64_MAX};
    exclude_strangers(out, anchor->st_value);
    shrink_to_internals(out);
    return out->start < anchor->st_value && anchor->st_value < out->end;
}

/* Each of these names is in every release of its major version, and in no other so far. */
static bool find_version(struct wg_entry_points *points)
{
    for (size_t i = 0; i < points->symbols->count; i++) {
        const char *name = wg_entry_point_name(points, i);
        if (name && !strcmp(name, "cudaGetDeviceProperties_v2"))
            points->api = WG_API_RUNTIME_12;
        else if (name && !strcmp(name, "cudaLogsCurrent"))
            points->api = WG_API_RUNTIME_13;
        else
            continue;
        return true;
    }
    return false;
}

/* Of any version, which is left to be found. */
static bool find_runtime(const struct wg_host_file *file, struct wg_entry_points *out)
{
    /* Python wheels rename it, to libcudart-HASH.so.12. */
    if (!wg_starts_with(file->soname, "libcudart.") && !wg_starts_with(file->soname, "libcudart-"))
        return find_static_runtime(file, out);
    *out = (struct wg_entry_points){.symbols = &file->dynamic_symbols, .end = UINT64_MAX};
    return true;
}

bool wg_entry_points_find(const struct wg_host_file *file, struct wg_entry_points *out)
{
    if (!wg_starts_with(file->soname, "libcuda.so"))
        return find_runtime(file, out) && find_version(out);
    *out = (struct wg_entry_points){WG_API_DRIVER, &file->dynamic_symbols, .end = UINT64_MAX};
    return true;
}

const char *wg_entry_point_name(const struct wg_entry_points *points, size_t index)
{
    uint64_t address = points->symbols->items[index].st_value;
    if (address < points->start || address >= points->end)
        return NULL;
    const char *name = wg_host_function_name(points->symbols, index);
    if (!name)
        return NULL;
    bool is_entry =
        points->api == WG_API_DRIVER ? wg_starts_with(name, "cu") : is_runtime_name(name);
    return is_entry ? name : NULL;
}

static enum wg_driver_caller judge_caller(const struct wg_host_file *file, uint64_t address)
{
    struct wg_entry_points runtime;
    if (!find_runtime(file, &runtime)) {
        /* cudaGetErrorName returns this, so it outlasts stripping. */
        bool holds_runtime = holds_string(file->bytes, "cudaErrorCudartUnloading");
        return holds_runtime ? WG_CALLER_STRIPPED_RUNTIME : WG_CALLER_PROGRAM;
    }
    if (address < runtime.start || address >= runtime.end)
        return WG_CALLER_PROGRAM;
    /* `strip -x` leaves the symbols of only those entry points that the program does not call. */
    return find_version(&runtime) ? WG_CALLER_STRIPPED_RUNTIME : WG_CALLER_OTHER_RUNTIME;
}

enum wg_driver_caller wg_inject_judge_caller(const char *path, uint64_t address)
{
    struct wg_host_file file;
    if (!wg_host_file_open(path, &file))
        return WG_CALLER_PROGRAM;
    enum wg_driver_caller caller = judge_caller(&file, address);
    wg_host_file_close(&file);
    return caller;
}
