/*
 * Stands in for libcudart or libcuda, so that a program starts with no toolkit and no driver. It
 * holds only the names. Like NVIDIA's library, it is redirected before its constructors would run.
 */
#include "inject/machine.h"

#define NAME WG_EMPTY_FUNCTION
#include WG_NAMES
