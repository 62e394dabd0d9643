/* A value of the debugged thread, which is read only when something needs it. */
#pragma once

#include "check/debug/thread.h"
#include "check/debug/types.h"

struct wg_value {
    const struct wg_type *type;
    enum {
        WG_VALUE_ABSENT, /* the compiler kept it nowhere at this point */
        WG_VALUE_NUMBER,
        WG_VALUE_BYTES,
        WG_VALUE_MEMORY,
    } kind;
    uint64_t bits;        /* of a number: an integer extended to 64 bits, or a double */
    const uint8_t *bytes; /* as many as its type has */
    uint64_t address;     /* a generic one; with bytes, 0 unless they have one too */
};

static inline struct wg_value wg_value_number(const struct wg_type *type, uint64_t bits)
{
    return (struct wg_value){type, WG_VALUE_NUMBER, .bits = bits};
}

/* These two convert to the type, as C would. */
struct wg_value wg_value_integer(const struct wg_type *type, uint64_t integer);
struct wg_value wg_value_real(const struct wg_type *type, double real);

/* Of a number. */
double wg_value_as_real(struct wg_value number);

/* Makes a scalar a number, and an array a pointer to its first element. */
enum wg_status wg_value_load(const struct wg_view_frame *view, struct wg_error *err,
                             struct wg_value *value);

/* Makes a reference what it refers to. */
enum wg_status wg_value_follow(const struct wg_view_frame *view, struct wg_error *err,
                               struct wg_value *value);

/* `offset` must be inside the whole, unless that is in memory. */
struct wg_value wg_value_part(struct wg_value whole, const struct wg_type *type, uint64_t offset);

enum wg_status wg_value_member(const struct wg_view_frame *view, struct wg_value whole,
                               const struct wg_member *member, struct wg_error *err,
                               struct wg_value *out);

/* Also among those of its bases. WG_NOT_FOUND if it has none of that name. */
enum wg_status wg_value_find_member(const struct wg_view_frame *view, struct wg_value whole,
                                    const char *name, struct wg_error *err, struct wg_value *out);
