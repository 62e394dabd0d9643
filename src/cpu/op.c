#include "cpu/lanes.h"

const struct wg_op *wg_run_continuation(struct wg_lanes *lanes, const struct wg_op *op)
{
    (void)lanes;
    return op + 1;
}

const struct wg_op *wg_run_nothing(struct wg_lanes *lanes, const struct wg_op *op)
{
    return wg_go_on(lanes, op + 1);
}
