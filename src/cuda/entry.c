#include "cuda/entry.h"

#include "base/text.h"
#include "cuda/call.h"
#include "cuda/current.h"
#include "cuda/driver/calls.h"
#include "cuda/graph/calls.h"
#include "cuda/jit/calls.h"
#include "cuda/runtime.h"
#include "cuda/texture/calls.h"
#include "cuda/visibility.h"
#include "device/trace.h"
#include "events/channel.h"
#include "inject/gate.h"

enum {
    IN_CONTEXT = 1,
    BEFORE_INIT,
};

/* Each row has a gate for each combination of these. */
enum {
    GATE_PER_THREAD = 1,
    GATE_RUNTIME_13 = 2,
    GATES_PER_ROW = 4,
};

static const struct row {
    const char *name;
    size_t length;
    wg_function *function;
    unsigned condition;
} rows[] = {
#define WG_ENTRY_POINT(name, function, condition) \
    {#name, sizeof #name - 1, (wg_function *)(function), condition},
#include "cuda/entry_points.def"
#define NAME(name) WG_ENTRY_POINT(name, NULL, BEFORE_INIT)
#include "inject/stand_in/libcuda.def"
#undef NAME
#undef WG_ENTRY_POINT
};

_Static_assert(WG_COUNT(rows) * GATES_PER_ROW <= WG_GATE_COUNT, "every row has its gates");

static bool is_of_driver(const struct row *row)
{
    return row->name[2] >= 'A' && row->name[2] <= 'Z';
}

static const struct row *find_row(const char *name, size_t length, enum wg_api api)
{
    for (const struct row *row = rows; row < rows + WG_COUNT(rows); row++) {
        if (row->length != length || memcmp(row->name, name, length) != 0)
            continue;
        if (is_of_driver(row) ? api == WG_API_DRIVER : !row->condition || row->condition == api)
            return row;
    }
    return NULL;
}

static int fail_as_uninitialised(void)
{
    wg_call_name(NULL);
    return wg_call_fail(WG_CUDA_INITIALIZATION_ERROR, "cuInit was not called");
}

static int fail_as_out_of_reach(void)
{
    wg_call_name(NULL);
    return wg_call_check_caller();
}

static int fail_for_want_of_context(void)
{
    wg_call_name(NULL);
    return wg_call_require_context();
}

static void refuse_driver_call(void)
{
    wg_call_name(NULL);
    wg_entry_refuse(wg_call()->function, WG_API_DRIVER);
}

static wg_function *admit_to_driver(const struct row *row)
{
    if (row->condition != BEFORE_INIT && !wg_driver_is_initialised())
        return (wg_function *)fail_as_uninitialised;
    if (row->condition != BEFORE_INIT && wg_driver_is_inherited())
        return (wg_function *)fail_as_out_of_reach;
    if (row->condition == IN_CONTEXT && !wg_current_is_usable())
        return (wg_function *)fail_for_want_of_context;
    return row->function ? row->function : refuse_driver_call;
}

/* Registration's names begin with underscores. Python packages ask for versions before a fork. */
static bool starts_runtime(const char *name)
{
    return *name != '_' && !strstr(name, "GetVersion") && !strstr(name, "Error");
}

static int answer_no_device(void)
{
    return wg_call_answer(wg_visibility_error());
}

/* The first two are how programs ask whether there is one. */
static wg_function *admit_without_device(const struct row *row)
{
    if (row->function == (wg_function *)wg_cuda_get_device_count ||
        row->function == (wg_function *)wg_cuda_get_device)
        return (wg_function *)answer_no_device;
    if (row->function == (wg_function *)wg_cuda_create_channel_desc)
        return row->function;
    return (wg_function *)fail_as_out_of_reach;
}

static wg_function *keep_gate(unsigned number)
{
    const struct row *row = &rows[number / GATES_PER_ROW];
    bool is_per_thread = number & GATE_PER_THREAD;
    if (is_of_driver(row)) {
        wg_call_enter(row->name, WG_API_DRIVER, is_per_thread);
        return admit_to_driver(row);
    }
    wg_call_enter(row->name, number & GATE_RUNTIME_13 ? WG_API_RUNTIME_13 : WG_API_RUNTIME_12,
                  is_per_thread);
    if (wg_driver_is_initialised() || !starts_runtime(row->name))
        return row->function;
    if (wg_visibility_error())
        return admit_without_device(row);
    wg_driver_initialise();
    return row->function;
}

wg_function *wg_entry_find(const char *name, enum wg_api api)
{
    const char *suffix = strrchr(name, '_');
    bool is_twin = suffix && (!strcmp(suffix, "_ptsz") || !strcmp(suffix, "_ptds"));
    const struct row *row = find_row(name, is_twin ? (size_t)(suffix - name) : strlen(name), api);
    if (!row)
        return NULL;
    unsigned variant =
        (is_twin ? GATE_PER_THREAD : 0) | (api == WG_API_RUNTIME_13 ? GATE_RUNTIME_13 : 0);
    return wg_gate((unsigned)(row - rows) * GATES_PER_ROW + variant, keep_gate);
}

/*
 * Drops the nameless frames inside a library, up to the function that the program called. Of an
 * executable, which also holds the outermost frame, none is worth showing.
 */
static struct wg_trace from_library_entry(struct wg_trace trace)
{
    size_t entry = trace.count - 1;
    while (strcmp(trace.places[entry].object, trace.places[0].object) != 0)
        entry--;
    bool is_executable = entry == trace.count - 1;
    return (struct wg_trace){.count = is_executable ? 0 : trace.count - entry,
                             .places = trace.places + entry};
}

void wg_entry_refuse(const char *name, enum wg_api api)
{
    const struct wg_trace *trace = wg_trace_host();
    const struct wg_place *place = trace->places;
    /* A runtime that we could not redirect shows itself by asking for the driver's private calls.
     */
    enum wg_driver_caller caller = api == WG_API_DRIVER && trace->count
                                       ? wg_inject_judge_caller(place->object, place->position)
                                       : WG_CALLER_PROGRAM;
    struct wg_error why;
    struct wg_trace shown = caller == WG_CALLER_PROGRAM ? *trace : from_library_entry(*trace);
    if (caller == WG_CALLER_PROGRAM)
        wg_error_set(&why, "%s is not supported", name);
    else if (caller == WG_CALLER_STRIPPED_RUNTIME)
        wg_error_set(
            &why,
            "%s has a stripped CUDA runtime in it, which is not supported: if you "
            "build that file, do not strip it, or link it with -cudart shared; else use --gpu",
            place->object);
    else
        wg_error_set(&why,
                     "%s has a version of the CUDA runtime that is not supported: build with "
                     "CUDA 12 or 13",
                     place->object);
    wg_channel_stop(&(struct wg_stop_event){
        .message = why.message, .kernel = "", .trace = shown.count ? &shown : NULL});
}
