/* The runtime API: what the device says of itself. */
#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/limits.h"
#include "cuda/runtime.h"

#include <stdio.h>

enum field {
    FIELD_NONE,
    FIELD_INT,
    FIELD_INT_12,
    FIELD_INT_13,
    FIELD_SIZE,
};

/* How cudaDeviceProp starts. Attributes make up the rest. */
struct properties_head {
    char name[256];
    char uuid[16], luid[8];
    unsigned luid_node_mask;
    size_t memory;
};

static const struct {
    int number;
    enum field field;
} attributes[] = {
#define ATTRIBUTE(number, name, field, value) {number, FIELD_##field},
#include "cuda/attributes.def"
#undef ATTRIBUTE
};

static int attribute_value(const struct wg_gpu *gpu, int attribute)
{
    const int64_t values[WG_COUNT(attributes) + 1] = {
#define SINCE(first, value) (gpu->sm >= (first) ? (value) : 0)
#define ATTRIBUTE(number, name, field, value) [number] = (value),
#include "cuda/attributes.def"
#undef ATTRIBUTE
#undef SINCE
    };
    return (int)values[attribute];
}

int wg_cuda_device_get_attribute(int *value, int attribute, int device)
{
    wg_call_name("cudaDeviceGetAttribute");
    WG_CUDA_TRY(wg_call_check_thread());
    WG_CUDA_TRY(wg_call_check_device(device));
    /* Libraries ask for attributes that are newer than the driver. */
    if (attribute < 1 || (size_t)attribute > WG_COUNT(attributes))
        return wg_call_answer(WG_CUDA_INVALID_VALUE);
    return wg_call_give(value, attribute_value(wg_context()->gpu, attribute));
}

static int get_properties(uint8_t *properties, size_t size, enum field own_field, int device)
{
    wg_call_name("cudaGetDeviceProperties");
    if (own_field == FIELD_INT_12)
        WG_CUDA_TRY(wg_call_check_thread());
    WG_CUDA_TRY(wg_call_require_result(properties));
    WG_CUDA_TRY(wg_call_check_device(device));
    const struct wg_gpu *gpu = wg_context()->gpu;
    struct properties_head head = {.uuid = WG_DEVICE_UUID, .memory = gpu->memory};
    snprintf(head.name, sizeof head.name, "%s", gpu->name);
    memset(properties, 0, size);
    memcpy(properties, &head, sizeof head);

    size_t offset = sizeof head;
    for (size_t i = 0; i < WG_COUNT(attributes); i++) {
        enum field field = attributes[i].field;
        if (field != FIELD_INT && field != FIELD_SIZE && field != own_field)
            continue;
        size_t width = field == FIELD_SIZE ? sizeof(size_t) : sizeof(int);
        int64_t value = attribute_value(gpu, attributes[i].number);
        offset = wg_align_up(offset, width);
        memcpy(properties + offset, &value, width);
        offset += width;
    }
    return WG_CUDA_SUCCESS;
}

int wg_cuda_get_device_properties_12(void *properties, int device)
{
    return get_properties(properties, WG_PROPERTIES_SIZE_12, FIELD_INT_12, device);
}

int wg_cuda_get_device_properties_13(void *properties, int device)
{
    return get_properties(properties, WG_PROPERTIES_SIZE_13, FIELD_INT_13, device);
}

int wg_cuda_device_get_pci_bus_id(char *text, int size, int device)
{
    enum {
        BUS = 33,
        SLOT = 34,
        DOMAIN = 50
    };
    wg_call_name("cudaDeviceGetPCIBusId");
    WG_CUDA_TRY(wg_call_require_result(text));
    WG_CUDA_TRY(wg_call_check_device(device));
    const struct wg_gpu *gpu = wg_context()->gpu;
    int length =
        snprintf(text, (size_t)WG_MAX(size, 0), "%04X:%02X:%02X.0", attribute_value(gpu, DOMAIN),
                 attribute_value(gpu, BUS), attribute_value(gpu, SLOT));
    if (length >= size)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the id needs %d bytes, not %d", length + 1,
                            size);
    return WG_CUDA_SUCCESS;
}
