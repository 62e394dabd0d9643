/* Answers the debugger's questions about a stopped kernel: see events/talk.h. */
#pragma once

#include "check/debug/thread.h"
#include "events/talk.h"

struct wg_focus {
    struct wg_thread thread;
    wg_view_frames frames; /* none if it has exited */
    size_t hidden;         /* of the innermost */
};

/* Adds the rows of the answer. */
enum wg_status wg_inspect(const struct wg_focus *focus, const struct wg_talk *request,
                          struct wg_error *err, struct wg_talk *answer);
