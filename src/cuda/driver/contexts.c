/* The driver API: starting it, and contexts. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/current.h"
#include "cuda/driver/calls.h"
#include "cuda/handle.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"
#include "cuda/visibility.h"

enum {
    API_VERSION = 3020, /* of every context since pointers became 64 bits wide */
    SM_COUNT_AFFINITY = 0,
};

/* The limits that the runtime does not have. */
enum {
    LIMIT_SHARED = WG_LIMIT_COUNT,
    LIMIT_SHARES_WITH_GRAPHICS,
    LIMIT_SHARED_FALLBACK,
};

int wg_cu_init(unsigned flags)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    WG_CUDA_TRY(wg_call_answer(wg_visibility_error()));
    if (wg_context_if_started() || wg_driver_is_inherited())
        WG_CUDA_TRY(wg_call_check_caller());
    wg_driver_initialise();
    return WG_CUDA_SUCCESS;
}

static int give_context(void **result, const struct wg_tenant *tenant)
{
    WG_CUDA_TRY(wg_call_require_result(result));
    *result = tenant ? tenant->handle : NULL;
    return WG_CUDA_SUCCESS;
}

static int begin_with_primary(int device, struct wg_tenant **out)
{
    wg_call_name(NULL);
    *out = wg_tenant_primary();
    return wg_call_check_device(device);
}

int wg_cu_primary_retain(void **context, int device)
{
    struct wg_tenant *primary;
    WG_CUDA_TRY(begin_with_primary(device, &primary));
    if (!primary->id)
        WG_CUDA_TRY(wg_call_check_not_lost());
    WG_CUDA_TRY(give_context(context, primary));
    primary->retained++;
    wg_tenant_activate_primary();
    return WG_CUDA_SUCCESS;
}

int wg_cu_primary_release(int device)
{
    struct wg_tenant *primary;
    WG_CUDA_TRY(begin_with_primary(device, &primary));
    if (!primary->retained)
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "the primary context is not retained");
    return --primary->retained ? WG_CUDA_SUCCESS : wg_context_end_tenant(primary);
}

int wg_cu_primary_reset(int device)
{
    struct wg_tenant *primary;
    WG_CUDA_TRY(begin_with_primary(device, &primary));
    return wg_context_end_tenant(primary);
}

int wg_cu_primary_set_flags(int device, unsigned flags)
{
    struct wg_tenant *primary;
    WG_CUDA_TRY(begin_with_primary(device, &primary));
    WG_CUDA_TRY(wg_tenant_check_flags(flags));
    if (flags & WG_CONTEXT_MAPS_HOST)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "CU_CTX_MAP_HOST cannot be set: it is always on");
    primary->flags = flags;
    return WG_CUDA_SUCCESS;
}

int wg_cu_primary_get_state(int device, int *flags, int *is_active)
{
    struct wg_tenant *primary;
    WG_CUDA_TRY(begin_with_primary(device, &primary));
    WG_CUDA_TRY(wg_call_give(flags, (int)primary->flags));
    return wg_call_give(is_active, primary->id != 0);
}

int wg_cu_context_create(void **context, unsigned flags, int device)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require_result(context));
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_tenant_check_flags(flags));
    WG_CUDA_TRY(wg_call_check_not_lost());
    wg_current_push(wg_tenant_create(flags));
    return give_context(context, wg_current());
}

int wg_cu_context_create_v3(void **context, const void *affinities, int affinity_count,
                            unsigned flags, int device)
{
    if (affinities && affinity_count > 0)
        return wg_call_answer(WG_CUDA_UNSUPPORTED_AFFINITY);
    return wg_cu_context_create(context, flags, device);
}

int wg_cu_context_create_v4(void **context, const struct wg_cu_context_parameters *parameters,
                            unsigned flags, int device)
{
    if (!parameters)
        return wg_cu_context_create(context, flags, device);
    if (parameters->graphics)
        wg_call_refuse("contexts that share with a graphics API are not supported");
    return wg_cu_context_create_v3(context, parameters->affinities, parameters->affinity_count,
                                   flags, device);
}

static int begin_with_context(const void *context, struct wg_tenant **out)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(context, "the context"));
    return wg_tenant_find(context, out);
}

/* NULL stands for the current one. */
static int begin_with_live_context(const void *context, struct wg_tenant **out)
{
    wg_call_name(NULL);
    *out = wg_current();
    WG_CUDA_TRY(context ? wg_tenant_find(context, out) : wg_call_require_context());
    if (!(*out)->id)
        return wg_call_fail(WG_CUDA_CONTEXT_DESTROYED, "the context was destroyed");
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_destroy(void *context)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_context(context, &tenant));
    if (tenant == wg_tenant_primary())
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT,
                            "the primary context is released or reset, not destroyed");
    if (!tenant->id)
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "the context is already destroyed");
    WG_CUDA_TRY(wg_context_end_tenant(tenant));
    if (wg_current() == tenant)
        wg_current_pop();
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_attach(void **context, unsigned flags)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_flags(flags, 0));
    WG_CUDA_TRY(give_context(context, wg_current()));
    if (wg_current() != wg_tenant_primary())
        wg_current()->retained++;
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_detach(void *context)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_context(context, &tenant));
    if (tenant != wg_current())
        return wg_call_fail(WG_CUDA_INVALID_CONTEXT, "the context is not the current one");
    if (tenant == wg_tenant_primary())
        return WG_CUDA_SUCCESS;
    return --tenant->retained ? WG_CUDA_SUCCESS : wg_cu_context_destroy(context);
}

