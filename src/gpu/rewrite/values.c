#include "gpu/rewrite/values.h"

#include "ptx/print.h"

enum {
    MOST_OFFSET = 1 << 24
};

void wg_values_start(struct wg_values *values, struct wg_writer *writer)
{
    *values = (struct wg_values){.writer = writer};
    values->by_register =
        wg_arena_alloc(&writer->arena, writer->body->register_count, sizeof(struct wg_value *));
}

static struct wg_value *new_value(struct wg_values *values, const struct wg_ptx_instruction *user,
                                  const struct wg_ptx_operand *operand)
{
    struct wg_value *value = wg_arena_alloc(&values->writer->arena, 1, sizeof *value);
    *value = (struct wg_value){.operand = operand,
                               .is_early = true,
                               .base = value,
                               .has_provenance = true,
                               .provenance = wg_provenance_of(values->writer, user, operand),
                               .run = values->run};
    return value;
}

struct wg_value *wg_value_of(struct wg_values *values, const struct wg_ptx_instruction *user,
                             const struct wg_ptx_operand *operand)
{
    if (!operand || operand->kind != WG_PTX_REGISTER)
        return operand ? new_value(values, user, operand) : NULL;
    struct wg_value **known = &values->by_register[operand->index];
    if (!*known || (*known)->run != values->run)
        *known = new_value(values, user, operand);
    return *known;
}

static bool is_steady(const struct wg_ptx_operand *operand)
{
    if (operand->kind == WG_PTX_SPECIAL)
        return strstr(operand->name, "tid.") || strstr(operand->name, "ctaid.") ||
               strcmp(operand->name, "%laneid") == 0;
    return operand->kind == WG_PTX_REGISTER || operand->kind == WG_PTX_INTEGER ||
           operand->kind == WG_PTX_VARIABLE;
}

/* ptxas merges the early copy with the original, so these cost nothing twice. */
static bool is_arithmetic(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    switch (form->opcode) {
    case WG_PTX_OP_LD:
        return form->space == WG_PTX_PARAM && instruction->operands[1].kind == WG_PTX_VARIABLE &&
               !instruction->operands[1].variable->is_in_body;
    case WG_PTX_OP_MOV:
    case WG_PTX_OP_CVTA:
    case WG_PTX_OP_CVT:
    case WG_PTX_OP_ADD:
    case WG_PTX_OP_SUB:
    case WG_PTX_OP_MUL:
    case WG_PTX_OP_MAD:
    case WG_PTX_OP_NEG:
    case WG_PTX_OP_MIN:
    case WG_PTX_OP_MAX:
    case WG_PTX_OP_AND:
    case WG_PTX_OP_OR:
    case WG_PTX_OP_XOR:
    case WG_PTX_OP_NOT:
    case WG_PTX_OP_SHL:
    case WG_PTX_OP_SHR:
    case WG_PTX_OP_BFE:
    case WG_PTX_OP_SETP:
    case WG_PTX_OP_SELP:
        return wg_ptx_type_class(form->type) != WG_PTX_FLOAT &&
               wg_ptx_type_class(form->source_type) != WG_PTX_FLOAT && !wg_ptx_has(form, "cc");
    default:
        return false;
    }
}

static void take_inputs(struct wg_values *values, struct wg_value *value)
{
    const struct wg_ptx_instruction *maker = value->maker;
    value->is_early = value->operand == maker->operands && !maker->guard &&
                      maker->operand_count > 1 && maker->operand_count <= 1 + WG_MOST_INPUTS &&
                      is_arithmetic(maker);
    for (size_t i = 1; value->is_early && i < maker->operand_count; i++) {
        const struct wg_ptx_operand *operand = &maker->operands[i];
        struct wg_value *input =
            operand->kind == WG_PTX_REGISTER ? wg_value_of(values, maker, operand) : NULL;
        value->inputs[i - 1] = input;
        value->is_early = input ? input->is_early : is_steady(operand);
    }
}

static void find_base(struct wg_value *value)
{
    const struct wg_ptx_instruction *maker = value->maker;
    const struct wg_value *input = value->inputs[0];
    bool adds = maker->form->opcode == WG_PTX_OP_ADD && maker->operand_count == 3 &&
                maker->operands[2].kind == WG_PTX_INTEGER && !wg_ptx_has(maker->form, "sat");
    if (!value->is_early || !input || (!adds && maker->form->opcode != WG_PTX_OP_MOV))
        return;
    int64_t addend = adds ? (int64_t)maker->operands[2].value : 0;
    if (addend <= -MOST_OFFSET || addend >= MOST_OFFSET)
        return;
    value->base = input->base;
    value->offset = input->offset + addend;
}

static void find_provenance(struct wg_values *values, struct wg_value *value, size_t nth)
{
    if (value->provenance.root.kind != WG_ROOT_VARIES)
        return;
    const struct wg_ptx_instruction *maker = value->maker;
    struct wg_ptx_derivation derivation = wg_ptx_derive(values->writer->plan->roots, maker, nth);
    value->has_provenance = !maker->guard && derivation.sources[0] && !derivation.sources[1];
    if (value->has_provenance) {
        const struct wg_value *source = wg_value_of(values, maker, derivation.sources[0]);
        value->has_provenance = source->has_provenance;
        value->provenance = source->provenance;
    }
}

void wg_values_step(struct wg_values *values, const struct wg_ptx_instruction *instruction)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    for (size_t i = 0; i < count; i++) {
        if (results[i].kind != WG_PTX_REGISTER)
            continue;
        struct wg_value *value = new_value(values, instruction, &results[i]);
        value->maker = instruction;
        take_inputs(values, value);
        find_base(value);
        find_provenance(values, value, i);
        values->by_register[results[i].index] = value;
    }
}

const char *wg_value_compute(struct wg_values *values, struct wg_value *value)
{
    struct wg_writer *writer = values->writer;
    if (!value)
        return "";
    if (value->name && value->supposition == values->supposition)
        return value->name;
    if (!value->maker)
        return wg_name_of(writer, value->operand);
    value->supposition = values->supposition;

    struct wg_ptx_instruction copy = *value->maker;
    struct wg_ptx_operand operands[1 + WG_MOST_INPUTS];
    value->name = wg_new_register(writer, writer->body->register_types[value->operand->index]);
    for (size_t i = 0; i < copy.operand_count; i++) {
        operands[i] = copy.operands[i];
        if (operands[i].kind != WG_PTX_REGISTER)
            continue;
        operands[i].kind = WG_PTX_SPECIAL;
        operands[i].name = i ? wg_value_compute(values, value->inputs[i - 1]) : value->name;
    }
    copy.operands = operands;
    wg_ptx_print_instruction(&copy, writer->out);
    return value->name;
}
