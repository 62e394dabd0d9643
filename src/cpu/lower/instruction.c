/* Lowers the instructions that do not steer: most by their row of the table, a few by hand. */
#include "cpu/lower/draft.h"

/* The operands of an instruction that are yet to be lowered, and the slots that are filled. */
struct walk {
    struct wg_lowering *lowering;
    const struct wg_ptx_form *form;
    const struct wg_ptx_operand *next, *end;
    struct wg_draft draft;
    size_t in_count, out_count;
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

static void add_scalar(struct walk *walk, const struct wg_ptx_operand *operand, bool writes,
                       enum wg_ptx_type type)
{
    struct wg_op *op = &walk->draft.op;
    if (operand->is_address ||
        (writes ? walk->out_count == WG_COUNT(op->out) : walk->in_count == WG_COUNT(op->in)))
        wg_lower_refuse_form(walk->lowering);
    else if (writes)
        op->out[walk->out_count++] = wg_lower_result(walk->lowering, operand, type);
    else
        op->in[walk->in_count++] = wg_lower_source(walk->lowering, operand, type);
}

static void add_elements(struct walk *walk, const struct wg_ptx_operand *operand, size_t count,
                         bool writes, enum wg_ptx_type type)
{
    bool is_vector = operand->kind == WG_PTX_VECTOR;
    if (count != (is_vector ? operand->count : 1)) {
        wg_lower_refuse_form(walk->lowering);
        return;
    }
    for (size_t i = 0; i < count; i++)
        add_scalar(walk, is_vector ? &operand->elements[i] : operand, writes, type);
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

static void add_operand(struct walk *walk, const char *letters)
{
    const struct wg_ptx_operand *operand = walk->next++;
    enum wg_ptx_type type = type_of_letter(walk->form, *letters);
    if (*letters == 'm') {
        if (!add_frame_address(walk, operand))
            wg_lower_address(walk->lowering, operand,
                             walk->form->opcode == WG_PTX_OP_ISSPACEP ? WG_PTX_GENERIC
                                                                      : walk->form->space,
                             &walk->draft.op);
        walk->in_count++;
    } else if (letters[1] == '|' && operand->kind == WG_PTX_PAIR) {
        add_scalar(walk, &operand->elements[0], true, type);
        add_scalar(walk, &operand->elements[1], true, type_of_letter(walk->form, letters[2]));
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

static void lower_by_row(struct walk *walk)
{
    const char *letters = wg_ptx_opcode_row(walk->form->opcode)->operands;
    for (; *letters; letters++) {
        if (*letters == '|') {
            letters++;
        } else if (*letters == '?' && walk->end - walk->next <= required_count(letters)) {
            letters++;
            walk->in_count++;
        } else if (*letters != '?' && walk->next == walk->end) {
            break;
        } else if (*letters != '?') {
            add_operand(walk, letters);
        }
    }
    if (*letters || walk->next != walk->end)
        wg_lower_refuse_form(walk->lowering);
    wg_draft_select(walk->lowering, walk->form, walk->draft);
}

/* A kernel's parameter is the same for the whole launch, so a register of that bank holds it. */
static bool lower_parameter_load(struct walk *walk)
{
    struct wg_lowering *lowering = walk->lowering;
    const struct wg_ptx_function *kernel = lowering->function->ptx;
    const struct wg_ptx_operand *result = walk->next, *address = result + 1;
    enum wg_ptx_type type = walk->form->type;
    if (walk->end - walk->next != 2 || !type || address->kind != WG_PTX_VARIABLE ||
        address->variable->space != WG_PTX_PARAM ||
        address->variable->index >= kernel->parameter_count ||
        address->variable != &kernel->parameters[address->variable->index] || !kernel->is_kernel)
        return false;
    int64_t size = wg_ptx_type_bits(type) / 8;
    if (address->offset < 0 ||
        address->offset > (int64_t)address->variable->size - size * walk->form->vector)
        return false;

    add_elements(walk, result, walk->form->vector, true, type);
    struct wg_preset preset = {.shape = wg_shape_of(type), .type = type};
    preset.offset = (uint32_t)(wg_ptx_parameter_offset(kernel, address->variable->index) +
                               (uint64_t)address->offset);
    for (size_t i = 0; i < walk->out_count; i++, preset.offset += (uint32_t)size)
        wg_draft_move(lowering, preset.shape, walk->draft.op.out[i],
                      wg_bank_preset(lowering->banks, preset));
    return true;
}

static size_t element_count(const struct wg_ptx_operand *operand)
{
    return operand->kind == WG_PTX_VECTOR ? operand->count : 1;
}

/* With a vector on one side, it packs or unpacks. */
static void lower_move(struct walk *walk)
{
    enum wg_ptx_type type = walk->form->type;
    size_t results = element_count(&walk->next[0]), sources = element_count(&walk->next[1]);
    if (!type || WG_MIN(results, sources) != 1)
        wg_lower_refuse_form(walk->lowering);
    add_elements(walk, &walk->next[1], sources, false, sources > 1 ? WG_PTX_B32 : type);
    add_elements(walk, &walk->next[0], results, true, results > 1 ? WG_PTX_B32 : type);
    if (results == 1 && sources == 1)
        wg_draft_move(walk->lowering, wg_shape_of(type), walk->draft.op.out[0],
                      walk->draft.op.in[0]);
    else
        wg_draft_select(walk->lowering, walk->form, walk->draft);
}

static void lower_address_conversion(struct walk *walk)
{
    struct wg_lowering *lowering = walk->lowering;
    if (walk->form->type != WG_PTX_U64)
        wg_lower_refuse(lowering, "32-bit generic pointers are not supported");
    wg_slot from = wg_lower_source(lowering, &walk->next[1], WG_PTX_U64);
    wg_slot to = wg_lower_result(lowering, &walk->next[0], WG_PTX_U64);
    uint64_t base = wg_lower_space_base(lowering, walk->form->space);
    if (base == 0)
        wg_draft_move(lowering, WG_SHAPE_64, to, from);
    else
        wg_draft_compute(lowering, "add.u64", to, from,
                         wg_bank_constant(lowering->banks, WG_SHAPE_64,
                                          wg_ptx_has(walk->form, "to") ? -base : base));
}

/* The sources are the destination, the source, the size, and a source size or an mbarrier. */
static void lower_copy(struct walk *walk)
{
    struct wg_lowering *lowering = walk->lowering;
    struct wg_op *op = &walk->draft.op;
    enum wg_ptx_space to = walk->form->space;
    op->in[0] = wg_lower_generic_address(lowering, &walk->next[0], to);
    op->in[1] = wg_lower_generic_address(
        lowering, &walk->next[1],
        to == WG_PTX_SHARED && wg_ptx_has(walk->form, "global") ? WG_PTX_GLOBAL : WG_PTX_SHARED);
    op->in[2] = wg_lower_source(lowering, &walk->next[2], WG_PTX_U32);
    if (walk->end - walk->next == 4) {
        const struct wg_ptx_operand *last = &walk->next[3];
        bool is_predicate = last->kind == WG_PTX_REGISTER &&
                            lowering->registers.items[last->index] == WG_SHAPE_PREDICATE;
        if (walk->form->opcode == WG_PTX_OP_BULK)
            op->in[3] = wg_lower_generic_address(lowering, last, WG_PTX_SHARED);
        else
            op->in[is_predicate ? 4 : 3] =
                wg_lower_source(lowering, last, is_predicate ? WG_PTX_PRED : WG_PTX_U32);
    }
    wg_draft_select(lowering, walk->form, walk->draft);
}

static void lower_operands(struct walk *walk)
{
    ptrdiff_t count = walk->end - walk->next;
    enum wg_ptx_opcode opcode = walk->form->opcode;
    if (opcode == WG_PTX_OP_MOV && count == 2)
        lower_move(walk);
    else if (opcode == WG_PTX_OP_CVTA && count == 2)
        lower_address_conversion(walk);
    else if ((opcode == WG_PTX_OP_CP_ASYNC || opcode == WG_PTX_OP_BULK) &&
             (count == 3 || count == 4))
        lower_copy(walk);
    else if (*wg_ptx_opcode_row(opcode)->operands == '*')
        wg_lower_refuse_form(walk->lowering);
    else if (opcode != WG_PTX_OP_LD || !lower_parameter_load(walk))
        lower_by_row(walk);
}

void wg_lower_instruction(struct wg_lowering *lowering)
{
    const struct wg_ptx_instruction *instruction = lowering->instruction;
    struct walk walk = {
        .lowering = lowering,
        .form = instruction->form,
        .next = instruction->operands,
        .end = instruction->operands + instruction->operand_count,
        .draft = wg_draft_blank(lowering),
    };
    if (instruction->operand_count > 0 && wg_ptx_has(walk.form, "L2::cache_hint"))
        walk.end--;
    lower_operands(&walk);
    for (size_t i = 0; i < lowering->widening_count; i++) {
        const struct wg_widening *widening = &lowering->widenings[i];
        wg_draft_compute(lowering, widening->is_signed ? "cvt.s64.s32" : "cvt.u64.u32",
                         widening->to, widening->from, WG_NO_SLOT);
    }
}
