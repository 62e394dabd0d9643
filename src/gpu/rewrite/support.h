/* The PTX that goes into every rewritten unit. */
#pragma once

#include "base/text.h"

enum {
    WG_SHARED_MASK = (1 << 24) - 1, /* above this, a shared address has its block's rank */
    WG_RESERVED_SHARED = 1024,      /* the most that the system keeps of a block's */
};

/* One unit of a module defines the link, and the others import it. */
void wg_support_add(bool defines_link, bool follows_heap, struct wg_text *out);
