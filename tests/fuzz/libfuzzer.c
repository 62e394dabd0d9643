/* libFuzzer's way into the target that CHOSEN_TARGET names. */
#include "fuzz.h"

#ifdef CHOSEN_TARGET /* clang-tidy reads this file without it */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CHOSEN_TARGET((struct wg_bytes){data, size});
    return 0;
}
#endif
