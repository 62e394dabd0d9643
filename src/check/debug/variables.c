#include "check/debug/variables.h"

#include "check/debug/declarations.h"
#include "check/debug/location.h"
#include "check/debug/naming.h"
#include "check/debug/reaching.h"
#include "check/debug/type_names.h"

#include <stdlib.h>

struct search {
    const struct wg_view_frame *view;
    const char *name; /* NULL for all */
    struct wg_arena *arena;
    wg_variables *found;
};

static bool wants(const struct search *search, const char *name)
{
    return name && (!search->name || strcmp(search->name, name) == 0);
}

static void add(const struct search *search, const char *name, struct wg_value value)
{
    WG_PUSH(search->found, (struct wg_variable){name, value});
}

static void add_integer(const struct search *search, const char *name, const struct wg_type *type,
                        uint64_t integer, enum wg_home_kind home)
{
    struct wg_value value = wg_value_integer(type, integer);
    value.home.kind = home;
    add(search, name, value);
}

static void add_from_scopes(const struct search *search, enum wg_die_tag tag)
{
    for (const struct wg_die *scope = search->view->scope; scope; scope = scope->parent) {
        for (const struct wg_die *die = scope->children; die; die = die->next)
            if (die->tag == tag && wants(search, die->name))
                add(search, die->name, wg_locate_die(search->view, die, search->arena));
        if (scope->tag != WG_DIE_BLOCK)
            break;
    }
}

static void add_parameters(const struct search *search)
{
    const struct wg_view_frame *view = search->view;
    const struct wg_ptx_function *ptx = view->symbols->ptx;
    const struct wg_declaration *declared = wg_declared_parameters(view->symbols);
    for (size_t i = ptx->result_count; i < ptx->parameter_count; i++, declared++)
        if (wants(search, declared->name))
            add(search, declared->name,
                wg_locate_variable(view, &ptx->parameters[i], 0, declared->type));
}

static void add_arguments(const struct search *search)
{
    const struct wg_view_frame *view = search->view;
    bool is_inlined = view->position && view->position->inlined_at;
    if (view->symbols->die)
        add_from_scopes(search, WG_DIE_PARAMETER);
    else if (!is_inlined)
        add_parameters(search);
}

static bool is_visible(const struct wg_view_frame *view, const struct wg_ptx_variable *variable)
{
    /* So nvcc marks what is static in an -rdc build. Another file may have its own of that name. */
    if (wg_starts_with(variable->name, "__nv_static_"))
        return variable->unit == view->symbols->ptx->unit;
    bool is_made_up = strchr(variable->name, '$') || wg_starts_with(variable->name, "__") ||
                      wg_starts_with(variable->name, "_ZT");
    return !is_made_up && variable->space != WG_PTX_LOCAL && variable->space != WG_PTX_PARAM;
}

/* A variable in a function goes by its own name alone. */
static void add_static(const struct search *search, const struct wg_ptx_variable *variable)
{
    const struct wg_view_frame *view = search->view;
    if (!is_visible(view, variable) ||
        (search->name && !wg_symbols_is_called(variable->name, search->name)))
        return;
    const char *name = wg_namer->full(search->arena, variable->name),
               *own_name = strrchr(name, ':');
    const struct wg_dwarf *dwarf = view->symbols->dwarf;
    const struct wg_die *die = dwarf ? wg_dwarf_find_symbol(dwarf, variable->name) : NULL;
    const struct wg_type *type =
        die ? wg_type_of_die(die->type) : wg_declared_type(view->symbols, variable);
    /* The toolkit's headers define dozens of empty objects, which would crowd a list. */
    if (!search->name && type->kind == WG_TYPE_STRUCT && !type->count)
        return;
    if (variable->space == WG_PTX_SHARED && !type->size && type->kind == WG_TYPE_ARRAY)
        type =
            wg_type_array(type->target, view->thread.warp->block->context.launch->dynamic_shared /
                                            WG_MAX(type->target->size, 1));
    struct wg_value value = wg_locate_variable(view, variable, 0, type);
    if (value.kind != WG_VALUE_ABSENT)
        add(search, own_name && wg_starts_with(variable->name, "_ZZ") ? own_name + 1 : name, value);
}

