#include "ptx/body.h"

#include "base/limits.h"
#include "ptx/constant.h"
#include "ptx/position.h"
#include "ptx/scope.h"
#include "ptx/variable.h"

#include <stdlib.h>

struct register_parameter {
    const struct wg_ptx_variable *parameter;
    struct wg_ptx_operand value;
    bool is_result;
};

struct parser {
    struct wg_lexer lexer;
    struct wg_ptx_module *module;
    struct wg_scope scope;
    struct wg_ptx_positions positions;
    WG_ARRAY(struct wg_ptx_instruction) instructions;
    WG_ARRAY(struct wg_ptx_variable *) variables;
    WG_ARRAY(struct wg_ptx_pragma) pragmas;
    WG_ARRAY(struct wg_ptx_label) labels;
    WG_ARRAY(struct wg_ptx_operand) operands; /* a stack of the lists that are being read */
    WG_ARRAY(struct register_parameter) in_registers;
    struct wg_text spelling;
    bool keeps_unfused, keeps_labels;
};

/* Moves the operands from `first` on off the stack, to where they stay. */
static struct wg_ptx_operand keep_operands(struct parser *parser, enum wg_ptx_operand_kind kind,
                                           size_t first)
{
    struct wg_ptx_operand list = {.kind = kind,
                                  .count = (uint32_t)(parser->operands.count - first)};
    list.elements = wg_arena_alloc(&parser->module->arena, list.count, sizeof list);
    for (uint32_t i = 0; i < list.count; i++) {
        list.elements[i] = parser->operands.items[first + i];
        if (list.elements[i].kind == WG_PTX_LABEL)
            wg_scope_use_label(&parser->scope, &list.elements[i], parser->lexer.line);
    }
    parser->operands.count = first;
    return list;
}

/* Before a constant, the mark is part of its expression. */
static bool take_negation(struct wg_lexer *lexer)
{
    if (!wg_lexer_at(lexer, '!'))
        return false;
    struct wg_lexer ahead = *lexer;
    wg_lexer_next(&ahead);
    return !wg_ptx_at_constant(&ahead) && wg_lexer_take(lexer, '!');
}

/* The element of a vector, where a space sets it apart: %tid .x */
static void take_element(struct parser *parser, struct wg_ptx_operand *operand)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (lexer->kind != WG_TOKEN_DIRECTIVE)
        return;
    unsigned element = wg_ptx_element_named(lexer->text);
    if (operand->kind == WG_PTX_VECTOR && element < operand->count) {
        *operand = operand->elements[element];
    } else if (operand->kind == WG_PTX_SPECIAL && element != WG_PTX_NO_ELEMENT) {
        struct wg_text name = {0};
        wg_text_printf(&name, "%s.%c", operand->name, *lexer->text.data);
        operand->name = wg_arena_strdup(&parser->module->arena, name.data);
        wg_text_clear(&name);
    } else {
        return;
    }
    wg_lexer_next(lexer);
}

/* A constant, or a name with its offset. */
static enum wg_status push_scalar(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_operand operand;
    bool is_negated = take_negation(lexer);
    if (wg_ptx_at_constant(lexer)) {
        WG_TRY(wg_ptx_parse_constant(lexer, &operand));
    } else {
        struct wg_view name;
        WG_TRY(wg_lexer_expect_name(lexer, &name));
        if (!wg_scope_resolve(&parser->scope, name, &operand))
            return wg_lexer_fail(lexer, WG_UNSUPPORTED, "the register %.*s is not supported",
                                 WG_VIEW_ARGS(name));
        if (operand.kind == WG_PTX_SPECIAL)
            operand.name = wg_arena_strndup(&parser->module->arena, name.data, name.length);
        take_element(parser, &operand);
        WG_TRY(wg_ptx_parse_offset(lexer, &operand.offset));
        if (operand.kind == WG_PTX_VECTOR && (is_negated || operand.offset))
            return wg_lexer_fail(lexer, WG_MALFORMED, "the vector %.*s is used as a scalar",
                                 WG_VIEW_ARGS(name));
    }
    operand.is_negated = is_negated;
    WG_PUSH(&parser->operands, operand);
    return WG_OK;
}

