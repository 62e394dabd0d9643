/* The handlers for arithmetic, on every instruction set that this machine has. */
#include "forms/warp.h"

#include "cpu/isa.h"
#include "cpu/math/half.h"
#include "cpu/math/real.h"

#include <ctype.h>
#include <math.h>

static uint64_t values[MOST_REGISTERS][CASES];

/* Runs the form in every way that there is, all of which must agree to the bit. */
static void run_everywhere(const struct form *form)
{
    static uint64_t first[CASES];
    struct wg_isa isas[3];
    size_t runs = 2 * wg_isa_list(isas);
    static char made_for[sizeof form->type_list];
    if (strcmp(made_for, form->type_list) != 0) {
        memcpy(made_for, form->type_list, sizeof made_for);
        make_inputs(form, values);
    }
    for (size_t run = 0; run < runs; run++) {
        bool diverged = run % 2;
        run_form(form, isas[run / 2].selectors, diverged, values);
        if (run == 0)
            memcpy(first, values[0], sizeof first);
        else if (memcmp(first, values[0], sizeof first) != 0)
            fail_msg("%s differs with %s%s", form->name, isas[run / 2].name,
                     diverged ? ", in a diverged warp" : "");
    }
}

static struct form form_of(const char *name, const char *types)
{
    char row[128];
    struct form form;
    snprintf(row, sizeof row, "%s\t%s", name, types);
    assert_true(parse_form(row, &form));
    return form;
}

/*
 * Sinks, negated operands and the selectors of video instructions are lowering's work.
 * tests/cli/test_forms.py runs those.
 */
static bool needs_lowering(const struct form *form)
{
    for (const char *at = form->program; (at = strchr(at, 'v')); at++)
        if (isdigit(at[1]) && (at[2] == '.' || at[-1] == '!' || at[-1] == '-'))
            return true;
    return *form->name == 'v' || strstr(form->program, " _|");
}

static int by_types(const void *a, const void *b)
{
    return strcmp(((const struct form *)a)->type_list, ((const struct form *)b)->type_list);
}

static void results_are_an_h100s(void **state)
{
    (void)state;
    char path[4096], row[ROW_SIZE];
    int folder = (int)(strrchr(__FILE__, '/') - __FILE__);
    snprintf(path, sizeof path, "%.*s/forms/h100.tsv", folder, __FILE__);
    FILE *table = fopen(path, "r");
    assert_non_null(table);
    size_t rows = 0, wrong = 0;
    while (fgets(row, sizeof row, table))
        rows++;
    assert_true(rows > 1000);
    rewind(table);
    struct form *forms = test_calloc(rows, sizeof *forms);
    for (size_t i = 0; i < rows; i++)
        assert_true(fgets(row, sizeof row, table) && parse_form(row, &forms[i]));
    fclose(table);

    qsort(forms, rows, sizeof *forms, by_types); /* so that neighbours share their inputs */
    for (const struct form *form = forms; form < forms + rows; form++) {
        if (needs_lowering(form))
            continue;
        run_everywhere(form);
        if (hash_results(form, values[0]) != form->hash) {
            print_error("%s differs from the GPU\n", form->name);
            wrong++;
        }
    }
    test_free(forms);
    assert_int_equal(wrong, 0);
}

static long double reciprocal(long double a)
{
    return 1 / a;
}

static long double reciprocal_root(long double a)
{
    return 1 / sqrtl(a);
}

