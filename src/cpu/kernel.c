#include "cpu/kernel.h"

#include "cpu/engine_state.h"
#include "cpu/lower/lower.h"
#include "cpu/native/code.h"
#include "device/tally.h"
#include "program/gpu.h"

#include <stdlib.h>

/* The functions that a kernel may call, itself first. */
struct reach {
    struct wg_ptx_module *ptx;
    WG_ARRAY(struct wg_ptx_function *) functions;
    bool *is_reached; /* by index */
    bool calls_through_pointer, may_wait;
};

static void reach_function(struct reach *reach, struct wg_ptx_function *function)
{
    if (function->is_defined && !reach->is_reached[function->index])
        WG_PUSH(&reach->functions, function);
    reach->is_reached[function->index] = true;
}

static void follow_call(struct reach *reach, const struct wg_ptx_instruction *call)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        const struct wg_ptx_operand *operand = &call->operands[i];
        if (operand->kind == WG_PTX_FUNCTION && !operand->function->is_kernel)
            reach_function(reach, operand->function);
        if (operand->kind != WG_PTX_REGISTER || reach->calls_through_pointer)
            continue;
        /* Another kernel may have made the pointer. */
        reach->calls_through_pointer = true;
        for (size_t f = 0; f < reach->ptx->function_count; f++)
            if (!reach->ptx->functions[f]->is_kernel)
                reach_function(reach, reach->ptx->functions[f]);
    }
}

static bool may_wait_for_blocks(const struct wg_ptx_form *form)
{
    if (form->space == WG_PTX_SHARED || wg_ptx_has(form, "cta"))
        return false;
    return (form->opcode == WG_PTX_OP_LD && wg_ptx_is_strong(form)) ||
           (form->opcode == WG_PTX_OP_ATOM &&
            wg_ptx_choice(form, "cas exch acquire acq_rel") >= 0) ||
           form->opcode == WG_PTX_OP_MEMBAR ||
           (form->opcode == WG_PTX_OP_FENCE && !wg_ptx_has(form, "proxy"));
}

static enum wg_status parse_all_reached(struct reach *reach, struct wg_error *err)
{
    for (size_t i = 0; i < reach->functions.count; i++) {
        WG_TRY(wg_ptx_parse_body(reach->ptx, reach->functions.items[i], err));
        const struct wg_ptx_body *body = reach->functions.items[i]->body;
        for (size_t n = 0; n < body->instruction_count; n++) {
            const struct wg_ptx_form *form = body->instructions[n].form;
            if (form->opcode == WG_PTX_OP_CALL)
                follow_call(reach, &body->instructions[n]);
            reach->may_wait |= may_wait_for_blocks(form);
        }
    }
    return WG_OK;
}

enum wg_status wg_kernel_create(struct wg_engine *engine, struct wg_module *module,
                                struct wg_ptx_function *function, struct wg_error *err,
                                struct wg_kernel **out)
{
    if (!function->is_kernel || !function->is_defined)
        return wg_fail(err, WG_NOT_FOUND, "%s is no kernel of this module", function->name);
    struct wg_kernel *kernel = wg_alloc(1, sizeof *kernel);
    kernel->module = module;
    kernel->watches = engine->watches;
    kernel->trust = wg_trust_of(function->name);
    kernel->locate = engine->isa.locate;
    kernel->hooks = engine->hooks;
    kernel->is_optimised = engine->optimises;
    if (engine->counts)
        kernel->tally = wg_tally_create(module->id, function->name, module->ptx->is_debug);
    kernel->functions =
        wg_arena_alloc(&kernel->arena, module->ptx->function_count, sizeof(struct wg_function *));
    struct reach reach = {.ptx = module->ptx,
                          .is_reached = wg_alloc(module->ptx->function_count, sizeof(bool))};
    reach_function(&reach, function);

    pthread_mutex_lock(&engine->parsing);
    enum wg_status status = parse_all_reached(&reach, err);
    pthread_mutex_unlock(&engine->parsing);
    if (status == WG_OK)
        status = wg_shared_lay_out(reach.functions.items, reach.functions.count,
                                   module->gpu->shared_reserved, err, &kernel->shared);
    if (status == WG_OK)
        status = wg_lower(kernel, engine->isa, reach.functions.items, reach.functions.count, err);
    kernel->entry = kernel->functions[function->index];
    kernel->may_wait = reach.may_wait;

    free(reach.functions.items);
    free(reach.is_reached);
    if (status != WG_OK)
        wg_kernel_destroy(kernel);
    *out = status == WG_OK ? kernel : NULL;
    return status;
}

void wg_kernel_destroy(struct wg_kernel *kernel)
{
    if (!kernel)
        return;
    wg_shared_clear(&kernel->shared);
    wg_tally_destroy(kernel->tally);
    wg_code_destroy(kernel->code);
    wg_arena_clear(&kernel->arena);
    for (size_t scope = 0; scope < WG_COUNT(kernel->prologues); scope++) {
        free(kernel->prologues[scope].presets.items);
        free(kernel->prologues[scope].ops.items);
    }
    free(kernel->constants);
    free(kernel);
}

uint64_t wg_kernel_shared_size(const struct wg_kernel *kernel)
{
    return kernel->shared.static_size;
}

uint64_t wg_kernel_local_size(const struct wg_kernel *kernel)
{
    return kernel->entry->local_size;
}

bool wg_kernel_calls_runtime(const struct wg_kernel *kernel)
{
    return kernel->calls_runtime;
}
