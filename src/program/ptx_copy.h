/* The copy of its PTX that a cubin with line information holds. Each line of it ends in a NUL. */
#pragma once

#include "base/text.h"

/* Whether it can be a copy of `ptx`. Each leaves out some comments, spaces and directives. */
bool wg_ptx_copy_agrees(struct wg_view copy, struct wg_view ptx);
