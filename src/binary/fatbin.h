/* nvcc's container of images: a 16-byte header, then entries that each have a header and a payload.
 */
#pragma once

#include "binary/image.h"

/* The magic number, version and header size. */
#define WG_FATBIN_SIGNATURE "\x50\xed\x55\xba\x01\x00\x10\x00"

enum {
    WG_FATBIN_SIGNATURE_SIZE = sizeof WG_FATBIN_SIGNATURE - 1,
    WG_FATBIN_HEADER_SIZE = 16,
};

bool wg_is_fatbin(struct wg_bytes bytes);

/* The fatbin that `bytes` starts with, without what follows it. */
enum wg_status wg_fatbin_delimit(struct wg_bytes bytes, struct wg_error *err, struct wg_bytes *out);

/* Adds its images, still packed, leaving out kinds that we do not know. */
enum wg_status wg_fatbin_images(struct wg_bytes bytes, struct wg_error *err, wg_images *out);
