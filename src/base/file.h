/* Reading whole files. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Maps a regular file read-only; an empty one gives no bytes. The message says the cause and
 * leaves naming the file to the caller.
 */
enum wg_status wg_file_map(const char *path, struct wg_error *err, struct wg_bytes *out);
void wg_file_unmap(struct wg_bytes bytes);

/* What Windows editors put first. */
#define WG_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A text file without that. */
struct wg_bytes wg_file_text(struct wg_bytes file);

/* Adds a source file with its lines as compilers count them: a CR alone becomes a newline. */
bool wg_file_read_source(const char *path, struct wg_text *out);

/*
 * Gives back the memory that reading `part` of a mapped file took. It can still be read, also by
 * other threads meanwhile. Does nothing unless the part lies within the file.
 */
void wg_file_release(struct wg_bytes file, struct wg_bytes part);
