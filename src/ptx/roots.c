#include "ptx/roots.h"

#include <stdlib.h>

/* How much a value looks like a pointer. A register has the most that any write gives it. */
enum likeness {
    NUMBER,
    EITHER, /* 64 bits from memory */
    POINTER,
};

struct facts {
    enum likeness likeness;
    bool is_difference; /* a pointer went into it with a minus, and may cancel another */
    struct wg_ptx_root root;
};

struct wg_ptx_roots {
    const struct wg_ptx_body *body;
    struct facts *registers;
    struct wg_ptx_depot depot;
    struct wg_ptx_root whole_depot;
};

/* The operands that a result may have its pointer from. */
struct terms {
    const struct wg_ptx_operand *items[2];
    size_t count;
    bool is_choice;
};

static bool is_wide(const struct wg_ptx_roots *roots, const struct wg_ptx_operand *operand)
{
    return wg_ptx_type_bits(roots->body->register_types[operand->index]) == 64;
}

static bool is_integer(enum wg_ptx_type type)
{
    return wg_ptx_type_bits(type) >= 32 && wg_ptx_type_class(type) != WG_PTX_FLOAT;
}

static bool is_small_mask(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_operand *mask = &instruction->operands[2];
    return mask->kind == WG_PTX_INTEGER &&
           !(mask->value >> (wg_ptx_type_bits(instruction->form->type) - 1));
}

static struct terms terms_of(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    const struct wg_ptx_operand *operands = instruction->operands;
    size_t count = instruction->operand_count;
    if (count < 2 || operands->kind != WG_PTX_REGISTER || !is_integer(form->type) ||
        !is_integer(form->source_type) || operands[1].kind == WG_PTX_VECTOR)
        return (struct terms){0};
    switch (form->opcode) {
    case WG_PTX_OP_MOV:
    case WG_PTX_OP_CVTA:
    case WG_PTX_OP_CVT:
    case WG_PTX_OP_SUB:
        return (struct terms){{&operands[1]}, .count = 1};
    case WG_PTX_OP_AND:
        return (struct terms){{&operands[1]},
                              .count = count == 3 && operands[2].kind == WG_PTX_INTEGER &&
                                       !is_small_mask(instruction)};
    case WG_PTX_OP_MAD:
        return (struct terms){{&operands[count - 1]}, .count = 1};
    case WG_PTX_OP_ADD:
    case WG_PTX_OP_OR:
    case WG_PTX_OP_XOR:
    case WG_PTX_OP_SELP:
        return (struct terms){
            {&operands[1], &operands[2]}, count >= 3 ? 2 : 0, form->opcode == WG_PTX_OP_SELP};
    default:
        return (struct terms){0};
    }
}

static enum likeness likeness_of(const struct wg_ptx_roots *roots,
                                 const struct wg_ptx_operand *operand)
{
    if (operand->kind == WG_PTX_REGISTER)
        return roots->registers[operand->index].likeness;
    return operand->kind == WG_PTX_VARIABLE ? POINTER : NUMBER;
}

static bool only_makes_numbers(const struct wg_ptx_instruction *instruction)
{
    switch (instruction->form->opcode) {
    case WG_PTX_OP_MUL:
    case WG_PTX_OP_DIV:
    case WG_PTX_OP_REM:
    case WG_PTX_OP_SHL:
    case WG_PTX_OP_SHR:
    case WG_PTX_OP_BFE:
    case WG_PTX_OP_CVT:
        return true;
    case WG_PTX_OP_AND:
        return instruction->operand_count == 3 && is_small_mask(instruction);
    default:
        return wg_ptx_type_bits(instruction->form->type) < 64;
    }
}

static bool raise_likeness(struct wg_ptx_roots *roots, const struct wg_ptx_operand *operand,
                           enum likeness likeness)
{
    if (operand->kind != WG_PTX_REGISTER || roots->registers[operand->index].likeness >= likeness)
        return false;
    roots->registers[operand->index].likeness = likeness;
    return true;
}

static bool spread_likeness(struct wg_ptx_roots *roots,
                            const struct wg_ptx_instruction *instruction)
{
    struct terms terms = terms_of(instruction);
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    enum likeness likeness = instruction->form->opcode == WG_PTX_OP_CVTA ? POINTER : NUMBER;
    for (size_t i = 0; i < terms.count; i++)
        likeness = WG_MAX(likeness, likeness_of(roots, terms.items[i]));

    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        if (results[i].kind != WG_PTX_REGISTER)
            continue;
        if (!is_wide(roots, &results[i]))
            has_changed |= likeness == POINTER && raise_likeness(roots, &results[i], POINTER);
        else if (terms.count || only_makes_numbers(instruction))
            has_changed |= raise_likeness(roots, &results[i], likeness);
        else
            has_changed |= raise_likeness(roots, &results[i], EITHER);
    }
    return has_changed;
}

