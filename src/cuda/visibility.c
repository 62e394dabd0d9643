#include "cuda/visibility.h"

#include "base/text.h"
#include "cuda/abi.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic int error;

/* Any beginning of it will do. */
static bool names_our_uuid(const char *text)
{
    char digits[2 * sizeof WG_DEVICE_UUID + 1];
    for (size_t i = 0; i < sizeof WG_DEVICE_UUID; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)WG_DEVICE_UUID[i]);
    const char *next = digits;
    for (; *text && *text != ','; text++)
        if (*text != '-' && *text != *next++)
            return false;
    return next != digits;
}

static bool is_zero(const char *text)
{
    char *end;
    return strtol(text, &end, 10) == 0 && end != text;
}

/* The list ends at its first entry that names no device, so only the first two count. */
static void read_variable(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (!list)
        return;
    const char *comma = strchr(list, ',');
    if (is_zero(list) && comma && is_zero(comma + 1))
        error = WG_CUDA_INVALID_DEVICE;
    else if (!is_zero(list) &&
             !(wg_starts_with(list, "GPU-") && names_our_uuid(list + strlen("GPU-"))))
        error = WG_CUDA_NO_DEVICE;
}

int wg_visibility_error(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_variable);
    return error;
}

int wg_visibility_known_error(void)
{
    return error;
}
