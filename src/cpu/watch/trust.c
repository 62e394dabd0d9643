#include "cpu/watch/trust.h"

#include "base/text.h"

#include <string.h>

struct wg_trust wg_trust_of(const char *kernel_symbol)
{
    bool is_library =
        wg_starts_with(kernel_symbol, "_ZN3cub") || wg_starts_with(kernel_symbol, "_ZN6thrust");
    /* The flags are a parameter of this type, or of one whose name ends so. */
    bool looks_back = strstr(kernel_symbol, "ScanTileState") != NULL;
    return (struct wg_trust){is_library, is_library && looks_back};
}
