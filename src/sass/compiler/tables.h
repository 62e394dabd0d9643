/* A file of tables/, as it is written. tables/README.md gives the format. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "sass/diagram.h"

enum {
    WG_SASS_MAX_RUNS = 64
};

/* The bits of `mask` equal `value`, or else exactly one of them is set; or the opposite. */
struct wg_sass_condition {
    wg_sass_bits mask, value;
    bool wants_one_bit, is_negated;
};

/* Text, and then a table's text, a value or nothing. */
struct wg_sass_piece {
    struct wg_view text;
    struct wg_sass_table *table;
    struct wg_sass_field *field;
};

struct wg_sass_row {
    wg_sass_bits mask, value;         /* all of its BITS=N */
    struct wg_sass_condition *others; /* and the rest */
    struct wg_sass_piece *pieces;     /* at least one */
    size_t other_count, piece_count;
    unsigned line;
    uint32_t steps; /* in the diagram, once they are there */
};

struct wg_sass_table {
    const char *name;
    unsigned line; /* that defines it; until then, the first that uses it */
    WG_ARRAY(struct wg_sass_row) rows;
    bool is_defined, is_being_built, is_built;
    uint32_t root; /* in the diagram, once it is built */
};

struct wg_sass_file {
    const char *path;
    WG_ARRAY(unsigned) architectures;
    unsigned architectures_line;
    WG_ARRAY(struct wg_sass_table *) tables; /* the first is `instruction` */
    struct wg_map by_name;
    struct wg_arena arena;
};

#define wg_sass_fail(err, file, line, ...)                                              \
    (wg_error_set(err, __VA_ARGS__), wg_error_prefix(err, "%s:%u", (file)->path, line), \
     WG_MALFORMED)

/* wg_sass_file_clear releases `out`, even after a failure. */
enum wg_status wg_sass_file_read(const char *path, struct wg_error *err, struct wg_sass_file *out);
void wg_sass_file_clear(struct wg_sass_file *file);

/* Fails if two rows of a table can fit the same word. */
enum wg_status wg_sass_file_check(const struct wg_sass_file *file, struct wg_error *err);

struct wg_sass_builder {
    struct wg_text bytes;
    struct wg_map offsets; /* of the records, by their bytes */
};

void wg_sass_builder_start(struct wg_sass_builder *out);

/* Adds a checked file. Fails if a table reaches itself, or an architecture is there already. */
enum wg_status wg_sass_builder_add(struct wg_sass_builder *builder, struct wg_sass_file *file,
                                   struct wg_error *err);
void wg_sass_builder_clear(struct wg_sass_builder *builder);
