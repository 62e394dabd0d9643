/* The code that tests addresses: quickly for many accesses at once, or exactly for one. */
#pragma once

#include "gpu/rewrite/bounds.h"

/* A register with an address in its space. */
struct wg_address {
    const char *name;
    bool is_wide;
};

/* Accesses at constant distances from one address, which have all else in common. */
struct wg_span {
    struct wg_address base;
    struct wg_provenance provenance;
    enum wg_ptx_space space;
    int64_t first, end; /* from the base; the first is aligned if they all are */
    uint32_t alignment;
};

/* The address of an access, but for its constant offset. The names are of its two operands. */
struct wg_address wg_address_of(struct wg_writer *writer, const struct wg_access *access,
                                const char *base, const char *stride);

/* Makes the predicate `ok` false unless the span is surely in its bounds, and aligned. */
void wg_test_span(struct wg_writer *writer, const struct wg_span *span, const char *ok);

/* Makes `ok` false if the access is bad, which is then recorded. */
void wg_judge_access(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                     const struct wg_access *access, struct wg_provenance provenance,
                     const char *ok);

/*
 * A predicate for the threads that run the instruction but do not make this access; NULL if all do.
 * `condition` is the name of its true size, or of whether it is ignored.
 */
const char *wg_test_idle(struct wg_writer *writer, const struct wg_access *access,
                         const char *condition);

/* Makes the predicate false in all lanes if it is so in any. The whole warp must come. */
void wg_make_unanimous(struct wg_writer *writer, const char *predicate);
