/*
 * A target gives any bytes to one parser, and uses the result as the parser's callers do. It aborts
 * if the result has the wrong meaning, and leaves every other fault to the sanitizers.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define FUZZ_TARGET(name) void fuzz_##name(struct wg_bytes input);
#include "targets.def"

#define REQUIRE(condition)                                                          \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: untrue: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                \
        }                                                                           \
    } while (0)

/* Whether the status is WG_OK. A refusal must say why; `err` is emptied for the next one. */
bool is_accepted(enum wg_status status, struct wg_error *err);

/* Reads all of it, so that ASan sees where it ends. A string may be NULL. */
void touch_bytes(struct wg_bytes bytes);
void touch_string(const char *string);

bool are_same_strings(const char *a, const char *b);

/* Up to the first NUL, with no room to spare. The caller frees it. */
char *string_of(struct wg_bytes bytes);

/* The path of a file in memory that holds these bytes until the next call. */
const char *file_of(const void *data, size_t size);
