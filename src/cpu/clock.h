/* The special registers that tell the time. */
#pragma once

#include "cpu/op.h"

/* The handler that writes its 64 bits to out[0]; NULL if the name is no clock's. */
wg_handler *wg_clock_find(const char *name);
