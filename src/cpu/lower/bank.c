/* The registers that a kernel only reads. Each value has one, however many ops use it. */
#include "cpu/lower/draft.h"
#include "cpu/preset.h"

static wg_slot add_slot(struct wg_banks *banks, enum wg_bank bank, enum wg_shape shape)
{
    uint32_t *size = &banks->kernel->bank_sizes[bank], offset = *size;
    *size += (uint32_t)wg_align_up(wg_shape_size(shape), WG_CACHE_LINE);
    return offset + bank;
}

/* Sets `*slot` to that of the content, and says whether it is new. */
static bool find_slot(struct wg_banks *banks, enum wg_bank bank, enum wg_shape shape,
                      uint64_t content, wg_slot *slot)
{
    uint64_t key[] = {bank, shape, content};
    void **known = wg_map_slot(&banks->slots_by_content, key, sizeof key);
    bool is_new = !*known;
    if (is_new)
        *known = (void *)(uintptr_t)add_slot(banks, bank, shape);
    *slot = (wg_slot)(uintptr_t)*known;
    return is_new;
}

static void note_scope(struct wg_banks *banks, wg_slot slot, enum wg_special_scope scope)
{
    *wg_map_slot(&banks->scopes_by_slot, &slot, sizeof slot) = (void *)(uintptr_t)scope;
}

enum wg_special_scope wg_bank_scope(const struct wg_banks *banks, wg_slot slot)
{
    return (enum wg_special_scope)(uintptr_t)wg_map_get(&banks->scopes_by_slot, &slot, sizeof slot);
}

wg_slot wg_bank_constant(struct wg_banks *banks, enum wg_shape shape, uint64_t value)
{
    wg_slot slot;
    if (find_slot(banks, WG_BANK_CONSTANT, shape, shape == WG_SHAPE_64 ? value : (uint32_t)value,
                  &slot)) {
        uint64_t lanes[WG_LANES] = {0};
        wg_broadcast(value, shape, lanes);
        wg_text_append(&banks->constants, lanes, wg_align_up(wg_shape_size(shape), WG_CACHE_LINE));
    }
    return slot;
}

wg_slot wg_bank_preset(struct wg_banks *banks, struct wg_preset preset)
{
    enum wg_special_scope scope = preset.special ? preset.special->scope : WG_OF_LAUNCH;
    /* No pointer has its top bit set. */
    uint64_t content =
        preset.special ? (uintptr_t)preset.special : ~((uint64_t)preset.offset << 8 | preset.type);
    if (find_slot(banks, wg_bank_of(scope), preset.shape, content, &preset.slot)) {
        WG_PUSH(&banks->kernel->prologues[scope].presets, preset);
        note_scope(banks, preset.slot, scope);
    }
    return preset.slot;
}

wg_slot wg_bank_computed(struct wg_banks *banks, enum wg_special_scope scope, enum wg_shape shape,
                         struct wg_op op)
{
    wg_slot slot = add_slot(banks, wg_bank_of(scope), shape);
    op.out[0] = slot - wg_bank_of(scope);
    WG_PUSH(&banks->kernel->prologues[scope].ops, op);
    note_scope(banks, slot, scope);
    return slot;
}

void wg_banks_finish(struct wg_banks *banks)
{
    banks->kernel->constants = wg_alloc_aligned(WG_CACHE_LINE, banks->constants.length);
    memcpy(banks->kernel->constants, wg_text_string(&banks->constants), banks->constants.length);
    wg_text_clear(&banks->constants);
    wg_map_clear(&banks->slots_by_content);
    wg_map_clear(&banks->scopes_by_slot);
}
