/* The hooks of launches. */
#include "gpu/launches.h"

#include "device/limits.h"
#include "device/trace.h"
#include "events/channel.h"
#include "gpu/hooks.h"
#include "gpu/kernels.h"
#include "gpu/objects.h"
#include "gpu/process.h"
#include "gpu/records.h"
#include "gpu/timing.h"

enum {
    PACKED_END,
    PACKED_BUFFER,
    PACKED_SIZE,
    LAST_SPECIAL_STREAM = 2,
};

struct request {
    void *handle, *stream;
    uint32_t grid[3], block[3], shared;
    void **arguments, **extra;
};

struct wg_gpu_context *wg_launch_begin(void *stream, bool *has_pushed)
{
    void *owner;
    wg_lock();
    *has_pushed = (uintptr_t)stream > LAST_SPECIAL_STREAM &&
                  !wg_cu.stream_context(stream, &owner) && owner != wg_driver_context() &&
                  !wg_cu.context_push(owner);
    return wg_context_current(true);
}

void wg_launch_end(bool has_pushed)
{
    void *popped;
    if (has_pushed)
        wg_cu.context_pop(&popped);
    wg_unlock();
}

uint64_t wg_launch_prepare(struct wg_gpu_context *context, void *stream, bool is_checked)
{
    if (is_checked && wg_context_equip(context)) {
        wg_modules_link(context);
        wg_records_watch();
    } else if (is_checked && !wg_process.has_faulted && !context->has_said_so) {
        context->has_said_so = true;
        wg_process_skip("the kernels of a context", "there was no room for our tables in it");
    }
    /* Each thread has a default stream of its own, under one handle. */
    context->is_mixed =
        (context->is_busy && (context->is_mixed || context->busy_stream != stream)) ||
        (uintptr_t)stream == LAST_SPECIAL_STREAM;
    context->is_busy = true;
    context->busy_stream = stream;
    return ++wg_process.launch_count;
}

static struct wg_bytes packed_parameters(void **extra)
{
    struct wg_bytes packed = {0};
    for (; extra && *extra != (void *)PACKED_END; extra += 2) {
        if (*extra == (void *)PACKED_BUFFER)
            packed.data = extra[1];
        else if (*extra == (void *)PACKED_SIZE && extra[1])
            packed.size = *(size_t *)extra[1];
    }
    return packed;
}

static void meet_words(struct wg_bytes bytes, bool reaches_host, struct wg_sighting *sighting,
                       size_t *count)
{
    uint64_t word;
    for (size_t at = 0; bytes.data && at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        if (wg_objects_meet(word, reaches_host) && *count < WG_SIGHTING_WORDS)
            sighting->words[(*count)++] = word;
    }
}

static void meet_parameters(const struct request *request, const struct wg_ptx_function *kernel,
                            bool reaches_host, struct wg_sighting *sighting)
{
    size_t count = 0;
    memset(sighting->words, 0, sizeof sighting->words);
    meet_words(packed_parameters(request->extra), reaches_host, sighting, &count);
    for (size_t i = 0; request->arguments && i < kernel->parameter_count; i++)
        meet_words((struct wg_bytes){request->arguments[i], kernel->parameters[i].size},
                   reaches_host, sighting, &count);
}

static void explain_failure(struct wg_driver_call *call, const struct request *request,
                            const struct wg_gpu_kernel *kernel, int device)
{
    const struct wg_gpu *gpu = wg_driver_gpu(device);
    uint32_t limit = wg_kernel_attribute(request->handle, WG_FUNCTION_MOST_DYNAMIC_SHARED);
    call->kernel = kernel->name;
    call->module = kernel->module->module;
    if (wg_check_grid(request->grid, &call->reason) == WG_OK &&
        wg_check_block(request->block, &call->reason) == WG_OK && gpu && limit)
        wg_check_shared(gpu, wg_kernel_attribute(request->handle, WG_FUNCTION_SHARED),
                        request->shared, limit, &call->reason);
}

