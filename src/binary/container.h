/* A container is what a program hands to CUDA as one module: a fatbin, a bare cubin or PTX text. */
#pragma once

#include "binary/image.h"

/* Whether the first thing in it, after comments, is a .version directive. */
bool wg_is_ptx(struct wg_bytes bytes);

/* Adds its images, which borrow the container. */
enum wg_status wg_container_images(struct wg_bytes container, struct wg_error *err, wg_images *out);

/* The container that starts at `start`, which is trusted: a fatbin, an ELF file or a C string. */
struct wg_bytes wg_container_at(const void *start);
