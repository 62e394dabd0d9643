#include "cpu/shared.h"

#include <stdlib.h>

enum {
    GRANULE = 1 << WG_SHARED_GRANULE_BITS,
    KEPT_BITS = (1 << 10) - 1,
    MOST_SHARED = 256 << 10, /* more than any GPU has */
};

/* ptxas places variables in this order, and within each kind as they are declared. */
enum kind {
    EXPORTED,
    OF_KERNEL,
    OF_MODULE,
    OF_FUNCTION,
};

struct use {
    const struct wg_ptx_variable *variable;
    enum kind kind;
    uint32_t function; /* that declares it, if one does */
};

struct survey {
    WG_ARRAY(struct use) uses;
    const struct wg_ptx_function *function; /* that is being read */
    struct wg_map seen;
    bool uses_reserved, is_distributed;
    bool needs_true_layout; /* it finds its way about without the variables' addresses */
};

static bool is_dynamic(const struct wg_ptx_variable *variable)
{
    return variable->is_extern && variable->size == 0;
}

static struct use use_in(const struct wg_ptx_function *function,
                         const struct wg_ptx_variable *variable)
{
    if (variable->is_in_body)
        return (struct use){variable, function->is_kernel ? OF_KERNEL : OF_FUNCTION,
                            function->index};
    return (struct use){variable, variable->linkage == WG_PTX_PRIVATE ? OF_MODULE : EXPORTED, 0};
}

static void survey_operand(struct survey *survey, const struct wg_ptx_form *form,
                           const struct wg_ptx_operand *operand)
{
    if (operand->kind == WG_PTX_SPECIAL) {
        survey->uses_reserved |= wg_starts_with(operand->name, "%reserved_smem");
        survey->needs_true_layout |= strcmp(operand->name, "%total_smem_size") == 0;
    } else if (operand->kind == WG_PTX_INTEGER) {
        survey->needs_true_layout |= operand->is_address && form->space == WG_PTX_SHARED;
    } else if (operand->kind == WG_PTX_VARIABLE && operand->variable->space == WG_PTX_SHARED) {
        void **seen = wg_map_slot(&survey->seen, &operand->variable, sizeof(void *));
        if (!*seen)
            WG_PUSH(&survey->uses, use_in(survey->function, operand->variable));
        *seen = survey;
    }
}

static void survey_function(struct survey *survey, const struct wg_ptx_function *function)
{
    const struct wg_ptx_body *body = function->body;
    survey->function = function;
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_form *form = body->instructions[i].form;
        survey->is_distributed |=
            form->opcode == WG_PTX_OP_MAPA || form->opcode == WG_PTX_OP_GETCTARANK ||
            (form->space == WG_PTX_SHARED && wg_ptx_has(form, "shared::cluster")) ||
            form->opcode == WG_PTX_OP_TRY_CANCEL;
        for (size_t o = 0; o < body->instructions[i].operand_count; o++)
            survey_operand(survey, form, &body->instructions[i].operands[o]);
    }
}

static int compare_as_ptxas(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    if (a->kind != b->kind)
        return WG_COMPARE(a->kind, b->kind);
    return a->function != b->function ? WG_COMPARE(a->function, b->function)
                                      : WG_COMPARE(a->variable->index, b->variable->index);
}

/* It also puts first those that several kernels use, which one kernel does not show. */
static int compare_as_linker(const void *left, const void *right)
{
    const struct wg_ptx_variable *a = ((const struct use *)left)->variable,
                                 *b = ((const struct use *)right)->variable;
    if (a->alignment != b->alignment)
        return WG_COMPARE(b->alignment, a->alignment);
    return a->size != b->size ? WG_COMPARE(a->size, b->size) : compare_as_ptxas(left, right);
}

/* Gives each region its place in storage. The dynamic one comes last, and all externs share it. */
static enum wg_status pack(const struct survey *survey, uint32_t reserved_size,
                           struct wg_error *err, struct wg_shared_layout *layout)
{
    WG_PUSH(&layout->regions, (struct wg_shared_region){0});
    if (survey->uses_reserved)
        WG_PUSH(&layout->regions,
                (struct wg_shared_region){.size = reserved_size, .variable = "reserved"});

