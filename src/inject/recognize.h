/* Which functions of a file are entry points of CUDA, and of which API. */
#pragma once

#include "inject/host_file.h"
#include "inject/inject.h"

/* It borrows from the file. */
struct wg_entry_points {
    enum wg_api api;
    const struct wg_host_symbols *symbols;
    uint64_t start, end; /* the ELF addresses that they lie between */
};

/* False if the file has none that can be redirected. */
bool wg_entry_points_find(const struct wg_host_file *file, struct wg_entry_points *out);

/* The name of symbol `index` if it is one of them; else NULL. */
const char *wg_entry_point_name(const struct wg_entry_points *points, size_t index);
