/* Lowers an instruction by the operand letters of its row. */
#include "cpu/lower/draft.h"

/* The operands of an instruction that are yet to be lowered, and the slots that are filled. */
struct walk {
    struct wg_lowering *lowering;
    const struct wg_ptx_form *form;
    wg_selector *select;
    const struct wg_ptx_operand *next, *end;
    struct wg_draft draft;
    struct wg_slots slots;
};

static enum wg_ptx_type widened(enum wg_ptx_type type)
{
    return wg_ptx_type_bits(type) == 16 ? WG_PTX_B32 : WG_PTX_B64;
}

static enum wg_ptx_type type_of_letter(const struct wg_ptx_form *form, char letter)
{
    switch (letter | 0x20) {
    case 's':
        return form->source_type;
    case 'w':
        return wg_ptx_has(form, "wide") ? widened(form->type) : form->type;
    case 'u':
        return WG_PTX_U32;
    case 'p':
        return WG_PTX_PRED;
    default:
        return form->type;
    }
}

static bool is_result(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static void add_elements(struct walk *walk, const struct wg_ptx_operand *operand, size_t count,
                         bool writes, enum wg_ptx_type type)
{
    (writes ? wg_lower_results : wg_lower_sources)(walk->lowering, operand, count, type,
                                                   &walk->slots);
}

/* One that is not lowered from an operand, or that is left out. */
static void add_source_slot(struct walk *walk, wg_slot slot)
{
    if (walk->slots.in_count < WG_COUNT(walk->slots.in))
        walk->slots.in[walk->slots.in_count++] = slot;
    else
        wg_lower_refuse_form(walk->lowering);
}

static void select_handler(struct walk *walk)
{
    wg_draft_select_long(walk->lowering, walk->form, walk->select, walk->draft, &walk->slots);
}

/* A variable of the frame, named with an offset that is in bounds, needs no check as it runs. */
static bool add_frame_address(struct walk *walk, const struct wg_ptx_operand *operand)
{
    const struct wg_ptx_form *form = walk->form;
    bool is_plain = form->opcode == WG_PTX_OP_LD || form->opcode == WG_PTX_OP_ST;
    const struct wg_extent *extent = is_plain && operand->kind == WG_PTX_VARIABLE
                                         ? wg_lower_extent(walk->lowering, operand->variable)
                                         : NULL;
    int64_t size = (int64_t)form->vector * wg_ptx_type_bits(form->type) / 8;
    if (!extent || operand->offset < 0 || operand->offset > (int64_t)extent->size - size)
        return false;
    if (size == 0 || (operand->variable->space == WG_PTX_LOCAL &&
                      (extent->offset + operand->offset) % size != 0))
        return false;
    walk->draft.op.offset = extent->offset + operand->offset;
    return true;
}

/* PTX has a store chop a wider register. If either type is a float's, ptxas converts it instead. */
static void refuse_converted_values(struct wg_lowering *lowering,
                                    const struct wg_ptx_operand *values, enum wg_ptx_type type)
{
    for (size_t i = 0; i < wg_element_count(values); i++) {
        const struct wg_ptx_operand *value = wg_element(values, i);
        enum wg_ptx_type held =
            value->kind == WG_PTX_REGISTER ? lowering->body->register_types[value->index] : type;
        if (wg_ptx_type_bits(held) > wg_ptx_type_bits(type) &&
            (wg_ptx_type_class(held) == WG_PTX_FLOAT || wg_ptx_type_class(type) == WG_PTX_FLOAT))
            wg_lower_refuse(lowering, "%s from a register of type %s is not supported",
                            lowering->instruction->form->spelling, wg_ptx_type_text(held));
    }
}

static void add_operand(struct walk *walk, const char *letters)
{
    const struct wg_ptx_operand *operand = walk->next++;
    enum wg_ptx_type type = type_of_letter(walk->form, *letters);
    if (*letters == 't' && walk->form->opcode == WG_PTX_OP_ST)
        refuse_converted_values(walk->lowering, operand, type);
    if (*letters == 'm') {
        if (!add_frame_address(walk, operand))
            wg_lower_address(walk->lowering, operand,
                             walk->form->opcode == WG_PTX_OP_ISSPACEP ? WG_PTX_GENERIC
                                                                      : walk->form->space,
                             &walk->draft.op);
        add_source_slot(walk, walk->draft.op.in[0]);
    } else if (letters[1] == '|' && operand->kind == WG_PTX_PAIR) {
        add_elements(walk, &operand->elements[0], 1, true, type);
        add_elements(walk, &operand->elements[1], 1, true, type_of_letter(walk->form, letters[2]));
    } else {
        add_elements(walk, operand, (*letters | 0x20) == 't' ? walk->form->vector : 1,
                     is_result(*letters), type);
    }
}

static ptrdiff_t required_count(const char *letters)
{
    ptrdiff_t count = 0;
    for (; *letters; letters++)
        count += *letters == '?' || *letters == '|' ? -1 : 1;
    return count;
}

static void lower_by_letters(struct walk *walk, const char *letters)
{
    for (; *letters; letters++) {
        if (*letters == '|') {
            letters++;
        } else if (*letters == '?' && walk->end - walk->next <= required_count(letters)) {
            letters++;
            add_source_slot(walk, WG_NO_SLOT);
        } else if (*letters != '?' && walk->next == walk->end) {
            break;
        } else if (*letters != '?') {
            add_operand(walk, letters);
        }
    }
    if (*letters || walk->next != walk->end)
        wg_lower_refuse_form(walk->lowering);
    select_handler(walk);
}

/* A kernel's parameter is the same for the whole launch, so a register of that bank holds it. */
static bool lower_parameter_load(struct walk *walk)
{
    struct wg_lowering *lowering = walk->lowering;
    const struct wg_ptx_function *kernel = lowering->function->ptx;
    const struct wg_ptx_operand *result = walk->next, *address = result + 1;
    enum wg_ptx_type type = walk->form->type;
    if (walk->end - walk->next != 2 || !type || address->kind != WG_PTX_VARIABLE ||
        !kernel->is_kernel || !wg_ptx_is_parameter(kernel, address->variable))
        return false;
    int64_t size = wg_ptx_type_bits(type) / 8;
    if (address->offset < 0 ||
        address->offset > (int64_t)address->variable->size - size * walk->form->vector)
        return false;

    add_elements(walk, result, walk->form->vector, true, type);
    if (type == WG_PTX_B128) {
        type = WG_PTX_B64;
        size /= 2;
    }
    struct wg_preset preset = {.shape = wg_shape_of(type), .type = type};
    preset.offset = (uint32_t)(wg_ptx_parameter_offset(kernel, address->variable->index) +
                               (uint64_t)address->offset);
    for (size_t i = 0; i < walk->slots.out_count; i++, preset.offset += (uint32_t)size)
        wg_draft_move(lowering, preset.shape, walk->slots.out[i],
                      wg_bank_preset(lowering->banks, preset));
    return true;
}

static struct walk start_walk(struct wg_lowering *lowering, wg_selector *select)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    struct walk walk = {
        .lowering = lowering,
        .form = instruction->form,
        .select = select,
        .next = instruction->operands,
        .end = instruction->operands + instruction->operand_count,
        .draft = wg_draft_blank(lowering),
    };
    if (instruction->operand_count > 0 && wg_ptx_has(walk.form, "L2::cache_hint"))
        walk.end--;
    /* The range of a tensor map's fence changes nothing, since we have no caches. */
    if (walk.form->opcode == WG_PTX_OP_FENCE && wg_ptx_has(walk.form, "tensormap::generic"))
        walk.end = walk.next;
    return walk;
}

void wg_lower_by_letters(struct wg_lowering *lowering, const char *letters, wg_selector *select)
{
    struct walk walk = start_walk(lowering, select);
    lower_by_letters(&walk, letters);
}

void wg_lower_instruction(struct wg_lowering *lowering)
{
    enum wg_ptx_opcode opcode = lowering->instruction->form->opcode;
    struct walk walk = start_walk(lowering, lowering->isa.selectors[opcode]);
    if (opcode == WG_PTX_OP_MOV)
        wg_lower_move(lowering);
    else if (opcode != WG_PTX_OP_LD || !lower_parameter_load(&walk))
        lower_by_letters(&walk, wg_ptx_opcode_row(opcode)->operands);
}
