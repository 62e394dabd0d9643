#include "program/compatibility.h"
#include "program/loadable.h"

#include "unit.h"

static void gpus_are_found_by_what_people_call_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        unsigned sm; /* 0: unknown */
    } cases[] = {
        {"sm_86", 86},
        {"SM_86", 86},
        {"sm86", 86},
        {"8.6", 86},
        {"compute_90a", 90},
        {"12.0", 120},
        {"h100", 90},
        {"RTX 4090", 89},
        {"rtx 4090", 89},
        {"5090", 120},
        {"GeForce 1080 Ti", 61},
        {"6000 Ada", 89},
        {"5000", 0},
        {"7.50", 0},
        {"sm_980", 0},
        {"a10", 86},
        {"A100 80GB", 80},
        {"L40S", 89},
        {"rtx 3080 ti", 86},
        {"gh200", 90},
        {"sm_99", 0},
        {"sm_", 0},
        {"sm_90x", 0},
        {"h1000", 0},
        {"radeon", 0},
        {"", 0},
        {"RTX 4000", 0},
        {"RTX 5000", 0},
        {"RTX 5000 Ada Generation", 89},
        {"Quadro RTX 5000", 75},
        {"Jetson AGX Orin", 87},
        {"Jetson Orin Nano", 87},
    };
    struct wg_error err;
    const struct wg_gpu *gpu;
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        assert_int_equal(wg_gpu_parse(cases[i].text, &err, &gpu), cases[i].sm ? WG_OK : WG_USAGE);
        assert_ptr_equal(gpu, wg_gpu_find(cases[i].sm));
    }
    for (size_t i = 0; i < wg_gpu_count; i++) {
        assert_int_equal(wg_gpu_parse(wg_gpus[i].name, &err, &gpu), WG_OK);
        assert_string_equal(gpu->name, wg_gpus[i].name);
    }
}

static unsigned rank(unsigned gpu, enum wg_image_kind kind, const char *arch)
{
    return wg_image_rank(wg_gpu_find(gpu), kind, wg_arch_parse(arch, strlen(arch)));
}

/* From the programming guide's sections on binary, PTX and feature-set compatibility. */
static void images_load_as_documented(void **state)
{
    (void)state;
    static const struct {
        const char *arch;
        unsigned gpu;
        bool as_cubin, as_ptx;
    } cases[] = {
        {"sm_80", 86, true, true},      {"sm_86", 80, false, false},
        {"sm_80", 90, false, true},     {"sm_90a", 90, true, true},
        {"sm_90a", 100, false, false},  {"sm_100a", 103, false, false},
        {"sm_100f", 103, true, true},   {"sm_100f", 120, false, false},
        {"sm_103f", 100, false, false}, {"sm_120f", 121, true, true},
        {"sm_80", 87, false, true},     {"sm_87", 89, false, true},
        {"sm_87", 87, true, true},      {"sm_100f", 101, false, false},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        assert_int_equal(rank(cases[i].gpu, WG_IMAGE_CUBIN, cases[i].arch) > 0, cases[i].as_cubin);
        assert_int_equal(rank(cases[i].gpu, WG_IMAGE_PTX, cases[i].arch) > 0, cases[i].as_ptx);
    }
    assert_true(rank(89, WG_IMAGE_CUBIN, "sm_80") > rank(89, WG_IMAGE_PTX, "sm_89"));
    assert_true(rank(89, WG_IMAGE_CUBIN, "sm_86") > rank(89, WG_IMAGE_CUBIN, "sm_80"));
    assert_true(rank(90, WG_IMAGE_CUBIN, "sm_90a") > rank(90, WG_IMAGE_CUBIN, "sm_90"));
}

/* A fatbin of PTX images, each of which is just its own number. `sms` ends with 0. */
static struct wg_bytes make_fatbin(const uint32_t *sms, struct wg_text *out)
{
    enum {
        ENTRY_HEADER = 64,
        PAYLOAD = 8
    };
    uint32_t header[4] = {0xba55ed50, 0x100001};
    for (const uint32_t *sm = sms; *sm; sm++)
        header[2] += ENTRY_HEADER + PAYLOAD;
    wg_text_append(out, header, sizeof header);
    for (const uint32_t *sm = sms; *sm; sm++) {
        uint32_t entry[ENTRY_HEADER / 4] = {0x01010001, ENTRY_HEADER, PAYLOAD, [7] = *sm};
        wg_text_append(out, entry, sizeof entry);
        wg_text_printf(out, "%08u", *sm);
    }
    return (struct wg_bytes){(const uint8_t *)out->data, out->length};
}

static void the_default_gpu_is_one_that_it_was_built_for(void **state)
{
    (void)state;
    static const struct {
        uint32_t sms[4];
        unsigned gpu;
    } cases[] = {{{75, 90, 120}, 90}, {{120, 80}, 120}, {{52}, 52}, {{35}, 50}, {{80, 990}, 80}};
    for (size_t i = 0; i < WG_COUNT(cases); i++) {
        struct wg_text fatbin = {0};
        assert_int_equal(wg_container_default_gpu(make_fatbin(cases[i].sms, &fatbin))->sm,
                         cases[i].gpu);
        assert_int_equal(wg_container_at(fatbin.data).size, fatbin.length);
        wg_text_clear(&fatbin);
    }
}

static void a_gpu_takes_the_newest_ptx_that_it_can(void **state)
{
    (void)state;
    struct wg_text fatbin = {0};
    struct wg_bytes bytes = make_fatbin((const uint32_t[]){75, 86, 80, 90, 0}, &fatbin);
    struct wg_error err;
    struct wg_loadable *loadable;
    assert_int_equal(wg_loadable_open(bytes, wg_gpu_find(89), &err, &loadable), WG_OK);
    assert_true(wg_view_is(wg_loadable_ptx(loadable), "00000086"));
    wg_loadable_close(loadable);

    assert_int_equal(wg_loadable_open(bytes, wg_gpu_find(70), &err, &loadable), WG_NOT_FOUND);
    assert_non_null(strstr(err.message, "compute_75, compute_86, compute_80, compute_90"));
    assert_non_null(strstr(err.message, "arch=compute_70"));
    wg_text_clear(&fatbin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpus_are_found_by_what_people_call_them),
        cmocka_unit_test(images_load_as_documented),
        cmocka_unit_test(the_default_gpu_is_one_that_it_was_built_for),
        cmocka_unit_test(a_gpu_takes_the_newest_ptx_that_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