/* No parts, unless it is a selector such as b3210. */
static struct wg_ptx_parts parts_named(struct wg_view word)
{
    if (word.length < 2 || word.length > 5 || (*word.data != 'b' && *word.data != 'h'))
        return (struct wg_ptx_parts){0};
    struct wg_ptx_parts parts = {.bits = *word.data == 'b' ? 8 : 16};
    for (size_t i = 1; i < word.length; i++, parts.count++) {
        if (word.data[i] < '0' || word.data[i] > '7')
            return (struct wg_ptx_parts){0};
        parts.numbers = (uint16_t)(parts.numbers << 4 | (word.data[i] - '0'));
    }
    return parts;
}

/* A selector ends the name, which then loses it, or follows it after a space. */
static struct wg_ptx_parts take_parts(struct wg_lexer *lexer, struct wg_view *name)
{
    struct wg_ptx_parts parts = {0};
    const char *dot = memchr(name->data, '.', name->length);
    if (dot) {
        size_t stem = (size_t)(dot - name->data);
        parts = parts_named((struct wg_view){dot + 1, name->length - stem - 1});
        if (parts.count)
            name->length = stem;
    } else if (lexer->kind == WG_TOKEN_DIRECTIVE) {
        parts = parts_named(lexer->text);
        if (parts.count)
            wg_lexer_next(lexer);
    }
    return parts;
}

static enum wg_status push_video_operand(struct parser *parser)
{
    struct wg_lexer ahead = parser->lexer;
    struct wg_ptx_operand operand;
    bool is_negated = wg_lexer_take(&ahead, '-');
    if (ahead.kind != WG_TOKEN_NAME)
        return push_scalar(parser);
    struct wg_view name = wg_lexer_next(&ahead);
    struct wg_ptx_parts parts = take_parts(&ahead, &name);
    if (!wg_scope_resolve(&parser->scope, name, &operand) || operand.kind != WG_PTX_REGISTER)
        return push_scalar(parser);
    operand.is_negated = is_negated;
    operand.parts = parts;
    parser->lexer = ahead;
    WG_PUSH(&parser->operands, operand);
    return WG_OK;
}

static enum wg_status parse_list(struct parser *parser, enum wg_ptx_operand_kind kind, char closer,
                                 struct wg_ptx_operand *out)
{
    size_t first = parser->operands.count;
    if (!wg_lexer_at(&parser->lexer, closer)) {
        do
            WG_TRY(push_scalar(parser));
        while (wg_lexer_take(&parser->lexer, ','));
    }
    if (wg_lexer_at(&parser->lexer, '<'))
        return wg_lexer_fail(&parser->lexer, WG_UNSUPPORTED, "a range of labels is not supported");
    *out = keep_operands(parser, kind, first);
    return wg_lexer_expect(&parser->lexer, closer);
}

static enum wg_status push_list(struct parser *parser, enum wg_ptx_operand_kind kind, char closer)
{
    struct wg_ptx_operand list;
    WG_TRY(parse_list(parser, kind, closer, &list));
    WG_PUSH(&parser->operands, list);
    return WG_OK;
}

static enum wg_status push_scalar_or_vector(struct parser *parser)
{
    return wg_lexer_take(&parser->lexer, '{') ? push_list(parser, WG_PTX_VECTOR, '}')
                                              : push_scalar(parser);
}

/* Makes one operand of those from `first` on, if there are several. */
static void group_operands(struct parser *parser, enum wg_ptx_operand_kind kind, size_t first)
{
    if (parser->operands.count - first > 1) {
        struct wg_ptx_operand group = keep_operands(parser, kind, first);
        WG_PUSH(&parser->operands, group);
    }
}