/* The one term that looks more like a pointer than the other, or NULL. */
static const struct wg_ptx_operand *pointer_among(const struct wg_ptx_roots *roots,
                                                  struct terms terms)
{
    if (terms.count < 2)
        return terms.count ? terms.items[0] : NULL;
    enum likeness first = likeness_of(roots, terms.items[0]),
                  second = likeness_of(roots, terms.items[1]);
    return first == second ? NULL : terms.items[second > first];
}

static bool confirm(struct wg_ptx_roots *roots, const struct wg_ptx_operand *operand)
{
    return operand && likeness_of(roots, operand) == EITHER &&
           raise_likeness(roots, operand, POINTER);
}

/* What is used as an address is a pointer, and so is what that can only have come from. */
static bool confirm_pointers(struct wg_ptx_roots *roots,
                             const struct wg_ptx_instruction *instruction)
{
    bool has_changed = false;
    for (size_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].is_address)
            has_changed |= confirm(roots, &instruction->operands[i]);
    struct terms terms = terms_of(instruction);
    if (terms.count && likeness_of(roots, instruction->operands) == POINTER)
        has_changed |= confirm(roots, pointer_among(roots, terms));
    return has_changed;
}

static bool is_difference(const struct wg_ptx_roots *roots, const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_REGISTER && roots->registers[operand->index].is_difference;
}

static bool subtracts_pointer(const struct wg_ptx_roots *roots,
                              const struct wg_ptx_instruction *instruction)
{
    enum wg_ptx_opcode opcode = instruction->form->opcode;
    if ((opcode != WG_PTX_OP_SUB && opcode != WG_PTX_OP_NEG && opcode != WG_PTX_OP_NOT) ||
        instruction->operand_count < 2)
        return false;
    const struct wg_ptx_operand *last = &instruction->operands[instruction->operand_count - 1];
    enum likeness taken = likeness_of(roots, last);
    return taken == POINTER || is_difference(roots, last) ||
           (taken == EITHER && likeness_of(roots, &instruction->operands[1]) == POINTER);
}

/* A difference may be scaled, or picked by a factor of 0 or 1, and still be one. */
static bool uses_difference(const struct wg_ptx_roots *roots,
                            const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_form *form = instruction->form;
    bool does = false;
    for (size_t i = 1; i < instruction->operand_count; i++)
        does |= is_difference(roots, &instruction->operands[i]);
    return does && wg_ptx_opcode_row(form->opcode)->effect == WG_PTX_PURE &&
           form->opcode != WG_PTX_OP_SETP && is_integer(form->type);
}

static bool spread_differences(struct wg_ptx_roots *roots,
                               const struct wg_ptx_instruction *instruction)
{
    struct terms terms = terms_of(instruction);
    bool subtracts = subtracts_pointer(roots, instruction), meets_pointer = false;
    for (size_t i = 0; i < terms.count; i++)
        meets_pointer |= !subtracts && !terms.is_choice && !is_difference(roots, terms.items[i]) &&
                         likeness_of(roots, terms.items[i]) == POINTER;
    if ((!subtracts && !uses_difference(roots, instruction)) || meets_pointer ||
        instruction->operands->kind != WG_PTX_REGISTER ||
        is_difference(roots, instruction->operands))
        return false;
    roots->registers[instruction->operands->index].is_difference = true;
    return true;
}

struct wg_ptx_root wg_ptx_root_of(const struct wg_ptx_roots *roots,
                                  const struct wg_ptx_instruction *user,
                                  const struct wg_ptx_operand *operand)
{
    if (operand->kind == WG_PTX_REGISTER)
        return roots->registers[operand->index].root;
    const struct wg_ptx_variable *variable =
        operand->kind == WG_PTX_VARIABLE ? operand->variable : NULL;
    bool has_bounds = variable && variable->space != WG_PTX_PARAM && !variable->reference &&
                      (variable->size || variable->space == WG_PTX_SHARED);
    if (!has_bounds)
        return (struct wg_ptx_root){.kind = WG_ROOT_NARROW};
    return (struct wg_ptx_root){WG_ROOT_VARIABLE, variable, 0, variable->size, user->line};
}

static bool find_depot_object(const struct wg_ptx_roots *roots,
                              const struct wg_ptx_instruction *instruction, struct wg_ptx_root *out)
{
    const struct wg_ptx_depot *depot = &roots->depot;
    const struct wg_ptx_operand *operands = instruction->operands;
    if (!depot->starts.count || instruction->form->opcode != WG_PTX_OP_ADD ||
        instruction->operand_count != 3 || !wg_ptx_is_depot_base(depot, &operands[1]))
        return false;
    *out = roots->whole_depot;
    out->offset = operands[2].value;
    for (size_t i = depot->starts.count; i-- > 0 && depot->starts.items[i] > out->offset;)
        out->size = depot->starts.items[i];
    out->size -= out->offset;
    return true;
}

