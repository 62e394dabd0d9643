/* The runtime API: copies and memsets. */
#include "cuda/copies.h"

#include "cuda/call.h"
#include "cuda/library.h"
#include "cuda/runtime.h"
#include "cuda/texture/array_region.h"
#include "cuda/transfer.h"

static struct wg_timing in(const void *stream)
{
    return (struct wg_timing){.stream = stream};
}

static int copy_1d(const char *function, uint64_t to, uint64_t from, size_t size, int kind,
                   struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(function));
    return wg_transfer_copy(wg_transfer_line(to, from, size), kind, timing);
}

int wg_cuda_memcpy(uint64_t to, uint64_t from, size_t size, int kind)
{
    return copy_1d("cudaMemcpy", to, from, size, kind, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_async(uint64_t to, uint64_t from, size_t size, int kind, void *stream)
{
    return copy_1d("cudaMemcpyAsync", to, from, size, kind, in(stream));
}

static int copy_peer(const char *function, struct wg_transfer transfer, int to_device,
                     int from_device, struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(function));
    if (wg_transfer_is_empty(&transfer))
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_call_check_device(to_device));
    WG_CUDA_TRY(wg_call_check_device(from_device));
    timing.is_between_peers = true;
    return wg_transfer_copy(transfer, WG_DEVICE_TO_DEVICE, timing);
}

