/* Lines from the user, with editing and a history if they come from a terminal. */
#pragma once

#include "base/text.h"

/* Replaces the text, without the line's ending. False at the end of input, and after a signal. */
bool wg_prompt_read(const char *prompt, struct wg_text *line);
