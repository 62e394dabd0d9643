/* Telling the user's own code from the toolkit's and the system's. */
#pragma once

#include "base/common.h"

/* `patterns` are a shell's, and end with NULL. A star also matches slashes. `text` may be NULL. */
bool wg_matches_any(const char *text, const char *const *patterns);

/* A header of the CUDA toolkit, Thrust, CUB, libcu++ or the system, wherever it is installed. */
bool wg_source_is_library(const char *path);

/* These may have lines, in sources that look like the user's. `path` may be NULL. */
bool wg_object_is_language_runtime(const char *path);