/* At most the errors that the PTX manual allows, as powers of two; 0 for none. */
static const struct bound {
    const char *name;
    long double (*truth)(long double); /* NULL for a / b */
    double relative, absolute;
    double reach; /* of the last source, beyond which only infinity has a defined result */
} bounds[] = {
    {"ex2.approx.f32", exp2l, -22, -149, INFINITY},
    {"ex2.approx.ftz.f32", exp2l, -22, -126, INFINITY},
    {"ex2.approx.f16", exp2l, -9.9, -24, INFINITY},
    {"ex2.approx.f16x2", exp2l, -9.9, -24, INFINITY},
    {"ex2.approx.ftz.bf16", exp2l, -7, -126, INFINITY},
    {"ex2.approx.ftz.bf16x2", exp2l, -7, -126, INFINITY},
    {"lg2.approx.f32", log2l, -22, 0, INFINITY},
    {"lg2.approx.ftz.f32", log2l, -22, 0, INFINITY},
    {"sin.approx.f32", sinl, 0, -20.5, 100 * M_PI},
    {"sin.approx.ftz.f32", sinl, 0, -20.5, 100 * M_PI},
    {"cos.approx.f32", cosl, 0, -20.5, 100 * M_PI},
    {"cos.approx.ftz.f32", cosl, 0, -20.5, 100 * M_PI},
    {"tanh.approx.f32", tanhl, -11, 0, INFINITY},
    {"tanh.approx.f16", tanhl, 0, -10.987, INFINITY},
    {"tanh.approx.f16x2", tanhl, 0, -10.987, INFINITY},
    {"tanh.approx.bf16", tanhl, 0, -8, INFINITY},
    {"tanh.approx.bf16x2", tanhl, 0, -8, INFINITY},
    {"rcp.approx.f32", reciprocal, -23, -149, INFINITY},
    {"rcp.approx.ftz.f32", reciprocal, -23, -126, INFINITY},
    {"rcp.approx.ftz.f64", reciprocal, -19, -1022, INFINITY},
    {"sqrt.approx.f32", sqrtl, -23, 0, INFINITY},
    {"sqrt.approx.ftz.f32", sqrtl, -23, 0, INFINITY},
    {"rsqrt.approx.f32", reciprocal_root, -22.9, 0, INFINITY},
    {"rsqrt.approx.ftz.f32", reciprocal_root, -22.9, 0, INFINITY},
    {"rsqrt.approx.f64", reciprocal_root, -52, 0, INFINITY},
    {"rsqrt.approx.ftz.f64", reciprocal_root, -19, 0, INFINITY},
    {"div.approx.f32", NULL, -22, -149, 0x1p126},
    {"div.approx.ftz.f32", NULL, -22, -126, 0x1p126},
    {"div.full.f32", NULL, -22, -149, INFINITY},
    {"div.full.ftz.f32", NULL, -22, -126, INFINITY},
};

static double source_of(uint64_t bits, enum wg_ptx_type type, bool ftz)
{
    double value = wg_real_decode(bits, type, 0);
    return ftz && wg_real_is_subnormal(bits, type) ? copysign(0, value) : value;
}

static bool is_within(const struct bound *bound, enum wg_ptx_type type, long double truth,
                      double got)
{
    if (isnan(truth))
        return isnan(got);
    if (!signbit(truth) != !signbit(got) && (truth == 0 || isinf(got)))
        return false;
    if (truth == 0 || isinf(wg_real_decode(wg_real_encode((double)truth, type, 0), type, 0)))
        return truth == 0 ? got == 0 : isinf(got);
    long double allowed = (bound->relative ? fabsl(truth) * exp2l(bound->relative) : 0) +
                          (bound->absolute ? exp2l(bound->absolute) : 0);
    return fabsl(got - truth) <= allowed;
}

static void check_bound(const struct bound *bound)
{
    struct wg_ptx_form decoded = wg_ptx_form_decode(bound->name);
    const char *type = strrchr(bound->name, '.') + 1;
    char types[32];
    snprintf(types, sizeof types, "%s %s %s", type, type, bound->truth ? "" : type);
    struct form form = form_of(bound->name, types);
    run_everywhere(&form);

    bool ftz = wg_ptx_has(&decoded, "ftz");
    for (int i = 0; i < CASES; i++)
        for (int shift = 0; shift <= (strstr(type, "x2") ? 16 : 0); shift += 16) {
            double a = source_of(values[1][i] >> shift, decoded.type, ftz);
            double last = source_of(values[form.registers - 1][i] >> shift, decoded.type, ftz);
            double got = wg_real_decode(values[0][i] >> shift, decoded.type, 0);
            long double truth = bound->truth ? bound->truth(a) : (long double)a / last;
            /* The coarse forms of f64 do not see a payload in the lower word. */
            bool is_defined = (isinf(last) || !(fabs(last) > bound->reach)) &&
                              !(ftz && values[1][i] << 1 >> 33 == 0x7ff00000 && isnan(a));
            if (is_defined && !is_within(bound, decoded.type, truth, got))
                fail_msg("%s of %a gives %a, not %La", bound->name, a, got, truth);
        }
}

