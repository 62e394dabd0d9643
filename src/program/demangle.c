#include "program/demangle.h"

#include "base/text.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

enum {
    /* libiberty's own limit refuses names that cuBLAS really has, so we set wider ones. */
    OPTIONS = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
    LONGEST_SYMBOL = 12 << 10, /* it parses on the stack */
    /* Back-references let a short symbol stand for an enormous name. */
    LONGEST_TEXT = 1 << 20,
    MOST_TERMS = 4096,
};

typedef struct demangle_component component;

struct printer {
    struct wg_text *text;
    jmp_buf too_long;
};

static void print_piece(const char *piece, size_t length, void *context)
{
    struct printer *printer = context;
    if (printer->text->length + length > LONGEST_TEXT)
        longjmp(printer->too_long, 1); /* its only way out, and safe: it uses no heap */
    wg_text_append(printer->text, piece, length);
}

/* Prints the part, or the whole symbol if there is none. */
static bool try_to_print(const char *symbol, component *part, struct wg_text *out)
{
    struct printer printer = {.text = out};
    if (setjmp(printer.too_long))
        return false;
    return part ? cplus_demangle_print_callback(OPTIONS, part, print_piece, &printer)
                : cplus_demangle_v3_callback(symbol, OPTIONS, print_piece, &printer);
}

static const char *print(struct wg_arena *arena, const char *fallback, component *part)
{
    struct wg_text text = {0};
    bool is_printed = try_to_print(fallback, part, &text);
    const char *copy = wg_arena_strdup(arena, is_printed ? wg_text_string(&text) : fallback);
    wg_text_clear(&text);
    return copy;
}

/* Without what nvcc puts before a static name in an -rdc build: "__nv_static_4__abc_". */
static const char *without_unit(const char *symbol)
{
    const char *prefix = "__nv_static_";
    if (!wg_starts_with(symbol, prefix) || !isdigit((unsigned char)symbol[strlen(prefix)]))
        return symbol;
    char *end;
    size_t length = strtoul(symbol + strlen(prefix), &end, 10), rest = strlen(end);
    return length < rest && length + 2 < rest ? end + length + 2 : symbol;
}

/* Until it is linked, ptxas calls a function's shared variable "$__NAME__602". */
static const char *without_serial(struct wg_arena *arena, const char *symbol)
{
    if (!wg_starts_with(symbol, "$__"))
        return symbol;
    const char *name = symbol + strlen("$__"), *last = strrchr(name, '_');
    bool has_serial = last && last > name + 1 && last[-1] == '_' && last[1] &&
                      !last[1 + strspn(last + 1, "0123456789")];
    return has_serial ? wg_arena_strndup(arena, name, (size_t)(last - 1 - name)) : symbol;
}

static bool is_mangled(const char *symbol)
{
    return wg_starts_with(symbol, "_Z") && strlen(symbol) <= LONGEST_SYMBOL;
}

const char *wg_demangle(struct wg_arena *arena, const char *symbol)
{
    symbol = without_unit(without_serial(arena, symbol));
    return is_mangled(symbol) ? print(arena, symbol, NULL) : wg_arena_strdup(arena, symbol);
}

struct builder {
    struct wg_arena *arena;
    size_t steps;
    size_t text_size; /* of all its terms */
};

static component *left(const component *part)
{
    return part->u.s_binary.left;
}

static component *right(const component *part)
{
    return part->u.s_binary.right;
}

static struct wg_term *new_term(struct builder *builder, const char *text, bool is_plain)
{
    builder->text_size += strlen(text);
    struct wg_term term = {
        .text = text, .suffix = "", .is_plain = is_plain, .role = WG_TERM_ARGUMENT};
    return wg_arena_copy(builder->arena, &term, 1, sizeof term);
}

static void adopt(struct wg_term *parent, enum wg_term_role role, struct wg_term *child)
{
    struct wg_term **place = parent->ends[role] ? parent->ends[role] : &parent->children[role];
    *place = child;
    parent->ends[role] = &child->next;
    child->parent = parent;
    child->role = role;
}

static struct wg_term *build(struct builder *builder, component *part);

/* Argument packs are lists within the list. */
static void adopt_list(struct builder *builder, struct wg_term *parent, enum wg_term_role role,
                       component *list)
{
    for (; list && builder->steps++ < MOST_TERMS; list = right(list)) {
        component *item = left(list);
        if (item && item->type == DEMANGLE_COMPONENT_TEMPLATE_ARGLIST)
            adopt_list(builder, parent, role, item);
        else if (item)
            adopt(parent, role, build(builder, item));
    }
}

