/* Code as a program hands it to CUDA. */
#pragma once

#include "base/common.h"

/* The file that is mapped at the address, which the caller frees; or NULL. */
char *wg_object_at(const void *address);

/* What nvcc registers for a file. That of linked code, version 2, also has its units. */
struct wg_fatbin_wrapper {
    uint32_t magic, version;
    const void *container;
    const void *const *units; /* ends with NULL */
};

/* NULL unless the code that a program loads is one. */
const struct wg_fatbin_wrapper *wg_fatbin_wrapper_at(const void *code);

/* A link of the product and its units. The caller frees its data. */
struct wg_bytes wg_link_registered(const void *product, const void *const *containers);
