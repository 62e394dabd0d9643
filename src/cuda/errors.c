/* The runtime API: errors. */
#include "cuda/call.h"
#include "cuda/runtime.h"

struct description {
    int code;
    const char *name, *text;
};

static const struct description *describe(int code)
{
    static const struct description unknown = {0, "unrecognized error code",
                                               "unrecognized error code"};
    static const struct description known[] = {
#define ERROR(number, name, text) {number, #name, text},
#include "cuda/errors.def"
#undef ERROR
    };
    for (size_t i = 0; i < WG_COUNT(known); i++)
        if (known[i].code == code)
            return &known[i];
    return &unknown;
}

const char *wg_cuda_get_error_name(int code)
{
    return describe(code)->name;
}

const char *wg_cuda_get_error_string(int code)
{
    return describe(code)->text;
}

int wg_cuda_get_last_error(void)
{
    return wg_call_last_error(true);
}

int wg_cuda_peek_at_last_error(void)
{
    return wg_call_last_error(false);
}