static struct wg_term *make_lambda(struct builder *builder, const char *number)
{
    struct wg_term *lambda = new_term(builder, "lambda", false);
    lambda->is_lambda = true;
    adopt(lambda, WG_TERM_NUMBER, new_term(builder, number, true));
    return lambda;
}

static struct wg_term *build_lambda(struct builder *builder, component *part)
{
    struct wg_term *lambda =
        make_lambda(builder, wg_arena_printf(builder->arena, "%ld", part->u.s_unary_num.num + 1L));
    component *parameters = part->u.s_unary_num.sub;
    if (parameters && parameters->type == DEMANGLE_COMPONENT_ARGLIST)
        adopt_list(builder, lambda, WG_TERM_PARAMETER, parameters);
    return lambda;
}

/*
 * On the host, an extended lambda is a wrapper template with a tag among its arguments:
 * __nv_dl_tag<the enclosing function's type, that function, ..., the lambda's number>.
 */
static struct wg_term *unwrap_lambda(struct builder *builder, struct wg_term *wrapper)
{
    if (strcmp(wrapper->text, "__nv_dl_wrapper_t") != 0 &&
        strcmp(wrapper->text, "__nv_hdl_wrapper_t") != 0)
        return wrapper;
    struct wg_term *tag = wrapper->children[WG_TERM_ARGUMENT];
    while (tag && !wg_starts_with(tag->text, "__nv_dl_"))
        tag = tag->next;
    struct wg_term *type = tag ? tag->children[WG_TERM_ARGUMENT] : NULL;
    if (!type || !type->next)
        return wrapper;
    struct wg_term *function = type->next, *number = function;
    while (number->next)
        number = number->next;
    struct wg_term *lambda = make_lambda(builder, number->text);
    function->next = NULL;
    adopt(lambda, WG_TERM_SCOPE, function);
    return lambda;
}

static struct wg_term *build_template(struct builder *builder, component *part)
{
    struct wg_term *term = build(builder, left(part));
    adopt_list(builder, term, WG_TERM_ARGUMENT, right(part));
    return unwrap_lambda(builder, term);
}

/* Such as libcu++'s __4, or THRUST_300001_SM_900_NS. */
static bool is_version(const char *name)
{
    static const char *const prefixes[] = {"__", "_V_", "THRUST_", "CUB_"};
    for (size_t i = 0; i < WG_COUNT(prefixes); i++)
        if (wg_starts_with(name, prefixes[i]) && isdigit((unsigned char)name[strlen(prefixes[i])]))
            return true;
    return false;
}

/* Nobody writes an anonymous namespace, nvcc's wrapping of static names, or a library's version. */
static bool is_nameless(const struct wg_term *scope)
{
    return strcmp(scope->text, "(anonymous namespace)") == 0 ||
           wg_starts_with(scope->text, "_INTERNAL_") || is_version(scope->text);
}

static struct wg_term *build_scoped(struct builder *builder, component *part)
{
    struct wg_term *term = build(builder, right(part)), *scope = build(builder, left(part));
    if (is_nameless(scope))
        scope = scope->children[WG_TERM_SCOPE];
    struct wg_term *outermost = term;
    while (outermost->children[WG_TERM_SCOPE])
        outermost = outermost->children[WG_TERM_SCOPE];
    if (scope)
        adopt(outermost, WG_TERM_SCOPE, scope);
    return term;
}

static struct wg_term *build_function(struct builder *builder, component *part)
{
    struct wg_term *term = build(builder, left(part));
    if (right(part)->type == DEMANGLE_COMPONENT_FUNCTION_TYPE)
        adopt_list(builder, term, WG_TERM_PARAMETER, right(right(part)));
    return term;
}

static struct wg_term *build_modified(struct builder *builder, component *part, const char *suffix)
{
    struct wg_term *term = build(builder, left(part));
    term->suffix = wg_arena_printf(builder->arena, "%s%s", term->suffix, suffix);
    builder->text_size += strlen(term->suffix);
    return term;
}

static struct wg_term *build_literal(struct builder *builder, component *part)
{
    const char *type = build(builder, left(part))->text, *value = build(builder, right(part))->text;
    const char *sign = part->type == DEMANGLE_COMPONENT_LITERAL_NEG ? "-" : "";
    if (strcmp(type, "bool") == 0)
        value = *value == '0' ? "false" : "true";
    bool is_number = left(part)->type == DEMANGLE_COMPONENT_BUILTIN_TYPE;
    return new_term(builder,
                    is_number ? wg_arena_printf(builder->arena, "%s%s", sign, value)
                              : wg_arena_printf(builder->arena, "(%s)%s%s", type, sign, value),
                    true);
}

