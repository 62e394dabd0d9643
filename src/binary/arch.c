#include "binary/arch.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct wg_arch_name wg_arch_name(struct wg_arch arch)
{
    struct wg_arch_name name;
    snprintf(name.text, sizeof name.text, "sm_%u%.1s", arch.sm, &arch.suffix);
    return name;
}

struct wg_arch wg_arch_parse(const char *text, size_t length)
{
    struct wg_arch arch = {0};
    size_t at = strlen("sm_");
    if (length < at || memcmp(text, "sm_", at) != 0)
        return arch;
    for (; at < length && isdigit((unsigned char)text[at]) && arch.sm < 1000; at++)
        arch.sm = 10 * arch.sm + (unsigned)(text[at] - '0');
    if (arch.sm && at < length && (text[at] == 'a' || text[at] == 'f'))
        arch.suffix = text[at];
    return arch;
}
