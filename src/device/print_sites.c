/*
 * printf compiles to stores into a buffer among the local variables, and a call of vprintf with the
 * buffer's address. The stores give away each argument's size. An optimised build has a pointer of
 * its own to the buffer; a -G build stores through the frame's pointer, in order, just before the
 * call. Where the code does anything else with the buffer, the arguments count as unknown.
 */
#include "device/print_sites.h"

#include "ptx/flow.h"

#include <stdlib.h>

enum {
    MOST_HOPS = 16,
    MOST_ARGUMENTS = 256,
};

#define NO_OBJECT (-1)

/* A pointer into the local variables. */
struct pointer {
    bool is_local;
    int64_t object; /* the offset that was first added to the frame's pointer, or NO_OBJECT */
    int64_t offset; /* from the frame's pointer */
};

struct wg_print_sites {
    const struct wg_ptx_body *body;
    const struct wg_ptx_instruction **writers; /* by register; NULL unless there is exactly one */
    struct pointer *pointers;                  /* by register */
    bool *starts_block;                        /* by instruction */
    struct wg_map is_plain_by_object;
};

static bool has_opcode(const struct wg_ptx_instruction *instruction, enum wg_ptx_opcode opcode,
                       size_t operand_count)
{
    return instruction && instruction->form->opcode == opcode &&
           instruction->operand_count == operand_count;
}

static bool is_copy(const struct wg_ptx_instruction *instruction)
{
    return has_opcode(instruction, WG_PTX_OP_MOV, 2) || has_opcode(instruction, WG_PTX_OP_CVTA, 2);
}

static bool adds_constant(const struct wg_ptx_instruction *instruction)
{
    return has_opcode(instruction, WG_PTX_OP_ADD, 3) &&
           instruction->operands[2].kind == WG_PTX_INTEGER;
}

static bool is_store(const struct wg_ptx_instruction *instruction)
{
    return has_opcode(instruction, WG_PTX_OP_ST, 2);
}

/* The list of its arguments, if it calls vprintf. */
static const struct wg_ptx_operand *print_arguments(const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_function *callee = wg_ptx_callee(instruction);
    if (!callee || strcmp(callee->name, "vprintf") != 0)
        return NULL;
    const struct wg_ptx_operand *list = wg_ptx_call_of(instruction).arguments;
    return list->count == 2 ? list : NULL;
}

static const struct wg_ptx_instruction *writer_of(const struct wg_print_sites *sites,
                                                  const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_REGISTER ? sites->writers[operand->index] : NULL;
}

/* Looks through copies. */
static const struct wg_ptx_operand *origin_of(const struct wg_print_sites *sites,
                                              const struct wg_ptx_operand *operand)
{
    for (int hops = 0; hops < MOST_HOPS && is_copy(writer_of(sites, operand)); hops++)
        operand = &writer_of(sites, operand)->operands[1];
    return operand;
}

static struct pointer pointer_in(const struct wg_print_sites *sites,
                                 const struct wg_ptx_operand *operand)
{
    struct pointer pointer = {.object = NO_OBJECT};
    if (operand->kind == WG_PTX_REGISTER && sites->pointers[operand->index].is_local)
        pointer = sites->pointers[operand->index];
    pointer.is_local |=
        operand->kind == WG_PTX_VARIABLE && operand->variable->space == WG_PTX_LOCAL;
    pointer.offset += (int32_t)operand->offset;
    return pointer;
}

static void find_writers(struct wg_print_sites *sites)
{
    const struct wg_ptx_body *body = sites->body;
    bool *is_written = wg_alloc(body->register_count, sizeof *is_written);
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        const struct wg_ptx_operand *result = instruction->operands;
        if (instruction->operand_count > 0 && result->kind == WG_PTX_REGISTER &&
            !result->is_address) {
            sites->writers[result->index] = is_written[result->index] ? NULL : instruction;
            is_written[result->index] = true;
        }
        size_t count;
        const struct wg_ptx_operand *targets = wg_ptx_jump_targets(instruction, &count);
        for (size_t t = 0; t < count; t++)
            sites->starts_block[targets[t].index] = true;
        sites->starts_block[i + 1] |= count > 0 || print_arguments(instruction);
    }
    free(is_written);
}

static void find_pointers(struct wg_print_sites *sites)
{
    for (size_t i = 0; i < sites->body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &sites->body->instructions[i];
        if ((!is_copy(instruction) && !adds_constant(instruction)) ||
            writer_of(sites, instruction->operands) != instruction)
            continue;
        struct pointer pointer = pointer_in(sites, &instruction->operands[1]);
        if (adds_constant(instruction)) {
            pointer.offset += (int32_t)instruction->operands[2].value;
            pointer.object = pointer.object == NO_OBJECT ? pointer.offset : pointer.object;
        }
        sites->pointers[instruction->operands->index] = pointer;
    }
}

static struct wg_print_sites *make_survey(const struct wg_ptx_body *body)
{
    struct wg_print_sites *sites = wg_alloc(1, sizeof *sites);
    sites->body = body;
    sites->writers = wg_alloc(body->register_count, sizeof(struct wg_ptx_instruction *));
    sites->pointers = wg_alloc(body->register_count, sizeof *sites->pointers);
    sites->starts_block = wg_alloc(body->instruction_count + 1, sizeof *sites->starts_block);
    find_writers(sites);
    find_pointers(sites);
    return sites;
}

void wg_print_sites_destroy(struct wg_print_sites *sites)
{
    if (!sites)
        return;
    free(sites->writers);
    free(sites->pointers);
    free(sites->starts_block);
    wg_map_clear(&sites->is_plain_by_object);
    free(sites);
}

