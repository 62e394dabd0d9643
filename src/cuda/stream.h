/* What a stream's handle means, and putting work into one, or into the capture that it is in. */
#pragma once

#include "cuda/handle.h"
#include "cuda/queue.h"

/* These serve a call. They are like wg_order_of_stream, but allow a stream that is captured. */

/* For a call that puts no work there. */
int wg_stream_find(const void *stream, struct wg_order *out);

/* For one whose work a graph can hold. */
int wg_stream_find_for_work(const void *stream, struct wg_order *out);

/* For one whose work a graph cannot hold, in a stream that is captured. It spoils the capture. */
int wg_stream_fail_as_captured(struct wg_order order);

/* For work with nothing to do here. It still waits its turn, and holds up what comes after it. */
void wg_stream_pass(struct wg_order order);

/* Serves a call: checks a launch's attributes, and that the events they name can be recorded. */
int wg_stream_check_launch(const struct wg_launch_config *config);

/* Serves a call: submits a prepared launch, and then records those events. */
int wg_stream_launch(struct wg_order order, const struct wg_launch_config *config,
                     const struct wg_operation *operation);

/* Serves a call: waits for a launch, of a kernel or a graph, if CUDA_LAUNCH_BLOCKING asks. */
int wg_stream_end_launch(uint64_t ticket);

struct wg_hints *wg_stream_hints(struct wg_order order);

/* The operation that records an event anew. Its ticket belongs in the event. */
struct wg_operation wg_event_renew(const void *handle, struct wg_event *event);

static inline bool wg_attribute_names_event(const struct wg_launch_attribute *attribute)
{
    return attribute->id == WG_LAUNCH_EARLY_EVENT || attribute->id == WG_LAUNCH_STARTED_EVENT;
}
