/* Both APIs: the copies that name an array as an argument. */
#include "cuda/call.h"
#include "cuda/texture/array.h"
#include "cuda/texture/array_region.h"
#include "cuda/texture/calls.h"
#include "cuda/transfer.h"

struct side {
    bool is_array;
    const void *array;
    size_t x, y; /* x counts bytes */
    struct wg_region region;
};

static struct side in_array(const void *array, size_t x, size_t y)
{
    return (struct side){.is_array = true, .array = array, .x = x, .y = y};
}

static struct side in_memory(uint64_t address, size_t pitch)
{
    return (struct side){.region = {.address = address, .row_pitch = pitch}};
}

static struct wg_timing in(const void *stream)
{
    return (struct wg_timing){.stream = stream};
}

static int check_kind(const struct side *to, const struct side *from, int kind)
{
    bool is_to_host = kind == WG_HOST_TO_HOST || kind == WG_DEVICE_TO_HOST;
    bool is_from_host = kind == WG_HOST_TO_HOST || kind == WG_HOST_TO_DEVICE;
    if ((is_to_host && to->is_array) || (is_from_host && from->is_array))
        return wg_call_fail(WG_CUDA_INVALID_DIRECTION,
                            "the kind of copy puts an array on the host");
    return WG_CUDA_SUCCESS;
}

/* A single row needs no pitch. */
static int locate_rows(struct side *side, size_t width, size_t height)
{
    if (side->is_array)
        return wg_array_locate(side->array, (struct wg_extent){side->x, side->y, 0},
                               (struct wg_extent){width, height, 1}, &side->region);
    size_t pitch = side->region.row_pitch;
    if (width > pitch && (height > 1 || pitch))
        return wg_call_fail(height > 1 ? WG_CUDA_INVALID_PITCH : WG_CUDA_INVALID_VALUE,
                            "rows of %zu bytes do not fit a pitch of %zu", width, pitch);
    return WG_CUDA_SUCCESS;
}

/* The runtime's copies of a count of bytes go on from the end of a row to the next. */
static int locate_run(struct side *side, size_t count, size_t height)
{
    struct wg_array *array;
    if (!side->is_array)
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_array_find(WG_HANDLE_ARRAY, side->array, &array));
    WG_CUDA_TRY(locate_rows(side, 0, height));
    size_t rest =
        array->image.address + wg_raster_slice_pitch(&array->image) - side->region.address;
    if (count > rest)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "it copies %zu bytes, but the array has only %zu from that place on",
                            count, rest);
    return WG_CUDA_SUCCESS;
}

/* The driver's stay in the first row. */
static int locate_line(struct side *side, size_t count, size_t height)
{
    WG_CUDA_TRY(side->is_array ? wg_call_require(side->array, "the array") : WG_CUDA_SUCCESS);
    return locate_rows(side, count, height);
}

static int copy(int (*locate)(struct side *, size_t, size_t), struct side to, struct side from,
                size_t width, size_t height, int kind, struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(NULL));
    /* NVIDIA's runtime skips one of these that has no valid kind. */
    bool is_skipped =
        locate == locate_run && to.is_array != from.is_array && kind > WG_COPY_DEFAULT;
    if (!width || !height || is_skipped)
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(check_kind(&to, &from, kind));
    WG_CUDA_TRY(locate(&from, width, height));
    WG_CUDA_TRY(locate(&to, width, height));
    struct wg_transfer transfer = {to.region, from.region, .width = width, .height = height,
                                   .depth = 1};
    return wg_transfer_copy(transfer, kind, timing);
}

