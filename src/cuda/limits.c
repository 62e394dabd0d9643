#include "cuda/limits.h"

#include "base/array.h"
#include "cuda/call.h"
#include "cuda/graph/capture.h"
#include "cuda/queue.h"
#include "cuda/runtime.h"
#include "program/gpu.h"
#include "ptx/body.h"

#include <stdlib.h>
#include <string.h>

/* As an H100 has them. What is asked for is raised to `least`, and to a multiple of `unit`. */
static const struct rule {
    const char *name;
    uint64_t initial, least, unit, most;
} rules[WG_LIMIT_COUNT] = {
    [WG_LIMIT_STACK] = {"stack", 1024, 0, 16, 512 << 10},
    [WG_LIMIT_PRINTF_BUFFER] = {"buffer for printf", 8448 << 10, 512 << 10, 256, SIZE_MAX},
    [WG_LIMIT_HEAP] = {"heap", 8 << 20, 4 << 20, 64 << 10, SIZE_MAX},
    [WG_LIMIT_SYNC_DEPTH] = {"depth of synchronisation", 2, 0, 1, SIZE_MAX},
    [WG_LIMIT_PENDING_LAUNCHES] = {"count of pending launches", 2048, 32, 1, SIZE_MAX},
    [WG_LIMIT_L2_FETCH] = {"fetch", 64, 0, 1, 128},
    [WG_LIMIT_PERSISTING_L2] = {"persisting part of L2", .unit = 1},
};

void wg_limits_restore(struct wg_context *context)
{
    for (size_t i = 0; i < WG_LIMIT_COUNT; i++)
        context->limits[i] = rules[i].initial;
    context->limits[WG_LIMIT_PERSISTING_L2] = context->gpu->l2_cache / 16 * 3;
    context->fixed_limits = 0;
    wg_memory_set_heap_limit(context->memory, context->limits[WG_LIMIT_HEAP]);
}

static unsigned fixed_by_call_of(const char *name)
{
    if (!strcmp(name, "vprintf") || !strcmp(name, "__assertfail"))
        return 1U << WG_LIMIT_PRINTF_BUFFER;
    return !strcmp(name, "malloc") || !strcmp(name, "free") ? 1U << WG_LIMIT_HEAP : 0;
}

unsigned wg_limits_fixed_by(const struct wg_ptx_module *module,
                            const struct wg_ptx_function *kernel)
{
    WG_ARRAY(const struct wg_ptx_function *) reached = {0};
    bool *is_reached = wg_alloc(module->function_count, sizeof *is_reached);
    unsigned fixed = 0;
    WG_PUSH(&reached, kernel);
    for (size_t i = 0; i < reached.count; i++) {
        const struct wg_ptx_body *body = reached.items[i]->body;
        if (!reached.items[i]->is_defined)
            fixed |= fixed_by_call_of(reached.items[i]->name);
        for (size_t k = 0; body && k < body->instruction_count; k++) {
            const struct wg_ptx_function *callee = wg_ptx_callee(&body->instructions[k]);
            if (callee && !is_reached[callee->index]) {
                is_reached[callee->index] = true;
                WG_PUSH(&reached, callee);
            }
        }
    }
    free(is_reached);
    free(reached.items);
    return fixed;
}

static int begin_with_limit(const char *function, int limit)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_call_check_choice(limit, WG_LIMIT_COUNT, "cudaLimit"));
    unsigned sm = wg_context()->gpu->sm;
    if ((limit == WG_LIMIT_SYNC_DEPTH && sm >= 90) || (limit == WG_LIMIT_PERSISTING_L2 && sm < 80))
        return wg_call_answer(WG_CUDA_UNSUPPORTED_LIMIT);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_device_get_limit(size_t *value, int limit)
{
    WG_CUDA_TRY(begin_with_limit("cudaDeviceGetLimit", limit));
    WG_CUDA_TRY(wg_call_require_result(value));
    *value = wg_context()->limits[limit];
    return WG_CUDA_SUCCESS;
}

int wg_cuda_device_set_limit(int limit, size_t value)
{
    WG_CUDA_TRY(begin_with_limit("cudaDeviceSetLimit", limit));
    WG_CUDA_TRY(wg_capture_check_unsafe());
    struct wg_context *context = wg_context();
    const struct rule *rule = &rules[limit];
    size_t most = limit == WG_LIMIT_PERSISTING_L2 ? wg_most_persisting(context->gpu) : rule->most;
    if (value > most)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "asks for a %s of %zu bytes; the limit is %zu",
                            rule->name, value, most);
    if (context->fixed_limits >> limit & 1)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a kernel that uses the %s has been launched",
                            rule->name);
    if (limit == WG_LIMIT_HEAP && value > context->gpu->memory)
        return wg_call_answer(WG_CUDA_OUT_OF_MEMORY);
    value = wg_align_up(WG_MAX(value, rule->least), rule->unit);
    if (limit == WG_LIMIT_STACK && value != context->limits[limit])
        WG_CUDA_TRY(wg_queue_wait(WG_AFTER_ALL));
    if (limit == WG_LIMIT_HEAP)
        wg_memory_set_heap_limit(context->memory, value);
    context->limits[limit] = value;
    return WG_CUDA_SUCCESS;
}