/* The rest of array[index], which is an address. ptxas counts in scalars, whatever the shape. */
static enum wg_status parse_index(struct wg_lexer *lexer, const struct wg_ptx_form *form,
                                  struct wg_ptx_operand *array)
{
    struct wg_ptx_operand index;
    if (!wg_ptx_at_constant(lexer))
        return wg_lexer_fail(lexer, WG_UNSUPPORTED, "a register as an index of %s is not supported",
                             array->variable->name);
    WG_TRY(wg_ptx_parse_constant(lexer, &index));
    array->offset = (int64_t)(index.value * (wg_ptx_type_bits(array->variable->type) / 8));
    array->is_address = form->opcode != WG_PTX_OP_MOV && form->opcode != WG_PTX_OP_CVTA;
    return wg_lexer_expect(lexer, ']');
}

static enum wg_status push_operand(struct parser *parser, const struct wg_ptx_form *form)
{
    struct wg_lexer *lexer = &parser->lexer;
    size_t first = parser->operands.count;
    if (strchr(wg_ptx_opcode_row(form->opcode)->operands, 'v'))
        return push_video_operand(parser);
    if (wg_lexer_take(lexer, '[')) {
        WG_TRY(push_scalar(parser));
        while (wg_lexer_take(lexer, ','))
            WG_TRY(push_scalar_or_vector(parser));
        group_operands(parser, WG_PTX_IMAGE, first);
        parser->operands.items[first].is_address = true;
        return wg_lexer_expect(lexer, ']');
    }
    if (form->opcode == WG_PTX_OP_CALL && wg_lexer_take(lexer, '('))
        return push_list(parser, WG_PTX_LIST, ')');
    WG_TRY(push_scalar_or_vector(parser));
    struct wg_ptx_operand *operand = &parser->operands.items[first];
    if (operand->kind == WG_PTX_VARIABLE && wg_lexer_take(lexer, '['))
        return parse_index(lexer, form, operand);
    if (operand->kind == WG_PTX_SPECIAL && form->opcode == WG_PTX_OP_BRA)
        operand->kind = WG_PTX_LABEL; /* one yet to come, whose name starts with % */
    if (wg_lexer_take(lexer, '|'))
        WG_TRY(push_scalar(parser));
    group_operands(parser, WG_PTX_PAIR, first);
    return WG_OK;
}

static enum wg_status parse_operands(struct parser *parser, struct wg_ptx_instruction *instruction)
{
    if (!wg_lexer_at(&parser->lexer, ';')) {
        do {
            WG_TRY(push_operand(parser, instruction->form));
            /* It says where a variable's address is valid, and all of ours are. */
            if (!parser->module->keeps_all)
                wg_lexer_take_word(&parser->lexer, WG_TOKEN_DIRECTIVE, "unified");
        } while (wg_lexer_take(&parser->lexer, ','));
    }
    struct wg_ptx_operand list = keep_operands(parser, WG_PTX_LIST, 0);
    instruction->operands = list.elements;
    instruction->operand_count = list.count;
    return wg_lexer_expect(&parser->lexer, ';');
}

static const struct wg_ptx_form *form_spelled(struct parser *parser)
{
    struct wg_ptx_module *module = parser->module;
    const struct wg_text *spelling = &parser->spelling;
    void **slot = wg_map_slot(&module->forms_by_spelling, spelling->data, spelling->length);
    if (!*slot) {
        struct wg_ptx_form form =
            wg_ptx_form_decode(wg_arena_strdup(&module->arena, spelling->data));
        *slot = wg_arena_copy(&module->arena, &form, 1, sizeof form);
    }
    return *slot;
}

static const struct wg_ptx_form *parse_form(struct parser *parser, struct wg_view mnemonic)
{
    struct wg_text *spelling = &parser->spelling;
    spelling->length = 0;
    wg_text_append(spelling, mnemonic.data, mnemonic.length);
    while (parser->lexer.kind == WG_TOKEN_DIRECTIVE) { /* inline assembly may space them out */
        struct wg_view modifier = wg_lexer_next(&parser->lexer);
        wg_text_printf(spelling, ".%.*s", WG_VIEW_ARGS(modifier));
    }
    const struct wg_ptx_form *form = form_spelled(parser);
    /* Printed again, it must tell another assembler what the first one's flags said. */
    if (parser->keeps_unfused && form->opcode == WG_PTX_OP_MUL &&
        wg_ptx_type_class(form->type) == WG_PTX_FLOAT && wg_ptx_choice(form, "rn rz rm rp") < 0) {
        spelling->length = 0;
        wg_text_printf(spelling, "mul.rn%s", form->spelling + strlen("mul"));
        return form_spelled(parser);
    }
    return form;
}

