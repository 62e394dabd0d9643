#include "gpu/rewrite/plan.h"

#include "events/settings.h"
#include "gpu/rewrite/rewrite.h"
#include "ptx/dependence.h"

#include <stdlib.h>

static const struct wg_ptx_instruction *end_of(const struct wg_ptx_body *body)
{
    return body->instructions + body->instruction_count;
}

static uint32_t block_of(const struct wg_plan *plan, const struct wg_ptx_instruction *instruction)
{
    return plan->blocks.of_instruction[instruction - plan->function->body->instructions];
}

/* Calls and their arguments */

bool wg_is_argument_store(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_operand *address = instruction->operands;
    return instruction->form->opcode == WG_PTX_OP_ST && instruction->operand_count == 2 &&
           address->kind == WG_PTX_VARIABLE && address->variable->space == WG_PTX_PARAM &&
           address->variable->is_in_body;
}

const struct wg_ptx_operand *wg_plan_argument(const struct wg_plan *plan,
                                              const struct wg_ptx_instruction *call, size_t nth,
                                              uint64_t offset)
{
    const struct wg_ptx_operand *list = wg_ptx_call_of(call).arguments;
    if (nth >= list->count)
        return NULL;
    const struct wg_ptx_operand *argument = &list->elements[nth];
    if (argument->kind != WG_PTX_VARIABLE)
        return argument;
    const struct wg_ptx_instruction *first =
        plan->function->body->instructions + plan->blocks.items[block_of(plan, call)].first;
    for (const struct wg_ptx_instruction *store = call; store-- > first;) {
        if (!wg_is_argument_store(store) || store->operands->variable != argument->variable ||
            wg_ptx_type_bits(store->form->type) != 64)
            continue;
        const struct wg_ptx_operand *value = &store->operands[1];
        uint64_t element = (offset - (uint64_t)store->operands->offset) / sizeof(uint64_t);
        if (element < store->form->vector)
            return value->kind == WG_PTX_VECTOR ? &value->elements[element] : value;
    }
    return NULL;
}

const struct wg_ptx_operand *wg_plan_pointer_argument(const struct wg_plan *plan,
                                                      const struct wg_ptx_instruction *call,
                                                      const struct wg_given_pointer *pointer)
{
    size_t nth = pointer->root.variable->index - wg_ptx_callee(call)->result_count;
    return wg_plan_argument(plan, call, nth, pointer->root.offset);
}

const struct wg_plan *wg_plan_of_twin(const struct wg_plans *plans,
                                      const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_function *callee = wg_ptx_callee(instruction);
    return callee && plans->items[callee->index].has_twin ? &plans->items[callee->index] : NULL;
}

/* Which pointers need bounds */

static bool is_sure_to_fit(const struct wg_plan *plan, const struct wg_access *access)
{
    struct wg_ptx_operand base = *access->address;
    base.offset = access->offset;
    struct wg_ptx_range range = wg_ptx_range_of(plan->ranges, &base);
    if (!range.is_known || !range.variable || access->stride || range.step % access->alignment)
        return false;
    struct wg_ptx_root root =
        wg_ptx_root_of(plan->roots, plan->function->body->instructions, access->address);
    return root.variable == range.variable && range.least >= (int64_t)root.offset &&
           (uint64_t)range.most + access->size <= root.offset + root.size;
}

size_t wg_plan_accesses(const struct wg_plans *plans, const struct wg_plan *plan,
                        const struct wg_ptx_instruction *instruction,
                        struct wg_access out[WG_MOST_ACCESSES])
{
    if (!(plans->checks & WG_CHECK_MEMORY))
        return 0;
    size_t count = wg_accesses_of(plan->function->body, instruction, out), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_sure_to_fit(plan, &out[i]))
            out[kept++] = out[i];
    return kept;
}

struct wg_given_pointer *wg_plan_pointer(const struct wg_plan *plan, struct wg_ptx_root root)
{
    for (size_t i = 0; i < plan->pointers.count; i++)
        if (wg_ptx_roots_are_equal(&plan->pointers.items[i].root, &root))
            return &plan->pointers.items[i];
    return NULL;
}

static void need_pointer(struct wg_plan *plan, struct wg_ptx_root root, uint32_t block)
{
    struct wg_given_pointer *known = wg_plan_pointer(plan, root);
    if (known)
        block = wg_ptx_common_dominator(&plan->blocks, known->block, block);
    while (block && plan->blocks.items[block].is_in_loop)
        block = plan->blocks.items[block].dominator;
    if (known)
        known->block = block;
    else
        WG_PUSH(&plan->pointers, (struct wg_given_pointer){.root = root, .block = block});
}

