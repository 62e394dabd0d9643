#include "cpu/preset.h"

#include "cpu/lanes.h"

static uint64_t parameter_value(const struct wg_preset *preset, const struct wg_launch *launch)
{
    unsigned bits = wg_ptx_type_bits(preset->type);
    uint64_t value = 0;
    memcpy(&value, launch->parameters.data + preset->offset, bits / 8);
    if (wg_ptx_type_class(preset->type) == WG_PTX_SIGNED)
        return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
    return value;
}

static void fill(const struct wg_preset *preset, const struct wg_whereabouts *where, void *out)
{
    const struct wg_special *special = preset->special;
    if (special && special->scope == WG_OF_THREAD) {
        struct wg_whereabouts thread = *where;
        WG_ALL_LANES(lane) {
            thread.thread = where->thread + (uint32_t)lane;
            ((uint32_t *)out)[lane] = (uint32_t)special->value(&thread, special->variant);
        }
        return;
    }
    uint64_t value =
        special ? special->value(where, special->variant) : parameter_value(preset, where->launch);
    wg_broadcast(value, preset->shape, out);
}

void wg_run_prologue(const struct wg_kernel *kernel, enum wg_special_scope scope,
                     const struct wg_whereabouts *where, const struct wg_lanes *of)
{
    const struct wg_prologue *prologue = &kernel->prologues[scope];
    struct wg_lanes lanes;
    memcpy(lanes.banks, of->banks, sizeof lanes.banks);
    lanes.banks[WG_BANK_FRAME] = (uint8_t *)wg_register(of, wg_bank_of(scope));
    lanes.active = WG_FULL_MASK;
    for (size_t i = 0; i < prologue->presets.count; i++) {
        const struct wg_preset *preset = &prologue->presets.items[i];
        fill(preset, where, (void *)wg_register(of, preset->slot));
    }
    for (size_t i = 0; i < prologue->ops.count; i++)
        wg_run_alone(prologue->ops.items[i].run, &lanes, &prologue->ops.items[i]);
}

void wg_broadcast(uint64_t value, enum wg_shape shape, void *out)
{
    if (shape == WG_SHAPE_PREDICATE)
        *(uint32_t *)out = value ? WG_FULL_MASK : 0;
    else if (shape == WG_SHAPE_32)
        WG_ALL_LANES(lane)
            ((uint32_t *)out)[lane] = (uint32_t)value;
    else
        WG_ALL_LANES(lane)
            ((uint64_t *)out)[lane] = value;
}
