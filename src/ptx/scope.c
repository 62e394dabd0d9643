#include "ptx/scope.h"

#include "ptx/link.h"

#include <stdlib.h>

struct wg_symbol {
    struct wg_view name;
    unsigned depth;
    struct wg_symbol *shadowed;
    struct wg_ptx_operand meaning;
    /* Of registers: how many, or 0 for just one; and for each, one more than its index once used.
     */
    enum wg_ptx_type type;
    uint32_t count, width;
    uint32_t *indices; /* NULL if they are among the sparse ones */
};

struct wg_label_use {
    struct wg_ptx_operand *operand;
    unsigned depth;
    uint32_t line;
};

static struct wg_symbol *find(const struct wg_scope *scope, struct wg_view name)
{
    return wg_map_get(&scope->symbols_by_name, name.data, name.length);
}

static struct wg_symbol *declare(struct wg_scope *scope, struct wg_view name,
                                 struct wg_ptx_operand meaning)
{
    void **slot = wg_map_slot(&scope->symbols_by_name, name.data, name.length);
    struct wg_symbol *symbol = wg_arena_alloc(&scope->arena, 1, sizeof *symbol);
    *symbol = (struct wg_symbol){
        .name = name, .depth = scope->depth, .shadowed = *slot, .meaning = meaning};
    *slot = symbol;
    WG_PUSH(&scope->symbols, symbol);
    return symbol;
}

void wg_scope_declare(struct wg_scope *scope, struct wg_view name, struct wg_ptx_operand meaning)
{
    declare(scope, name, meaning);
}

void wg_scope_declare_registers(struct wg_scope *scope, struct wg_view name, uint32_t count,
                                enum wg_ptx_type type, unsigned width)
{
    struct wg_symbol *symbol =
        declare(scope, name, (struct wg_ptx_operand){.kind = WG_PTX_REGISTER});
    symbol->type = type;
    symbol->count = count;
    symbol->width = width;
    if (count > scope->table_room)
        return;
    scope->table_room -= count;
    symbol->indices =
        wg_arena_alloc(&scope->arena, WG_MAX(count, 1), width * sizeof *symbol->indices);
}

static uint32_t *index_of(struct wg_scope *scope, const struct wg_symbol *symbol, uint64_t number)
{
    if (symbol->indices)
        return &symbol->indices[number];
    const uint64_t key[] = {(uintptr_t)symbol, number};
    void **slot = wg_map_slot(&scope->sparse_indices, key, sizeof key);
    if (!*slot)
        *slot = wg_arena_alloc(&scope->arena, 1, sizeof(uint32_t));
    return *slot;
}

void wg_scope_enter(struct wg_scope *scope)
{
    scope->depth++;
}

/* Those that the block does not declare are left to the block around it. */
static void resolve_labels(struct wg_scope *scope)
{
    struct wg_label_use *uses = scope->label_uses.items;
    size_t kept = scope->label_uses.count;
    while (kept > 0 && uses[kept - 1].depth == scope->depth)
        kept--;
    for (size_t i = kept; i < scope->label_uses.count; i++) {
        const struct wg_symbol *symbol = find(scope, wg_view_of(uses[i].operand->name));
        if (symbol && symbol->depth == scope->depth && symbol->meaning.kind == WG_PTX_LABEL) {
            uses[i].operand->index = symbol->meaning.index;
        } else {
            uses[kept] = uses[i];
            uses[kept++].depth--;
        }
    }
    scope->label_uses.count = kept;
}

enum wg_status wg_scope_leave(struct wg_scope *scope, struct wg_error *err)
{
    resolve_labels(scope);
    for (; scope->symbols.count > 0; scope->symbols.count--) {
        const struct wg_symbol *symbol = scope->symbols.items[scope->symbols.count - 1];
        if (symbol->depth < scope->depth)
            break;
        *wg_map_slot(&scope->symbols_by_name, symbol->name.data, symbol->name.length) =
            symbol->shadowed;
    }
    if (--scope->depth > 0 || scope->label_uses.count == 0)
        return WG_OK;
    const struct wg_label_use *use = scope->label_uses.items;
    return wg_fail(err, WG_MALFORMED, "line %u: %s is not declared", use->line, use->operand->name);
}

void wg_scope_clear(struct wg_scope *scope)
{
    free(scope->register_types.items);
    free(scope->register_names.items);
    free(scope->symbols.items);
    free(scope->label_uses.items);
    wg_map_clear(&scope->symbols_by_name);
    wg_map_clear(&scope->sparse_indices);
    wg_arena_clear(&scope->arena);
}

