/* The functions that the driver gives device code: vprintf, malloc, free and __assertfail. */
#pragma once

#include "cpu/kernel.h"

/* The handler of a call of one of them; NULL if there is none with that name and those parameters.
 */
wg_handler *wg_library_find(const struct wg_call *call);
