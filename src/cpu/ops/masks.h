/* Between sets of lanes, a bit each, and vectors. The only intrinsics. */
#pragma once

#include "cpu/ops/select.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h> /* far quicker to compile */
#endif

typedef uint32_t wg_words __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));
typedef uint64_t wg_longs __attribute__((vector_size(WG_VECTOR_SIZE), aligned(4)));

enum {
    WG_VECTOR_WORDS = WG_VECTOR_SIZE / sizeof(uint32_t),
};

/* A bit for each element, all of whose bits are the same. */
WG_INLINE uint32_t wg_bits_of(wg_vector masks, size_t size)
{
#if defined(__AVX512DQ__)
    return size == 4 ? _mm512_movepi32_mask((__m512i)masks) : _mm512_movepi64_mask((__m512i)masks);
#elif defined(__AVX2__)
    return (uint32_t)(size == 4 ? _mm256_movemask_ps((__m256)masks)
                                : _mm256_movemask_pd((__m256d)masks));
#elif defined(__SSE2__)
    return (uint32_t)(size == 4 ? _mm_movemask_ps((__m128)masks) : _mm_movemask_pd((__m128d)masks));
#else
    uint32_t bits = 0;
    for (size_t i = 0; i < WG_VECTOR_SIZE / size; i++)
        bits |= (((wg_words)masks)[i * size / sizeof bits] & 1) << i;
    return bits;
#endif
}

/* `masks` is an array of 32 values of `size` bytes, 4 or 8, that are -1 or 0. */
WG_INLINE uint32_t wg_pack_masks(const void *masks, size_t size)
{
    uint32_t bits = 0;
    WG_ALL_VECTORS(i, size)
        bits |= wg_bits_of(((const wg_vector *)masks)[i], size) << i * WG_VECTOR_SIZE / size;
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

WG_INLINE uint32_t wg_are_equal(wg_words a, wg_words b)
{
#ifdef __AVX512F__
    return _mm512_cmpeq_epu32_mask((__m512i)a, (__m512i)b);
#else
    return wg_bits_of((wg_vector)(a == b), sizeof(uint32_t));
#endif
}

WG_INLINE uint32_t wg_are_at_least(wg_words words, uint32_t least)
{
#ifdef __AVX512F__
    return _mm512_cmpge_epu32_mask((__m512i)words, _mm512_set1_epi32((int)least));
#else
    return wg_bits_of((wg_vector)(words >= least), sizeof(uint32_t));
#endif
}

WG_INLINE wg_words wg_greater_words(wg_words a, wg_words b)
{
#if defined(__AVX512F__)
    return (wg_words)_mm512_max_epu32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (wg_words)_mm256_max_epu32((__m256i)a, (__m256i)b);
#else
    return a ^ ((a ^ b) & (wg_words)(a < b));
#endif
}

/* Of an array of 32 floats. */
WG_INLINE bool wg_has_nan(const float *values)
{
#if defined(__AVX512F__)
    return _mm512_cmpunord_ps_mask(_mm512_loadu_ps(values), _mm512_loadu_ps(values + 16));
#elif defined(__AVX2__)
    __m256 low = _mm256_cmp_ps(_mm256_loadu_ps(values), _mm256_loadu_ps(values + 8), _CMP_UNORD_Q);
    __m256 high =
        _mm256_cmp_ps(_mm256_loadu_ps(values + 16), _mm256_loadu_ps(values + 24), _CMP_UNORD_Q);
    return _mm256_movemask_ps(_mm256_or_ps(low, high));
#else
    const wg_words *bits = (const wg_words *)values;
    const uint32_t infinity = 0x7f800000;
    wg_vector any = {0};
    WG_ALL_VECTORS(i, sizeof *values)
        any |= (wg_vector)((bits[i] & INT32_MAX) > infinity);
    return !wg_is_zero(any);
#endif
}

/* Writes only the words that have a bit, since other threads may be writing the rest. */
WG_INLINE void wg_store_some(void *to, wg_words words, uint32_t bits)
{
#ifdef __AVX512F__
    _mm512_mask_storeu_epi32(to, (__mmask16)bits, (__m512i)words);
#else
    const uint32_t all = (1 << WG_VECTOR_WORDS) - 1;
    if (WG_LIKELY((bits & all) == all)) {
        *(wg_words *)to = words;
        return;
    }
#ifdef __AVX2__
    const wg_words to_signs = {31, 30, 29, 28, 27, 26, 25, 24};
    if (bits & all)
        _mm256_maskstore_epi32(to, (__m256i)(((wg_words){0} + bits) << to_signs), (__m256i)words);
#else
    WG_EACH_LANE(i, bits & all)
        memcpy((uint32_t *)to + i, (const uint32_t *)&words + i, sizeof(uint32_t));
#endif
#endif
}
