#include "check/debug/naming.h"

#include "base/text.h"
#include "device/registered.h"

#include <dlfcn.h>
#include <stdlib.h>

const struct wg_namer *wg_namer;

enum wg_status wg_namer_load(struct wg_error *err)
{
    char *own_path = wg_object_at((const void *)(uintptr_t)wg_namer_load);
    const char *slash = own_path ? strrchr(own_path, '/') : NULL;
    struct wg_text path = {0};
    if (slash)
        wg_text_append(&path, own_path, (size_t)(slash + 1 - own_path));
    wg_text_add(&path, "libwarpglass-naming.so");
    void *library = dlopen(path.data, RTLD_NOW);
    wg_namer = library ? dlsym(library, "warpglass_namer") : NULL;
    wg_text_clear(&path);
    free(own_path);
    return wg_namer ? WG_OK : wg_fail(err, WG_SYSTEM, "%s", dlerror());
}

const char *wg_name_in_source(struct wg_arena *arena, const char *name)
{
    if (!wg_namer || !wg_starts_with(name, "_Z"))
        return name;
    const char *start = wg_namer->full(arena, name);
    bool is_in_unwritable_scope = false;
    int depth = 0;
    for (const char *at = start; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        is_in_unwritable_scope |= !depth && *at == ')';
        if (!depth && is_in_unwritable_scope && wg_starts_with(at, "::")) {
            start = at + strlen("::");
            is_in_unwritable_scope = false;
        }
    }
    return start;
}
