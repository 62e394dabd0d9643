/* The kernels of a file, and the images that hold them. */
#pragma once

#include "base/error.h"
#include "binary/arch.h"
#include "binary/resources.h"

struct wg_kernel {
    const char *symbol;     /* mangled */
    const char *name;       /* demangled */
    const char *short_name; /* unique in the file */
};

struct wg_program;

/* An executable, library, object, archive, fatbin, cubin or PTX file. A message names the file. */
enum wg_status wg_program_open(const char *path, struct wg_error *err, struct wg_program **out);

/* The same for bytes that were never a file, which it borrows. */
enum wg_status wg_program_read(struct wg_bytes bytes, struct wg_error *err,
                               struct wg_program **out);
void wg_program_close(struct wg_program *program);

/* By mangled name; NULL if there is none. */
const struct wg_kernel *wg_program_find_kernel(const struct wg_program *program,
                                               const char *symbol);

/* Whether `-k text` selects the kernel: its short, full or mangled name contains the text. */
bool wg_kernel_matches(const struct wg_program *program, const struct wg_kernel *kernel,
                       const char *text);
