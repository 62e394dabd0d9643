#include "cpu/isa.h"

#include <stdlib.h>

#define DECLARE(isa)                                \
    extern wg_selector *const wg_selectors_##isa[]; \
    wg_locator wg_locate_##isa;                     \
    wg_quickener wg_quicken_##isa

#define ISA(isa, size) \
    ((struct wg_isa){#isa, wg_selectors_##isa, wg_locate_##isa, wg_quicken_##isa, size})

DECLARE(baseline);
DECLARE(avx2);
DECLARE(avx512);

size_t wg_isa_list(struct wg_isa out[3])
{
    size_t count = 0;
#ifdef WG_WIDE_VECTORS
    /* We may be called before the constructor that would do this. */
    __builtin_cpu_init();
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    if (has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        out[count++] = ISA(avx512, 64);
    if (has_avx2)
        out[count++] = ISA(avx2, 32);
#endif
    out[count++] = ISA(baseline, 0);
    return count;
}

struct wg_isa wg_isa_choose(void)
{
    struct wg_isa isas[3];
    size_t count = wg_isa_list(isas);
    const char *wanted = getenv("WARPGLASS_VECTORS");
    for (size_t i = 0; wanted && i < count; i++)
        if (strcmp(isas[i].name, wanted) == 0)
            return isas[i];
    return isas[0];
}
