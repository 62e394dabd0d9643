#include "cuda/launch.h"

#include "cuda/call.h"
#include "cuda/cluster.h"
#include "cuda/context.h"
#include "cuda/graph/capture.h"
#include "cuda/stream.h"
#include "device/limits.h"
#include "device/shadow.h"
#include "device/trace.h"
#include "events/channel.h"

#include <inttypes.h>

static _Atomic bool has_cuda_12_errors;

void wg_launch_use_cuda_12_errors(void)
{
    has_cuda_12_errors = true;
}

static int shape_error(void)
{
    bool is_node = strstr(wg_call()->function, "Graph");
    return has_cuda_12_errors && !is_node ? WG_CUDA_INVALID_CONFIGURATION : WG_CUDA_INVALID_VALUE;
}

static int check_grid(const struct wg_launch *launch)
{
    struct wg_error why;
    return wg_check_grid(launch->grid, &why) == WG_OK
               ? WG_CUDA_SUCCESS
               : wg_call_fail(shape_error(), "%s", why.message);
}

static int check_shape(const struct wg_launch *launch)
{
    struct wg_error why;
    WG_CUDA_TRY(check_grid(launch));
    return wg_check_block(launch->block, &why) == WG_OK
               ? WG_CUDA_SUCCESS
               : wg_call_fail(shape_error(), "%s", why.message);
}

static int check_threads(const struct wg_function *function, const uint32_t block[3])
{
    uint64_t threads = wg_volume(block), bound = wg_volume(function->ptx->max_threads);
    if (bound && threads > bound)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "a block has %" PRIu64 " threads; the kernel's __launch_bounds__ "
                            "allow %" PRIu64,
                            threads, bound);
    const uint32_t *required = function->ptx->required_threads;
    for (int i = 0; i < 3 && required[0]; i++)
        if (block[i] != WG_MAX(required[i], 1))
            return wg_call_fail(WG_CUDA_INVALID_VALUE,
                                "a block has %u threads in %c; the kernel requires %u", block[i],
                                "xyz"[i], WG_MAX(required[i], 1));
    if (threads > wg_function_threads_by_registers(function))
        return wg_call_fail(WG_CUDA_OUT_OF_RESOURCES,
                            "a block has %" PRIu64 " threads; at %u registers each, %u fit",
                            threads, function->resources.registers,
                            wg_function_threads_by_registers(function));
    return WG_CUDA_SUCCESS;
}

static int check_shared(const struct wg_function *function, const struct wg_launch *launch)
{
    struct wg_error why;
    if (wg_check_shared(function->module->gpu, function->resources.shared, launch->dynamic_shared,
                        function->max_dynamic_shared, &why) == WG_OK)
        return WG_CUDA_SUCCESS;
    return wg_call_fail(launch->is_cooperative ? WG_CUDA_COOPERATIVE_TOO_LARGE
                                               : WG_CUDA_INVALID_VALUE,
                        "%s", why.message);
}

static int check_residency(const struct wg_function *function, const struct wg_launch *launch)
{
    uint64_t most =
        (uint64_t)function->module->gpu->multiprocessors *
        wg_function_occupancy(function, (uint32_t)wg_volume(launch->block), launch->dynamic_shared);
    if (wg_volume(launch->grid) > most)
        return wg_call_fail(WG_CUDA_COOPERATIVE_TOO_LARGE,
                            "the grid has %" PRIu64 " blocks; %" PRIu64 " can run at once",
                            wg_volume(launch->grid), most);
    return WG_CUDA_SUCCESS;
}

/* The others are hints, or allow an overlap that we need not make. */
static void refuse_what_we_lack(const struct wg_launch_attribute *attribute)
{
    int id = attribute->id;
    if (id < 0 || id >= WG_LAUNCH_ATTRIBUTE_COUNT)
        wg_call_refuse("launch attribute %d is not supported", id);
}

static int apply_attributes(const struct wg_launch_config *config, struct wg_launch *launch)
{
    for (unsigned i = 0; i < config->attribute_count; i++) {
        WG_CUDA_TRY(wg_call_require(config->attributes, "the list of attributes"));
        const struct wg_launch_attribute *attribute = &config->attributes[i];
        refuse_what_we_lack(attribute);
        if (attribute->id == WG_LAUNCH_COOPERATIVE)
            launch->is_cooperative = attribute->value;
        if (attribute->id == WG_LAUNCH_CLUSTER)
            memcpy(launch->cluster, &attribute->cluster, sizeof launch->cluster);
    }
    return WG_CUDA_SUCCESS;
}

static int check_preferred_cluster(const struct wg_launch_config *config,
                                   const struct wg_launch *launch)
{
    for (unsigned i = 0; !wg_volume(launch->cluster) && i < config->attribute_count; i++)
        if (config->attributes[i].id == WG_LAUNCH_PREFERRED_CLUSTER &&
            config->attributes[i].cluster.x > 1)
            return wg_call_fail(WG_CUDA_INVALID_CLUSTER_SIZE,
                                "the launch prefers a size of cluster, but has no clusters");
    return WG_CUDA_SUCCESS;
}

static int read_config(const struct wg_function *function, const struct wg_launch_config *config,
                       struct wg_launch *launch)
{
    launch->module = function->module;
    launch->kernel = function->ptx;
    memcpy(launch->grid, &config->grid, sizeof launch->grid);
    memcpy(launch->block, &config->block, sizeof launch->block);
    launch->dynamic_shared = (uint32_t)config->shared; /* the runtime drops the rest too */
    launch->stack_limit = (uint32_t)wg_context()->limits[WG_LIMIT_STACK];
    /* A kernel with __block_size__ is launched with a block of 1, which stands for its own. */
    if (function->ptx->counts_clusters && wg_volume(launch->block) == 1)
        for (int i = 0; i < 3; i++)
            launch->block[i] = WG_MAX(function->ptx->required_threads[i], 1);
    return apply_attributes(config, launch);
}