static void note_sighting(struct wg_gpu_context *context, const struct request *request,
                          struct wg_gpu_kernel *kernel, const struct wg_trace *trace,
                          bool is_captured)
{
    struct wg_sighting *sighting = NULL;
    if (kernel->ptx) {
        sighting = wg_kernel_sighting(kernel, trace, request->grid, request->block);
        sighting->is_captured |= is_captured;
        if (wg_process.checks & WG_CHECK_MEMORY)
            meet_parameters(request, kernel->ptx, context->reaches_host, sighting);
    }
    uint64_t number = is_captured ? 0 : wg_launch_prepare(context, request->stream, kernel->ptx);
    if (sighting && number)
        sighting->number = number;
}

static struct wg_launch_time describe(const struct request *request,
                                      const struct wg_gpu_kernel *kernel)
{
    struct wg_launch_time timing = {
        .module = kernel->module->module ? kernel->module->module->id : 0,
        .kernel = kernel->name,
        .registers = wg_kernel_attribute(request->handle, WG_FUNCTION_REGISTERS),
        .shared = wg_kernel_attribute(request->handle, WG_FUNCTION_SHARED) + request->shared,
    };
    memcpy(timing.grid, request->grid, sizeof timing.grid);
    memcpy(timing.block, request->block, sizeof timing.block);
    return timing;
}

static int launch(struct wg_driver_call *call, struct request request)
{
    if (!wg_process.observers)
        return wg_forward(call);
    request.stream = wg_call_stream(call, request.stream);
    bool is_captured = wg_driver_is_capturing(request.stream), has_pushed;
    wg_lock_briefly();
    struct wg_gpu_kernel *kernel = wg_kernel_with_handle(request.handle);
    wg_unlock_briefly();
    const struct wg_trace *trace = kernel->ptx ? wg_trace_host() : NULL;

    struct wg_stopwatch *stopwatch = NULL;
    struct wg_gpu_context *context = wg_launch_begin(request.stream, &has_pushed);
    if (context && request.handle) {
        wg_kernel_note_launch(kernel);
        note_sighting(context, &request, kernel, trace, is_captured);
        if (wg_process.times_launches && kernel->is_selected && !is_captured)
            stopwatch = wg_timing_start(context, request.stream, describe(&request, kernel));
    }
    wg_launch_end(has_pushed);

    int code = wg_forward(call);
    wg_timing_stop(stopwatch, !code);
    if (code && context && request.handle)
        explain_failure(call, &request, kernel, context->device);
    else if (!code && !is_captured)
        wg_channel_count_launches(1);
    return code;
}

int wg_hook_launch(struct wg_driver_call *call)
{
    bool is_cooperative = strcmp(call->gate->name, "cuLaunchKernel") != 0;
    struct request request = {
        .handle = wg_pointer(call, 0),
        .shared = (uint32_t)call->words[7],
        .stream = wg_pointer(call, 8),
        .arguments = wg_pointer(call, 9),
        .extra = is_cooperative ? NULL : wg_pointer(call, 10),
    };
    for (size_t i = 0; i < 3; i++) {
        request.grid[i] = (uint32_t)call->words[1 + i];
        request.block[i] = (uint32_t)call->words[4 + i];
    }
    return launch(call, request);
}

int wg_hook_launch_configured(struct wg_driver_call *call)
{
    const struct wg_cu_launch_config *config = wg_pointer(call, 0);
    if (!config)
        return wg_forward(call);
    struct request request = {
        .handle = wg_pointer(call, 1),
        .shared = config->shared,
        .stream = config->stream,
        .arguments = wg_pointer(call, 2),
        .extra = wg_pointer(call, 3),
    };
    memcpy(request.grid, &config->grid, sizeof request.grid);
    memcpy(request.block, &config->block, sizeof request.block);
    return launch(call, request);
}
