/* CUDA_VISIBLE_DEVICES, by which programs and their tests ask to have no GPU. */
#pragma once

#include <stdbool.h>

/*
 * The error that the variable makes every call give, or zero. It is read at the first call, since a
 * program may set it itself before that.
 */
int wg_visibility_error(void);

/* The same, if a call has learnt of it. */
int wg_visibility_known_error(void);
