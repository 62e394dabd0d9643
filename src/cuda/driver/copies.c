/* The driver API: copies and memsets. */
#include "cuda/driver/copies.h"

#include "cuda/call.h"
#include "cuda/current.h"
#include "cuda/driver/calls.h"
#include "cuda/runtime.h"
#include "cuda/texture/array_region.h"
#include "cuda/transfer.h"

/* The runtime's calls do the same, once they are told the kind of copy. */
#define COPIES(name, kind)                                                          \
    int wg_cu_##name(uint64_t to, uint64_t from, size_t size)                       \
    {                                                                               \
        return wg_cuda_memcpy(to, from, size, kind);                                \
    }                                                                               \
    int wg_cu_##name##_async(uint64_t to, uint64_t from, size_t size, void *stream) \
    {                                                                               \
        return wg_cuda_memcpy_async(to, from, size, kind, stream);                  \
    }

COPIES(memcpy, WG_COPY_DEFAULT)
COPIES(memcpy_to_device, WG_HOST_TO_DEVICE)
COPIES(memcpy_to_host, WG_DEVICE_TO_HOST)
COPIES(memcpy_within_device, WG_DEVICE_TO_DEVICE)

static int check_peers(const void *to_context, const void *from_context)
{
    struct wg_tenant *tenant;
    wg_call_name(NULL);
    WG_CUDA_TRY(to_context ? wg_tenant_find(to_context, &tenant) : WG_CUDA_SUCCESS);
    return from_context ? wg_tenant_find(from_context, &tenant) : WG_CUDA_SUCCESS;
}

int wg_cu_memcpy_peer(uint64_t to, void *to_context, uint64_t from, void *from_context, size_t size)
{
    WG_CUDA_TRY(check_peers(to_context, from_context));
    return wg_cu_memcpy_within_device(to, from, size);
}

int wg_cu_memcpy_peer_async(uint64_t to, void *to_context, uint64_t from, void *from_context,
                            size_t size, void *stream)
{
    WG_CUDA_TRY(check_peers(to_context, from_context));
    return wg_cuda_memcpy_peer_async(to, 0, from, 0, size, stream);
}

static int locate(const char *noun, const struct wg_cu_copy_3d_side *side, struct wg_extent extent,
                  struct wg_region *out)
{
    if (side->type < WG_CU_HOST || side->type > WG_CU_UNIFIED)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s's type, %d, is no CUmemorytype", noun,
                            side->type);
    if (side->type == WG_CU_ARRAY && !side->array)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s's array is NULL", noun);
    if (side->type == WG_CU_ARRAY)
        return wg_array_locate(side->array, (struct wg_extent){side->x, side->y, side->z}, extent,
                               out);

    /* Without a pitch or a height, rows or slices follow each other closely. */
    size_t pitch = side->pitch ? side->pitch : extent.width;
    size_t height = side->height ? side->height : extent.height;
    if ((side->pitch || extent.height > 1 || extent.depth > 1 || side->y) &&
        side->x + extent.width > pitch)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "rows of %zu bytes from offset %zu do not fit the %s's pitch of %zu",
                            extent.width, side->x, noun, pitch);
    if ((side->height || extent.depth > 1) && side->y + extent.height > height)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "%zu rows from row %zu do not fit the %s's slices of %zu",
                            extent.height, side->y, noun, height);
    uint64_t start = side->type == WG_CU_HOST ? side->host : side->device;
    *out = (struct wg_region){.address = start + (side->z * height + side->y) * pitch + side->x,
                              .row_pitch = pitch,
                              .slice_pitch = pitch * height};
    return WG_CUDA_SUCCESS;
}

int wg_cu_describe_copy(const struct wg_cu_copy_3d *copy, struct wg_transfer *transfer, int *kind)
{
    static const int kinds[2][2] = {{WG_COPY_DEFAULT, WG_HOST_TO_DEVICE},
                                    {WG_DEVICE_TO_HOST, WG_DEVICE_TO_DEVICE}};
    WG_CUDA_TRY(wg_call_require(copy, "the pointer to the parameters"));
    struct wg_extent extent = copy->extent;
    *kind = kinds[copy->from.type == WG_CU_DEVICE][copy->to.type == WG_CU_DEVICE];
    *transfer =
        (struct wg_transfer){.width = extent.width, .height = extent.height, .depth = extent.depth};
    if (wg_transfer_is_empty(transfer))
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(locate("source", &copy->from, extent, &transfer->from));
    return locate("destination", &copy->to, extent, &transfer->to);
}