static unsigned width_of(const struct wg_ptx_variable *variable)
{
    return (unsigned)(variable->size / ((wg_ptx_type_bits(variable->type) + 7) / 8));
}

/* A load or store of a parameter, with the guard and place of `like`. */
static struct wg_ptx_instruction copy_parameter(struct parser *parser,
                                                struct wg_ptx_instruction like,
                                                const struct wg_ptx_variable *parameter,
                                                struct wg_ptx_operand value, bool is_load)
{
    struct wg_ptx_operand operands[2];
    operands[!is_load] = value;
    operands[is_load] =
        (struct wg_ptx_operand){.kind = WG_PTX_VARIABLE, .is_address = true, .variable = parameter};
    parser->spelling.length = 0;
    wg_text_add(&parser->spelling, is_load ? "ld.param" : "st.param");
    if (value.kind == WG_PTX_VECTOR)
        wg_text_printf(&parser->spelling, ".v%u", value.count);
    wg_text_printf(&parser->spelling, ".%c%u", parameter->type == WG_PTX_F32 ? 'f' : 'b',
                   wg_ptx_type_bits(parameter->type));
    like.form = form_spelled(parser);
    like.operands = wg_arena_copy(&parser->module->arena, operands, 2, sizeof *operands);
    like.operand_count = 2;
    return like;
}

/* Of a call through a pointer. The callee takes as much as it needs of an integer's low bytes. */
static struct wg_ptx_variable guess_parameter(const struct parser *parser,
                                              const struct wg_ptx_operand *actual)
{
    uint32_t width = actual->kind == WG_PTX_VECTOR ? actual->count : 1;
    const struct wg_ptx_operand *first = width > 1 ? actual->elements : actual;
    enum wg_ptx_type type = first->kind == WG_PTX_REGISTER
                                ? parser->scope.register_types.items[first->index]
                                : WG_PTX_B64;
    return (struct wg_ptx_variable){.name = "argument",
                                    .type = type,
                                    .size = (uint64_t)width * wg_ptx_type_bits(type) / 8,
                                    .alignment = 16};
}

/* Puts a variable in the place of `actual`, and adds the copy between the two. */
static void pass_in_variable(struct parser *parser, struct wg_ptx_instruction call,
                             const struct wg_ptx_variable *formal, struct wg_ptx_operand *actual,
                             bool is_result)
{
    /* Only the callee could say how wide a floating-point constant is to be. */
    if (actual->kind == WG_PTX_VARIABLE || (!formal && actual->kind == WG_PTX_DOUBLE))
        return;
    struct wg_ptx_variable *variable = wg_arena_alloc(&parser->module->arena, 1, sizeof *variable);
    *variable = formal ? *formal : guess_parameter(parser, actual);
    variable->space = WG_PTX_PARAM;
    variable->index = (uint32_t)parser->variables.count;
    WG_PUSH(&parser->variables, variable);
    if (actual->kind != WG_PTX_SINK)
        WG_PUSH(&parser->instructions, copy_parameter(parser, call, variable, *actual, is_result));
    *actual = (struct wg_ptx_operand){.kind = WG_PTX_VARIABLE, .variable = variable};
}

