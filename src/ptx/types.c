#include "ptx/types.h"

static const struct {
    const char *text;
    unsigned bits;
    enum wg_ptx_class class;
} types[WG_PTX_TYPE_COUNT] = {[WG_PTX_NO_TYPE] = {"", 0, WG_PTX_BITS},
#define TYPE(id, text, bits, class) [WG_PTX_##id] = {text, bits, WG_PTX_##class},
                              WG_PTX_TYPES(TYPE)
#undef TYPE
};

static const char *const spaces[] = {
    [WG_PTX_GENERIC] = "",    [WG_PTX_GLOBAL] = "global", [WG_PTX_SHARED] = "shared",
    [WG_PTX_LOCAL] = "local", [WG_PTX_CONST] = "const",   [WG_PTX_PARAM] = "param",
};

enum wg_ptx_type wg_ptx_type_named(struct wg_view name)
{
    for (enum wg_ptx_type type = 0; type < WG_PTX_TYPE_COUNT; type++)
        if (wg_view_is(name, types[type].text))
            return type;
    return WG_PTX_NO_TYPE;
}

enum wg_ptx_space wg_ptx_space_named(struct wg_view name)
{
    /* shared::cta and param::entry are spaces too. */
    const char *colon = memchr(name.data, ':', name.length);
    if (colon)
        name.length = (size_t)(colon - name.data);
    for (enum wg_ptx_space space = WG_PTX_GLOBAL; space < WG_COUNT(spaces); space++)
        if (wg_view_is(name, spaces[space]))
            return space;
    return WG_PTX_GENERIC;
}

const char *wg_ptx_space_text(enum wg_ptx_space space)
{
    return spaces[space];
}

const char *wg_ptx_type_text(enum wg_ptx_type type)
{
    return types[type].text;
}

unsigned wg_ptx_type_bits(enum wg_ptx_type type)
{
    return types[type].bits;
}

enum wg_ptx_class wg_ptx_type_class(enum wg_ptx_type type)
{
    return types[type].class;
}
