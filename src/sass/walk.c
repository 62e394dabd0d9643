#include "sass/sass.h"

#include <endian.h>

/* Before sm_70, code comes in bundles: a control word, then the three instructions that it is for.
 */
enum {
    HALF = sizeof(uint64_t),
    BUNDLE = 4 * HALF,
    CONTROL_BITS = 21,
};

static uint64_t load(const struct wg_sass_walk *walk, size_t position)
{
    uint64_t bits;
    memcpy(&bits, walk->code.data + position, sizeof bits);
    return le64toh(bits);
}

bool wg_sass_next(struct wg_sass_walk *walk, struct wg_sass_word *out)
{
    bool is_wide = walk->sm >= WG_SASS_FIRST_WIDE_SM;
    size_t at = walk->position, size = is_wide ? 2 * HALF : HALF;
    if (!is_wide && at % BUNDLE < HALF)
        at += HALF;
    if (walk->position > walk->code.size || at + size > walk->code.size)
        return false;

    *out = (struct wg_sass_word){.low = load(walk, at), .address = at, .is_wide = is_wide};
    if (is_wide) {
        out->high = load(walk, at + HALF);
    } else {
        size_t slot = at % BUNDLE / HALF - 1;
        uint64_t control = load(walk, at - at % BUNDLE) >> (slot * CONTROL_BITS);
        out->high = control % (1 << CONTROL_BITS) << (WG_SASS_SCHEDULE_BIT - 64);
    }
    walk->position = at + size;
    return true;
}
