/* How each op that can be native code is made of vector instructions. */
#pragma once

#include "cpu/op.h"

struct wg_recipe;
struct wg_slice;

/* For an op that does nothing. */
extern const struct wg_recipe wg_empty_recipe;

/* For an op whose handler was chosen by that form. NULL if it has none. */
const struct wg_recipe *wg_recipe_for(const struct wg_ptx_form *form, const struct wg_op *op);

/* Gives exactly the results of the op's handler. */
void wg_recipe_follow(const struct wg_recipe *recipe, const struct wg_op *op,
                      struct wg_slice *slice);
