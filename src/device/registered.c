#include "device/registered.h"

#include "binary/container.h"
#include "binary/link.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

char *wg_object_at(const void *address)
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP))
        return NULL;
    return realpath(*map->l_name ? map->l_name : "/proc/self/exe", NULL);
}

const struct wg_fatbin_wrapper *wg_fatbin_wrapper_at(const void *code)
{
    const uint32_t magic = 0x466243b1;
    /* strncmp, since it may be a text that is shorter than the number. */
    return strncmp(code, (const char *)&magic, sizeof magic) == 0 ? code : NULL;
}

struct wg_bytes wg_link_registered(const void *product, const void *const *containers)
{
    wg_link_units units = {0};
    for (; *containers; containers++)
        WG_PUSH(&units, (struct wg_link_unit){.container = wg_container_at(*containers)});
    struct wg_bytes link = wg_link_create(wg_container_at(product), units.items, units.count);
    free(units.items);
    return link;
}
