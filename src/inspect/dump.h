/* A file's machine code, in the very text of NVIDIA's `cuobjdump -sass`. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

struct wg_dump_function {
    struct wg_view name;
    bool is_found;
};

struct wg_dump {
    int descriptor; /* to write to */
    unsigned sm;    /* leave out a fatbin's other images; 0 for none */
    bool wants_all; /* fatbins that the program does not load at its start, too */
    WG_ARRAY(struct wg_dump_function) functions; /* only these, if there are any */

    WG_ARRAY(unsigned) undecoded; /* the architectures met that we have no table for */
    struct wg_text pending;       /* private: output that is not written yet */
};

/* Streams, so a failure may come after some output. WG_NOT_FOUND if there is no GPU code. */
enum wg_status wg_dump_file(struct wg_dump *dump, const char *path, struct wg_error *err);
void wg_dump_clear(struct wg_dump *dump);
