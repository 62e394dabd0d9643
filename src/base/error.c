#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wg_error_set(struct wg_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void wg_error_prefix(struct wg_error *err, const char *format, ...)
{
    struct wg_error cause = *err;
    /* A long prefix, such as a template's name, must leave room for the cause. */
    char prefix[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    wg_error_set(err, "%s: %s", prefix, cause.message);
}