int wg_cu_context_push(void *context)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_context(context, &tenant));
    wg_current_push(tenant);
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_pop(void **context)
{
    wg_call_name(NULL);
    if (!wg_current())
        return wg_call_require_context();
    const struct wg_tenant *popped = wg_current_pop();
    return context ? give_context(context, popped) : WG_CUDA_SUCCESS;
}

int wg_cu_context_set_current(void *context)
{
    struct wg_tenant *tenant = NULL;
    if (context)
        WG_CUDA_TRY(begin_with_context(context, &tenant));
    wg_current_pop();
    if (tenant)
        wg_current_push(tenant);
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_get_current(void **context)
{
    wg_call_name(NULL);
    return give_context(context, wg_current());
}

/* Libraries ask in order to learn whether there is a context, so "no" is not reported. */
static int probe_context(const void *context, struct wg_tenant **out)
{
    *out = wg_current();
    if (!context && !wg_current_is_usable())
        return wg_call_answer(wg_current() ? WG_CUDA_CONTEXT_DESTROYED : WG_CUDA_INVALID_CONTEXT);
    if (context == wg_tenant_primary()->handle && !wg_tenant_primary()->id)
        return wg_call_answer(WG_CUDA_INVALID_CONTEXT);
    return begin_with_live_context(context, out);
}

int wg_cu_context_get_device_of(int *device, void *context)
{
    struct wg_tenant *tenant;
    wg_call_name(NULL);
    /* A context that was destroyed still has its device. */
    if (context || !wg_current())
        WG_CUDA_TRY(probe_context(context, &tenant));
    return wg_call_give(device, 0);
}

int wg_cu_context_get_device(int *device)
{
    return wg_cu_context_get_device_of(device, NULL);
}

int wg_cu_context_get_api_version(void *context, int *version)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(probe_context(context, &tenant));
    return wg_call_give(version, API_VERSION);
}

int wg_cu_context_get_id(void *context, uint64_t *id)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(probe_context(context, &tenant));
    WG_CUDA_TRY(wg_call_require_result(id));
    *id = tenant->id;
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_get_flags(int *flags)
{
    wg_call_name(NULL);
    return wg_call_give(flags, (int)wg_tenant_flags(wg_current()));
}

int wg_cu_context_set_flags(unsigned flags)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_tenant_check_flags(flags));
    wg_current()->flags =
        (flags & ~WG_CONTEXT_MAPS_HOST) | (wg_current()->flags & WG_CONTEXT_MAPS_HOST);
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_get_limit(size_t *value, int limit)
{
    if (limit < LIMIT_SHARED || limit > LIMIT_SHARED_FALLBACK)
        return wg_cuda_device_get_limit(value, limit);
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(value));
    if (limit == LIMIT_SHARED_FALLBACK)
        return wg_call_answer(WG_CUDA_UNSUPPORTED_LIMIT);
    *value = limit == LIMIT_SHARED ? wg_context()->gpu->shared_per_block_optin : false;
    return WG_CUDA_SUCCESS;
}

int wg_cu_context_get_affinity(struct wg_cu_affinity *affinity, int type)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require_result(affinity));
    WG_CUDA_TRY(wg_call_check_choice(type, SM_COUNT_AFFINITY + 1, "CUexecAffinityType"));
    *affinity = (struct wg_cu_affinity){type, wg_context()->gpu->multiprocessors};
    return WG_CUDA_SUCCESS;
}

int wg_cu_stream_get_context(void *stream, void **context)
{
    struct wg_order order;
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_stream_find(stream, &order));
    return give_context(context, wg_tenant_of_stream(stream));
}

/* We have no green contexts. */
int wg_cu_stream_get_contexts(void *stream, void **context, void **green)
{
    WG_CUDA_TRY(wg_cu_stream_get_context(stream, context));
    return green ? give_context(green, NULL) : WG_CUDA_SUCCESS;
}

int wg_cu_context_synchronize(void *context)
{
    struct wg_tenant *tenant;
    WG_CUDA_TRY(begin_with_live_context(context, &tenant));
    return wg_cuda_device_synchronize();
}

int wg_cu_context_enable_peer_access(void *context, unsigned flags)
{
    struct wg_tenant *peer;
    WG_CUDA_TRY(begin_with_context(context, &peer));
    return wg_cuda_device_enable_peer_access(0, flags);
}

int wg_cu_context_disable_peer_access(void *context)
{
    struct wg_tenant *peer;
    WG_CUDA_TRY(begin_with_context(context, &peer));
    return wg_cuda_device_disable_peer_access(0);
}
