/* The members of a static library, thin or not. */
#pragma once

#include "base/error.h"
#include "base/reader.h"
#include "base/text.h"

struct wg_archive {
    struct wg_reader reader;
    struct wg_bytes long_names;
    bool is_thin; /* its members are other files, named relative to it */
};

struct wg_archive_member {
    struct wg_view name;
    struct wg_bytes bytes; /* none in a thin archive */
};

/* False if the bytes are no archive. */
bool wg_archive_open(struct wg_bytes bytes, struct wg_archive *out);

/* WG_NOT_FOUND after the last member. */
enum wg_status wg_archive_next(struct wg_archive *archive, struct wg_error *err,
                               struct wg_archive_member *out);