static void add_declared(const struct search *search)
{
    add_from_scopes(search, WG_DIE_VARIABLE);
}

static void add_shared(const struct search *search)
{
    const struct wg_ptx_body *body = search->view->symbols->ptx->body;
    for (size_t i = 0; i < body->variable_count; i++)
        add_static(search, body->variables[i]);
}

static void add_locals(const struct search *search)
{
    (search->view->scope ? add_declared : add_shared)(search);
}

static void add_globals(const struct search *search)
{
    const struct wg_ptx_module *ptx = search->view->thread.warp->block->context.kernel->module->ptx;
    for (size_t i = 0; i < ptx->variable_count; i++)
        add_static(search, ptx->variables[i]);
}

/* Newer compilers declare every register as bits, so what writes it tells more. */
static enum wg_ptx_type register_type(const struct wg_ptx_body *body, uint32_t index)
{
    enum wg_ptx_type declared = body->register_types[index];
    for (size_t i = 0; wg_ptx_type_class(declared) == WG_PTX_BITS && i < body->instruction_count;
         i++) {
        size_t count;
        const struct wg_ptx_operand *result = wg_ptx_results(&body->instructions[i], &count);
        enum wg_ptx_type type = body->instructions[i].form->type;
        if (count == 1 && result->kind == WG_PTX_REGISTER && result->index == index && type &&
            wg_ptx_type_bits(type) == wg_ptx_type_bits(declared))
            declared = type;
    }
    return declared;
}

static void add_registers(const struct search *search)
{
    const struct wg_ptx_body *body = search->view->symbols->ptx->body;
    for (uint32_t i = 0; i < body->register_count; i++) {
        struct wg_view name = body->register_names[i];
        if (search->name && !wg_view_is(name, search->name))
            continue;
        /* Until then it holds what another thread left, or what was worked out ahead. */
        bool is_set = wg_is_written_before(search->view->symbols, i, search->view->instruction);
        if (!is_set && !search->name)
            continue;
        struct wg_value value = {wg_type_of_ptx(register_type(body, i)),
                                 .bytes = is_set ? wg_view_register(search->view, i) : NULL,
                                 .home = {WG_HOME_REGISTER, .register_index = i}};
        value.kind = value.bytes ? WG_VALUE_BYTES : WG_VALUE_ABSENT;
        add(search, wg_arena_strndup(search->arena, name.data, name.length), value);
    }
}

static void add_builtins(const struct search *search)
{
    struct wg_thread thread = search->view->thread;
    const struct wg_block *block = thread.warp->block;
    const struct wg_launch *launch = block->context.launch;
    uint32_t own[3];
    wg_coordinates(launch->block, wg_thread_index(thread), own);
    const struct {
        const char *name, *in_ptx;
        const uint32_t *value;
        enum wg_home_kind home;
    } triples[] = {
        {"threadIdx", "%tid", own, WG_HOME_THREAD_INDEX},
        {"blockIdx", "%ctaid", block->where.block_at, WG_HOME_BLOCK_INDEX},
        {"blockDim", "%ntid", launch->block, WG_HOME_BLOCK_EXTENT},
        {"gridDim", "%nctaid", launch->grid, WG_HOME_GRID_EXTENT},
    };
    for (size_t i = 0; i < WG_COUNT(triples); i++)
        if (wants(search, triples[i].name) || wants(search, triples[i].in_ptx))
            add(search, triples[i].name,
                (struct wg_value){
                    wg_type_builtin("uint3"), WG_VALUE_BYTES,
                    .bytes = wg_arena_copy(search->arena, triples[i].value, 3, sizeof *own),
                    .home.kind = triples[i].home});
    if (wants(search, "warpSize"))
        add_integer(search, "warpSize", wg_type_builtin("int"), WG_LANES, WG_HOME_CONSTANT);
    if (wants(search, "%laneid"))
        add_integer(search, "%laneid", wg_type_builtin("int"), thread.lane, WG_HOME_LANE);
}

