/* Both APIs: the names and texts of errors, and the runtime's last error. */
#include "cuda/errors.h"

#include "cuda/call.h"
#include "cuda/driver/calls.h"
#include "cuda/runtime.h"

struct wg_api_error wg_error_of_call(int code)
{
    return wg_call_is_driver() ? wg_driver_error(code) : wg_runtime_error(code);
}

const char *wg_cuda_get_error_name(int code)
{
    return wg_runtime_error(code).name;
}

const char *wg_cuda_get_error_string(int code)
{
    return wg_runtime_error(code).text;
}

/* Programs ask in order to learn whether a code is known, so "no" is not reported. */
static int give_text(const char **result, const char *text)
{
    wg_call_name(NULL);
    WG_CUDA_TRY(wg_call_require_result(result));
    *result = text;
    return text ? WG_CUDA_SUCCESS : WG_CUDA_INVALID_VALUE;
}

int wg_cu_get_error_name(int code, const char **name)
{
    return give_text(name, wg_driver_error(code).name);
}

int wg_cu_get_error_string(int code, const char **text)
{
    struct wg_api_error error = wg_driver_error(code);
    return give_text(text, error.name ? error.text : NULL);
}

int wg_cuda_get_last_error(void)
{
    return wg_call_last_error(true);
}

int wg_cuda_peek_at_last_error(void)
{
    return wg_call_last_error(false);
}
