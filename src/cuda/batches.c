/* Both APIs: many copies in one call. */
#include "cuda/call.h"
#include "cuda/copies.h"
#include "cuda/runtime.h"
#include "cuda/stream.h"
#include "cuda/texture/array_region.h"
#include "cuda/transfer.h"

enum {
    SOURCE_DURING_CALL = 2,
    SOURCE_ORDER_COUNT = 3,
    SIDE_POINTER = 1,
    SIDE_ARRAY = 2,
};

static int begin(const void *stream, size_t count, size_t *failed)
{
    struct wg_order order;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_call_require(failed, "the pointer for the failed index"));
    *failed = SIZE_MAX;
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    if (order.is_captured)
        return wg_call_fail(WG_CUDA_CAPTURE_UNSUPPORTED, "the stream is being captured");
    if (order.stream == WG_STREAM_LEGACY)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the legacy stream takes no batch");
    return count ? WG_CUDA_SUCCESS : wg_call_fail(WG_CUDA_INVALID_VALUE, "the batch is empty");
}

static int check_source_order(int order)
{
    if (order < 1 || order > SOURCE_ORDER_COUNT)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no cudaMemcpySrcAccessOrder", order);
    return WG_CUDA_SUCCESS;
}

static int copy(struct wg_transfer transfer, int source_order, const void *stream)
{
    if (wg_transfer_is_empty(&transfer))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "a copy of the batch is empty");
    struct wg_timing timing = {stream, .reads_at_once = source_order == SOURCE_DURING_CALL};
    return wg_transfer_copy(transfer, WG_COPY_DEFAULT, timing);
}

static int check_attributes(const struct wg_copy_attributes *attributes, const size_t *starts,
                            size_t count, size_t copy_count)
{
    if (!count || !attributes || !starts)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the batch has no attributes");
    for (size_t i = 0; i < count; i++) {
        if (starts[i] >= copy_count || (i ? starts[i] <= starts[i - 1] : starts[i] != 0))
            return wg_call_fail(WG_CUDA_INVALID_VALUE, "attributes %zu cannot start at copy %zu", i,
                                starts[i]);
        WG_CUDA_TRY(check_source_order(attributes[i].source_order));
    }
    return WG_CUDA_SUCCESS;
}

int wg_cuda_memcpy_batch_12(const uint64_t *to, const uint64_t *from, const size_t *sizes,
                            size_t count, const struct wg_copy_attributes *attributes,
                            const size_t *starts, size_t attribute_count, size_t *failed,
                            void *stream)
{
    WG_CUDA_TRY(begin(stream, count, failed));
    if (!to || !from || !sizes)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "one of the lists is NULL");
    WG_CUDA_TRY(check_attributes(attributes, starts, attribute_count, count));
    for (size_t i = 0, group = 0; i < count; i++) {
        *failed = i;
        group += group + 1 < attribute_count && starts[group + 1] == i;
        WG_CUDA_TRY(copy(wg_transfer_line(to[i], from[i], sizes[i]), attributes[group].source_order,
                         stream));
    }
    *failed = SIZE_MAX;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_memcpy_batch(const uint64_t *to, const uint64_t *from, const size_t *sizes,
                         size_t count, const struct wg_copy_attributes *attributes,
                         const size_t *starts, size_t attribute_count, void *stream)
{
    size_t failed;
    return wg_cuda_memcpy_batch_12(to, from, sizes, count, attributes, starts, attribute_count,
                                   &failed, stream);
}

static int describe_side(const struct wg_batched_side *side, struct wg_extent extent,
                         size_t element_size, struct wg_copy_3d_side *out)
{
    if (side->type == SIDE_ARRAY) {
        *out = (struct wg_copy_3d_side){side->array.handle, side->array.x, side->array.y,
                                        side->array.z, .pointer = {0}};
        return WG_CUDA_SUCCESS;
    }
    size_t length = side->pointer.row_length ? side->pointer.row_length : extent.width;
    size_t height = side->pointer.height ? side->pointer.height : extent.height;
    if (side->type != SIDE_POINTER)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no type of operand", side->type);
    if (length < extent.width || height < extent.height)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%zu x %zu elements do not fit %zu x %zu",
                            extent.width, extent.height, length, height);
    *out = (struct wg_copy_3d_side){
        .pointer = {side->pointer.address, length * element_size, length, height}};
    return WG_CUDA_SUCCESS;
}

static int copy_box(const struct wg_batched_box *box, const void *stream)
{
    struct wg_copy_3d described = {.extent = box->extent};
    struct wg_transfer transfer;
    size_t element_size = 1;
    const struct wg_batched_side *sized = box->from.type == SIDE_ARRAY ? &box->from : &box->to;
    WG_CUDA_TRY(check_source_order(box->source_order));
    if (sized->type == SIDE_ARRAY)
        WG_CUDA_TRY(wg_array_element_size(sized->array.handle, &element_size));
    WG_CUDA_TRY(describe_side(&box->from, box->extent, element_size, &described.from));
    WG_CUDA_TRY(describe_side(&box->to, box->extent, element_size, &described.to));
    WG_CUDA_TRY(wg_copy_3d_describe(&described, &transfer));
    return copy(transfer, box->source_order, stream);
}

int wg_cuda_memcpy_3d_batch_12(size_t count, const struct wg_batched_box *boxes, size_t *failed,
                               uint64_t flags, void *stream)
{
    WG_CUDA_TRY(begin(stream, count, failed));
    WG_CUDA_TRY(wg_call_require(boxes, "the list of copies"));
    WG_CUDA_TRY(wg_call_check_flags(flags != 0, 0));
    for (size_t i = 0; i < count; i++) {
        *failed = i;
        WG_CUDA_TRY(copy_box(&boxes[i], stream));
    }
    *failed = SIZE_MAX;
    return WG_CUDA_SUCCESS;
}

int wg_cuda_memcpy_3d_batch(size_t count, const struct wg_batched_box *boxes, uint64_t flags,
                            void *stream)
{
    size_t failed;
    return wg_cuda_memcpy_3d_batch_12(count, boxes, &failed, flags, stream);
}
