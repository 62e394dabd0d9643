/* A type as one line of text, for another copy of the process, which has its types elsewhere. */
#pragma once

#include "check/debug/types.h"

/* It keeps what a value needs to be shown. References become pointers, whose targets are opaque. */
void wg_member_pack(const struct wg_member *member, struct wg_text *out);

/* False if the text is not from wg_member_pack. */
bool wg_member_unpack(const char *text, struct wg_arena *arena, struct wg_member *out);