    uint64_t end = reserved_size, dynamic_alignment = 0;
    for (size_t i = 0; i < survey->uses.count; i++) {
        const struct wg_ptx_variable *variable = survey->uses.items[i].variable;
        if (is_dynamic(variable)) {
            dynamic_alignment = WG_MAX(dynamic_alignment, WG_MAX(variable->alignment, 16));
            continue;
        }
        uint64_t offset = wg_align_up(end, variable->alignment);
        end = offset + variable->size;
        if (end > MOST_SHARED)
            return wg_fail(err, WG_MALFORMED, "it has more shared memory than any GPU");
        WG_PUSH(&layout->regions, (struct wg_shared_region){.size = (uint32_t)variable->size,
                                                            .offset = (uint32_t)offset,
                                                            .variable = variable->name});
    }
    if (dynamic_alignment) {
        end = wg_align_up(end, dynamic_alignment);
        WG_PUSH(&layout->regions,
                (struct wg_shared_region){.offset = (uint32_t)end, .is_dynamic = true});
    }
    layout->storage_size = (uint32_t)end;
    layout->static_size = (uint32_t)end - reserved_size;
    return WG_OK;
}

static uint32_t granules_in(const struct wg_shared_region *region)
{
    return ((region->is_dynamic ? MOST_SHARED : region->size) + KEPT_BITS) / GRANULE + 1;
}

/* Shares the free granules out as margins on both sides of each region; false if there are none. */
static bool spread(struct wg_shared_layout *layout)
{
    struct wg_shared_region *regions = layout->regions.items;
    size_t count = layout->regions.count, taken = 0;
    for (size_t i = 1; i < count; i++)
        taken += granules_in(&regions[i]);
    if (taken + 2 * count > WG_COUNT(layout->region_of_granule))
        return false;

    size_t margin = (WG_COUNT(layout->region_of_granule) - taken) / (2 * count), granule = margin;
    for (size_t i = 1; i < count; i++) {
        regions[i].address =
            (uint32_t)(granule + margin) * GRANULE + (regions[i].offset & KEPT_BITS);
        for (size_t end = granule + 2 * margin + granules_in(&regions[i]); granule < end; granule++)
            layout->region_of_granule[granule] = (uint16_t)i;
    }
    return true;
}

static void record_addresses(const struct survey *survey, bool is_spread,
                             struct wg_shared_layout *layout)
{
    const struct wg_shared_region *next = layout->regions.items + 1;
    const struct wg_shared_region *last = layout->regions.items + layout->regions.count - 1;
    if (survey->uses_reserved)
        layout->reserved_address = next++->address;
    for (size_t i = 0; i < survey->uses.count; i++) {
        const struct wg_ptx_variable *variable = survey->uses.items[i].variable;
        const struct wg_shared_region *region = is_dynamic(variable) ? last : next++;
        *wg_map_slot(&layout->addresses_by_variable, &variable, sizeof(void *)) =
            (void *)(uintptr_t)(is_spread ? region->address : region->offset);
    }
}

/* Hardware's own layout: addresses are offsets, and only the whole has bounds. */
static void merge_regions(struct wg_shared_layout *layout)
{
    layout->regions.count = 1;
    WG_PUSH(&layout->regions,
            (struct wg_shared_region){.size = layout->storage_size, .is_dynamic = true});
    for (size_t i = 0; i < WG_COUNT(layout->region_of_granule); i++)
        layout->region_of_granule[i] = 1;
}

enum wg_status wg_shared_lay_out(struct wg_ptx_function *const *functions, size_t count,
                                 uint32_t reserved_size, struct wg_error *err,
                                 struct wg_shared_layout *out)
{
    struct survey survey = {0};
    for (size_t i = 0; i < count; i++)
        survey_function(&survey, functions[i]);
    if (survey.uses.count)
        qsort(survey.uses.items, survey.uses.count, sizeof *survey.uses.items,
              functions[0]->unit->is_for_linker ? compare_as_linker : compare_as_ptxas);

    out->is_distributed = survey.is_distributed;
    bool has_shared = survey.uses.count || survey.uses_reserved || survey.needs_true_layout;
    enum wg_status status = pack(&survey, has_shared ? reserved_size : 0, err, out);
    if (status == WG_OK) {
        bool is_spread = !survey.needs_true_layout && spread(out);
        record_addresses(&survey, is_spread, out);
        if (!is_spread)
            merge_regions(out);
    }
    free(survey.uses.items);
    wg_map_clear(&survey.seen);
    return status;
}

void wg_shared_clear(struct wg_shared_layout *layout)
{
    free(layout->regions.items);
    wg_map_clear(&layout->addresses_by_variable);
}

uint32_t wg_shared_address(const struct wg_shared_layout *layout,
                           const struct wg_ptx_variable *variable)
{
    return (uint32_t)(uintptr_t)wg_map_get(&layout->addresses_by_variable, &variable,
                                           sizeof(void *));
}