static bool find_parameter(const struct wg_ptx_instruction *instruction, size_t nth,
                           struct wg_ptx_root *out)
{
    const struct wg_ptx_form *form = instruction->form;
    if (form->opcode != WG_PTX_OP_LD || form->space != WG_PTX_PARAM ||
        wg_ptx_type_bits(form->type) != 64 || instruction->operand_count != 2)
        return false;
    const struct wg_ptx_operand *address = &instruction->operands[1];
    if (address->kind != WG_PTX_VARIABLE || address->variable->is_in_body)
        return false;
    *out = (struct wg_ptx_root){.kind = WG_ROOT_PARAMETER,
                                .variable = address->variable,
                                .offset = (uint64_t)address->offset + 8 * nth};
    return true;
}

struct wg_ptx_derivation wg_ptx_derive(const struct wg_ptx_roots *roots,
                                       const struct wg_ptx_instruction *instruction, size_t nth)
{
    size_t count;
    const struct wg_ptx_operand *result = wg_ptx_results(instruction, &count) + nth;
    struct wg_ptx_derivation own = {.root.kind =
                                        is_wide(roots, result) ? WG_ROOT_VARIES : WG_ROOT_NARROW};
    if (find_depot_object(roots, instruction, &own.root) ||
        find_parameter(instruction, nth, &own.root) || subtracts_pointer(roots, instruction) ||
        uses_difference(roots, instruction))
        return own;

    struct terms terms = terms_of(instruction);
    if (terms.count && terms.is_choice)
        return (struct wg_ptx_derivation){.sources = {terms.items[0], terms.items[1]}};
    const struct wg_ptx_operand *source = pointer_among(roots, terms);
    if (!source || likeness_of(roots, source) == NUMBER)
        return own;
    return (struct wg_ptx_derivation){.sources = {source}};
}

bool wg_ptx_roots_are_equal(const struct wg_ptx_root *a, const struct wg_ptx_root *b)
{
    return a->kind == b->kind && a->variable == b->variable && a->offset == b->offset &&
           a->size == b->size;
}

static bool join_root(struct wg_ptx_root *root, struct wg_ptx_root other)
{
    if (other.kind == WG_ROOT_NONE || root->kind == WG_ROOT_VARIES ||
        wg_ptx_roots_are_equal(root, &other))
        return false;
    *root = root->kind == WG_ROOT_NONE ? other : (struct wg_ptx_root){.kind = WG_ROOT_VARIES};
    return true;
}

static bool spread_roots(struct wg_ptx_roots *roots, const struct wg_ptx_instruction *instruction)
{
    size_t count;
    const struct wg_ptx_operand *results = wg_ptx_results(instruction, &count);
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        if (results[i].kind != WG_PTX_REGISTER)
            continue;
        struct wg_ptx_root *root = &roots->registers[results[i].index].root;
        struct wg_ptx_derivation derivation = wg_ptx_derive(roots, instruction, i);
        has_changed |= join_root(root, derivation.root);
        for (size_t n = 0; n < 2 && derivation.sources[n]; n++)
            has_changed |=
                join_root(root, wg_ptx_root_of(roots, instruction, derivation.sources[n]));
    }
    return has_changed;
}

/* Repeats a rule over the body until it changes nothing. True if it changed anything. */
static bool settle(struct wg_ptx_roots *roots,
                   bool (*rule)(struct wg_ptx_roots *, const struct wg_ptx_instruction *),
                   bool goes_back)
{
    size_t count = roots->body->instruction_count, rounds = 0;
    for (bool has_changed = true; has_changed; rounds++) {
        has_changed = false;
        for (size_t i = 0; i < count; i++)
            has_changed |= rule(roots, &roots->body->instructions[goes_back ? count - 1 - i : i]);
    }
    return rounds > 1;
}

static void find_depot(struct wg_ptx_roots *roots, struct wg_arena *arena)
{
    struct wg_ptx_depot *depot = &roots->depot;
    wg_ptx_find_depot(roots->body, depot);
    uint32_t *starts = depot->starts.items;
    depot->starts.items = wg_arena_copy(arena, starts, depot->starts.count, sizeof *starts);
    free(starts);
    const struct wg_ptx_instruction *first = roots->body->instructions;
    if (depot->starts.count)
        roots->whole_depot = wg_ptx_root_of(roots, first, &first->operands[1]);
}

struct wg_ptx_roots *wg_ptx_find_roots(const struct wg_ptx_body *body, struct wg_arena *arena)
{
    struct wg_ptx_roots *roots = wg_arena_alloc(arena, 1, sizeof *roots);
    roots->body = body;
    roots->registers = wg_arena_alloc(arena, body->register_count, sizeof *roots->registers);
    find_depot(roots, arena);
    do
        settle(roots, spread_likeness, false);
    while (settle(roots, confirm_pointers, true));
    settle(roots, spread_differences, false);
    settle(roots, spread_roots, false);
    return roots;
}
