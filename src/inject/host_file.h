/*
 * The symbols of an executable or shared library. This runs in every process of a run, before any
 * library's constructors, so it touches as few of the file's pages as it can.
 */
#pragma once

#include "base/common.h"

#include <elf.h>

struct wg_host_symbols {
    const Elf64_Sym *items;
    size_t count;
    struct wg_bytes names; /* empty, or ends in a NUL */
};

/* What the file lacks, or has only in a damaged form, is empty. */
struct wg_host_file {
    struct wg_bytes bytes;
    struct wg_bytes program_headers;
    struct wg_host_symbols symbols, dynamic_symbols;
    const char *soname;
};

/* False unless it is a 64-bit ELF file that can be read. */
bool wg_host_file_open(const char *path, struct wg_host_file *out);
void wg_host_file_close(struct wg_host_file *file);

/* The name of symbol `index` if it is a function that the file defines; else NULL. */
const char *wg_host_function_name(const struct wg_host_symbols *symbols, size_t index);
