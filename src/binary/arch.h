/* The architecture that a piece of GPU code was compiled for. */
#pragma once

#include "base/common.h"

struct wg_arch {
    unsigned sm; /* 90 for sm_90; 0 if unknown */
    char suffix; /* 'a': that GPU alone; 'f': its family; or 0 */
};

struct wg_arch_name {
    char text[24];
};

static inline bool wg_arch_equals(struct wg_arch a, struct wg_arch b)
{
    return a.sm == b.sm && a.suffix == b.suffix;
}

/* Such as "sm_90a". */
struct wg_arch_name wg_arch_name(struct wg_arch arch);

/* Reads the "sm_90a" that `text` starts with; the result is zero if there is none. */
struct wg_arch wg_arch_parse(const char *text, size_t length);
