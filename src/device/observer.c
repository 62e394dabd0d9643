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
