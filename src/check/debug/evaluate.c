#include "check/debug/evaluate.h"

#include "check/debug/arithmetic.h"
#include "check/debug/variables.h"

struct evaluator {
    const struct wg_view_frame *view;
    struct wg_arena *arena;
    struct wg_error *err;
};

typedef const struct wg_expression *node;

static enum wg_status evaluate(const struct evaluator *evaluator, node expression,
                               struct wg_value *out);

static enum wg_status evaluate_number(const struct evaluator *evaluator, node expression,
                                      struct wg_value *out)
{
    WG_TRY(evaluate(evaluator, expression, out));
    return wg_value_load(evaluator->view, evaluator->err, out);
}

static enum wg_status dereference(const struct evaluator *evaluator, struct wg_value *value)
{
    WG_TRY(wg_value_load(evaluator->view, evaluator->err, value));
    if (value->type->kind != WG_TYPE_POINTER || value->type->target->kind == WG_TYPE_VOID)
        return wg_fail(evaluator->err, WG_USAGE,
                       "that points to no type; cast it first, as in *(float *)p");
    *value = (struct wg_value){value->type->target, WG_VALUE_MEMORY, .address = value->bits};
    return WG_OK;
}

static enum wg_status find_type(const struct evaluator *evaluator, const char *name, uint64_t stars,
                                const struct wg_type **out)
{
    *out = wg_variables_find_type(evaluator->view, name);
    if (!*out)
        return wg_fail(evaluator->err, WG_NOT_FOUND, "there is no type named %s", name);
    while (stars--)
        *out = wg_type_pointer(*out);
    return WG_OK;
}

static enum wg_status evaluate_cast(const struct evaluator *evaluator, node cast,
                                    struct wg_value *out)
{
    const struct wg_type *type;
    WG_TRY(find_type(evaluator, cast->name, cast->bits, &type));
    if (!wg_type_is_scalar(type))
        return wg_fail(evaluator->err, WG_USAGE, "cannot cast to %s; try *(%s *)&VALUE", cast->name,
                       cast->name);
    WG_TRY(evaluate_number(evaluator, cast->operands[0], out));
    *out = wg_number_convert(*out, type);
    return WG_OK;
}

static enum wg_status evaluate_size(const struct evaluator *evaluator, node size,
                                    struct wg_value *out)
{
    node operand = size->operands[0];
    if (!operand) {
        WG_TRY(find_type(evaluator, size->name, size->bits, &out->type));
    } else {
        enum wg_status status = evaluate(evaluator, operand, out);
        if (status != WG_OK && operand->kind == WG_EXPRESSION_NAME)
            status = find_type(evaluator, operand->name, 0, &out->type);
        WG_TRY(status);
    }
    *out = wg_value_number(wg_type_builtin("size_t"), out->type->size);
    return WG_OK;
}

static enum wg_status evaluate_unary(const struct evaluator *evaluator, node unary,
                                     struct wg_value *out)
{
    WG_TRY(evaluate(evaluator, unary->operands[0], out));
    if (unary->mark == '*')
        return dereference(evaluator, out);
    if (unary->mark != '&') {
        WG_TRY(wg_value_load(evaluator->view, evaluator->err, out));
        return wg_number_unary(unary->mark, *out, evaluator->err, out);
    }
    if (!wg_value_has_address(*out))
        return wg_fail(evaluator->err, WG_USAGE, "that value is not in memory");
    *out = wg_value_number(wg_type_pointer(out->type), out->address);
    return WG_OK;
}

static enum wg_status take_element(const struct evaluator *evaluator, struct wg_value index,
                                   struct wg_value *whole)
{
    const struct wg_type *type = whole->type;
    bool is_inside = type->kind == WG_TYPE_ARRAY && index.bits < type->count;
    if (is_inside && !wg_type_is_real(index.type)) {
        *whole = wg_value_part(*whole, type->target, index.bits * type->target->size);
        return WG_OK;
    }
    WG_TRY(wg_value_load(evaluator->view, evaluator->err, whole));
    WG_TRY(wg_number_binary('+', *whole, index, evaluator->err, whole));
    return dereference(evaluator, whole);
}

static enum wg_status repeat(const struct evaluator *evaluator, struct wg_value count,
                             struct wg_value *first)
{
    if (!wg_value_has_address(*first))
        return wg_fail(evaluator->err, WG_USAGE, "@ needs a value in memory, as in p[0]@8");
    if (wg_type_is_real(count.type) || !count.bits || count.bits > UINT32_MAX)
        return wg_fail(evaluator->err, WG_USAGE, "@ needs a count of at least 1");
    *first = (struct wg_value){wg_type_array(first->type, count.bits), WG_VALUE_MEMORY,
                               .address = first->address};
    return WG_OK;
}

