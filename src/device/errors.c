#include "device/errors.h"

struct description {
    int code;
    const char *name, *text;
};

/* Each list ends with what is said of an unknown code. */
#define ERROR(number, name, text) {number, #name, text},
static const struct description runtime_errors[] = {
#include "device/runtime_errors.def"
    {-1, "unrecognized error code", "unrecognized error code"},
};

static const struct description driver_errors[] = {
#include "device/driver_errors.def"
    {-1, NULL, NULL},
};
#undef ERROR

static const struct description *describe(const struct description *list, int code)
{
    while (list->code != code && list->code >= 0)
        list++;
    return list;
}

struct wg_api_error wg_runtime_error(int code)
{
    const struct description *error = describe(runtime_errors, code);
    return (struct wg_api_error){code, error->name, error->text};
}

struct wg_api_error wg_driver_error(int code)
{
    const struct description *own = describe(driver_errors, code);
    return (struct wg_api_error){code, own->name,
                                 own->text ? own->text : wg_runtime_error(code).text};
}
