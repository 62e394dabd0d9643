/*
 * Places and stacks in the text of a report. `lead` is the frame that the entry began with, whose
 * file needs no path again; or NULL.
 */
#pragma once

#include "report/printer.h"
#include "report/report.h"

/* "a.cu:9"; without lines, "main (app+0x8cbb)". */
void wg_put_place(struct wg_printer *printer, const struct wg_frame *frame,
                  const struct wg_frame *lead);

/* " at a.cu:9, from a.cu:31"; the second begins with the role, such as "launched". */
void wg_put_stack(struct wg_printer *printer, struct wg_stack stack, const struct wg_frame *lead);
void wg_put_related(struct wg_printer *printer, enum wg_role role, struct wg_stack stack,
                    const struct wg_frame *lead);

/* The "-->" that leads to an entry's place. */
void wg_print_arrow(struct wg_printer *printer);

/* False if the source is not at hand. */
bool wg_print_source(struct wg_printer *printer, const struct wg_frame *frame);

/* The place, its source and its callers. Returns the frame that it led with, or NULL. */
const struct wg_frame *wg_print_stack(struct wg_printer *printer, struct wg_stack stack);
