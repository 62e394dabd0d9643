#include "ptx/print.h"

#include "ptx/lexer.h"

#include <inttypes.h>

void wg_ptx_print_name(const struct wg_ptx_variable *variable, struct wg_text *out)
{
    /* Linking numbers private namesakes, but each is still alone in its unit. */
    wg_text_append(out, variable->name, strcspn(variable->name, "."));
    if (variable->is_in_body)
        wg_text_printf(out, "$%u", variable->index);
}

void wg_ptx_print_declaration(const struct wg_ptx_variable *variable, struct wg_text *out)
{
    uint64_t element = (wg_ptx_type_bits(variable->type) + 7) / 8;
    /* A call's argument must be an array if its parameter is, and those are always of bytes. */
    bool is_array = variable->size != element || variable->type == WG_PTX_B8;
    wg_text_printf(out, ".%s ", wg_ptx_space_text(variable->space));
    if (is_array || variable->alignment != element)
        wg_text_printf(out, ".align %u ", variable->alignment);
    wg_text_printf(out, ".%s ", wg_ptx_type_text(variable->type));
    wg_ptx_print_name(variable, out);
    if (is_array)
        wg_text_printf(out, "[%" PRIu64 "]", variable->size / element);
}

static void print_elements(const struct wg_ptx_operand *group, const char *opener,
                           const char *separator, const char *closer, struct wg_text *out)
{
    wg_text_add(out, opener);
    for (uint32_t i = 0; i < group->count; i++) {
        wg_text_add(out, i ? separator : "");
        wg_ptx_print_operand(&group->elements[i], out);
    }
    wg_text_add(out, closer);
}

static void print_value(const struct wg_ptx_operand *operand, struct wg_text *out)
{
    switch (operand->kind) {
    case WG_PTX_REGISTER:
        wg_text_printf(out, "%%r%u", operand->index);
        if (operand->parts.count)
            wg_text_printf(out, ".%c%0*x", operand->parts.bits == 8 ? 'b' : 'h',
                           operand->parts.count, operand->parts.numbers);
        break;
    case WG_PTX_SPECIAL:
        wg_text_add(out, operand->name);
        break;
    case WG_PTX_INTEGER:
        wg_text_printf(out, "%" PRId64, (int64_t)operand->value);
        break;
    case WG_PTX_SINGLE:
        wg_text_printf(out, "0f%08" PRIX64, operand->value);
        break;
    case WG_PTX_DOUBLE:
        wg_text_printf(out, "0d%016" PRIX64, operand->value);
        break;
    case WG_PTX_VARIABLE:
        wg_ptx_print_name(operand->variable, out);
        break;
    case WG_PTX_FUNCTION:
        wg_text_add(out, operand->function->name);
        break;
    case WG_PTX_LABEL:
        wg_text_printf(out, "$L%u", operand->index);
        break;
    case WG_PTX_SINK:
        wg_text_add(out, "_");
        break;
    case WG_PTX_VECTOR:
        print_elements(operand, "{", ", ", "}", out);
        break;
    case WG_PTX_PAIR:
        print_elements(operand, "", "|", "", out);
        break;
    case WG_PTX_LIST:
        print_elements(operand, "(", ", ", ")", out);
        break;
    case WG_PTX_IMAGE:
        print_elements(operand, "", ", ", "", out);
        break;
    case WG_PTX_PROTOTYPE:
        wg_text_add(out, "$targets");
        break;
    }
}

static void print_negated(const struct wg_ptx_operand *operand, const char *negation,
                          struct wg_text *out)
{
    wg_text_add(out, operand->is_address ? "[" : "");
    wg_text_add(out, operand->is_negated ? negation : "");
    print_value(operand, out);
    if (operand->offset)
        wg_text_printf(out, "+%" PRId64, operand->offset);
    wg_text_add(out, operand->is_address ? "]" : "");
}

void wg_ptx_print_operand(const struct wg_ptx_operand *operand, struct wg_text *out)
{
    print_negated(operand, "!", out);
}

/* Declares where an indirect call or jump may go, in a block of its own. False if it is neither. */
static bool open_targets(const struct wg_ptx_instruction *instruction, struct wg_text *out)
{
    if (!instruction->operand_count)
        return false;
    const struct wg_ptx_operand *last = &instruction->operands[instruction->operand_count - 1];
    if (last->kind == WG_PTX_PROTOTYPE)
        wg_text_printf(out, "{ $targets: %s\n", last->name);
    else if (instruction->form->opcode == WG_PTX_OP_BRX && last->kind == WG_PTX_LIST)
        print_elements(last, "{ $targets: .branchtargets ", ", ", ";\n", out);
    else
        return false;
    return true;
}

void wg_ptx_print_instruction(const struct wg_ptx_instruction *instruction, struct wg_text *out)
{
    bool has_targets = open_targets(instruction, out);
    bool is_video = strchr(wg_ptx_opcode_row(instruction->form->opcode)->operands, 'v');
    if (instruction->guard) {
        wg_text_add(out, "@");
        wg_ptx_print_operand(instruction->guard, out);
        wg_text_add(out, " ");
    }
    wg_text_add(out, instruction->form->spelling);
    for (uint32_t i = 0; i < instruction->operand_count - has_targets; i++) {
        wg_text_add(out, i ? ", " : " ");
        print_negated(&instruction->operands[i], is_video ? "-" : "!", out);
    }
    wg_text_add(out, has_targets ? ", $targets; }\n" : ";\n");
}

/* Moves past a directive for debuggers, if it is at one. */
static bool skip_debug(struct wg_lexer *lexer)
{
    uint32_t line = lexer->line;
    if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "loc") ||
        wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "file")) {
        while (lexer->kind != WG_TOKEN_END && lexer->line == line)
            wg_lexer_next(lexer);
    } else if (wg_lexer_take_word(lexer, WG_TOKEN_DIRECTIVE, "section")) {
        while (lexer->kind == WG_TOKEN_DIRECTIVE || lexer->kind == WG_TOKEN_NAME)
            wg_lexer_next(lexer);
        wg_lexer_skip_to_closing_brace(lexer);
        wg_lexer_next(lexer);
    } else {
        return false;
    }
    return true;
}

static bool skip_debug_target(struct wg_lexer *lexer)
{
    struct wg_lexer ahead = *lexer;
    if (!wg_lexer_take(&ahead, ',') || !wg_lexer_take_word(&ahead, WG_TOKEN_NAME, "debug"))
        return false;
    *lexer = ahead;
    return true;
}

void wg_ptx_print_without_debug(struct wg_view text, struct wg_text *out)
{
    struct wg_error ignored;
    const char *copied = text.data;
    uint32_t target_line = 0;
    for (struct wg_lexer lexer = wg_lexer_start(text, 1, &ignored); lexer.kind != WG_TOKEN_END;) {
        const char *start = lexer.start;
        if (skip_debug(&lexer) || (lexer.line == target_line && skip_debug_target(&lexer))) {
            wg_text_append(out, copied, (size_t)(start - copied));
            wg_text_add(out, "\n");
            copied = lexer.start;
            continue;
        }
        if (lexer.kind == WG_TOKEN_DIRECTIVE && wg_view_is(lexer.text, "target"))
            target_line = lexer.line;
        wg_lexer_next(&lexer);
    }
    wg_text_append(out, copied, (size_t)(text.data + text.length - copied));
}
