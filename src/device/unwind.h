/*
 * The calling thread's return addresses. Unwinding costs more than the rest of a small launch, and
 * a program makes its calls from the same few places; so we remember where on the stack each
 * address lay, and the next time only look whether they are all still there.
 */
#pragma once

#include "device/trace.h"

enum {
    WG_MOST_UNWOUND = 16 + WG_TRACE_DEPTH /* our own frames come first */
};

/* Innermost first. Nothing is recalled from another `epoch`, which must change when code does. */
size_t wg_unwind(uint64_t epoch, void *addresses[WG_MOST_UNWOUND]);