static void approximations_keep_their_bounds(void **state)
{
    (void)state;
    for (size_t i = 0; i < WG_COUNT(bounds); i++)
        check_bound(&bounds[i]);
}

static void forms_that_we_lack_are_refused(void **state)
{
    (void)state;
    static const char *const lacking[] = {
        "add.sat.u32 v0, v1, v2;",
        "add.ftz.f64 v0, v1, v2;",
        "add.rz.f16 v0, v1, v2;",
        "add.rz.rm.f32 v0, v1, v2;",
        "add.cc.u16 v0, v1, v2;",
        "add v0, v1, v2;",
        "mul.s32 v0, v1, v2;",
        "mul.wide.u64 v0, v1, v2;",
        "mul.lo.f32 v0, v1, v2;",
        "div.f32 v0, v1, v2;",
        "abs.u32 v0, v1;",
        "min.abs.f32 v0, v1, v2;",
        "sqrt.approx.f64 v0, v1;",
        "shf.l.b32 v0, v1, v2, v3;",
        "setp.s32 v0, v1, v2;",
        "setp.lt.and.s32 v0, v1, v2;",
        "setp.lt.s32 v0, v1, v2, v3;",
        "cvt.s32.f32 v0, v1;",
        "cvt.rn.f16x2.f32 v0, v1;",
        "cvt.rn.f16.f32 v0, v1, v2;",
        "cvt.rn.e4m3x2.f32 v0, v1, v2;",
        "min.s32 v0, v1, v2, v3;",
        "min.xorsign.abs.f32 v0, v1, v2, v3;",
        "lop3.and.b32 v0, v1, v2, v3, 1;",
        "cvt.pack.sat.u8.s32.b32 v0, v1, v2;",
        "cvt.rs.f16x2.f32 v0, v1, v2;",
    };
    for (size_t i = 0; i < WG_COUNT(lacking); i++) {
        struct form form = form_of(lacking[i], "b32");
        struct test_warp warp;
        if (assemble(&warp, &form, wg_isa_choose().selectors))
            fail_msg("%s has a handler", lacking[i]);
    }
}

static void the_helpers_for_atomics_agree_with_the_instructions(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t (*helper)(enum wg_ptx_type, uint32_t, uint32_t);
    } operations[] = {{"add", wg_half_add}, {"min", wg_half_min}, {"max", wg_half_max}};
    static const char *const types[] = {"f16", "f16x2", "bf16", "bf16x2"};
    for (size_t n = 0; n < WG_COUNT(operations) * WG_COUNT(types); n++) {
        const char *type = types[n % WG_COUNT(types)];
        char name[32], list[32];
        snprintf(name, sizeof name, "%s.%s", operations[n / WG_COUNT(types)].name, type);
        snprintf(list, sizeof list, "%s %s %s", type, type, type);
        struct form form = form_of(name, list);
        run_everywhere(&form);
        for (int i = 0; i < CASES; i++)
            assert_int_equal(operations[n / WG_COUNT(types)].helper(
                                 wg_ptx_type_named(wg_view_of(type)), values[1][i], values[2][i]),
                             values[0][i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_an_h100s),
        cmocka_unit_test(approximations_keep_their_bounds),
        cmocka_unit_test(forms_that_we_lack_are_refused),
        cmocka_unit_test(the_helpers_for_atomics_agree_with_the_instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