/* The innermost declaration of the name itself or, as %r<20> declares %r12, of its stem. */
static struct wg_symbol *find_numbered(const struct wg_scope *scope, struct wg_view name,
                                       uint32_t *number)
{
    struct wg_symbol *plain = find(scope, name);
    while (plain && plain->count)
        plain = plain->shadowed;

    struct wg_view stem = name;
    uint64_t value = 0;
    for (uint64_t scale = 1; stem.length > 1 && scale <= UINT32_MAX; scale *= 10, stem.length--) {
        unsigned digit = (unsigned)(stem.data[stem.length - 1] - '0');
        if (digit > 9)
            break;
        value += digit * scale;
    }
    struct wg_symbol *range = stem.length < name.length ? find(scope, stem) : NULL;
    while (range && value >= range->count)
        range = range->shadowed;

    bool is_range = range && (!plain || range->depth > plain->depth);
    *number = is_range ? (uint32_t)value : 0;
    return is_range ? range : plain;
}

static struct wg_ptx_operand resolve_in_module(struct wg_scope *scope, struct wg_view name)
{
    struct wg_ptx_symbol symbol =
        wg_ptx_resolve(wg_ptx_unit_holding(scope->module, name.data), name);
    if (symbol.variable)
        return (struct wg_ptx_operand){.kind = WG_PTX_VARIABLE, .variable = symbol.variable};
    if (symbol.function)
        return (struct wg_ptx_operand){.kind = WG_PTX_FUNCTION, .function = symbol.function};
    if (wg_view_is(name, "_"))
        return (struct wg_ptx_operand){.kind = WG_PTX_SINK};
    return (struct wg_ptx_operand){.kind = *name.data == '%' ? WG_PTX_SPECIAL : WG_PTX_LABEL};
}

static struct wg_ptx_operand use_register(struct wg_scope *scope, const struct wg_symbol *symbol,
                                          uint64_t number, struct wg_view name)
{
    uint32_t *index = index_of(scope, symbol, number);
    if (!*index) {
        WG_PUSH(&scope->register_types, symbol->type);
        WG_PUSH(&scope->register_names, name);
        *index = (uint32_t)scope->register_types.count;
    }
    return (struct wg_ptx_operand){.kind = WG_PTX_REGISTER, .index = *index - 1};
}

unsigned wg_ptx_element_named(struct wg_view word)
{
    static const char letters[] = "xyzwrgba";
    const char *letter = word.length == 1 ? strchr(letters, *word.data) : NULL;
    return letter ? (unsigned)(letter - letters) % 4 : WG_PTX_NO_ELEMENT;
}

bool wg_scope_resolve(struct wg_scope *scope, struct wg_view name, struct wg_ptx_operand *out)
{
    /* A dot picks part of a register: an element of a vector, or a byte for a video instruction. */
    const char *dot = memchr(name.data, '.', name.length);
    struct wg_view whole = {name.data, dot ? (size_t)(dot - name.data) : name.length};
    uint32_t number;
    const struct wg_symbol *symbol = find_numbered(scope, whole, &number);

    *out = symbol ? symbol->meaning : resolve_in_module(scope, name);
    if (out->kind == WG_PTX_LABEL)
        out->name = wg_arena_strndup(&scope->arena, name.data, name.length);
    if (!symbol || out->kind != WG_PTX_REGISTER)
        return true;
    uint64_t first = (uint64_t)number * symbol->width;
    unsigned element =
        dot ? wg_ptx_element_named((struct wg_view){dot + 1, name.length - whole.length - 1}) : 0;
    if (!symbol->type || element >= symbol->width || (dot && symbol->width == 1))
        return false;
    if (dot || symbol->width == 1) {
        *out = use_register(scope, symbol, first + element, name);
        return true;
    }
    *out = (struct wg_ptx_operand){.kind = WG_PTX_VECTOR, .count = symbol->width};
    out->elements = wg_arena_alloc(&scope->module->arena, out->count, sizeof *out);
    for (unsigned i = 0; i < out->count; i++)
        out->elements[i] = use_register(scope, symbol, first + i, name);
    return true;
}

void wg_scope_use_label(struct wg_scope *scope, struct wg_ptx_operand *label, uint32_t line)
{
    WG_PUSH(&scope->label_uses, (struct wg_label_use){label, scope->depth, line});
}