static void (*const groups[])(const struct search *search) = {
    [WG_GROUP_ARGUMENTS] = add_arguments, [WG_GROUP_LOCALS] = add_locals,
    [WG_GROUP_GLOBALS] = add_globals,     [WG_GROUP_REGISTERS] = add_registers,
    [WG_GROUP_BUILTINS] = add_builtins,
};

void wg_variables_list(const struct wg_view_frame *view, enum wg_variable_group group,
                       struct wg_arena *arena, wg_variables *out)
{
    groups[group](&(struct search){view, NULL, arena, out});
}

/* In a method or a lambda, a name may be a member of `this`. */
static void add_member_of_this(const struct search *search)
{
    wg_variables objects = {0};
    add_from_scopes(&(struct search){search->view, "this", search->arena, &objects},
                    WG_DIE_PARAMETER);
    struct wg_error ignored;
    struct wg_value object = objects.count ? objects.items->value : (struct wg_value){0};
    if (object.type && object.type->kind == WG_TYPE_POINTER &&
        wg_value_dereference(search->view, search->arena, &ignored, &object) == WG_OK &&
        wg_value_find_member(search->view, object, search->name, &ignored, &object) == WG_OK)
        add(search, search->name, object);
    free(objects.items);
}

static const struct wg_die *find_in_dwarf(const struct wg_view_frame *view, const char *name)
{
    const struct wg_die *die = NULL;
    struct wg_error ignored;
    if (view->symbols->dwarf)
        wg_type_names_find(view->symbols->dwarf, name, &ignored, &die);
    return die;
}

static void add_enumerator(const struct search *search)
{
    const struct wg_die *die = find_in_dwarf(search->view, search->name);
    const struct wg_type *type = wg_type_of_die(die ? die->parent : NULL);
    if (die && die->tag == WG_DIE_ENUMERATOR && wg_type_is_scalar(type))
        add_integer(search, search->name, type, (uint64_t)die->constant, WG_HOME_CONSTANT);
}

enum wg_status wg_variables_find(const struct wg_view_frame *view, const char *name,
                                 struct wg_arena *arena, struct wg_error *err, struct wg_value *out)
{
    static void (*const order[])(const struct search *search) = {
        add_builtins, add_declared, add_arguments,  add_member_of_this,
        add_shared,   add_globals,  add_enumerator, add_registers,
    };
    wg_variables found = {0};
    struct search search = {view, name, arena, &found};
    size_t tried = 0;
    while (!found.count && tried < WG_COUNT(order))
        order[tried++](&search);
    if (found.count)
        *out = found.items->value;
    bool is_ambiguous =
        found.count > 1 && (order[tried - 1] == add_shared || order[tried - 1] == add_globals);
    if (is_ambiguous)
        wg_error_set(err, "%s may be %s or %s", name, found.items[0].name, found.items[1].name);
    free(found.items);
    if (is_ambiguous)
        return WG_USAGE;
    if (found.count)
        return WG_OK;
    if (view->symbols->dwarf) /* it may be that several enumerators have the name */
        WG_TRY(wg_type_names_find(view->symbols->dwarf, name, err, &(const struct wg_die *){NULL}));
    const char *function = wg_symbols_name(wg_view_frame_symbol(view));
    if (*name == '%')
        return wg_fail(err, WG_NOT_FOUND, "%s has no register %s", function, name);
    return wg_fail(err, WG_NOT_FOUND, "there is no %s at this point of %s%s", name, function,
                   view->symbols->die ? "" : "; for local variables, build with -G");
}

const struct wg_type *wg_variables_find_type(const struct wg_view_frame *view, const char *name)
{
    const struct wg_type *builtin = wg_type_builtin(name);
    const struct wg_die *die = builtin ? NULL : find_in_dwarf(view, name);
    return die && die->tag != WG_DIE_ENUMERATOR ? wg_type_of_die(die) : builtin;
}
