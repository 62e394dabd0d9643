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
