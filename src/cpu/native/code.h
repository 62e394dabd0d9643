/*
 * A kernel's machine code. Between handlers a value passes through memory, which takes some
 * fourteen cycles where the arithmetic takes one to four. So a stretch of plain arithmetic is
 * compiled, and its code becomes the handler of its first op.
 *
 * The ops all stay as they are. With no horizon the code hands over to the first one's own handler,
 * so whoever steps through them sees each. It touches only registers, never a kernel's memory.
 */
#pragma once

#include "cpu/native/recipe.h"

struct wg_code;

enum {
    WG_MOST_CODE_STEPS = 255 /* of a stretch */
};

struct wg_code_step {
    const struct wg_recipe *recipe;
    uint32_t lasts; /* no op more than so many after this one reads its result */
};

/* For vectors of 32 or 64 bytes. Unless it keeps below horizons, a stretch may run on past one. */
struct wg_code *wg_code_create(unsigned vector_size, bool keeps_below_horizon);
void wg_code_destroy(struct wg_code *code);

/* No branch may lead to any of the ops but the first. */
void wg_code_add(struct wg_code *code, struct wg_op *ops, const struct wg_code_step *steps,
                 size_t count);

/* Puts all stretches to use, unless the system allows no new code. */
void wg_code_install(struct wg_code *code);

/* Gives the ops their handlers back, and leaves the code empty. */
void wg_code_withdraw(struct wg_code *code);
