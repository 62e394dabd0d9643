#include "gpu/driver.h"

#include <string.h>

struct wg_driver wg_cu;

void wg_driver_learn(const char *name, wg_function *function)
{
    static const struct {
        const char *name;
        size_t offset;
    } rows[] = {
#define DRIVER(ours, its, ...) {#its, offsetof(struct wg_driver, ours)},
#include "gpu/driver.def"
#undef DRIVER
    };
    for (size_t i = 0; i < WG_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            memcpy((char *)&wg_cu + rows[i].offset, &function, sizeof function);
}

int wg_driver_attribute(int device, int attribute)
{
    int value;
    return wg_cu.device_attribute(&value, attribute, device) ? -1 : value;
}

const struct wg_gpu *wg_driver_gpu(int device)
{
    return wg_gpu_find((unsigned)(10 * wg_driver_attribute(device, WG_DEVICE_MAJOR) +
                                  wg_driver_attribute(device, WG_DEVICE_MINOR)));
}

void *wg_driver_context(void)
{
    void *context;
    return wg_cu.context_current(&context) ? NULL : context;
}

bool wg_driver_is_capturing(void *stream)
{
    int status = 0;
    return wg_cu.stream_is_capturing(stream, &status) || status;
}
