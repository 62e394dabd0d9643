/* All of libwarpglass-naming.so. */
#include "check/debug/naming.h"
#include "program/names.h"

__attribute__((visibility("default")))
const struct wg_namer warpglass_namer = {wg_name_brief, wg_name_full, wg_demangle_terms};
