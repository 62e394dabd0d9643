/*
 * Whether a source file is still the one that was compiled. A cubin records each source's size. A
 * copy or a checkout gives a file a new time, so that is asked only where no size is known.
 *
 * What is noted holds for the whole process, and must not be added to while threads read it.
 */
#pragma once

#include "program/program.h"

enum wg_source_age {
    WG_SOURCE_AS_BUILT, /* as far as is known */
    WG_SOURCE_NEWER,    /* than what was built from it */
    WG_SOURCE_CHANGED,  /* it has another size than one of the builds saw */
};

void wg_source_note_size(const char *source, uint64_t size);
void wg_source_note_time(const char *source, const char *built_file);

/* Both, for all that a program tells. `path` is NULL if it was never a file. */
void wg_source_note_program(const struct wg_program *program, const char *path);

void wg_source_forget_builds(void);

enum wg_source_age wg_source_age(const char *source);

/* The size that it was compiled with, or else the size that it has; 0 if neither is known. */
uint64_t wg_source_built_size(const char *source);

/* What to say of the file, after its name; NULL if nothing. */
const char *wg_source_caveat(const char *source);
