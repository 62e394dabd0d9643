#include "device/limits.h"

#include "device/launch.h"

#include <inttypes.h>

static enum wg_status check_extent(const char *noun, const uint32_t extent[3],
                                   const uint32_t limits[3], struct wg_error *err)
{
    for (int i = 0; i < 3; i++) {
        if (extent[i] == 0)
            return wg_fail(err, WG_USAGE, "a %s of %u x %u x %u is empty", noun, extent[0],
                           extent[1], extent[2]);
        if (extent[i] > limits[i])
            return wg_fail(err, WG_USAGE,
                           "a %s of %u x %u x %u is too large; the limit in %c is %u", noun,
                           extent[0], extent[1], extent[2], "xyz"[i], limits[i]);
    }
    return WG_OK;
}

enum wg_status wg_check_grid(const uint32_t grid[3], struct wg_error *err)
{
    return check_extent("grid", grid, (const uint32_t[]){INT32_MAX, 65535, 65535}, err);
}

enum wg_status wg_check_block(const uint32_t block[3], struct wg_error *err)
{
    WG_TRY(check_extent("block", block, (const uint32_t[]){1024, 1024, 64}, err));
    if (wg_volume(block) > WG_GPU_THREADS_PER_BLOCK)
        return wg_fail(err, WG_USAGE,
                       "a block of %u x %u x %u is %" PRIu64 " threads; the limit is %d", block[0],
                       block[1], block[2], wg_volume(block), WG_GPU_THREADS_PER_BLOCK);
    return WG_OK;
}

enum wg_status wg_check_shared(const struct wg_gpu *gpu, uint64_t fixed, uint64_t dynamic,
                               uint64_t limit, struct wg_error *err)
{
    uint64_t most = gpu->shared_per_block_optin;
    if (dynamic <= limit)
        return WG_OK;
    if (dynamic > most || fixed + dynamic > most)
        return wg_fail(err, WG_USAGE,
                       "asks for %" PRIu64 " bytes of dynamic shared memory, beside %" PRIu64
                       " static; sm_%u allows a block %" PRIu64 " in all",
                       dynamic, fixed, gpu->sm, most);
    return wg_fail(err, WG_USAGE,
                   "asks for %" PRIu64 " bytes of dynamic shared memory; the kernel's limit is "
                   "%" PRIu64 " until cudaFuncSetAttribute raises "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize",
                   dynamic, limit);
}
