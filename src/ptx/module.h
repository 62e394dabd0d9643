/*
 * A PTX module. Parsing it reads the declarations and skips the functions' bodies, since a program
 * launches few of the kernels that it carries; wg_ptx_parse_body reads one when it is needed.
 * A module may be linked from several units, whose texts then follow each other in its own.
 * Lines count from 1. Nothing here is thread-safe until the bodies in use are parsed.
 */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "ptx/types.h"

/* Of two definitions with one name, the later in this list counts. */
enum wg_ptx_linkage {
    WG_PTX_PRIVATE, /* to its unit */
    WG_PTX_EXTERN,
    WG_PTX_WEAK,
    WG_PTX_COMMON,
    WG_PTX_VISIBLE,
};

/* Part of an initialiser that holds the address of a variable or function. */
struct wg_ptx_relocation {
    uint64_t offset;
    const char *symbol;
    int64_t addend;
    uint8_t size;       /* in bytes */
    uint8_t first_byte; /* of the address, since a packed struct takes it a byte at a time */
};

/* A variable or parameter; registers are described in ptx/body.h. */
struct wg_ptx_variable {
    const char *name;
    enum wg_ptx_space space;
    enum wg_ptx_type type; /* of an element */
    uint64_t size;
    uint32_t alignment;
    uint32_t index; /* in its module's or body's variables, or its function's parameters */
    bool is_extern, is_managed;
    bool is_in_body; /* where a nested block may have another of its name */
    enum wg_ptx_reference {
        WG_PTX_TEXREF = 1,
        WG_PTX_SURFREF,
        WG_PTX_SAMPLERREF,
    } reference; /* 0 unless it has one of those types, and then it holds a handle */
    enum wg_ptx_linkage linkage;
    const struct wg_ptx_unit *unit; /* NULL within a function */
    struct wg_bytes initial;        /* the rest is zero */
    const struct wg_ptx_relocation *relocations;
    size_t relocation_count;
};

struct wg_ptx_function {
    const char *name;
    uint32_t index;
    bool is_kernel, is_defined;
    enum wg_ptx_linkage linkage;
    const struct wg_ptx_unit *unit;
    struct wg_ptx_function *aliasee; /* what its name stands for, after an .alias */
    uint32_t first_line, last_line;
    struct wg_view text, body_text; /* from the first directive, and from the brace, to the end */
    uint32_t body_line;
    /* The results of a device function come first. */
    const struct wg_ptx_variable *parameters;
    size_t parameter_count, result_count;
    uint32_t max_threads[3], required_threads[3], cluster[3]; /* zero where not given */
    uint32_t most_cluster_blocks;                             /* likewise */
    bool needs_cluster, counts_clusters; /* .explicitcluster and .blocksareclusters */
    const struct wg_ptx_body *body;      /* NULL until parsed */
};

enum wg_ptx_section {
    WG_PTX_DEBUG_INFO,
    WG_PTX_DEBUG_ABBREV,
    WG_PTX_DEBUG_LOC,
    WG_PTX_DEBUG_RANGES,
    WG_PTX_SECTION_COUNT
};

/* One text of a module. Its private names and the numbers of its files mean nothing to another. */
struct wg_ptx_unit {
    const char *name; /* for messages; NULL if the module has no other */
    struct wg_view text;
    uint32_t first_line;
    unsigned target;
    bool is_unfused;    /* its assembler was to keep multiplies apart from adds */
    bool is_for_linker; /* which then places its shared variables: with -rdc, and with -G */

    /* Private to src/ptx. */
    struct wg_map functions_by_name, variables_by_name, files_by_number, string_offsets;
    struct wg_text strings; /* the .debug_str section */
    struct {
        struct wg_view text; /* from its opening brace, without the closing one */
        uint32_t line;
    } sections[WG_PTX_SECTION_COUNT];
};

struct wg_ptx_module {
    struct wg_view text;
    struct wg_ptx_unit *units;
    size_t unit_count;
    /* The highest of its units. */
    unsigned version;   /* 90 for PTX 9.0 */
    unsigned target;    /* 90 for sm_90 */
    char target_suffix; /* 'a', 'f' or 0 */
    bool is_debug;      /* built with -G */
    struct wg_ptx_function **functions;
    size_t function_count;
    struct wg_ptx_variable **variables;
    size_t variable_count;
    /* Set it for bodies that can be printed again. Those with anything unreadable then fail. */
    bool keeps_all;

    /* Private to src/ptx. */
    struct wg_arena arena;
    struct wg_map functions_by_name, variables_by_name, forms_by_spelling;
    size_t function_capacity, variable_capacity;
    uint64_t padding; /* the zeros that initialisers left out, and we filled in */
};

/* The module borrows `text`. A message starts with "line N". */
enum wg_status wg_ptx_parse(struct wg_view text, struct wg_error *err, struct wg_ptx_module **out);

/*
 * The same for units that have their name and text set. The texts follow each other in memory, and
 * each but the last ends in a newline. What none of them defines stays undefined.
 */
enum wg_status wg_ptx_link(const struct wg_ptx_unit *units, size_t count, struct wg_error *err,
                           struct wg_ptx_module **out);
void wg_ptx_module_destroy(struct wg_ptx_module *module);

/* Sets function->body, unless it is set. The function must be defined. */
enum wg_status wg_ptx_parse_body(struct wg_ptx_module *module, struct wg_ptx_function *function,
                                 struct wg_error *err);

/* NULL if there is none. Of private functions with one name, the first; variables are renamed. */
struct wg_ptx_function *wg_ptx_find_function(const struct wg_ptx_module *module,
                                             struct wg_view name);
const struct wg_ptx_variable *wg_ptx_find_variable(const struct wg_ptx_module *module,
                                                   struct wg_view name);

/* What a name means where `unit` uses it: a variable, a function or neither. */
struct wg_ptx_symbol {
    const struct wg_ptx_variable *variable;
    struct wg_ptx_function *function;
};

struct wg_ptx_symbol wg_ptx_resolve(const struct wg_ptx_unit *unit, struct wg_view name);

static inline bool wg_ptx_is_parameter(const struct wg_ptx_function *function,
                                       const struct wg_ptx_variable *variable)
{
    return variable->index < function->parameter_count &&
           variable == &function->parameters[variable->index];
}

/* Where a kernel's parameter lies in the launch's parameter block; parameter_count gives its size.
 */
uint64_t wg_ptx_parameter_offset(const struct wg_ptx_function *kernel, size_t index);