int wg_cuda_memcpy_2d_to_array(void *to, size_t x, size_t y, uint64_t from, size_t pitch,
                               size_t width, size_t height, int kind)
{
    return copy(locate_rows, in_array(to, x, y), in_memory(from, pitch), width, height, kind,
                WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_2d_to_array_async(void *to, size_t x, size_t y, uint64_t from, size_t pitch,
                                     size_t width, size_t height, int kind, void *stream)
{
    return copy(locate_rows, in_array(to, x, y), in_memory(from, pitch), width, height, kind,
                in(stream));
}

int wg_cuda_memcpy_2d_from_array(uint64_t to, size_t pitch, const void *from, size_t x, size_t y,
                                 size_t width, size_t height, int kind)
{
    return copy(locate_rows, in_memory(to, pitch), in_array(from, x, y), width, height, kind,
                WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_2d_from_array_async(uint64_t to, size_t pitch, const void *from, size_t x,
                                       size_t y, size_t width, size_t height, int kind,
                                       void *stream)
{
    return copy(locate_rows, in_memory(to, pitch), in_array(from, x, y), width, height, kind,
                in(stream));
}

int wg_cuda_memcpy_2d_array_to_array(void *to, size_t to_x, size_t to_y, const void *from,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     int kind)
{
    return copy(locate_rows, in_array(to, to_x, to_y), in_array(from, from_x, from_y), width,
                height, kind, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_to_array(void *to, size_t x, size_t y, uint64_t from, size_t count, int kind)
{
    return copy(locate_run, in_array(to, x, y), in_memory(from, 0), count, 1, kind, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_to_array_async(void *to, size_t x, size_t y, uint64_t from, size_t count,
                                  int kind, void *stream)
{
    return copy(locate_run, in_array(to, x, y), in_memory(from, 0), count, 1, kind, in(stream));
}

int wg_cuda_memcpy_from_array(uint64_t to, const void *from, size_t x, size_t y, size_t count,
                              int kind)
{
    return copy(locate_run, in_memory(to, 0), in_array(from, x, y), count, 1, kind, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_from_array_async(uint64_t to, const void *from, size_t x, size_t y, size_t count,
                                    int kind, void *stream)
{
    return copy(locate_run, in_memory(to, 0), in_array(from, x, y), count, 1, kind, in(stream));
}

int wg_cuda_memcpy_array_to_array(void *to, size_t to_x, size_t to_y, const void *from,
                                  size_t from_x, size_t from_y, size_t count, int kind)
{
    return copy(locate_run, in_array(to, to_x, to_y), in_array(from, from_x, from_y), count, 1,
                kind, WG_SYNCHRONOUS);
}

int wg_cu_memcpy_host_to_array(void *to, size_t x, uint64_t from, size_t count)
{
    return copy(locate_line, in_array(to, x, 0), in_memory(from, 0), count, 1, WG_HOST_TO_DEVICE,
                WG_SYNCHRONOUS);
}

int wg_cu_memcpy_host_to_array_async(void *to, size_t x, uint64_t from, size_t count, void *stream)
{
    return copy(locate_line, in_array(to, x, 0), in_memory(from, 0), count, 1, WG_HOST_TO_DEVICE,
                in(stream));
}

int wg_cu_memcpy_device_to_array(void *to, size_t x, uint64_t from, size_t count)
{
    return copy(locate_line, in_array(to, x, 0), in_memory(from, 0), count, 1, WG_DEVICE_TO_DEVICE,
                WG_SYNCHRONOUS);
}

int wg_cu_memcpy_array_to_host(uint64_t to, const void *from, size_t x, size_t count)
{
    return copy(locate_line, in_memory(to, 0), in_array(from, x, 0), count, 1, WG_DEVICE_TO_HOST,
                WG_SYNCHRONOUS);
}

int wg_cu_memcpy_array_to_host_async(uint64_t to, const void *from, size_t x, size_t count,
                                     void *stream)
{
    return copy(locate_line, in_memory(to, 0), in_array(from, x, 0), count, 1, WG_DEVICE_TO_HOST,
                in(stream));
}

int wg_cu_memcpy_array_to_device(uint64_t to, const void *from, size_t x, size_t count)
{
    return copy(locate_line, in_memory(to, 0), in_array(from, x, 0), count, 1, WG_DEVICE_TO_DEVICE,
                WG_SYNCHRONOUS);
}

int wg_cu_memcpy_array_to_array(void *to, size_t to_x, const void *from, size_t from_x,
                                size_t count)
{
    return copy(locate_line, in_array(to, to_x, 0), in_array(from, from_x, 0), count, 1,
                WG_DEVICE_TO_DEVICE, WG_SYNCHRONOUS);
}
