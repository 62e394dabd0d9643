/* PTX: what is parsed can be analysed, and means the same once it is printed and parsed again. */
#include "fuzz.h"

#include "ptx/dominance.h"
#include "ptx/dwarf.h"
#include "ptx/local_arrays.h"
#include "ptx/print.h"
#include "ptx/roots.h"

#include <ctype.h>

/* NULL if it is refused. A body that is refused stays NULL. */
static struct wg_ptx_module *parse(struct wg_view text, bool keeps_all)
{
    struct wg_error err = {""};
    struct wg_ptx_module *module;
    if (!is_accepted(wg_ptx_parse(text, &err, &module), &err))
        return NULL;
    module->keeps_all = keeps_all;
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i]->is_defined)
            is_accepted(wg_ptx_parse_body(module, module->functions[i], &err), &err);
    return module;
}

static void analyse(const struct wg_ptx_body *body)
{
    for (size_t i = 0; i < body->instruction_count; i++) {
        for (const struct wg_ptx_position *at = body->instructions[i].position; at;
             at = at->inlined_at) {
            touch_string(at->file);
            touch_string(at->function);
        }
    }
    struct wg_arena arena = {0};
    wg_ptx_indexed_accesses accesses = {0};
    free(wg_ptx_find_joins(body));
    wg_ptx_find_blocks(body, &arena);
    wg_ptx_find_roots(body, &arena);
    wg_ptx_find_indexed_accesses(body, &accesses);
    free(accesses.items);
    wg_arena_clear(&arena);
}

static void read_as_a_run_does(struct wg_view text)
{
    struct wg_ptx_module *module = parse(text, false);
    if (!module)
        return;
    for (size_t i = 0; i < module->variable_count; i++) {
        const struct wg_ptx_variable *variable = module->variables[i];
        REQUIRE(variable->initial.size <= variable->size);
        for (size_t k = 0; k < variable->relocation_count; k++)
            REQUIRE(variable->relocations[k].offset + variable->relocations[k].size <=
                    variable->initial.size);
    }
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i]->body)
            analyse(module->functions[i]->body);

    struct wg_error err = {""};
    struct wg_dwarf *dwarf;
    if (is_accepted(wg_dwarf_read(module->units, &err, &dwarf), &err))
        wg_dwarf_destroy(dwarf);
    wg_ptx_module_destroy(module);
}

/* Printing and parsing again */

/* The printer makes names of these shapes. */
static bool is_free_name(const char *name)
{
    return !(wg_starts_with(name, "%r") && isdigit((unsigned char)name[2])) && !strchr(name, '$');
}

static bool is_plain(const struct wg_ptx_operand *operand)
{
    return !operand->offset && !operand->is_negated && !operand->is_address;
}

static bool is_sound_operand(const struct wg_ptx_operand *operand);

static bool has_sound_elements(const struct wg_ptx_operand *group)
{
    for (uint32_t i = 0; i < group->count; i++)
        if (!is_sound_operand(&group->elements[i]))
            return false;
    return true;
}

static bool is_sound_operand(const struct wg_ptx_operand *operand)
{
    switch (operand->kind) {
    case WG_PTX_SPECIAL:
        return is_free_name(operand->name);
    case WG_PTX_VARIABLE:
        return is_free_name(operand->variable->name) && !strchr(operand->variable->name, '.');
    case WG_PTX_FUNCTION:
        return is_free_name(operand->function->name) && !operand->function->aliasee;
    case WG_PTX_VECTOR:
    case WG_PTX_PAIR:
    case WG_PTX_IMAGE:
        return has_sound_elements(operand);
    default:
        return operand->kind != WG_PTX_LIST && operand->kind != WG_PTX_PROTOTYPE;
    }
}

static bool is_sound_instruction(const struct wg_ptx_instruction *instruction)
{
    enum wg_ptx_opcode opcode = instruction->form->opcode;
    bool is_video = strchr(wg_ptx_opcode_row(opcode)->operands, 'v');
    bool is_sound = !instruction->guard || is_sound_operand(instruction->guard);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const struct wg_ptx_operand *operand = &instruction->operands[i];
        bool is_last = i > 0 && i + 1 == instruction->operand_count;
        if (operand->kind == WG_PTX_LIST)
            is_sound &= (opcode == WG_PTX_OP_CALL || (opcode == WG_PTX_OP_BRX && is_last)) &&
                        is_plain(operand) && has_sound_elements(operand);
        else if (operand->kind == WG_PTX_PROTOTYPE)
            is_sound &= is_last && is_plain(operand) && !strpbrk(operand->name, "{}");
        else if (is_video && (operand->kind != WG_PTX_REGISTER || operand->offset))
            is_sound &= is_plain(operand) && is_sound_operand(operand);
        else
            is_sound &= is_sound_operand(operand);
    }
    return is_sound;
}

