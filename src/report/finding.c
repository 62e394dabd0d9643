#include "report/finding.h"

const char *wg_role_name(enum wg_role role)
{
    static const char *const names[] = {
        [WG_ROLE_ALLOCATED] = "allocated",
        [WG_ROLE_FREED] = "freed",
        [WG_ROLE_LAUNCHED] = "launched",
    };
    return names[role];
}

const struct wg_frame *wg_stack_user_frame(struct wg_stack stack)
{
    for (size_t i = 0; i < stack.count; i++)
        if (!stack.frames[i].is_library)
            return &stack.frames[i];
    return NULL;
}

const struct wg_frame *wg_stack_site(struct wg_stack stack)
{
    const struct wg_frame *frame = wg_stack_user_frame(stack);
    return frame || !stack.count ? frame : stack.frames;
}

bool wg_finding_blames_launch(const struct wg_resolved_finding *finding)
{
    return !wg_stack_user_frame(finding->stack) &&
           wg_stack_user_frame(finding->related[WG_ROLE_LAUNCHED]);
}

struct wg_stack wg_finding_lead(const struct wg_resolved_finding *finding)
{
    return wg_finding_blames_launch(finding) ? finding->related[WG_ROLE_LAUNCHED] : finding->stack;
}
