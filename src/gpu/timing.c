#include "gpu/timing.h"

#include "base/clock.h"
#include "events/channel.h"
#include "gpu/process.h"

#include <stdlib.h>

enum {
    BATCH = 256,
    /* The driver gives a float, which loses a microsecond from about ten seconds on. */
    LONGEST_SPAN_MS = 1000,
};

struct wg_stopwatch {
    struct wg_launch_time timing;
    void *stream, *start, *stop;
    _Atomic enum {
        RUNNING,
        STOPPED,
        CANCELLED,
    } stage;
};

struct wg_timer {
    WG_ARRAY(struct wg_stopwatch *) pending, spare;
    size_t next_flush; /* at that many pending */
    void *origin;      /* an event, and when it happened */
    uint64_t origin_ns;
};

static struct wg_timer *make_timer(const struct wg_gpu_context *context)
{
    struct wg_timer *timer = wg_alloc(1, sizeof *timer);
    timer->next_flush = BATCH;
    if (!wg_cu.event_create(&timer->origin, 0) &&
        !wg_cu.event_record(timer->origin, context->stream))
        wg_cu.event_synchronize(timer->origin);
    timer->origin_ns = wg_monotonic_ns();
    return timer;
}

static struct wg_stopwatch *take_stopwatch(struct wg_timer *timer)
{
    if (timer->spare.count)
        return timer->spare.items[--timer->spare.count];
    struct wg_stopwatch *stopwatch = wg_alloc(1, sizeof *stopwatch);
    if (wg_cu.event_create(&stopwatch->start, 0) || wg_cu.event_create(&stopwatch->stop, 0)) {
        free(stopwatch);
        return NULL;
    }
    return stopwatch;
}

struct wg_stopwatch *wg_timing_start(struct wg_gpu_context *context, void *stream,
                                     struct wg_launch_time timing)
{
    if (!context->timer)
        context->timer = make_timer(context);
    if (context->timer->pending.count >= context->timer->next_flush)
        wg_timing_flush(context);
    struct wg_stopwatch *stopwatch = take_stopwatch(context->timer);
    if (!stopwatch)
        return NULL;
    timing.device = (uint32_t)context->device;
    wg_cu.stream_id(stream, &timing.stream);
    stopwatch->timing = timing;
    stopwatch->stream = stream;
    stopwatch->stage = RUNNING;
    WG_PUSH(&context->timer->pending, stopwatch);
    wg_cu.event_record(stopwatch->start, stream);
    return stopwatch;
}

void wg_timing_stop(struct wg_stopwatch *stopwatch, bool was_launched)
{
    if (stopwatch)
        stopwatch->stage = was_launched && !wg_cu.event_record(stopwatch->stop, stopwatch->stream)
                               ? STOPPED
                               : CANCELLED;
}

static int64_t as_ns(float milliseconds)
{
    return (int64_t)(1e6 * (double)milliseconds);
}

static int read_stopwatch(struct wg_timer *timer, struct wg_stopwatch *stopwatch)
{
    float since, duration;
    int code = wg_cu.event_elapsed(&duration, stopwatch->start, stopwatch->stop);
    code = code ? code : wg_cu.event_elapsed(&since, timer->origin, stopwatch->start);
    if (code)
        return code;
    stopwatch->timing.start = timer->origin_ns + (uint64_t)as_ns(since);
    stopwatch->timing.duration = (uint64_t)as_ns(duration);
    if (since > LONGEST_SPAN_MS) {
        void *old = timer->origin;
        timer->origin = stopwatch->start;
        timer->origin_ns = stopwatch->timing.start;
        stopwatch->start = old;
    }
    return code;
}

void wg_timing_flush(struct wg_gpu_context *context)
{
    struct wg_timer *timer = context->timer;
    if (!timer)
        return;
    WG_ARRAY(struct wg_launch_time) finished = {0};
    size_t kept = 0;
    for (size_t i = 0; i < timer->pending.count; i++) {
        struct wg_stopwatch *stopwatch = timer->pending.items[i];
        int code = stopwatch->stage == RUNNING   ? WG_CUDA_NOT_READY
                   : stopwatch->stage == STOPPED ? read_stopwatch(timer, stopwatch)
                                                 : WG_CUDA_UNKNOWN;
        if (!code) {
            wg_module_announce(stopwatch->timing.module);
            WG_PUSH(&finished, stopwatch->timing);
        }
        if (code == WG_CUDA_NOT_READY)
            timer->pending.items[kept++] = stopwatch;
        else
            WG_PUSH(&timer->spare, stopwatch);
    }
    timer->pending.count = kept;
    timer->next_flush = 2 * kept + BATCH;
    if (finished.count)
        wg_channel_send_timings(&(struct wg_timings_event){finished.items, finished.count});
    free(finished.items);
}