/* The parser leaves it to lowering, or to the driver, to refuse operands that are out of place. */
static bool can_be_printed(const struct wg_ptx_body *body)
{
    for (size_t i = 0; i < body->instruction_count; i++)
        if (!is_sound_instruction(&body->instructions[i]))
            return false;
    for (size_t i = 0; i < body->variable_count; i++)
        if (body->variables[i]->space == WG_PTX_GENERIC)
            return false;
    return true;
}

static void print_body(const struct wg_ptx_body *body, struct wg_text *out)
{
    wg_text_add(out, "{\n");
    for (size_t i = 0; i < body->variable_count; i++) {
        wg_ptx_print_declaration(body->variables[i], out);
        wg_text_add(out, ";\n");
    }
    for (size_t i = 0; i < body->register_count; i++)
        wg_text_printf(out, ".reg .%s %%r%zu;\n", wg_ptx_type_text(body->register_types[i]), i);
    for (size_t i = 0; i < body->instruction_count; i++) {
        wg_text_printf(out, "$L%zu: ", i);
        wg_ptx_print_instruction(&body->instructions[i], out);
    }
    wg_text_printf(out, "$L%zu: }", body->instruction_count);
}

static void compare_variables(const struct wg_ptx_variable *a, const struct wg_ptx_variable *b)
{
    REQUIRE(a->index == b->index && a->is_in_body == b->is_in_body && a->space == b->space);
    REQUIRE(a->type == b->type && a->size == b->size && a->alignment == b->alignment);
}

static void compare_operands(const struct wg_ptx_operand *a, const struct wg_ptx_operand *b)
{
    REQUIRE(a->kind == b->kind && a->offset == b->offset && a->count == b->count);
    REQUIRE(a->is_address == b->is_address && a->is_negated == b->is_negated);
    switch (a->kind) {
    case WG_PTX_REGISTER:
    case WG_PTX_LABEL:
        REQUIRE(a->index == b->index);
        break;
    case WG_PTX_SPECIAL:
    case WG_PTX_PROTOTYPE:
        REQUIRE(are_same_strings(a->name, b->name));
        break;
    case WG_PTX_VARIABLE:
        compare_variables(a->variable, b->variable);
        break;
    case WG_PTX_FUNCTION:
        REQUIRE(a->function->index == b->function->index);
        break;
    case WG_PTX_VECTOR:
    case WG_PTX_PAIR:
    case WG_PTX_LIST:
    case WG_PTX_IMAGE:
        for (uint32_t i = 0; i < a->count; i++)
            compare_operands(&a->elements[i], &b->elements[i]);
        break;
    default:
        REQUIRE(a->value == b->value);
    }
}

static void compare_bodies(const struct wg_ptx_body *a, const struct wg_ptx_body *b)
{
    REQUIRE(b && a->instruction_count == b->instruction_count);
    for (size_t i = 0; i < a->instruction_count; i++) {
        const struct wg_ptx_instruction *first = &a->instructions[i], *second = &b->instructions[i];
        REQUIRE(are_same_strings(first->form->spelling, second->form->spelling));
        REQUIRE(first->operand_count == second->operand_count && !first->guard == !second->guard);
        if (first->guard)
            compare_operands(first->guard, second->guard);
        for (uint32_t k = 0; k < first->operand_count; k++)
            compare_operands(&first->operands[k], &second->operands[k]);
    }
}

/* The module's text with one body printed in the place of its own. */
static void reparse(const struct wg_ptx_module *module, const struct wg_ptx_function *function)
{
    const char *start = module->text.data, *body = function->body_text.data;
    const char *rest = body + function->body_text.length;
    struct wg_text text = {0};
    wg_text_append(&text, start, (size_t)(body - start));
    print_body(function->body, &text);
    wg_text_append(&text, rest, (size_t)(start + module->text.length - rest));

    struct wg_ptx_module *again = parse((struct wg_view){text.data, text.length}, true);
    REQUIRE(again && again->function_count == module->function_count);
    compare_bodies(function->body, again->functions[function->index]->body);
    wg_ptx_module_destroy(again);
    wg_text_clear(&text);
}

static void read_as_the_rewriter_does(struct wg_view text)
{
    /* The driver is given a C string. */
    text.length = text.length ? strnlen(text.data, text.length) : 0;
    struct wg_ptx_module *module = parse(text, true);
    if (!module)
        return;
    struct wg_text stripped = {0};
    wg_ptx_print_without_debug(module->text, &stripped);
    wg_text_clear(&stripped);

    /* Any one will do, as mutations change the length. */
    const struct wg_ptx_function *function =
        module->function_count ? module->functions[text.length % module->function_count] : NULL;
    if (function && function->body && can_be_printed(function->body))
        reparse(module, function);
    wg_ptx_module_destroy(module);
}

void fuzz_ptx(struct wg_bytes input)
{
    struct wg_view text = {(const char *)input.data, input.size};
    read_as_a_run_does(text);
    read_as_the_rewriter_does(text);
}
