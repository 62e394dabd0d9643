#include "inject/compilers.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Debug information keeps the PTX too, and the compilers warn if they are asked for both. */
static bool keeps_ptx(const char *option)
{
    static const char *const keepers[] = {"-lineinfo", "--generate-line-info", "-G", "-g",
                                          "--device-debug"};
    for (size_t i = 0; option && i < WG_COUNT(keepers); i++)
        if (strcmp(option, keepers[i]) == 0)
            return true;
    return false;
}

int wg_add_line_info(wg_compile_function *original, void *handle, int count,
                     const char *const *options)
{
    bool leaves_alone = count < 0 || (count && !options);
    for (int i = 0; i < count && !leaves_alone; i++)
        leaves_alone = keeps_ptx(options[i]);
    if (leaves_alone)
        return original(handle, count, options);

    const char **longer = wg_alloc((size_t)count + 1, sizeof(const char *));
    for (int i = 0; i < count; i++)
        longer[i] = options[i];
    longer[count] = "-lineinfo";
    int result = original(handle, count + 1, longer);
    free(longer);
    return result;
}
