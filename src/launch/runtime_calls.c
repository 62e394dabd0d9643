#include "launch/runtime_calls.h"

#include "base/text.h"
#include "device/errors.h"

#include <fnmatch.h>

size_t wg_count_runtime_frames(struct wg_stack stack)
{
    size_t count = 0;
    for (size_t i = 0; i < stack.count && !stack.frames[i].file; i++) {
        const struct wg_frame *frame = &stack.frames[i];
        bool is_entry = fnmatch("cuda[A-Z]*", frame->function, 0) == 0 ||
                        fnmatch("__cuda[A-Z]*", frame->function, 0) == 0;
        if (frame->object && strstr(frame->object, "/libcudart"))
            count = i + 1;
        else if (is_entry || count)
            return count ? count : i + 1;
    }
    return count;
}

/* `text` with the first `old` in it replaced. */
static const char *replace(struct wg_arena *arena, const char *text, const char *old,
                           const char *new)
{
    const char *at = *old ? strstr(text, old) : NULL;
    return at ? wg_arena_printf(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old))
              : text;
}

void wg_reword_driver_call(struct wg_resolved_finding *finding, const char *caller,
                           struct wg_arena *arena)
{
    struct wg_facts *facts = &finding->facts;
    if (!caller || fnmatch("cu[A-Z]*", facts->call, 0) != 0)
        return;
    /* Without the suffix of a version, or of the per-thread default stream. */
    caller += strspn(caller, "_");
    const char *call = *finding->kernel && wg_starts_with(facts->call, "cuLaunch")
                           ? "launch"
                           : wg_arena_strndup(arena, caller, strcspn(caller, "_"));
    struct wg_api_error error = wg_runtime_error((int)facts->error_code);
    finding->message = replace(arena, replace(arena, finding->message, facts->error, error.name),
                               facts->call, call);
    facts->call = call;
    facts->error = error.name;
    facts->error_text = error.text;
}
