/*
 * Macros that stamp out a vector handler from an expression of its sources a, b, c and d, of which
 * each is as wide as its register's lanes. See cpu/ops/select.h for what the expression must bear.
 */
#pragma once

#include "cpu/ops/select.h"

#define WG_HANDLER(name) \
    static const struct wg_op *name(struct wg_lanes *lanes, const struct wg_op *op)

#define WG_SOURCE(type, index) ((const type *)wg_register(lanes, op->in[index]))

#define WG_A(type) type a = WG_SOURCE(type, 0)[lane];
#define WG_B(type) type b = WG_SOURCE(type, 1)[lane];
#define WG_C(type) type c = WG_SOURCE(type, 2)[lane];
#define WG_D(type) type d = WG_SOURCE(type, 3)[lane];
#define WG_AB(type) WG_A(type) WG_B(type)
#define WG_ABC(type) WG_AB(type) WG_C(type)

/* Declares the array `result`, and fills it. */
#define WG_COMPUTE(type, sources, expression) \
    type result[WG_LANES];                    \
    WG_ALL_LANES(lane) {                      \
        sources result[lane] = (expression);  \
    }

/* For example WG_LANEWISE(add32, uint32_t, WG_AB(uint32_t), a + b). */
#define WG_LANEWISE(name, type, sources, expression)          \
    WG_HANDLER(name)                                          \
    {                                                         \
        WG_COMPUTE(type, sources, expression)                 \
        wg_commit(lanes, op->out[0], result, sizeof *result); \
        return wg_go_on(lanes, op + 1);                                        \
    }

/* For a result and sources of one type. */
#define WG_UNARY(name, type, expression) WG_LANEWISE(name, type, WG_A(type), expression)
#define WG_BINARY(name, type, expression) WG_LANEWISE(name, type, WG_AB(type), expression)
#define WG_TERNARY(name, type, expression) WG_LANEWISE(name, type, WG_ABC(type), expression)
