#include "device/observer.h"

bool wg_is_observed(const struct wg_observers *observers, size_t member_offset)
{
    for (size_t i = 0; i < observers->count; i++) {
        void (*callback)(void);
        memcpy(&callback, (const char *)&observers->items[i] + member_offset, sizeof callback);
        if (callback)
            return true;
    }
    return false;
}

struct wg_object wg_allocation_object(const struct wg_allocation *allocation)
{
    return (struct wg_object){
        .space = allocation->kind == WG_MEMORY_CONSTANT ? WG_PTX_CONST : WG_PTX_GLOBAL,
        .address = allocation->address,
        .size = allocation->size,
        .variable = allocation->variable,
        .allocation = allocation,
    };
}