static int copy_3d(const struct wg_cu_copy_3d *copy, struct wg_timing timing)
{
    struct wg_transfer transfer;
    int kind;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_cu_describe_copy(copy, &transfer, &kind));
    return wg_transfer_copy(transfer, kind, timing);
}

int wg_cu_memcpy_3d(const struct wg_cu_copy_3d *copy)
{
    return copy_3d(copy, WG_SYNCHRONOUS);
}

int wg_cu_memcpy_3d_async(const struct wg_cu_copy_3d *copy, void *stream)
{
    return copy_3d(copy, (struct wg_timing){.stream = stream});
}

static struct wg_cu_copy_3d_side deepen(const struct wg_cu_copy_2d_side *side)
{
    return (struct wg_cu_copy_3d_side){
        .x = side->x,
        .y = side->y,
        .type = side->type,
        .host = side->host,
        .device = side->device,
        .array = side->array,
        .pitch = side->pitch,
    };
}

static int copy_2d(const struct wg_cu_copy_2d *copy, struct wg_timing timing)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require(copy, "the pointer to the parameters"));
    struct wg_cu_copy_3d box = {
        deepen(&copy->from), deepen(&copy->to), {copy->width, copy->height, 1}};
    return copy_3d(&box, timing);
}

int wg_cu_memcpy_2d(const struct wg_cu_copy_2d *copy)
{
    return copy_2d(copy, WG_SYNCHRONOUS);
}

int wg_cu_memcpy_2d_async(const struct wg_cu_copy_2d *copy, void *stream)
{
    return copy_2d(copy, (struct wg_timing){.stream = stream});
}

/* The width counts elements. */
static int set_rows(uint64_t to, size_t pitch, unsigned value, unsigned element_size, size_t width,
                    size_t height, struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    struct wg_transfer transfer = {
        .to = {.address = to, .row_pitch = pitch},
        .height = height,
        .depth = 1,
        .value = (int)value,
        .element_size = element_size,
    };
    if (__builtin_mul_overflow(width, element_size, &transfer.width))
        transfer.width = UINT64_MAX;
    if (height > 1 && transfer.width > pitch)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "rows of %zu bytes do not fit a pitch of %zu",
                            (size_t)transfer.width, pitch);
    return wg_transfer_memset(transfer, timing);
}

#define MEMSETS(bits)                                                                              \
    int wg_cu_memset_##bits(uint64_t to, uint##bits##_t value, size_t count)                       \
    {                                                                                              \
        return set_rows(to, 0, value, sizeof value, count, 1, WG_SYNCHRONOUS);                     \
    }                                                                                              \
    int wg_cu_memset_##bits##_async(uint64_t to, uint##bits##_t value, size_t count, void *stream) \
    {                                                                                              \
        return set_rows(to, 0, value, sizeof value, count, 1,                                      \
                        (struct wg_timing){.stream = stream});                                     \
    }                                                                                              \
    int wg_cu_memset_2d_##bits(uint64_t to, size_t pitch, uint##bits##_t value, size_t width,      \
                               size_t height)                                                      \
    {                                                                                              \
        return set_rows(to, pitch, value, sizeof value, width, height, WG_SYNCHRONOUS);            \
    }                                                                                              \
    int wg_cu_memset_2d_##bits##_async(uint64_t to, size_t pitch, uint##bits##_t value,            \
                                       size_t width, size_t height, void *stream)                  \
    {                                                                                              \
        return set_rows(to, pitch, value, sizeof value, width, height,                             \
                        (struct wg_timing){.stream = stream});                                     \
    }

MEMSETS(8)
MEMSETS(16)
MEMSETS(32)