/* A call may pass registers and constants. They go through variables, as a compiler's do. */
static void add_call(struct parser *parser, struct wg_ptx_instruction instruction)
{
    const struct wg_ptx_function *callee = wg_ptx_callee(&instruction);
    struct wg_ptx_call call = wg_ptx_call_of(&instruction);
    size_t results = call.results->count, arguments = call.arguments->count;
    bool fits =
        callee && callee->result_count == results && callee->parameter_count >= results + arguments;
    for (size_t i = 0; i < arguments; i++)
        pass_in_variable(parser, instruction, fits ? &callee->parameters[results + i] : NULL,
                         &call.arguments->elements[i], false);
    WG_PUSH(&parser->instructions, instruction);
    for (size_t i = 0; i < results; i++)
        pass_in_variable(parser, instruction, fits ? &callee->parameters[i] : NULL,
                         &call.results->elements[i], true);
}

/*
 * A parameter in no space is a register, which only hand-written functions take. It arrives as any
 * other does, so it is loaded first, and if it is a result it is stored before each return.
 */
static void copy_register_parameters(struct parser *parser, struct wg_ptx_instruction like,
                                     bool is_load)
{
    for (size_t i = 0; i < parser->in_registers.count; i++) {
        const struct register_parameter *it = &parser->in_registers.items[i];
        if (it->is_result != is_load)
            WG_PUSH(&parser->instructions,
                    copy_parameter(parser, like, it->parameter, it->value, is_load));
    }
}

static enum wg_status parse_instruction(struct parser *parser, struct wg_view mnemonic,
                                        struct wg_ptx_instruction instruction)
{
    bool keeps_all = parser->module->keeps_all;
    instruction.form = parse_form(parser, mnemonic);
    instruction.position = parser->positions.current;
    /* Never NULL, so that a loop may add their count to it. */
    instruction.operands = keep_operands(parser, WG_PTX_LIST, parser->operands.count).elements;
    enum wg_status status = instruction.form->opcode || keeps_all
                                ? parse_operands(parser, &instruction)
                                : WG_UNSUPPORTED;
    if (status == WG_UNSUPPORTED && !keeps_all) {
        /* It may never be reached, so this is no reason to give up on its function. */
        struct wg_ptx_form unknown = {.spelling = instruction.form->spelling, .vector = 1};
        if (instruction.form->opcode)
            unknown.refusal = wg_arena_strdup(&parser->module->arena, parser->lexer.err->message);
        instruction.form = wg_arena_copy(&parser->module->arena, &unknown, 1, sizeof unknown);
        parser->operands.count = 0;
        status = wg_lexer_skip_past(&parser->lexer, ';');
    }
    if (instruction.form->opcode == WG_PTX_OP_RET)
        copy_register_parameters(parser, instruction, false);
    if (instruction.form->opcode == WG_PTX_OP_CALL && !keeps_all)
        add_call(parser, instruction);
    else
        WG_PUSH(&parser->instructions, instruction);
    return status;
}

/* Moves past a statement that is only ever printed again. */
static enum wg_status skip_statement(struct wg_lexer *lexer, struct wg_view *out)
{
    const char *start = lexer->start;
    while (lexer->kind != WG_TOKEN_END && !wg_lexer_at(lexer, ';'))
        wg_lexer_next(lexer);
    *out = (struct wg_view){start, (size_t)(lexer->next - start)};
    return wg_lexer_expect(lexer, ';');
}

static bool is_at_directive(const struct wg_lexer *lexer, const char *name)
{
    return lexer->kind == WG_TOKEN_DIRECTIVE && wg_view_is(lexer->text, name);
}

static enum wg_status parse_label(struct parser *parser, struct wg_view name)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_operand meaning = {.kind = WG_PTX_LABEL,
                                     .index = (uint32_t)parser->instructions.count};
    if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "branchtargets")) {
        WG_TRY(parse_list(parser, WG_PTX_LIST, ';', &meaning));
    } else if (is_at_directive(lexer, "callprototype") || is_at_directive(lexer, "calltargets")) {
        struct wg_view text;
        WG_TRY(skip_statement(lexer, &text));
        meaning.kind = WG_PTX_PROTOTYPE;
        meaning.name = wg_arena_strndup(&parser->module->arena, text.data, text.length);
    } else if (parser->keeps_labels) {
        WG_PUSH(&parser->labels, (struct wg_ptx_label){name, meaning.index});
    }
    wg_scope_declare(&parser->scope, name, meaning);
    return WG_OK;
}

