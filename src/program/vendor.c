#include "program/vendor.h"

#include "base/text.h"

bool wg_object_is_closed_library(const char *path)
{
    static const char *const names[] = {
        "libcublas",   "libcudnn",   "libcufft",   "libcurand", "libcusolver", "libcusparse",
        "libcutensor", "libcufile",  "libnccl",    "libnpp",    "libnvjpeg",   "libnvinfer",
        "libnvshmem",  "libnvcuvid", "libnvoptix", "libcudss",
    };
    const char *slash = path ? strrchr(path, '/') : NULL;
    for (size_t i = 0; slash && i < WG_COUNT(names); i++)
        if (wg_starts_with(slash + 1, names[i]))
            return true;
    return false;
}
