#include "cuda/hints.h"

#include "cuda/call.h"

#define HAS(name) (1U << WG_LAUNCH_##name)

enum {
    OF_BOTH = HAS(WINDOW) | HAS(PRIORITY) | HAS(DOMAIN_MAP) | HAS(DOMAIN),
    OF_STREAM = OF_BOTH | HAS(SYNC_POLICY),
    OF_NODE = OF_BOTH | HAS(COOPERATIVE) | HAS(CLUSTER) | HAS(CLUSTER_POLICY) |
              HAS(UPDATABLE_NODE) | HAS(CARVEOUT),
    LARGEST_WINDOW = 128 << 20,
    PERSISTING = 2,
    SYNC_POLICY_COUNT = 4,
    DOMAIN_COUNT = 2,
    PHYSICAL_DOMAIN_COUNT = 4,
    CLUSTER_POLICY_COUNT = 3,
    PERCENTAGE_COUNT = 101,
    UNNAMED_ID = 15,
};

static bool is_among(int id, unsigned ids)
{
    return id >= 0 && id < WG_LAUNCH_ATTRIBUTE_COUNT && ids >> id & 1;
}

static int check_id(int id, unsigned ids, const void *value)
{
    if (!is_among(id, ids))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute that it has", id);
    return wg_call_require(value, "the pointer to the value");
}

static size_t size_of(int id)
{
    return id == WG_LAUNCH_WINDOW       ? sizeof(struct wg_access_window)
           : id == WG_LAUNCH_CLUSTER    ? sizeof(struct wg_dim3)
           : id == WG_LAUNCH_DOMAIN_MAP ? sizeof(uint16_t)
                                        : sizeof(int);
}

static size_t offset_of(int id)
{
    return id == WG_LAUNCH_WINDOW    ? offsetof(struct wg_hints, window)
           : id == WG_LAUNCH_CLUSTER ? offsetof(struct wg_hints, cluster)
                                     : offsetof(struct wg_hints, values) + (size_t)id * sizeof(int);
}

static void store(struct wg_hints *hints, int id, const void *value)
{
    memcpy((char *)hints + offset_of(id), value, size_of(id));
    hints->values[WG_LAUNCH_PRIORITY] = wg_priority_clamp(hints->values[WG_LAUNCH_PRIORITY]);
}

int wg_hints_get(const struct wg_hints *hints, enum wg_hint_holder holder, int id, void *value)
{
    WG_CUDA_TRY(check_id(id, holder == WG_HINTS_OF_NODE ? OF_NODE : OF_STREAM, value));
    memcpy(value, (const char *)hints + offset_of(id), size_of(id));
    return WG_CUDA_SUCCESS;
}

static int check_window(const struct wg_access_window *window)
{
    if (window->size > LARGEST_WINDOW)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the window has %zu bytes; the limit is %d",
                            window->size, LARGEST_WINDOW);
    if (!(window->hit_ratio >= 0 && window->hit_ratio <= 1))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%g is no hit ratio", window->hit_ratio);
    if (window->on_miss == PERSISTING)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "what misses the window cannot persist");
    return WG_CUDA_SUCCESS;
}

static int check_value(int id, const void *value)
{
    const int *number = value;
    const uint8_t *domains = value;
    switch (id) {
    case WG_LAUNCH_WINDOW:
        return check_window(value);
    case WG_LAUNCH_SYNC_POLICY:
        return wg_call_check_choice(*number - 1, SYNC_POLICY_COUNT, "policy");
    case WG_LAUNCH_CLUSTER_POLICY:
        return wg_call_check_choice(*number, CLUSTER_POLICY_COUNT, "cudaClusterSchedulingPolicy");
    case WG_LAUNCH_DOMAIN_MAP:
        return wg_call_check_choice(WG_MAX(domains[0], domains[1]), PHYSICAL_DOMAIN_COUNT,
                                    "domain");
    case WG_LAUNCH_DOMAIN:
        return wg_call_check_choice(*number, DOMAIN_COUNT, "cudaLaunchMemSyncDomain");
    case WG_LAUNCH_CARVEOUT:
        return wg_call_check_choice(*number, PERCENTAGE_COUNT, "percentage");
    case WG_LAUNCH_LINK_SCHEDULING:
        return wg_call_check_choice(*number, 2, "truth value");
    case WG_LAUNCH_UPDATABLE_NODE:
        if (*number)
            wg_call_refuse("nodes that kernels can update are not supported");
        return WG_CUDA_SUCCESS;
    default:
        return WG_CUDA_SUCCESS;
    }
}

int wg_hints_check(const struct wg_launch_attribute *attribute)
{
    if (attribute->id == WG_LAUNCH_SYNC_POLICY || attribute->id == UNNAMED_ID)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no attribute of a launch", attribute->id);
    return check_value(attribute->id, attribute->padding);
}

int wg_hints_set(struct wg_hints *hints, enum wg_hint_holder holder, int id, const void *value)
{
    unsigned ids = holder == WG_HINTS_OF_NODE ? OF_NODE | HAS(LINK_SCHEDULING) : OF_STREAM;
    WG_CUDA_TRY(check_id(id, ids, value));
    WG_CUDA_TRY(check_value(id, value));
    store(hints, id, value);
    return WG_CUDA_SUCCESS;
}

void wg_hints_take(struct wg_hints *hints, const struct wg_launch_attribute *attribute)
{
    if (is_among(attribute->id, OF_NODE))
        store(hints, attribute->id, attribute->padding);
}