static enum wg_status evaluate_logic(const struct evaluator *evaluator, node binary,
                                     struct wg_value *out)
{
    if (evaluator->view->is_blank) {
        *out = wg_value_number(wg_type_number(WG_TYPE_BOOL, 1), false);
        return WG_OK;
    }
    WG_TRY(evaluate_number(evaluator, binary->operands[0], out));
    if (wg_number_is_true(*out) == (binary->mark == WG_MARK('&', '&')))
        WG_TRY(evaluate_number(evaluator, binary->operands[1], out));
    *out = wg_number_convert(*out, wg_type_number(WG_TYPE_BOOL, 1));
    return WG_OK;
}

static enum wg_status evaluate_binary(const struct evaluator *evaluator, node binary,
                                      struct wg_value *out)
{
    if (binary->mark == WG_MARK('&', '&') || binary->mark == WG_MARK('|', '|'))
        return evaluate_logic(evaluator, binary, out);
    struct wg_value right;
    WG_TRY(evaluate(evaluator, binary->operands[0], out));
    WG_TRY(evaluate_number(evaluator, binary->operands[1], &right));
    /* When only the type matters, no index or divisor may fail. */
    if (evaluator->view->is_blank)
        right.bits = binary->mark != '[';
    if (binary->mark == '[')
        return take_element(evaluator, right, out);
    if (binary->mark == '@')
        return repeat(evaluator, right, out);
    WG_TRY(wg_value_load(evaluator->view, evaluator->err, out));
    return wg_number_binary(binary->mark, *out, right, evaluator->err, out);
}

static enum wg_status evaluate_member(const struct evaluator *evaluator, node member,
                                      struct wg_value *out)
{
    WG_TRY(evaluate(evaluator, member->operands[0], out));
    if (out->type->kind == WG_TYPE_POINTER)
        WG_TRY(dereference(evaluator, out));
    return wg_value_find_member(evaluator->view, *out, member->name, evaluator->err, out);
}

/* The alternative that is not taken has a say in the type. */
static enum wg_status evaluate_choice(const struct evaluator *evaluator, node choice,
                                      struct wg_value *out)
{
    bool holds = true;
    if (!evaluator->view->is_blank) {
        WG_TRY(evaluate_number(evaluator, choice->operands[0], out));
        holds = wg_number_is_true(*out);
    }
    WG_TRY(evaluate(evaluator, choice->operands[holds ? 1 : 2], out));

    struct wg_view_frame blank = *evaluator->view;
    struct wg_error ignored;
    struct wg_value other;
    blank.is_blank = true;
    if (wg_evaluate(&blank, choice->operands[holds ? 2 : 1], evaluator->arena, &ignored, &other) !=
        WG_OK)
        return WG_OK;
    const struct wg_type *type = wg_number_choice_type(out->type, other.type);
    if (!type)
        return WG_OK;
    WG_TRY(wg_value_load(evaluator->view, evaluator->err, out));
    *out = wg_number_convert(*out, type);
    return WG_OK;
}

static enum wg_status evaluate_node(const struct evaluator *evaluator, node expression,
                                    struct wg_value *out)
{
    switch (expression->kind) {
    case WG_EXPRESSION_INTEGER:
        *out = wg_value_integer(wg_type_builtin(expression->name), expression->bits);
        return WG_OK;
    case WG_EXPRESSION_REAL:
        *out = wg_value_real(wg_type_builtin(expression->name), expression->real);
        return WG_OK;
    case WG_EXPRESSION_NAME:
        return wg_variables_find(evaluator->view, expression->name, evaluator->arena,
                                 evaluator->err, out);
    case WG_EXPRESSION_MEMBER:
        return evaluate_member(evaluator, expression, out);
    case WG_EXPRESSION_CAST:
        return evaluate_cast(evaluator, expression, out);
    case WG_EXPRESSION_SIZE:
        return evaluate_size(evaluator, expression, out);
    case WG_EXPRESSION_UNARY:
        return evaluate_unary(evaluator, expression, out);
    case WG_EXPRESSION_BINARY:
        return evaluate_binary(evaluator, expression, out);
    case WG_EXPRESSION_CHOICE:
        break;
    }
    return evaluate_choice(evaluator, expression, out);
}

static enum wg_status evaluate(const struct evaluator *evaluator, node expression,
                               struct wg_value *out)
{
    WG_TRY(evaluate_node(evaluator, expression, out));
    return wg_value_follow(evaluator->view, evaluator->err, out);
}

enum wg_status wg_evaluate(const struct wg_view_frame *view, const struct wg_expression *expression,
                           struct wg_arena *arena, struct wg_error *err, struct wg_value *out)
{
    return evaluate(&(struct evaluator){view, arena, err}, expression, out);
}

enum wg_status wg_evaluate_number(const struct wg_view_frame *view,
                                  const struct wg_expression *expression, struct wg_arena *arena,
                                  struct wg_error *err, struct wg_value *out)
{
    return evaluate_number(&(struct evaluator){view, arena, err}, expression, out);
}
