/* Names for what the constant banks hold: parameters, the launch's dimensions and variables. */
#pragma once

#include "inspect/compiled.h"

struct wg_parameter {
    const char *name;      /* "param_0", as the listing of PTX has it */
    const char *type;      /* NULL if the kernel's name does not tell */
    uint32_t offset, size; /* in bank 0 */
    bool is_scalar;        /* known to be */
};

/* As one kernel sees them. */
struct wg_constants {
    const struct wg_compiled *compiled;
    const struct wg_parameter *parameters;
    size_t parameter_count;
};

struct wg_constants wg_constants_read(const struct wg_compiled *compiled,
                                      const struct wg_kernel *kernel, struct wg_arena *arena);

/* Such as "c[param_0.hi]", in the code of `routine`; NULL if we cannot be sure of a name. */
const char *wg_constants_name(const struct wg_constants *constants,
                              const struct wg_routine *routine, struct wg_sass_constant constant,
                              struct wg_arena *arena);
