/*
 * Native code for a debugged kernel. It writes every result that could not be worked out again, and
 * never runs past the horizon. It is made anew when the breakpoints change, since a stretch with
 * one inside would be interpreted.
 */
#include "cpu/debugging.h"
#include "cpu/native/code.h"
#include "cpu/warp.h"

static bool goes_on_with_stretch(const struct wg_debug_note *note)
{
    return note->recipe && !note->is_target && !(note->flags & WG_HAS_BREAKPOINT);
}

static void compile_function(struct wg_code *code, const struct wg_debug_map *map)
{
    struct wg_code_step steps[WG_MOST_CODE_STEPS];
    for (size_t first = 0, count; first < map->op_count; first += WG_MAX(count, 1)) {
        const struct wg_debug_note *notes = &map->notes[first];
        size_t most = notes->recipe ? WG_MIN(notes->reach, WG_MOST_CODE_STEPS) : 0;
        for (count = 0; count < most && (!count || goes_on_with_stretch(&notes[count])); count++)
            steps[count] = (struct wg_code_step){notes[count].recipe, notes[count].result_lasts};
        if (count > 1 || (count && notes->recipe != &wg_empty_recipe))
            wg_code_add(code, &map->ops[first], steps, count);
    }
}

void wg_debug_compile(const struct wg_kernel *kernel)
{
    if (!kernel->code)
        return;
    wg_code_withdraw(kernel->code);
    for (size_t i = 0; i < kernel->module->ptx->function_count; i++)
        if (kernel->functions[i])
            compile_function(kernel->code, kernel->functions[i]->debug_map);
    wg_code_install(kernel->code);
}

static void run_again(const struct wg_function *function, struct wg_lanes *lanes, wg_slot slot)
{
    if (!wg_debug_is_omitted(function, slot))
        return;
    const struct wg_op *op =
        &function->ops[function->debug_map->omitters[slot / WG_BANK_COUNT] - 1];
    for (size_t i = 0; i < WG_OP_SOURCES; i++)
        run_again(function, lanes, op->in[i]);
    wg_run_alone(op->run, lanes, op);
}

void wg_debug_restore(const struct wg_warp *warp, const struct wg_frame *frame, wg_slot slot,
                      uint32_t lanes)
{
    struct wg_lanes own = warp->lanes;
    wg_set_bank(&own, WG_BANK_FRAME, frame->registers);
    wg_set_active(&own, lanes);
    run_again(frame->function, &own, slot);
}