/* Whether the instruction does more with the buffer than store into it or pass it on. */
static bool meddles(const struct wg_print_sites *sites,
                    const struct wg_ptx_instruction *instruction, int64_t buffer)
{
    if (is_store(instruction) || ((is_copy(instruction) || adds_constant(instruction)) &&
                                  writer_of(sites, instruction->operands) == instruction))
        return false;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        struct pointer pointer = pointer_in(sites, &instruction->operands[i]);
        if (pointer.is_local && pointer.object == buffer)
            return true;
    }
    return false;
}

/* Whether every store into the buffer is followed by a call of vprintf, with no branch between. */
static bool is_plain(struct wg_print_sites *sites, int64_t buffer)
{
    static bool verdicts[] = {false, true};
    void **known = wg_map_slot(&sites->is_plain_by_object, &buffer, sizeof buffer);
    bool is_pending = false;
    for (size_t i = 0; !*known && i < sites->body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &sites->body->instructions[i];
        if ((is_pending && sites->starts_block[i]) || meddles(sites, instruction, buffer))
            *known = &verdicts[false];
        if (is_store(instruction)) {
            struct pointer pointer = pointer_in(sites, instruction->operands);
            is_pending |=
                pointer.is_local && (pointer.object == buffer || pointer.offset == buffer);
        }
        is_pending &= !print_arguments(instruction);
    }
    if (!*known)
        *known = &verdicts[true];
    return *(const bool *)*known;
}

static enum wg_print_class class_of(const struct wg_print_sites *sites, enum wg_ptx_type type,
                                    const struct wg_ptx_operand *value)
{
    const struct wg_ptx_instruction *writer = writer_of(sites, origin_of(sites, value));
    if (writer && writer->form->opcode == WG_PTX_OP_CVT && writer->form->type == WG_PTX_F64)
        return WG_PRINT_WIDENED_FLOAT;
    return type == WG_PTX_F64 ? WG_PRINT_DOUBLE : WG_PRINT_INTEGER;
}

static int compare_offsets(const void *left, const void *right)
{
    const struct wg_print_argument *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static size_t gather_stores(const struct wg_print_sites *sites,
                            const struct wg_ptx_instruction *first,
                            const struct wg_ptx_instruction *call, int64_t buffer,
                            struct wg_print_argument *out)
{
    size_t count = 0;
    for (const struct wg_ptx_instruction *store = first; store < call; store++) {
        struct pointer pointer =
            is_store(store) ? pointer_in(sites, store->operands) : (struct pointer){0};
        uint32_t size = wg_ptx_type_bits(store->form->type) / 8;
        int64_t next = count && size
                           ? (int64_t)wg_align_up(out[count - 1].offset + out[count - 1].size, size)
                           : 0;
        bool follows_on = pointer.object == NO_OBJECT && pointer.offset == buffer + next;
        if (!pointer.is_local || (pointer.object != buffer && !follows_on))
            continue;
        const struct wg_ptx_operand *values = &store->operands[1];
        bool is_vector = values->kind == WG_PTX_VECTOR;
        for (uint32_t i = 0; i < (is_vector ? values->count : 1) && count < MOST_ARGUMENTS; i++)
            out[count++] = (struct wg_print_argument){
                .offset = (uint32_t)(pointer.offset - buffer) + i * size,
                .size = size,
                .class =
                    class_of(sites, store->form->type, is_vector ? &values->elements[i] : values),
            };
    }
    qsort(out, count, sizeof *out, compare_offsets);
    return count;
}

/* A hole is an argument whose value is undefined, and whose store was left out. */
static bool are_packed(const struct wg_print_argument *arguments, size_t count)
{
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        if ((arguments[i].size != 4 && arguments[i].size != 8) ||
            arguments[i].offset != wg_align_up(end, arguments[i].size))
            return false;
        end = arguments[i].offset + arguments[i].size;
    }
    return count > 0 && count < MOST_ARGUMENTS;
}

void wg_print_sites_describe(struct wg_print_sites **survey, const struct wg_ptx_body *body,
                             const struct wg_ptx_instruction *call, struct wg_arena *arena,
                             struct wg_print *out)
{
    const struct wg_ptx_instruction *first = call;
    const struct wg_ptx_operand *list = print_arguments(call), *buffer = NULL;
    if (!list || list->elements[1].kind != WG_PTX_VARIABLE)
        return;
    if (!*survey)
        *survey = make_survey(body);
    struct wg_print_sites *sites = *survey;

    while (first > sites->body->instructions &&
           !sites->starts_block[first - sites->body->instructions]) {
        first--;
        if (!buffer && is_store(first) && first->operands->kind == WG_PTX_VARIABLE &&
            first->operands->variable == list->elements[1].variable)
            buffer = &first->operands[1];
    }
    if (!buffer)
        return;
    const struct wg_ptx_operand *origin = origin_of(sites, buffer);
    out->knows_arguments = origin->kind == WG_PTX_INTEGER && origin->value == 0;

    struct pointer pointer = pointer_in(sites, buffer);
    if (!pointer.is_local || !is_plain(sites, pointer.offset))
        return;
    struct wg_print_argument arguments[MOST_ARGUMENTS];
    size_t count = gather_stores(sites, first, call, pointer.offset, arguments);
    if (are_packed(arguments, count))
        *out = (struct wg_print){.knows_arguments = true,
                                 .arguments =
                                     wg_arena_copy(arena, arguments, count, sizeof *arguments),
                                 .argument_count = count};
}
