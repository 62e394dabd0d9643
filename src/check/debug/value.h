/* A value of the debugged thread, which is read only when something needs it. */
#pragma once

#include "check/debug/thread.h"
#include "check/debug/types.h"

/* Where a named value is kept, in terms that hold for every thread at the same instruction. */
struct wg_home {
    enum wg_home_kind {
        WG_HOME_UNKNOWN,
        WG_HOME_CONSTANT,
        WG_HOME_REGISTER,
        WG_HOME_VARIABLE,
        WG_HOME_POINTED, /* at the address that `pointer` has */
        WG_HOME_THREAD_INDEX,
        WG_HOME_BLOCK_INDEX,
        WG_HOME_BLOCK_EXTENT,
        WG_HOME_GRID_EXTENT,
        WG_HOME_LANE,
    } kind;
    uint32_t register_index;
    const struct wg_ptx_variable *variable;
    const struct wg_value *pointer;
    uint64_t window; /* the base for an address that is not a generic one */
    uint64_t offset;
    const struct wg_member *bit_field; /* if it is one */
};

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
    uint64_t address;     /* a generic one; with bytes or a bit field, 0 unless they have one too */
    struct wg_home home;
};

static inline struct wg_value wg_value_number(const struct wg_type *type, uint64_t bits)
{
    return (struct wg_value){type, WG_VALUE_NUMBER, .bits = bits};
}

/* One that C lets `&` take. */
static inline bool wg_value_has_address(struct wg_value value)
{
    return value.kind == WG_VALUE_MEMORY || (value.address && !value.home.bit_field);
}

/* What C leaves undefined is 0. */
static inline uint64_t wg_integer_of_real(double real)
{
    bool fits = real >= -0x1p63 && real < 0x1p64;
    return !fits ? 0 : real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
}

/* These two convert to the type, as C would. */
struct wg_value wg_value_integer(const struct wg_type *type, uint64_t integer);
struct wg_value wg_value_real(const struct wg_type *type, double real);

/* Of a number. */
double wg_value_as_real(struct wg_value number);

/* The number in the bytes of a scalar. */
struct wg_value wg_value_decode(const struct wg_type *type, const uint8_t *bytes);

/* Makes a scalar a number, and an array a pointer to its first element. */
enum wg_status wg_value_load(const struct wg_view_frame *view, struct wg_error *err,
                             struct wg_value *value);

/* Makes a pointer what it points to, with a home that points into `arena`. */
enum wg_status wg_value_dereference(const struct wg_view_frame *view, struct wg_arena *arena,
                                    struct wg_error *err, struct wg_value *value);

/* Makes a reference what it refers to. */
enum wg_status wg_value_follow(const struct wg_view_frame *view, struct wg_error *err,
                               struct wg_value *value);

/* `offset` must be inside the whole, unless that is in memory. */
struct wg_value wg_value_part(struct wg_value whole, const struct wg_type *type, uint64_t offset);

enum wg_status wg_value_member(const struct wg_view_frame *view, struct wg_value whole,
                               const struct wg_member *member, struct wg_error *err,
                               struct wg_value *out);

/* Also among those of its bases, and then it makes `whole` that base. NULL if there is none. */
const struct wg_member *wg_value_seek_member(struct wg_value *whole, const char *name);

/* Also among those of its bases. WG_NOT_FOUND if it has none of that name. */
enum wg_status wg_value_find_member(const struct wg_view_frame *view, struct wg_value whole,
                                    const char *name, struct wg_error *err, struct wg_value *out);
