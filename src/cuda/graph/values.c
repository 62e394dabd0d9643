#include "cuda/graph/values.h"

#include "cuda/call.h"
#include "cuda/context.h"
#include "cuda/graph/calls.h"
#include "cuda/graph/capture.h"
#include "cuda/stream.h"
#include "device/shadow.h"

#include <stdlib.h>

enum operation {
    WAIT_32 = 1,
    WRITE_32,
    FLUSH_REMOTE_WRITES,
    WAIT_64,
    WRITE_64,
    BARRIER,
};

enum comparison {
    AT_LEAST,
    EQUAL,
    AND,
    NOR,
};

enum {
    FLUSHES = 1 << 30,
    NO_BARRIER = 1,
    MOST_STEPS = 256,
};

struct progress {
    size_t next, count;
    struct wg_value_step steps[];
};

static size_t size_of(const struct wg_value_step *step)
{
    return step->operation >= WAIT_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

static bool waits(const struct wg_value_step *step)
{
    return step->operation == WAIT_32 || step->operation == WAIT_64;
}

static int check_step(const struct wg_value_step *step)
{
    if (step->operation == BARRIER)
        return WG_CUDA_SUCCESS;
    if (step->operation < WAIT_32 || step->operation > BARRIER)
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "%d is no operation on memory", step->operation);
    if (step->operation == FLUSH_REMOTE_WRITES || (waits(step) && step->flags & FLUSHES))
        return wg_call_fail(WG_CUDA_NOT_SUPPORTED, "the device cannot flush remote writes");
    WG_CUDA_TRY(wg_call_check_flags(step->flags, waits(step) ? NOR : NO_BARRIER));
    const struct wg_allocation *allocation = wg_context_allocation_at(step->address);
    if (allocation && wg_allocation_is_managed(allocation))
        return wg_call_fail_with(allocation, WG_CUDA_INVALID_VALUE, "the word cannot be in");
    if (step->address % size_of(step) || !allocation)
        return wg_call_fail(WG_CUDA_INVALID_VALUE,
                            "the word is misaligned, or in no memory that CUDA allocated");
    return WG_CUDA_SUCCESS;
}

int wg_work_of_values(const struct wg_values_node *values, struct wg_work *out)
{
    WG_CUDA_TRY(wg_call_check_flags(values->flags, 0));
    if (values->count > MOST_STEPS || (values->count && !values->steps))
        return wg_call_fail(WG_CUDA_INVALID_VALUE, "the list is NULL, or longer than %d",
                            MOST_STEPS);
    for (unsigned i = 0; i < values->count; i++)
        WG_CUDA_TRY(check_step(&values->steps[i]));
    *out = wg_work_copy(&(struct wg_work){.type = WG_NODE_VALUES, .values = *values}, false);
    return WG_CUDA_SUCCESS;
}

/* Both values are in the top bits, so that the difference has the sign of the word's. */
static bool holds(enum comparison comparison, uint64_t word, uint64_t value, uint64_t all)
{
    switch (comparison) {
    case AT_LEAST:
        return (int64_t)(word - value) >= 0;
    case EQUAL:
        return word == value;
    case AND:
        return word & value;
    default:
        return (word | value) != all;
    }
}

/* False if it must wait. */
static bool take_step(const struct wg_value_step *step)
{
    const struct wg_allocation *allocation =
        step->operation == BARRIER ? NULL : wg_context_allocation_at(step->address);
    void *place =
        allocation ? wg_allocation_storage(allocation, step->address, size_of(step)) : NULL;
    bool is_wide = size_of(step) == sizeof(uint64_t);
    if (place && waits(step)) {
        unsigned shift = is_wide ? 0 : 32;
        uint64_t word = is_wide ? *(_Atomic uint64_t *)place : *(_Atomic uint32_t *)place;
        return holds(step->flags, word << shift, step->value << shift, UINT64_MAX << shift);
    }
    if (place)
        wg_shadow_write(wg_context()->memory, allocation, step->address - allocation->address,
                        size_of(step));
    if (place && is_wide)
        *(_Atomic uint64_t *)place = step->value;
    else if (place)
        *(_Atomic uint32_t *)place = (uint32_t)step->value;
    return true;
}

static enum wg_step run(void *data, uint64_t ticket)
{
    (void)ticket;
    struct progress *progress = data;
    bool is_dropped = wg_context()->fault;
    wg_context_use_memory();
    while (!is_dropped && progress->next < progress->count &&
           take_step(&progress->steps[progress->next]))
        progress->next++;
    wg_context_end_use();
    if (!is_dropped && progress->next < progress->count)
        return WG_STEP_PARKED;
    free(progress);
    wg_engine_forget_accesses(wg_context()->engine);
    return WG_STEP_DONE;
}

struct wg_operation wg_values_operation(const struct wg_values_node *values)
{
    size_t size = values->count * sizeof *values->steps;
    struct progress *progress = wg_alloc(1, sizeof *progress + size);
    progress->count = values->count;
    memcpy(progress->steps, values->steps, size);
    return (struct wg_operation){WG_OPERATION_OWN, .own = {run, progress}};
}

int wg_cu_stream_values(void *stream, unsigned count, const struct wg_value_step *steps,
                        unsigned flags)
{
    struct wg_order order;
    struct wg_work work;
    WG_CUDA_TRY(wg_call_begin(NULL));
    WG_CUDA_TRY(wg_stream_find_for_work(stream, &order));
    WG_CUDA_TRY(wg_work_of_values(&(struct wg_values_node){NULL, count, steps, flags}, &work));
    if (order.is_captured)
        return wg_capture_add(order, &work);
    struct wg_operation operation = wg_values_operation(&work.values);
    wg_work_clear(&work);
    wg_queue_submit(order, &operation);
    return WG_CUDA_SUCCESS;
}

#define ONE_STEP(name, bits, operation)                                                    \
    int wg_cu_stream_##name##_##bits(void *stream, uint64_t address, uint##bits##_t value, \
                                     unsigned flags)                                       \
    {                                                                                      \
        return wg_cu_stream_values(                                                        \
            stream, 1, &(struct wg_value_step){operation, address, value, flags, {0}}, 0); \
    }

ONE_STEP(wait, 32, WAIT_32)
ONE_STEP(wait, 64, WAIT_64)
ONE_STEP(write, 32, WRITE_32)
ONE_STEP(write, 64, WRITE_64)
