/* Between a predicate's bits and masks, which are -1 or 0 in each lane. The only intrinsics. */
#pragma once

#include "cpu/ops/select.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* `masks` is an array of 32 values of `size` bytes: 4 or 8. */
WG_INLINE uint32_t wg_pack_masks(const void *masks, size_t size)
{
    const uint32_t *narrow = masks;
    const uint64_t *wide = masks;
    uint32_t bits = 0;
#if defined(__AVX512DQ__)
    for (size_t lane = 0; lane < WG_LANES; lane += sizeof(__m512i) / size)
        bits |= (uint32_t)(size == 4 ? _mm512_movepi32_mask(_mm512_loadu_si512(narrow + lane))
                                     : _mm512_movepi64_mask(_mm512_loadu_si512(wide + lane)))
                << lane;
#elif defined(__AVX2__)
    for (size_t lane = 0; lane < WG_LANES; lane += sizeof(__m256i) / size) {
        __m256i some = _mm256_loadu_si256(size == 4 ? (const __m256i *)(narrow + lane)
                                                    : (const __m256i *)(wide + lane));
        bits |= (uint32_t)(size == 4 ? _mm256_movemask_ps(_mm256_castsi256_ps(some))
                                     : _mm256_movemask_pd(_mm256_castsi256_pd(some)))
                << lane;
    }
#else
    WG_ALL_LANES(lane)
        bits |= (size == 4 ? narrow[lane] : (uint32_t)wide[lane]) & wg_lane_bit(lane);
#endif
    return bits;
}

WG_INLINE bool wg_is_zero(wg_vector vector)
{
#if defined(__AVX512F__)
    return !_mm512_test_epi64_mask((__m512i)vector, (__m512i)vector);
#elif defined(__AVX2__)
    return _mm256_testz_si256((__m256i)vector, (__m256i)vector);
#else
    return !(vector[0] | vector[1]);
#endif
}