int wg_cuda_memcpy_peer(uint64_t to, int to_device, uint64_t from, int from_device, size_t size)
{
    return copy_peer("cudaMemcpyPeer", wg_transfer_line(to, from, size), to_device, from_device,
                     WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_peer_async(uint64_t to, int to_device, uint64_t from, int from_device,
                              size_t size, void *stream)
{
    return copy_peer("cudaMemcpyPeerAsync", wg_transfer_line(to, from, size), to_device,
                     from_device, in(stream));
}

int wg_symbol_copy_describe(struct wg_symbol_copy copy, int direction, struct wg_transfer *out)
{
    const struct wg_allocation *variable;
    WG_CUDA_TRY(wg_variable_find(copy.symbol, &variable));
    if (copy.offset > variable->size)
        return wg_call_fail_with(variable, WG_CUDA_INVALID_VALUE,
                                 "the copy starts at offset %zu of", copy.offset);
    if (copy.kind != direction && copy.kind < WG_DEVICE_TO_DEVICE)
        return wg_call_fail(WG_CUDA_INVALID_DIRECTION,
                            "the kind of copy puts the symbol on the host");
    uint64_t address = variable->address + copy.offset;
    *out = direction == WG_HOST_TO_DEVICE ? wg_transfer_line(address, copy.other, copy.size)
                                          : wg_transfer_line(copy.other, address, copy.size);
    return WG_CUDA_SUCCESS;
}

static int copy_symbol(const char *function, int direction, struct wg_symbol_copy copy,
                       struct wg_timing timing)
{
    struct wg_transfer transfer;
    WG_CUDA_TRY(wg_call_begin(function));
    if (!copy.size)
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_symbol_copy_describe(copy, direction, &transfer));
    return wg_transfer_copy(transfer, copy.kind, timing);
}

int wg_cuda_memcpy_to_symbol(const void *symbol, uint64_t from, size_t size, size_t offset,
                             int kind)
{
    return copy_symbol("cudaMemcpyToSymbol", WG_HOST_TO_DEVICE,
                       (struct wg_symbol_copy){symbol, from, size, offset, kind}, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_to_symbol_async(const void *symbol, uint64_t from, size_t size, size_t offset,
                                   int kind, void *stream)
{
    return copy_symbol("cudaMemcpyToSymbolAsync", WG_HOST_TO_DEVICE,
                       (struct wg_symbol_copy){symbol, from, size, offset, kind}, in(stream));
}

int wg_cuda_memcpy_from_symbol(uint64_t to, const void *symbol, size_t size, size_t offset,
                               int kind)
{
    return copy_symbol("cudaMemcpyFromSymbol", WG_DEVICE_TO_HOST,
                       (struct wg_symbol_copy){symbol, to, size, offset, kind}, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_from_symbol_async(uint64_t to, const void *symbol, size_t size, size_t offset,
                                     int kind, void *stream)
{
    return copy_symbol("cudaMemcpyFromSymbolAsync", WG_DEVICE_TO_HOST,
                       (struct wg_symbol_copy){symbol, to, size, offset, kind}, in(stream));
}

static int check_pitch(size_t width, size_t pitch, int code)
{
    if (width > pitch)
        return wg_call_fail(code, "rows of %zu bytes do not fit a pitch of %zu", width, pitch);
    return WG_CUDA_SUCCESS;
}

/* A single row needs no pitch. */
static int check_rows(size_t width, size_t height, size_t pitch)
{
    if (height > 1)
        return check_pitch(width, pitch, WG_CUDA_INVALID_PITCH);
    return height && pitch ? check_pitch(width, pitch, WG_CUDA_INVALID_VALUE) : WG_CUDA_SUCCESS;
}

static int copy_2d(const char *function, struct wg_region to, struct wg_region from, size_t width,
                   size_t height, int kind, struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(check_rows(width, height, to.row_pitch));
    WG_CUDA_TRY(check_rows(width, height, from.row_pitch));
    struct wg_transfer transfer = {to, from, .width = width, .height = height, .depth = 1};
    return wg_transfer_copy(transfer, kind, timing);
}

static struct wg_region rows(uint64_t address, size_t pitch)
{
    return (struct wg_region){.address = address, .row_pitch = pitch};
}

int wg_cuda_memcpy_2d(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch, size_t width,
                      size_t height, int kind)
{
    return copy_2d("cudaMemcpy2D", rows(to, to_pitch), rows(from, from_pitch), width, height, kind,
                   WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_2d_async(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch,
                            size_t width, size_t height, int kind, void *stream)
{
    return copy_2d("cudaMemcpy2DAsync", rows(to, to_pitch), rows(from, from_pitch), width, height,
                   kind, in(stream));
}

static int check_slice(size_t height, size_t slice_height, int code)
{
    if (height > slice_height)
        return wg_call_fail(code, "%zu rows do not fit a slice of %zu", height, slice_height);
    return WG_CUDA_SUCCESS;
}

/* SIZE_MAX if it is more than that. */
static size_t in_bytes(size_t count, size_t element_size)
{
    return count > SIZE_MAX / element_size ? SIZE_MAX : count * element_size;
}

/* The extent's width is in bytes. */
static int locate_box(const struct wg_copy_3d_side *side, struct wg_extent extent,
                      size_t element_size, struct wg_region *out)
{
    const struct wg_pitched_pointer *pointer = &side->pointer;
    if (side->array)
        return wg_array_locate(
            side->array, (struct wg_extent){in_bytes(side->x, element_size), side->y, side->z},
            extent, out);
    /* One row needs no pitch and one slice no height, but what is given must fit. */
    bool has_rows = extent.height > 1 || extent.depth > 1;
    if (has_rows)
        WG_CUDA_TRY(check_pitch(extent.width, pointer->pitch, WG_CUDA_INVALID_PITCH));
    if (extent.depth > 1)
        WG_CUDA_TRY(check_slice(extent.height, pointer->height, WG_CUDA_INVALID_PITCH));
    if (pointer->pitch)
        WG_CUDA_TRY(check_pitch(side->x + extent.width, pointer->pitch, WG_CUDA_INVALID_VALUE));
    if (pointer->height)
        WG_CUDA_TRY(check_slice(side->y + extent.height, pointer->height, WG_CUDA_INVALID_VALUE));
    *out = rows(pointer->address, pointer->pitch);
    out->slice_pitch = pointer->pitch * pointer->height;
    out->address += side->z * out->slice_pitch + side->y * out->row_pitch + side->x;
    return WG_CUDA_SUCCESS;
}

/* Leaves `size` alone unless the side is an array. */
static int find_element_size(const struct wg_copy_3d_side *side, const char *noun, size_t *size)
{
    if (!side->array)
        return WG_CUDA_SUCCESS;
    if (side->pointer.address)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the %s has both an array and a pointer", noun);
    return wg_array_element_size(side->array, size);
}

int wg_copy_3d_describe(const struct wg_copy_3d *copy, struct wg_transfer *out)
{
    WG_CUDA_TRY(wg_call_require(copy, "the pointer to the parameters"));
    size_t from_size = 1, to_size = 1;
    WG_CUDA_TRY(find_element_size(&copy->from, "source", &from_size));
    WG_CUDA_TRY(find_element_size(&copy->to, "destination", &to_size));
    if (copy->from.array && copy->to.array && from_size != to_size)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the arrays have elements of %zu and %zu bytes",
                            from_size, to_size);
    size_t element_size = WG_MAX(from_size, to_size);
    struct wg_extent extent = copy->extent;
    extent.width = in_bytes(extent.width, element_size);
    *out =
        (struct wg_transfer){.width = extent.width, .height = extent.height, .depth = extent.depth};
    if (wg_transfer_is_empty(out))
        return WG_CUDA_SUCCESS;
    WG_CUDA_TRY(wg_array_check_box(copy, extent.width));
    WG_CUDA_TRY(locate_box(&copy->from, extent, element_size, &out->from));
    return locate_box(&copy->to, extent, element_size, &out->to);
}

static int copy_3d(const char *function, const struct wg_copy_3d *copy, struct wg_timing timing)
{
    struct wg_transfer transfer;
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_copy_3d_describe(copy, &transfer));
    return wg_transfer_copy(transfer, copy->kind, timing);
}

int wg_cuda_memcpy_3d(const struct wg_copy_3d *copy)
{
    return copy_3d("cudaMemcpy3D", copy, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_3d_async(const struct wg_copy_3d *copy, void *stream)
{
    return copy_3d("cudaMemcpy3DAsync", copy, in(stream));
}

static int copy_3d_peer(const char *function, const struct wg_peer_copy_3d *copy,
                        struct wg_timing timing)
{
    struct wg_transfer transfer;
    WG_CUDA_TRY(wg_call_begin(function));
    WG_CUDA_TRY(wg_call_require(copy, "the pointer to the parameters"));
    WG_CUDA_TRY(wg_copy_3d_describe(
        &(struct wg_copy_3d){copy->from.side, copy->to.side, copy->extent, 0}, &transfer));
    return copy_peer(function, transfer, copy->to.device, copy->from.device, timing);
}

int wg_cuda_memcpy_3d_peer(const struct wg_peer_copy_3d *copy)
{
    return copy_3d_peer("cudaMemcpy3DPeer", copy, WG_SYNCHRONOUS);
}

int wg_cuda_memcpy_3d_peer_async(const struct wg_peer_copy_3d *copy, void *stream)
{
    return copy_3d_peer("cudaMemcpy3DPeerAsync", copy, in(stream));
}

static int set_box(const char *function, struct wg_pitched_pointer to, int value,
                   struct wg_extent extent, struct wg_timing timing)
{
    WG_CUDA_TRY(wg_call_begin(function));
    struct wg_transfer transfer = {
        .to = {.address = to.address, .row_pitch = to.pitch, .slice_pitch = to.pitch * to.height},
        .width = extent.width,
        .height = extent.height,
        .depth = extent.depth,
        .value = value,
    };
    if (!wg_transfer_is_empty(&transfer)) {
        if (extent.height > 1 || extent.depth > 1)
            WG_CUDA_TRY(check_pitch(extent.width, to.pitch, WG_CUDA_INVALID_VALUE));
        WG_CUDA_TRY(check_slice(extent.height, to.height, WG_CUDA_INVALID_VALUE));
    }
    return wg_transfer_memset(transfer, timing);
}

static int set_rows(const char *function, uint64_t to, size_t pitch, int value, size_t width,
                    size_t height, struct wg_timing timing)
{
    return set_box(function, (struct wg_pitched_pointer){to, pitch, width, height}, value,
                   (struct wg_extent){width, height, 1}, timing);
}

int wg_cuda_memset(uint64_t to, int value, size_t size)
{
    return set_rows("cudaMemset", to, size, value, size, 1, WG_SYNCHRONOUS);
}

int wg_cuda_memset_async(uint64_t to, int value, size_t size, void *stream)
{
    return set_rows("cudaMemsetAsync", to, size, value, size, 1, in(stream));
}

int wg_cuda_memset_2d(uint64_t to, size_t pitch, int value, size_t width, size_t height)
{
    return set_rows("cudaMemset2D", to, pitch, value, width, height, WG_SYNCHRONOUS);
}

int wg_cuda_memset_2d_async(uint64_t to, size_t pitch, int value, size_t width, size_t height,
                            void *stream)
{
    return set_rows("cudaMemset2DAsync", to, pitch, value, width, height, in(stream));
}

int wg_cuda_memset_3d(struct wg_pitched_pointer to, int value, struct wg_extent extent)
{
    return set_box("cudaMemset3D", to, value, extent, WG_SYNCHRONOUS);
}

int wg_cuda_memset_3d_async(struct wg_pitched_pointer to, int value, struct wg_extent extent,
                            void *stream)
{
    return set_box("cudaMemset3DAsync", to, value, extent, in(stream));
}
