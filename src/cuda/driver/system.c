/* Both APIs: the device in its machine, where it has a bus, a host and no peer. */
#include "base/array.h"
#include "cuda/call.h"
#include "cuda/driver/calls.h"
#include "cuda/runtime.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    ATOMIC_OPERATION_COUNT = 13,
    RDMA_TARGETS = 1,
    RDMA_TO_OWNER = 100,
    RDMA_TO_ALL = 200,
};

struct bus_id {
    unsigned long domain, bus, slot;
};

/* [domain:]bus:slot[.function], in hexadecimal. */
static bool parse_bus_id(const char *text, struct bus_id *out)
{
    *out = (struct bus_id){0};
    for (int count = 1; count <= 3; count++) {
        char *end;
        *out = (struct bus_id){out->bus, out->slot, strtoul(text, &end, 16)};
        if (end == text || *end != ':')
            return end != text && count > 1 && (!*end || *end == '.');
        text = end + 1;
    }
    return false;
}

int wg_cuda_device_get_by_bus_id(int *device, const char *text)
{
    char own_text[32];
    struct bus_id own, wanted;
    WG_CUDA_TRY(wg_cuda_device_get_pci_bus_id(own_text, sizeof own_text, 0));
    parse_bus_id(own_text, &own);
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(text, "the id"));
    if (!parse_bus_id(text, &wanted))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "\"%s\" is no PCI bus id", text);
    /* Libraries ask about each card that the machine has, in order to find the visible ones. */
    if (memcmp(&own, &wanted, sizeof own) != 0)
        return wg_call_answer(WG_CUDA_INVALID_DEVICE);
    return wg_call_give(device, 0);
}

static int fail_for_want_of_peer(int device, int peer)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_call_check_device(peer));
    return wg_call_fail(WG_CUDA_INVALID_DEVICE, "a device is not its own peer");
}

int wg_cuda_device_get_peer_attribute(const int *value, int attribute, int device, int peer)
{
    (void)value, (void)attribute;
    return fail_for_want_of_peer(device, peer);
}

int wg_cuda_device_get_peer_atomics(const unsigned *abilities, const int *operations,
                                    unsigned count, int device, int peer)
{
    (void)abilities, (void)operations, (void)count;
    return fail_for_want_of_peer(device, peer);
}

/* Over PCI Express, no operation is atomic with the host's. */
int wg_cuda_device_get_host_atomics(unsigned *abilities, const int *operations, unsigned count,
                                    int device)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require_result(abilities));
    WG_CUDA_TRY(wg_call_require(operations, "the list of operations"));
    WG_CUDA_TRY(wg_call_check_device(device));
    if (!count)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the list of operations is empty");
    for (unsigned i = 0; i < count; i++)
        WG_CUDA_TRY(
            wg_call_check_choice(operations[i], ATOMIC_OPERATION_COUNT, "atomic operation"));
    memset(abilities, 0, count * sizeof *abilities);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_set_valid_devices(const int *devices, int count)
{
    wg_call_name(NULL);
    if (count < 0 || count > 1)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "it lists %d devices; there is one", count);
    if (!count)
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_call_require(devices, "the list of devices"));
    return wg_call_check_device(*devices);
}

/* No other device writes to this one, so nothing is ever under way. */
int wg_cuda_flush_remote_writes(int target, int scope)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_check_choice(target, RDMA_TARGETS, "target of a flush"));
    if (scope != RDMA_TO_OWNER && scope != RDMA_TO_ALL)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no scope of a flush", scope);
    return WG_CUDA_SUCCESS;
}

/* The only notification is that other processes need the device's memory, which none does. */
static struct {
    pthread_mutex_t lock;
    WG_ARRAY(bool) is_live; /* by handle, from 1 */
} listeners = {.lock = PTHREAD_MUTEX_INITIALIZER};

int wg_cuda_listener_register(int device, const void *function, void *data, uintptr_t *handle)
{
    (void)data;
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_device(device));
    WG_CUDA_TRY(wg_call_require(function, "the function"));
    WG_CUDA_TRY(wg_call_require_result(handle));
    pthread_mutex_lock(&listeners.lock);
    WG_PUSH(&listeners.is_live, true);
    *handle = listeners.is_live.count;
    pthread_mutex_unlock(&listeners.lock);
    return WG_CUDA_SUCCESS;
}

int wg_cuda_listener_unregister(int device, uintptr_t handle)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_check_device(device));
    pthread_mutex_lock(&listeners.lock);
    bool was_live = handle - 1 < listeners.is_live.count && listeners.is_live.items[handle - 1];
    if (was_live)
        listeners.is_live.items[handle - 1] = false;
    pthread_mutex_unlock(&listeners.lock);
    return was_live ? WG_CUDA_SUCCESS
                    : wg_call_fail(WG_CUDA_INVALID_VALUE, "the callback is not registered");
}