static enum wg_status parse_registers(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_ptx_variable qualifiers;
    WG_TRY(wg_ptx_parse_qualifiers(lexer, &qualifiers));
    do {
        struct wg_view name;
        uint32_t count = 0;
        WG_TRY(wg_lexer_expect_name(lexer, &name));
        if (wg_lexer_take(lexer, '<')) {
            WG_TRY(wg_ptx_parse_count(lexer, &count));
            WG_TRY(wg_lexer_expect(lexer, '>'));
        }
        wg_scope_declare_registers(&parser->scope, name, count, qualifiers.type,
                                   width_of(&qualifiers));
    } while (wg_lexer_take(lexer, ','));
    return wg_lexer_expect(lexer, ';');
}

static void declare_variable(struct parser *parser, const struct wg_ptx_variable *variable)
{
    /* Printed again, a register that is a parameter would have to keep its name. */
    if (variable->space == WG_PTX_GENERIC)
        wg_scope_declare_registers(&parser->scope, wg_view_of(variable->name), 0, WG_PTX_NO_TYPE,
                                   1);
    else
        wg_scope_declare(&parser->scope, wg_view_of(variable->name),
                         (struct wg_ptx_operand){.kind = WG_PTX_VARIABLE, .variable = variable});
}

static void declare_parameter(struct parser *parser, const struct wg_ptx_variable *parameter,
                              bool is_result)
{
    unsigned width = width_of(parameter);
    if (parameter->space != WG_PTX_GENERIC || parser->module->keeps_all || width < 1 || width > 4) {
        declare_variable(parser, parameter);
        return;
    }
    struct register_parameter held = {.parameter = parameter, .is_result = is_result};
    wg_scope_declare_registers(&parser->scope, wg_view_of(parameter->name), 0, parameter->type,
                               width);
    if (wg_scope_resolve(&parser->scope, wg_view_of(parameter->name), &held.value))
        WG_PUSH(&parser->in_registers, held);
}

static enum wg_status parse_variables(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    struct wg_arena *arena = &parser->module->arena;
    struct wg_ptx_variable qualifiers;
    WG_TRY(wg_ptx_parse_qualifiers(lexer, &qualifiers));
    do {
        struct wg_ptx_variable *variable = wg_arena_copy(arena, &qualifiers, 1, sizeof qualifiers);
        WG_TRY(wg_ptx_parse_declarator(lexer, parser->module, variable));
        variable->index = (uint32_t)parser->variables.count;
        variable->is_in_body = true;
        WG_PUSH(&parser->variables, variable);
        declare_variable(parser, variable);
    } while (wg_lexer_take(lexer, ','));
    return wg_lexer_expect(lexer, ';');
}

static enum wg_status parse_loc(struct parser *parser)
{
    WG_TRY(wg_ptx_parse_loc(&parser->lexer, parser->module, &parser->positions));
    unsigned depth = 0;
    for (const struct wg_ptx_position *at = parser->positions.current; (at = at->inlined_at);)
        depth++;
    if (depth > WG_MOST_NESTING)
        return wg_lexer_fail(&parser->lexer, WG_UNSUPPORTED,
                             "calls are inlined deeper than the limit of %d", WG_MOST_NESTING);
    return WG_OK;
}

static enum wg_status parse_directive(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "loc"))
        return parse_loc(parser);
    if (is_at_directive(lexer, "pragma")) {
        struct wg_ptx_pragma pragma = {.before = (uint32_t)parser->instructions.count};
        WG_TRY(skip_statement(lexer, &pragma.text));
        WG_PUSH(&parser->pragmas, pragma);
        return WG_OK;
    }
    return wg_view_is(lexer->text, "reg") ? parse_registers(parser) : parse_variables(parser);
}