/* True if the register was not shadowed before. */
static bool need_bounds(struct wg_plan *plan, const struct wg_ptx_instruction *user,
                        const struct wg_ptx_operand *operand)
{
    struct wg_ptx_root root = wg_ptx_root_of(plan->roots, user, operand);
    if (root.kind == WG_ROOT_PARAMETER)
        need_pointer(plan, root, block_of(plan, user));
    if (root.kind != WG_ROOT_VARIES || plan->is_shadowed[operand->index])
        return false;
    plan->is_shadowed[operand->index] = true;
    return true;
}

static void need_for_uses(const struct wg_plans *plans, struct wg_plan *plan,
                          const struct wg_ptx_instruction *instruction)
{
    struct wg_access accesses[WG_MOST_ACCESSES];
    for (size_t i = wg_plan_accesses(plans, plan, instruction, accesses); i-- > 0;)
        need_bounds(plan, instruction, accesses[i].address);
    const struct wg_plan *twin = wg_plan_of_twin(plans, instruction);
    for (size_t i = 0; twin && i < twin->pointers.count; i++) {
        const struct wg_ptx_operand *argument =
            wg_plan_pointer_argument(plan, instruction, &twin->pointers.items[i]);
        if (argument)
            need_bounds(plan, instruction, argument);
    }
}

static bool need_for_shadows(struct wg_plan *plan, const struct wg_ptx_instruction *instruction)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    bool has_grown = false;
    for (size_t i = 0; i < count; i++) {
        if (results[i].kind != WG_PTX_REGISTER || !plan->is_shadowed[results[i].index])
            continue;
        struct wg_ptx_derivation derivation = wg_ptx_derive(plan->roots, instruction, i);
        if (derivation.root.kind == WG_ROOT_PARAMETER)
            need_pointer(plan, derivation.root, block_of(plan, instruction));
        for (size_t n = 0; n < 2 && derivation.sources[n]; n++)
            has_grown |= need_bounds(plan, instruction, derivation.sources[n]);
    }
    return has_grown;
}

static void find_needs(const struct wg_plans *plans, struct wg_plan *plan)
{
    const struct wg_ptx_body *body = plan->function->body;
    for (const struct wg_ptx_instruction *at = body->instructions; at < end_of(body); at++)
        need_for_uses(plans, plan, at);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (const struct wg_ptx_instruction *at = end_of(body); at-- > body->instructions;)
            has_grown |= need_for_shadows(plan, at);
    }
}

/* Functions */

static void note_gap(struct wg_plan *plan, const char *gap)
{
    if (gap && (!plan->gap || !wg_gap_is_only_accesses(gap)))
        plan->gap = gap;
}

static void look_at(struct wg_plans *plans, struct wg_plan *plan,
                    const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_function *callee = wg_ptx_callee(instruction);
    if (callee && callee->is_defined) {
        const struct wg_plan *other = wg_plan_function(plans, callee);
        note_gap(plan,
                 other->failure ? "a function that it calls cannot be rewritten" : other->gap);
    }
    plans->has_recursion |= !callee && instruction->form->opcode == WG_PTX_OP_CALL;
    struct wg_access accesses[WG_MOST_ACCESSES];
    const char *spelling = instruction->form->spelling;
    if (plans->checks & WG_CHECK_MEMORY && wg_access_escapes(instruction) &&
        !wg_accesses_of(plan->function->body, instruction, accesses)) {
        const char *bulk = strstr(spelling, ".bulk");
        bool is_remote = strstr(spelling, "shared::cluster") && !bulk;
        int length =
            (int)(bulk ? (size_t)(bulk - spelling) + strlen(".bulk") : strcspn(spelling, "."));
        note_gap(plan, is_remote ? "only its accesses to other blocks' shared memory"
                                 : wg_arena_printf(&plans->arena, "only its %.*s instructions",
                                                   length, spelling));
    }
    for (size_t i = 0; i < instruction->operand_count; i++)
        plan->sees_shared_layout |= instruction->operands[i].kind == WG_PTX_SPECIAL &&
                                    strcmp(instruction->operands[i].name, "%total_smem_size") == 0;
}

struct wg_plan *wg_plan_function(struct wg_plans *plans, const struct wg_ptx_function *function)
{
    struct wg_plan *plan = &plans->items[function->index];
    /* A function that reaches itself would need its twin's parameters before they are known. */
    if (plan->stage == WG_PLANNING) {
        plan->has_twin = false;
        plans->has_recursion = true;
    }
    if (plan->stage != WG_UNPLANNED || plan->failure)
        return plan;
    plan->stage = WG_PLANNING;

    const struct wg_ptx_body *body = function->body;
    for (const struct wg_ptx_instruction *at = body->instructions; at < end_of(body); at++)
        look_at(plans, plan, at);
    plan->roots = wg_ptx_find_roots(body, &plans->arena);
    plan->blocks = wg_ptx_find_blocks(body, &plans->arena);
    plan->ranges = wg_ptx_find_ranges(function, &plans->arena);
    plan->is_loaded = wg_ptx_find_loaded(function, &plans->arena);
    plan->is_shadowed = wg_arena_alloc(&plans->arena, body->register_count, sizeof(bool));
    find_needs(plans, plan);
    plan->stage = WG_PLANNED;
    return plan;
}

