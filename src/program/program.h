/* The kernels of a file. */
#pragma once

#include "program/kernel.h"

struct wg_program;

/*
 * An executable, library, object, archive, fatbin, cubin or PTX file, read on `threads` threads (0
 * for all cores). A message names the file.
 */
enum wg_status wg_program_open(const char *path, unsigned threads, struct wg_error *err,
                               struct wg_program **out);

/* The same for bytes that were never a file, which it borrows. */
enum wg_status wg_program_read(struct wg_bytes bytes, struct wg_error *err,
                               struct wg_program **out);
void wg_program_close(struct wg_program *program);

const struct wg_gpu_code *wg_program_code(const struct wg_program *program);

/* At least one, in the order of their short names. */
const wg_kernels *wg_program_kernels(const struct wg_program *program);

/* Those whose size a cubin records; once for each container that was compiled from them. */
const wg_source_files *wg_program_sources(const struct wg_program *program);

/* By mangled name; NULL if there is none. */
const struct wg_kernel *wg_program_find_kernel(const struct wg_program *program,
                                               const char *symbol);

/* Of a kernel that was found and its namesakes, the one in a container with these bytes. */
const struct wg_kernel *wg_kernel_in_container(const struct wg_kernel *kernel,
                                               struct wg_bytes container);

/*
 * Whether `-k text` selects the kernel: its short, full or mangled name contains the text. But a
 * whole short name selects its kernel alone, or `foo` could never be had without `foo2`.
 */
bool wg_kernel_matches(const struct wg_program *program, const struct wg_kernel *kernel,
                       const char *text);