static enum wg_status parse_statement(struct parser *parser)
{
    struct wg_lexer *lexer = &parser->lexer;
    if (wg_lexer_take(lexer, '{')) {
        if (parser->scope.depth == WG_MOST_NESTING)
            return wg_lexer_fail(lexer, WG_UNSUPPORTED,
                                 "blocks are nested deeper than the limit of %d", WG_MOST_NESTING);
        wg_scope_enter(&parser->scope);
        return WG_OK;
    }
    if (wg_lexer_take(lexer, '}'))
        return wg_scope_leave(&parser->scope, lexer->err);
    if (wg_lexer_take(lexer, ';'))
        return WG_OK;
    if (lexer->kind == WG_TOKEN_DIRECTIVE)
        return parse_directive(parser);

    struct wg_ptx_instruction instruction = {.line = lexer->line};
    if (wg_lexer_take(lexer, '@')) {
        WG_TRY(push_scalar(parser));
        instruction.guard = keep_operands(parser, WG_PTX_LIST, 0).elements;
    }
    struct wg_view name;
    WG_TRY(wg_lexer_expect_name(lexer, &name));
    if (!instruction.guard && wg_lexer_take(lexer, ':'))
        return parse_label(parser, name);
    return parse_instruction(parser, name, instruction);
}

static const struct wg_ptx_body *keep_body(const struct parser *parser)
{
    struct wg_arena *arena = &parser->module->arena;
    struct wg_ptx_body body = {
        .instruction_count = parser->instructions.count,
        .register_count = parser->scope.register_types.count,
        .variable_count = parser->variables.count,
        .position = parser->positions.first,
        .pragma_count = parser->pragmas.count,
        .label_count = parser->labels.count,
    };
    body.labels = wg_arena_copy(arena, parser->labels.items, body.label_count, sizeof *body.labels);
    body.register_names = wg_arena_copy(arena, parser->scope.register_names.items,
                                        body.register_count, sizeof *body.register_names);
    body.pragmas =
        wg_arena_copy(arena, parser->pragmas.items, body.pragma_count, sizeof *body.pragmas);
    body.instructions = wg_arena_copy(arena, parser->instructions.items, body.instruction_count,
                                      sizeof *body.instructions);
    body.register_types = wg_arena_copy(arena, parser->scope.register_types.items,
                                        body.register_count, sizeof *body.register_types);
    body.variables = wg_arena_copy(arena, parser->variables.items, body.variable_count,
                                   sizeof(struct wg_ptx_variable *));
    return wg_arena_copy(arena, &body, 1, sizeof body);
}

enum wg_status wg_ptx_parse_body(struct wg_ptx_module *module, struct wg_ptx_function *function,
                                 struct wg_error *err)
{
    if (function->body)
        return WG_OK;
    struct parser parser = {
        .lexer = wg_lexer_start(function->body_text, function->body_line, err),
        .module = module,
        .scope = {.module = module, .table_room = function->body_text.length},
        .keeps_unfused = module->keeps_all && function->unit->is_unfused,
        .keeps_labels = function->unit->sections[WG_PTX_DEBUG_INFO].text.length > 0,
    };
    for (size_t i = 0; i < function->parameter_count; i++)
        declare_parameter(&parser, &function->parameters[i], i < function->result_count);
    copy_register_parameters(&parser, (struct wg_ptx_instruction){.line = function->body_line},
                             true);

    enum wg_status status = wg_lexer_expect(&parser.lexer, '{');
    for (wg_scope_enter(&parser.scope); status == WG_OK && parser.scope.depth > 0;)
        status = parse_statement(&parser);
    copy_register_parameters(&parser, (struct wg_ptx_instruction){.line = function->last_line},
                             false);
    if (status == WG_OK)
        function->body = keep_body(&parser);

    wg_scope_clear(&parser.scope);
    wg_ptx_positions_clear(&parser.positions);
    wg_text_clear(&parser.spelling);
    free(parser.instructions.items);
    free(parser.variables.items);
    free(parser.pragmas.items);
    free(parser.labels.items);
    free(parser.operands.items);
    free(parser.in_registers.items);
    return status;
}