int wg_launch_sketch(const struct wg_function *function, const struct wg_launch_config *config,
                     struct wg_launch *out)
{
    *out = (struct wg_launch){0};
    WG_CUDA_TRY(read_config(function, config, out));
    WG_CUDA_TRY(check_grid(out));
    WG_CUDA_TRY(wg_cluster_settle(function, out));
    bool is_unlimited = function->allows_large_cluster && !function->ptx->most_cluster_blocks;
    return is_unlimited ? WG_CUDA_SUCCESS : wg_cluster_check_size(function, out);
}

static int pack_parameters(const struct wg_ptx_function *kernel,
                           const struct wg_launch_request *request, struct wg_bytes *out)
{
    void **arguments = request->arguments;
    size_t count = request->packed.data ? 0 : kernel->parameter_count;
    for (size_t i = 0; i < count; i++)
        if (!arguments || !arguments[i])
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "the pointer to argument %zu of %zu is NULL",
                                i + 1, count);
    uint64_t size = wg_ptx_parameter_offset(kernel, kernel->parameter_count);
    uint8_t *data = wg_alloc(size + 1, 1);
    if (request->packed.data)
        memcpy(data, request->packed.data, WG_MIN(size, request->packed.size));
    for (size_t i = 0; i < count; i++)
        memcpy(data + wg_ptx_parameter_offset(kernel, i), arguments[i], kernel->parameters[i].size);
    *out = (struct wg_bytes){data, size};
    return WG_CUDA_SUCCESS;
}

static bool is_selected(const struct wg_function *function)
{
    if (!wg_channel_settings()->selects_kernels)
        return true;
    wg_module_announce(function->module->id);
    return wg_channel_is_checked(function->module->id, function->ptx->name);
}

static const struct wg_observers *observers_of(struct wg_function *function)
{
    const struct wg_context *context = wg_context();
    if (!function->observers || wg_channel_settings()->manner & WG_ASKS_EACH_LAUNCH)
        function->observers = is_selected(function) ? context->observers : context->least_observers;
    return function->observers;
}

int wg_launch_prepare(struct wg_function *function, const struct wg_launch_request *request,
                      struct wg_operation *out)
{
    const struct wg_launch_config *config = &request->config;
    struct wg_launch launch = {.is_cooperative = request->is_cooperative};
    WG_CUDA_TRY(read_config(function, config, &launch));
    WG_CUDA_TRY(check_shape(&launch));
    WG_CUDA_TRY(wg_cluster_settle(function, &launch));
    WG_CUDA_TRY(wg_cluster_check_size(function, &launch));
    WG_CUDA_TRY(check_preferred_cluster(config, &launch));
    WG_CUDA_TRY(check_grid(&launch));
    WG_CUDA_TRY(check_threads(function, launch.block));
    WG_CUDA_TRY(check_shared(function, &launch));
    if (launch.is_cooperative)
        WG_CUDA_TRY(check_residency(function, &launch));
    WG_CUDA_TRY(pack_parameters(function->ptx, request, &launch.parameters));
    launch.number = request->is_for_graph ? 0 : ++wg_context()->launch_count;
    launch.host_order = launch.number;
    launch.observers = observers_of(function);
    launch.trace = request->trace ? request->trace : wg_trace_host();
    *out = (struct wg_operation){.kind = WG_OPERATION_LAUNCH,
                                 .launch = {.record = launch, .kernel = function->kernel}};
    return WG_CUDA_SUCCESS;
}

struct wg_operation wg_launch_repeat(const struct wg_operation *prepared)
{
    struct wg_operation copy = *prepared;
    struct wg_bytes *parameters = &copy.launch.record.parameters;
    parameters->data =
        memcpy(wg_alloc(parameters->size + 1, 1), parameters->data, parameters->size);
    copy.launch.record.host_order = copy.launch.record.number = ++wg_context()->launch_count;
    return copy;
}

/* What a failed launch was to write stays unwritten, which is no further fault. */
static void excuse_arguments(const struct wg_ptx_function *kernel,
                             const struct wg_launch_request *request)
{
    for (size_t i = 0; request->arguments && i < kernel->parameter_count; i++) {
        const uint8_t *argument = request->arguments[i];
        for (size_t at = 0; argument && at + sizeof(uint64_t) <= kernel->parameters[i].size;
             at += sizeof(uint64_t)) {
            uint64_t address;
            memcpy(&address, argument + at, sizeof address);
            wg_shadow_excuse(wg_context_allocation_at(address));
        }
    }
}

int wg_launch_submit(const void *kernel, const struct wg_launch_request *request)
{
    struct wg_function *function;
    struct wg_order order;
    struct wg_operation operation;
    WG_CUDA_TRY(wg_function_find(kernel, &function));
    WG_CUDA_TRY(wg_stream_find_for_work(request->config.stream, &order));
    WG_CUDA_TRY(wg_stream_check_launch(&request->config));
    if (order.is_captured)
        return wg_capture_launch(order, kernel, request);
    int code = wg_launch_prepare(function, request, &operation);
    if (code) {
        excuse_arguments(function->ptx, request);
        return code;
    }
    wg_context()->fixed_limits |= function->fixed_limits;
    return wg_stream_launch(order, &request->config, &operation);
}
