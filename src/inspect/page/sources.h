/*
 * The source that one kernel came from. Its stacks of inlined calls share their outer frames, so
 * they are kept as a tree, and an instruction needs only the number of its innermost frame.
 */
#pragma once

#include "inspect/layout.h"

enum {
    WG_NO_FRAME = -1
};

/* Set the glossary and leave the rest zero. It borrows the stacks' strings. */
struct wg_page_sources {
    struct wg_glossary *glossary;
    WG_ARRAY(struct wg_page_frame *) frames;
    WG_ARRAY(struct wg_page_file *) files;
    size_t resolved_count; /* of files that are known by their real paths too */
    struct wg_map frames_by_content, frames_by_address, files_by_path;
    struct wg_arena arena;
};

/* The number of the stack's innermost frame that has a line, or WG_NO_FRAME. */
long wg_page_sources_add(struct wg_page_sources *sources, struct wg_source_stack stack);

/* The number of the file that has this path, or whose path resolves to it; -1 if there is none. */
long wg_page_sources_find(struct wg_page_sources *sources, const char *path);

/* Has a line shown whether or not any code is of it. Returns its file's number. */
long wg_page_sources_add_line(struct wg_page_sources *sources, const char *path, uint32_t line);

/* Sets "frames", and "files" with the lines that are used and a few around them. */
void wg_page_sources_write(struct wg_page_sources *sources, struct wg_answer *answer,
                           json_t *kernel);
void wg_page_sources_clear(struct wg_page_sources *sources);

/* A new string, in which control characters and bytes that are not UTF-8 are spelled \xNN. */
json_t *wg_page_string(struct wg_view text);