static struct wg_term *build_printed(struct builder *builder, component *part, bool is_plain)
{
    /* What refers to a template's parameter cannot be printed apart from the template. */
    return new_term(builder, print(builder->arena, "T", part), is_plain);
}

/* float2, __half and their like are structs, but no more the user's than float is. */
static bool is_cuda_type(const char *name)
{
    static const char *const elements[] = {"char",     "short", "int",   "long",
                                           "longlong", "float", "double"};
    const char *element = name + (*name == 'u');
    for (size_t i = 0; i < WG_COUNT(elements); i++) {
        size_t length = strlen(elements[i]);
        if (wg_starts_with(element, elements[i]) && strlen(element) == length + 1 &&
            strchr("1234", element[length]))
            return true;
    }
    return wg_starts_with(name, "__half") || wg_starts_with(name, "__nv_bfloat") ||
           wg_starts_with(name, "__nv_fp");
}

static struct wg_term *build_name(struct builder *builder, const component *part)
{
    char *name = wg_arena_strndup(builder->arena, part->u.s_name.s, (size_t)part->u.s_name.len);
    return new_term(builder, name, is_cuda_type(name));
}

static struct wg_term *as_method(struct wg_term *term)
{
    term->is_method = true;
    return term;
}

static struct wg_term *build(struct builder *builder, component *part)
{
    /* libiberty leaves a hole for some parts that it cannot read. */
    if (!part || builder->steps++ >= MOST_TERMS || builder->text_size > LONGEST_TEXT)
        return new_term(builder, "...", true);
    switch (part->type) {
    case DEMANGLE_COMPONENT_NAME:
        return build_name(builder, part);
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        return build_scoped(builder, part);
    case DEMANGLE_COMPONENT_TYPED_NAME:
        return build_function(builder, part);
    case DEMANGLE_COMPONENT_TEMPLATE:
        return build_template(builder, part);
    case DEMANGLE_COMPONENT_LAMBDA:
        return build_lambda(builder, part);
    case DEMANGLE_COMPONENT_LITERAL:
    case DEMANGLE_COMPONENT_LITERAL_NEG:
        return build_literal(builder, part);
    case DEMANGLE_COMPONENT_POINTER:
        if (left(part)->type == DEMANGLE_COMPONENT_FUNCTION_TYPE)
            return build_printed(builder, part, true);
        return build_modified(builder, part, "*");
    case DEMANGLE_COMPONENT_REFERENCE:
        return build_modified(builder, part, "&");
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
        return build_modified(builder, part, "&&");
    case DEMANGLE_COMPONENT_CONST:
        return build_modified(builder, part, " const");
    case DEMANGLE_COMPONENT_VOLATILE:
        return build_modified(builder, part, " volatile");
    case DEMANGLE_COMPONENT_RESTRICT:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CLONE:
    case DEMANGLE_COMPONENT_PACK_EXPANSION:
        return build(builder, left(part));
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return as_method(build(builder, left(part)));
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_CONVERSION:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
        return as_method(build_printed(builder, part, false));
    case DEMANGLE_COMPONENT_UNARY: /* as in <&function> */
        if (right(part)->type == DEMANGLE_COMPONENT_TYPED_NAME ||
            right(part)->type == DEMANGLE_COMPONENT_NAME)
            return build(builder, right(part));
        return build_printed(builder, part, true);
    default:
        return build_printed(builder, part, true);
    }
}

struct wg_term *wg_demangle_terms(struct wg_arena *arena, const char *symbol)
{
    struct builder builder = {.arena = arena};
    symbol = without_unit(without_serial(arena, symbol));
    void *memory = NULL;
    component *tree = NULL;
    if (is_mangled(symbol)) {
        tree = cplus_demangle_v3_components(symbol, OPTIONS, &memory);
        /* The name may be readable though its parameters, or a compiler's suffix, are not. */
        if (!tree)
            tree = cplus_demangle_v3_components(symbol, OPTIONS & ~DMGL_PARAMS, &memory);
    }
    if (!tree)
        return new_term(&builder, wg_arena_strdup(arena, symbol), false);
    struct wg_term *term = build(&builder, tree);
    free(memory);
    return term;
}
