/*
 * What the build makes of tables/: one decision diagram for all architectures.
 *
 * A table becomes switches and tests on the word, which lead to the steps that spell the row that
 * fits. Records refer to each other by offset, so the diagram needs no relocation, and equal
 * records are stored once. It starts with a wg_sass_directory, so offset 0 can mean "no row".
 */
#pragma once

#include "sass/sass.h"

typedef unsigned __int128 wg_sass_bits;

enum {
    WG_SASS_WORD_BITS = 128,
    WG_SASS_SM_LIMIT = 256,
    WG_SASS_RECORD_ALIGNMENT = 8,
};

struct wg_sass_decoder {
    uint32_t root; /* the table `instruction` */
};

struct wg_sass_directory {
    struct wg_sass_decoder decoders[WG_SASS_SM_LIMIT];
};

/* The first byte of a switch, a test or a step. */
enum wg_sass_node {
    WG_SASS_NODE_SWITCH,
    WG_SASS_NODE_EQUALS,
    WG_SASS_NODE_ONE_BIT,
    WG_SASS_NODE_TEXT,  /* a step with nothing after its text */
    WG_SASS_NODE_TABLE, /* a step whose text is followed by a table's */
    WG_SASS_NODE_VALUE, /* a step whose text ends in the mark of a field's value */
};

/* On a run of bits within one half of the word. */
struct wg_sass_switch {
    uint8_t node, half, shift;
    uint32_t mask;
    uint32_t next[];
};

struct wg_sass_test {
    uint8_t node;
    uint32_t next[2]; /* if it fails, and if it holds */
    uint64_t mask[2], value[2];
};

/* A row's steps lie one after another. */
struct wg_sass_step {
    uint8_t node, length;
    bool is_last;
    char text[9];
    uint32_t target; /* the table or field */
};

struct wg_sass_run {
    uint8_t start, count;
};

/* With no runs it is a constant, `invert`. */
struct wg_sass_field {
    uint64_t invert, factor;
    uint8_t format, width, run_count;
    struct wg_sass_run runs[];
};

extern const uint8_t wg_sass_diagram[];

/* `count` is 1 to 64. */
static inline uint64_t wg_sass_ones(unsigned count)
{
    return UINT64_MAX >> (64 - count);
}

static inline bool wg_sass_has_one_bit(wg_sass_bits bits)
{
    return bits && !(bits & (bits - 1));
}