static bool mentions(const struct wg_ptx_operand *operand, uint32_t index)
{
    bool does = operand->kind == WG_PTX_REGISTER && operand->index == index;
    for (size_t i = 0; operand->kind == WG_PTX_VECTOR && i < operand->count; i++)
        does |= mentions(&operand->elements[i], index);
    return does;
}

/* The stores of a call's arguments are moved down to it, so that our code can go before them. */
static bool can_move_to_call(const struct wg_ptx_body *body, const struct wg_ptx_instruction *store)
{
    for (const struct wg_ptx_instruction *at = store + 1; at < end_of(body); at++) {
        if (at->form->opcode == WG_PTX_OP_CALL)
            return true;
        size_t count;
        const struct wg_ptx_operand *results = wg_ptx_results(at, &count);
        for (size_t i = 0; i < count; i++)
            if (results[i].kind == WG_PTX_REGISTER &&
                mentions(&store->operands[1], results[i].index))
                return false;
        if (wg_ptx_opcode_row(at->form->opcode)->effect >= WG_PTX_JUMPS)
            return false;
    }
    return false;
}

static const char *find_failure(struct wg_plans *plans, struct wg_ptx_function *function)
{
    struct wg_error err;
    if (wg_ptx_parse_body(plans->module, function, &err) != WG_OK)
        return "its PTX has something that cannot be rewritten";
    const struct wg_ptx_body *body = function->body;
    for (size_t i = 0; i < body->variable_count; i++)
        if (body->variables[i]->space == WG_PTX_GLOBAL || body->variables[i]->space == WG_PTX_CONST)
            return "its PTX declares a global variable within a function";
    for (const struct wg_ptx_instruction *at = body->instructions; at < end_of(body); at++) {
        if (at->form->opcode == WG_PTX_OP_SETMAXNREG)
            return "it shares out its registers with setmaxnreg";
        if (wg_is_argument_store(at) && !can_move_to_call(body, at))
            return "its PTX has a call that cannot be rewritten";
    }
    return NULL;
}

static bool can_have_twin(const struct wg_ptx_module *module, const struct wg_plan *plan)
{
    const struct wg_ptx_function *function = plan->function;
    if (module->unit_count > 1 || function->is_kernel || !function->is_defined || plan->failure)
        return false;
    for (size_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].space != WG_PTX_PARAM || !function->parameters[i].size)
            return false;
    for (size_t i = 0; i < function->body->variable_count; i++)
        if (function->body->variables[i]->space == WG_PTX_SHARED)
            return false;
    return true;
}

static void mark_addresses_taken(const struct wg_ptx_body *body, bool *is_taken)
{
    for (const struct wg_ptx_instruction *at = body->instructions; at < end_of(body); at++)
        for (size_t i = 0; at->form->opcode != WG_PTX_OP_CALL && i < at->operand_count; i++)
            if (at->operands[i].kind == WG_PTX_FUNCTION)
                is_taken[at->operands[i].function->index] = true;
}

static bool *find_addresses_taken(struct wg_plans *plans)
{
    const struct wg_ptx_module *module = plans->module;
    bool *is_taken = wg_arena_alloc(&plans->arena, module->function_count, sizeof *is_taken);
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i]->body)
            mark_addresses_taken(module->functions[i]->body, is_taken);
    for (size_t i = 0; i < module->variable_count; i++) {
        const struct wg_ptx_variable *variable = module->variables[i];
        for (size_t n = 0; n < variable->relocation_count; n++) {
            struct wg_view name = wg_view_of(variable->relocations[n].symbol);
            const struct wg_ptx_function *function = wg_ptx_resolve(variable->unit, name).function;
            if (function)
                is_taken[function->index] = true;
        }
    }
    return is_taken;
}

void wg_plans_start(struct wg_plans *plans)
{
    struct wg_ptx_module *module = plans->module;
    plans->items = wg_arena_alloc(&plans->arena, module->function_count, sizeof *plans->items);
    for (size_t i = 0; i < module->function_count; i++) {
        struct wg_plan *plan = &plans->items[i];
        plan->function = module->functions[i];
        plan->failure = plan->function->is_defined ? find_failure(plans, plan->function) : NULL;
    }
    const bool *is_taken = find_addresses_taken(plans);
    for (size_t i = 0; i < module->function_count; i++)
        plans->items[i].has_twin = !is_taken[i] && can_have_twin(module, &plans->items[i]);
    for (size_t i = 0; i < module->function_count; i++)
        if (is_taken[i] && module->functions[i]->is_defined && !module->functions[i]->is_kernel)
            wg_plan_function(plans, module->functions[i]);
}

void wg_plans_clear(struct wg_plans *plans)
{
    for (size_t i = 0; i < plans->module->function_count; i++)
        free(plans->items[i].pointers.items);
    wg_arena_clear(&plans->arena);
}
