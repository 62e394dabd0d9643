/* A cubin: an ELF file of GPU machine code, in ABI 7 (CUDA 12, up to sm_90) or ABI 8. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"
#include "binary/arch.h"
#include "binary/elf.h"
#include "binary/resources.h"

#define WG_PTX_SECTION ".nv_debug_ptx_txt" /* with -rdc, a unit's number follows */

/* What the constant banks hold. */
enum {
    WG_LAUNCH_BANK = 0,    /* a kernel's parameters, and words from the driver */
    WG_VARIABLES_BANK = 3, /* __constant__ variables */
    WG_ADDRESSES_BANK = 4, /* the addresses of other variables, and of functions */
};

struct wg_cubin_symbol {
    const char *name;
    uint32_t section; /* a valid index; 0 if it is not defined here */
    uint64_t value, size;
    bool is_function, is_kernel, is_local;
    struct wg_resources resources; /* of a kernel */
};

struct wg_cubin {
    struct wg_elf elf;
    struct wg_arch arch;
    unsigned virtual_sm; /* of the PTX that it was compiled from */
    bool is_linked;      /* by nvlink, from the units of an -rdc build */
    struct wg_cubin_symbol *symbols;
    size_t symbol_count;
    struct wg_bytes *info_by_code; /* for each section of code, its .nv.info.<function> */
    struct wg_map info_by_name, kernels_by_name; /* to those sections, and to symbols */
};

/* Borrows `bytes`. */
enum wg_status wg_cubin_open(struct wg_bytes bytes, struct wg_error *err, struct wg_cubin **out);
void wg_cubin_close(struct wg_cubin *cubin);

/* NULL if there is none. */
const struct wg_cubin_symbol *wg_cubin_find_kernel(const struct wg_cubin *cubin, const char *name);

struct wg_cubin_parameter {
    uint32_t ordinal;
    uint32_t offset, size; /* in constant bank 0 */
};

typedef WG_ARRAY(struct wg_cubin_parameter) wg_cubin_parameters;

/* Fills an empty array with a kernel's parameters, in their order; with none if in any doubt. */
void wg_cubin_read_parameters(const struct wg_cubin *cubin, const char *kernel,
                              wg_cubin_parameters *out);

/* One way that a branch through a register may go, as offsets in the code's section. */
struct wg_cubin_jump {
    uint32_t from, to;
};

typedef WG_ARRAY(struct wg_cubin_jump) wg_cubin_jumps;

/* Adds those of the section that `function` starts, each branch's in the order of its table. */
void wg_cubin_read_jumps(const struct wg_cubin *cubin, const char *function, wg_cubin_jumps *out);

typedef WG_ARRAY(uint32_t) wg_cubin_offsets;

/* Fills an empty array with where a section of code spills or refills a register, in order. */
void wg_cubin_read_spills(const struct wg_cubin *cubin, uint32_t section, wg_cubin_offsets *out);

/*
 * Adds the copy of its PTX that -lineinfo and -G leave in a cubin, in which comments, .loc and
 * .file are blank lines. False if there is none, or if the cubin was linked and so has one for each
 * unit.
 */
bool wg_cubin_ptx(const struct wg_cubin *cubin, struct wg_text *out);

/* The same for one unit's section. */
void wg_cubin_add_ptx(const struct wg_section *section, struct wg_text *out);
