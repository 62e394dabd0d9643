#include "inspect/constants.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WORD = 4,
    POINTER = 8,
};

/* Parameters. */

/* The types between the last parentheses of a demangled name; none unless there are `count`. */
static void set_types(const char *name, struct wg_arena *arena, struct wg_parameter *parameters,
                      size_t count)
{
    const char *end = name + strlen(name);
    if (end == name || *--end != ')')
        return;
    const char **types = wg_arena_alloc(arena, count, sizeof *types);
    size_t left = count;
    int depth = 0;
    for (const char *at = end; at-- > name && left;) {
        depth += (strchr(")>]}", *at) != NULL) - (strchr("(<[{", *at) != NULL);
        if (depth > 0 || (depth == 0 && *at != ','))
            continue;
        const char *start = at + 1 + (at[1] == ' ');
        types[--left] = wg_arena_strndup(arena, start, (size_t)(end - start));
        end = at;
        if (depth < 0)
            break;
    }
    for (size_t i = 0; i < count && depth < 0 && !left; i++)
        parameters[i].type = types[i];
}

static bool is_scalar_type(const char *type)
{
    static const char *const wide[] = {"long", "unsigned long", "long long", "unsigned long long",
                                       "double"};
    for (size_t i = 0; type && i < WG_COUNT(wide); i++)
        if (strcmp(type, wide[i]) == 0)
            return true;
    return type && *type && type[strlen(type) - 1] == '*';
}

/* PTX declares a struct as an array of bytes. */
static bool is_scalar_in_ptx(const struct wg_listing *listing, const char *kernel, size_t index)
{
    const struct wg_ptx_function *function =
        listing ? wg_ptx_find_function(listing->module, wg_view_of(kernel)) : NULL;
    return function && index < function->parameter_count &&
           wg_ptx_type_bits(function->parameters[index].type) ==
               8 * function->parameters[index].size;
}

struct wg_constants wg_constants_read(const struct wg_compiled *compiled,
                                      const struct wg_kernel *kernel, struct wg_arena *arena)
{
    wg_cubin_parameters records = {0};
    wg_cubin_read_parameters(wg_machine_code_cubin(compiled->code), kernel->symbol, &records);
    struct wg_parameter *parameters = wg_arena_alloc(arena, records.count, sizeof *parameters);
    set_types(kernel->name, arena, parameters, records.count);
    for (size_t i = 0; i < records.count; i++) {
        parameters[i].name = wg_arena_printf(arena, "param_%zu", i);
        parameters[i].offset = records.items[i].offset;
        parameters[i].size = records.items[i].size;
        parameters[i].is_scalar = is_scalar_type(parameters[i].type) ||
                                  is_scalar_in_ptx(compiled->listing, kernel->symbol, i);
    }
    free(records.items);
    return (struct wg_constants){compiled, parameters, records.count};
}

/* Names. */

static const char *name_part(const char *whole, bool has_halves, uint64_t offset,
                             struct wg_arena *arena)
{
    if (!offset || (has_halves && offset == WORD))
        return wg_arena_printf(arena, "c[%s%s]", whole, offset ? ".hi" : "");
    return wg_arena_printf(arena, "c[%s+0x%" PRIx64 "]", whole, offset);
}

static const char *name_parameter(const struct wg_constants *constants, uint64_t offset,
                                  struct wg_arena *arena)
{
    for (size_t i = 0; i < constants->parameter_count; i++) {
        const struct wg_parameter *parameter = &constants->parameters[i];
        if (offset - parameter->offset < parameter->size)
            return name_part(parameter->name, parameter->is_scalar && parameter->size == POINTER,
                             offset - parameter->offset, arena);
    }
    return NULL;
}

/* What the driver puts before the parameters, as the code of ptxas 12.9 and 13.0 uses it. */
static const struct launch_word {
    unsigned first_sm, last_sm;
    uint16_t offset;
    const char *names[3]; /* of the words from there on */
} launch_words[] = {
    {50, 62, 0x8, {"blockDim.x", "blockDim.y", "blockDim.z"}},
    {50, 62, 0x14, {"gridDim.x", "gridDim.y", "gridDim.z"}},
    {50, 62, 0x20, {"stack"}},
    {70, 90, 0x0, {"blockDim.x", "blockDim.y", "blockDim.z"}},
    {70, 90, 0xc, {"gridDim.x", "gridDim.y", "gridDim.z"}},
    {70, 90, 0x28, {"stack"}},
    {80, 89, 0x118, {"descriptor", "descriptor.hi"}}, /* which loads encode but do not print */
    {90, 90, 0x208, {"descriptor", "descriptor.hi"}},
    {100, 121, 0x358, {"descriptor", "descriptor.hi"}},
    {100, 121, 0x360, {"blockDim.x", "blockDim.y", "blockDim.z"}},
    {100, 121, 0x370, {"gridDim.x", "gridDim.y", "gridDim.z"}},
    {100, 121, 0x37c, {"stack"}},
};

static const char *name_launch_word(unsigned sm, uint64_t offset, struct wg_arena *arena)
{
    for (size_t i = 0; i < WG_COUNT(launch_words) && offset % WORD == 0; i++) {
        const struct launch_word *row = &launch_words[i];
        uint64_t index = (offset - row->offset) / WORD;
        if (sm >= row->first_sm && sm <= row->last_sm && index < WG_COUNT(row->names) &&
            row->names[index])
            return name_part(row->names[index], false, 0, arena);
    }
    return NULL;
}

static const char *name_variable(const struct wg_compiled *compiled, uint64_t offset,
                                 struct wg_arena *arena)
{
    const struct wg_cubin_symbol *variable = wg_machine_code_constant(compiled->code, offset);
    return variable ? name_part(wg_glossary_name(compiled->glossary, wg_view_of(variable->name)),
                                false, offset - variable->value, arena)
                    : NULL;
}

static const char *name_address(const struct wg_compiled *compiled, uint64_t offset,
                                struct wg_arena *arena)
{
    const struct wg_cubin_symbol *target =
        wg_machine_code_address(compiled->code, offset - offset % POINTER);
    if (!target)
        return NULL;
    const char *name = wg_glossary_name(compiled->glossary, wg_view_of(target->name));
    return name_part(wg_arena_printf(arena, "&%s", name), true, offset % POINTER, arena);
}

const char *wg_constants_name(const struct wg_constants *constants,
                              const struct wg_routine *routine, struct wg_sass_constant constant,
                              struct wg_arena *arena)
{
    /* With a register added, the offset alone may lie outside what is read. */
    if (constant.is_indexed || constant.offset < 0)
        return NULL;
    const struct wg_compiled *compiled = constants->compiled;
    uint64_t offset = (uint64_t)constant.offset;
    if (constant.bank == WG_VARIABLES_BANK)
        return name_variable(compiled, offset, arena);
    if (constant.bank == WG_ADDRESSES_BANK)
        return name_address(compiled, offset, arena);
    if (constant.bank != WG_LAUNCH_BANK)
        return NULL;
    const char *name = routine->kernel ? name_parameter(constants, offset, arena) : NULL;
    return name ? name : name_launch_word(wg_machine_code_arch(compiled->code).sm, offset, arena);
}
