#include "check/debug/arithmetic.h"

#include "check/debug/expression.h"

bool wg_number_is_true(struct wg_value number)
{
    return wg_value_as_real(number) != 0;
}

struct wg_value wg_number_convert(struct wg_value number, const struct wg_type *type)
{
    if (wg_type_is_real(type) || wg_type_is_real(number.type))
        return wg_value_real(type, wg_value_as_real(number));
    return wg_value_integer(type, number.bits);
}

static struct wg_value truth(bool holds)
{
    return wg_value_number(wg_type_number(WG_TYPE_BOOL, 1), holds);
}

const struct wg_type *wg_number_promoted(const struct wg_type *type)
{
    if (wg_type_is_real(type))
        return wg_type_number(WG_TYPE_FLOAT, WG_MAX(type->size, sizeof(float)));
    bool is_signed = type->kind == WG_TYPE_SIGNED || type->size < sizeof(int32_t);
    return wg_type_number(is_signed ? WG_TYPE_SIGNED : WG_TYPE_UNSIGNED,
                          WG_MAX(type->size, sizeof(int32_t)));
}

const struct wg_type *wg_number_common_type(const struct wg_type *a, const struct wg_type *b)
{
    a = wg_number_promoted(a);
    b = wg_number_promoted(b);
    if (wg_type_is_real(a) != wg_type_is_real(b))
        return wg_type_is_real(a) ? a : b;
    return a->size > b->size || (a->size == b->size && a->kind == WG_TYPE_UNSIGNED) ? a : b;
}

const struct wg_type *wg_number_choice_type(const struct wg_type *a, const struct wg_type *b)
{
    bool are_alike = a->kind == b->kind && a->size == b->size;
    return are_alike || !wg_type_is_arithmetic(a) || !wg_type_is_arithmetic(b)
               ? NULL
               : wg_number_common_type(a, b);
}

enum wg_status wg_number_unary(int mark, struct wg_value a, struct wg_error *err,
                               struct wg_value *out)
{
    const struct wg_type *type = wg_number_promoted(a.type);
    if (mark == '!')
        *out = truth(!wg_number_is_true(a));
    else if (mark == '+')
        *out = wg_number_convert(a, type);
    else if (!wg_type_is_real(type))
        *out = wg_value_integer(type, mark == '-' ? 0 - a.bits : ~a.bits);
    else if (mark == '-')
        *out = wg_value_real(type, -wg_value_as_real(a));
    else
        return wg_fail(err, WG_USAGE, "~ needs an integer");
    return WG_OK;
}

/* False if the mark is no comparison. */
static bool compare(int mark, struct wg_value a, struct wg_value b, struct wg_value *out)
{
    bool is_less = a.bits<b.bits, is_equal = a.bits == b.bits, is_greater = a.bits> b.bits;
    if (wg_type_is_real(a.type)) {
        double x = wg_value_as_real(a), y = wg_value_as_real(b);
        is_less = x < y;
        is_equal = x == y;
        is_greater = x > y;
    } else if (a.type->kind == WG_TYPE_SIGNED) {
        is_less = (int64_t)a.bits < (int64_t)b.bits;
        is_greater = !is_less && !is_equal;
    }
    const struct {
        int mark;
        bool holds;
    } outcomes[] = {
        {'<', is_less},
        {'>', is_greater},
        {WG_MARK('<', '='), is_less || is_equal},
        {WG_MARK('>', '='), is_greater || is_equal},
        {WG_MARK('=', '='), is_equal},
        {WG_MARK('!', '='), !is_equal},
    };
    for (size_t i = 0; i < WG_COUNT(outcomes); i++) {
        if (outcomes[i].mark == mark) {
            *out = truth(outcomes[i].holds);
            return true;
        }
    }
    return false;
}

static enum wg_status combine_reals(int mark, struct wg_value a, struct wg_value b,
                                    struct wg_error *err, struct wg_value *out)
{
    double x = wg_value_as_real(a), y = wg_value_as_real(b);
    if (mark == '+' || mark == '-')
        *out = wg_value_real(a.type, mark == '+' ? x + y : x - y);
    else if (mark == '*' || mark == '/')
        *out = wg_value_real(a.type, mark == '*' ? x * y : x / y);
    else
        return wg_fail(err, WG_USAGE, "that operator needs integers");
    return WG_OK;
}

static uint64_t divide(struct wg_value a, struct wg_value b)
{
    return wg_integer_quotient(a.bits, b.bits, a.type->kind == WG_TYPE_SIGNED);
}

static uint64_t combine_integers(int mark, struct wg_value a, struct wg_value b)
{
    uint64_t signs = a.type->kind == WG_TYPE_SIGNED && (int64_t)a.bits < 0 ? UINT64_MAX : 0;
    switch (mark) {
    case '+':
        return a.bits + b.bits;
    case '-':
        return a.bits - b.bits;
    case '*':
        return a.bits * b.bits;
    case '/':
        return divide(a, b);
    case '%':
        return a.bits - divide(a, b) * b.bits;
    case '&':
        return a.bits & b.bits;
    case '|':
        return a.bits | b.bits;
    case '^':
        return a.bits ^ b.bits;
    case WG_MARK('<', '<'):
        return b.bits < 64 ? a.bits << b.bits : 0;
    default:
        return b.bits < 64 ? signs ^ (signs ^ a.bits) >> b.bits : signs;
    }
}

static enum wg_status move_pointer(int mark, struct wg_value pointer, struct wg_value other,
                                   struct wg_error *err, struct wg_value *out)
{
    uint64_t size = WG_MAX(pointer.type->target->size, 1);
    if (wg_type_is_real(other.type) || (other.type->kind == WG_TYPE_POINTER && mark == '+'))
        return wg_fail(err, WG_USAGE, "only an integer can be added to a pointer");
    if (other.type->kind == WG_TYPE_POINTER)
        *out = wg_value_number(
            wg_type_number(WG_TYPE_SIGNED, sizeof(int64_t)),
            (uint64_t)((int64_t)(pointer.bits - other.bits) / (int64_t)WG_MIN(size, INT64_MAX)));
    else
        *out = wg_value_number(pointer.type,
                               pointer.bits + (mark == '+' ? other.bits : 0 - other.bits) * size);
    return WG_OK;
}

enum wg_status wg_number_binary(int mark, struct wg_value a, struct wg_value b,
                                struct wg_error *err, struct wg_value *out)
{
    if (a.type->kind == WG_TYPE_POINTER && (mark == '+' || mark == '-'))
        return move_pointer(mark, a, b, err, out);
    if (b.type->kind == WG_TYPE_POINTER && mark == '+')
        return move_pointer(mark, b, a, err, out);

    bool is_shift = mark == WG_MARK('<', '<') || mark == WG_MARK('>', '>');
    bool keeps_type = is_shift && !wg_type_is_real(b.type);
    const struct wg_type *type =
        keeps_type ? wg_number_promoted(a.type) : wg_number_common_type(a.type, b.type);
    a = wg_number_convert(a, type);
    b = keeps_type ? b : wg_number_convert(b, type);
    if (compare(mark, a, b, out))
        return WG_OK;
    if (wg_type_is_real(type))
        return combine_reals(mark, a, b, err, out);
    if (!b.bits && (mark == '/' || mark == '%'))
        return wg_fail(err, WG_USAGE, "division by zero");
    *out = wg_value_integer(type, combine_integers(mark, a, b));
    return WG_OK;
}
