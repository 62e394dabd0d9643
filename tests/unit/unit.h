/* What every unit test includes: cmocka, and a seeded generator for property tests. */
#pragma once

#include "random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
