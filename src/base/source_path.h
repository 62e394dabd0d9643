/* From the path that a compiler recorded for a source file to where that file is here. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

/* Adds the inside of a PTX string, in which compilers write bytes beyond ASCII as \NNN. */
void wg_source_path_unescape(struct wg_text *out, struct wg_view text);

/*
 * Notes, from OLD=NEW, that a folder or file has moved. That holds for the whole process, so it is
 * to be called before any file is read or thread started.
 */
enum wg_status wg_source_path_add_move(const char *move, struct wg_error *err);

/* Pass the moves on through the environment, to the debugger's half in the program. */
void wg_source_path_export_moves(void);
void wg_source_path_import_moves(void);

/* By the move with the longest OLD that fits. With none it is `path` itself, which may be NULL. */
const char *wg_source_path_now(struct wg_arena *arena, const char *path);
