/* The page of `show -o page.html`. model.js says what its data looks like. */
#pragma once

#include "inspect/page/sources.h"
#include "inspect/show.h"

/* Adds to a kernel's entry in the index, and to its block, which has no source yet. */
typedef void wg_page_overlay(void *context, const struct wg_shown_kernel *kernel,
                             struct wg_page_sources *sources, json_t *entry, json_t *block);

/* Zero is the empty page. */
struct wg_page {
    json_t *index;
    struct wg_text blocks;
    wg_page_overlay *overlay; /* or NULL */
    void *overlay_context;
};

json_t *wg_page_index(struct wg_page *page);

/* The row that shows a line of the kernel's PTX, or -1. */
long wg_page_ptx_row(const struct wg_shown_kernel *kernel, uint32_t line);

/* A wg_kernel_viewer, whose context is the page. It keeps nothing of the kernel's. */
enum wg_status wg_page_add_kernel(const struct wg_question *question,
                                  const struct wg_shown_kernel *kernel, struct wg_error *err,
                                  struct wg_answer *answer);

enum wg_status wg_page_write(struct wg_page *page, struct wg_error *err, struct wg_text *out);
void wg_page_clear(struct wg_page *page);
