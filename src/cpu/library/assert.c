/* __assertfail(condition, file, line, function, size of a character) */
#include "cpu/halt.h"
#include "cpu/library/functions.h"

#include <stdio.h>

enum argument {
    CONDITION,
    FILE_NAME,
    LINE,
    FUNCTION
};

static void add_string(struct wg_warp *warp, const struct wg_op *op, unsigned lane,
                       enum argument argument, struct wg_text *out)
{
    wg_library_read_string(warp, op, lane, wg_library_argument(warp, op, lane, argument), SIZE_MAX,
                           false, out);
}

/* The line that the driver prints for each thread, which programs' own tests look for. */
static void add_message(struct wg_warp *warp, const struct wg_op *op, unsigned lane,
                        struct wg_text *out)
{
    const uint32_t *block = warp->block->where.block_at;
    uint32_t thread[3];
    wg_coordinates(warp->block->context.launch->block, warp->index * WG_LANES + lane, thread);
    struct wg_text line = {0};
    add_string(warp, op, lane, FILE_NAME, &line);
    wg_text_printf(&line, ":%u: ", (unsigned)wg_library_argument(warp, op, lane, LINE));
    add_string(warp, op, lane, FUNCTION, &line);
    wg_text_printf(&line, ": block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `", block[0], block[1],
                   block[2], thread[0], thread[1], thread[2]);
    add_string(warp, op, lane, CONDITION, &line);
    wg_text_add_printable(out, wg_view_of(line.data));
    wg_text_clear(&line);
    wg_text_add(out, "` failed.\n");
}

const struct wg_op *wg_run_assertfail(struct wg_lanes *lanes, const struct wg_op *op)
{
    struct wg_warp *warp = wg_warp_of(lanes);
    struct wg_text messages = {0}, condition = {0};
    WG_EACH_LANE(lane, lanes->active)
        add_message(warp, op, lane, &messages);
    fputs(wg_text_string(&messages), stderr);
    add_string(warp, op, (unsigned)wg_first_lane(lanes), CONDITION, &condition);
    wg_halt_for(warp, op, WG_HALT_ASSERT, wg_text_string(&condition));
    wg_text_clear(&messages);
    wg_text_clear(&condition);
    return NULL;
}
