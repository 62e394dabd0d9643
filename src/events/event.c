#include "events/event.h"

static const struct {
    const char *name;
    bool is_error;
} kinds[] = {
#define KIND(id, text, is_error) {text, is_error},
    WG_KINDS(KIND)
#undef KIND
};

const char *wg_kind_name(enum wg_kind kind)
{
    return kinds[kind].name;
}

const char *wg_kind_severity(enum wg_kind kind)
{
    return wg_kind_is_error(kind) ? "error" : "warning";
}

bool wg_kind_is_error(enum wg_kind kind)
{
    return kinds[kind].is_error;
}
