#include "unit.h"

#include "ptx/flow.h"

#include <inttypes.h>
#include <stdlib.h>

#define HEADER ".version 8.7\n.target sm_90a, debug\n.address_size 64\n"

static const char sample[] = HEADER
    ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
    ".global .attribute(.managed) .align 4 .u32 grid[2][2] = {{1}, {2, 3}};\n"
    ".global .b8 packed[2] = {0xFF(generic(grid)+4), 0xFF00(generic(grid)+4)};\n"
    ".visible .entry k(.param .u8 a, .param .align 16 .b8 b[16], .param .u64 .ptr .align 1 c)\n"
    ".maxntid 64, 2 { .reg .b32 %r<9>; .reg .pred p; /* } */\n"
    ".loc 1 3 1\n.loc 1 9 5, function_name s0, inlined_at 1 3 1\n"
    ".loc 1 20 7, function_name s0+2, inlined_at 1 9 5\n"
    "again: ld.param.v2.u32 {%r1, %r7}, [b+-8+8]; // }\n"
    "t: .branchtargets again, out; @!p brx.idx %r1, t;\n"
    "{ .param .b64 x; call.uni (x), vprintf, (x, x); }\n"
    "future.2d.v4.f32 {a, b, c, d}, [t, {x, y}];\nout: ret; }\n"
    ".file 1 \"caf\\303\\251 \\\"a\\\".cu\", 1, 2\n"
    ".section .debug_str { s0: .b8 102, 0\n.b8 103, 0 }\n";

/* With every body; NULL if anything is wrong with it. */
static struct wg_ptx_module *parse(struct wg_view text)
{
    struct wg_error err = {""};
    struct wg_ptx_module *module;
    enum wg_status status = wg_ptx_parse(text, &err, &module);
    for (size_t i = 0; status == WG_OK && i < module->function_count; i++)
        if (module->functions[i]->is_defined)
            status = wg_ptx_parse_body(module, module->functions[i], &err);
    if (status == WG_OK)
        return module;
    assert_true(wg_starts_with(err.message, "line "));
    wg_ptx_module_destroy(module);
    return NULL;
}

static struct wg_ptx_module *parse_sound(const char *text)
{
    struct wg_ptx_module *module = parse(wg_view_of(text));
    if (!module)
        abort(); /* cmocka's failures do not tell the analyser that they never return */
    return module;
}

static void declarations_are_read(void **state)
{
    (void)state;
    struct wg_ptx_module *module = parse_sound(sample);
    assert_true(module->version == 87 && module->target == 90 && module->target_suffix == 'a');
    const struct wg_ptx_variable *grid = module->variables[0], *packed = module->variables[1];
    assert_true(grid->is_managed && grid->size == 16);
    assert_memory_equal(grid->initial.data, ((uint32_t[]){1, 2, 3, 0}), 16); /* as for ptxas */
    assert_true(packed->relocations[1].first_byte == 1 && packed->relocations[1].addend == 4);

    const struct wg_ptx_function *kernel = wg_ptx_find_function(module, wg_view_of("k"));
    assert_memory_equal(kernel->max_threads, ((uint32_t[]){64, 2, 1}), sizeof kernel->max_threads);
    assert_int_equal(wg_ptx_parameter_offset(kernel, 1), 16);
    assert_int_equal(wg_ptx_parameter_offset(kernel, 3), 40);
    wg_ptx_module_destroy(module);
}

static void a_body_has_its_inlining_and_labels(void **state)
{
    (void)state;
    struct wg_ptx_module *module = parse_sound(sample);
    const struct wg_ptx_instruction *code = module->functions[1]->body->instructions;
    const struct wg_ptx_position *at = code[0].position;
    assert_int_equal(code[0].line, 12);
    assert_string_equal(at->file, "caf\xc3\xa9 \"a\".cu");
    assert_string_equal(at->function, "g");
    assert_string_equal(at->inlined_at->function, "f");
    assert_true(at->line == 20 && at->inlined_at->line == 9 &&
                at->inlined_at->inlined_at->line == 3);
    assert_true(code[1].guard->is_negated && code[1].operands[1].elements[1].index == 4);
    assert_int_equal(code[3].form->opcode, WG_PTX_UNKNOWN);
    wg_ptx_module_destroy(module);
}

/* Writes an expression in each of PTX's bases, and returns what C makes of it. */
static uint64_t write_expression(uint64_t *seed, int depth, struct wg_text *out)
{
    uint64_t value = next_random(seed) >> next_random(seed) % 64, choice = next_random(seed) % 6;
    if (depth == 0) {
        static const char *const formats[] = {"%" PRIu64 "U", "0x%" PRIx64, "0%" PRIo64};
        wg_text_printf(out, formats[choice % 3], value);
        return value;
    }
    wg_text_add(out, "(");
    uint64_t a = write_expression(seed, depth - 1, out);
    wg_text_add(out, (const char *[]){" + ", " - ", " & ~", " | -", " ^ 3 * ", " * 5 + "}[choice]);
    uint64_t b = write_expression(seed, depth - 1, out);
    wg_text_add(out, ")");
    return (uint64_t[]){a + b, a - b, a & ~b, a | -b, a ^ 3 * b, a * 5 + b}[choice];
}

static void constants_mean_what_they_do_in_c(void **state)
{
    (void)state;
    for (uint64_t seed = 1, round = 0; round < 500; round++) {
        struct wg_text text = {0};
        wg_text_add(&text, HEADER ".global .u64 x = ");
        uint64_t expected = write_expression(&seed, (int)(round % 5), &text);
        wg_text_add(&text, ";");
        struct wg_ptx_module *module = parse_sound(text.data);
        assert_memory_equal(module->variables[0]->initial.data, &expected, sizeof expected);
        wg_ptx_module_destroy(module);
        wg_text_clear(&text);
    }
}

static void damaged_text_is_refused_or_read(void **state)
{
    (void)state;
    size_t refused = 0;
    for (uint64_t seed = 2, round = 0; round < 6000; round++) {
        /* With no NUL after it, so that a sanitizer sees any read past the end. */
        size_t length = round < sizeof sample ? round : sizeof sample - 1;
        char *text = memcpy(wg_alloc(length, 1), sample, length);
        for (int i = 0; round >= sizeof sample && i < 3; i++)
            text[next_random(&seed) % length] = sample[next_random(&seed) % sizeof sample];
        struct wg_ptx_module *module = parse((struct wg_view){text, length});
        refused += !module;
        for (size_t i = 0; module && i < module->function_count; i++)
            if (module->functions[i]->body)
                free(wg_ptx_find_joins(module->functions[i]->body));
        wg_ptx_module_destroy(module);
        free(text);
    }
    assert_in_range(refused, 1000, 5999);
}

enum {
    NODES = 12
};

/* Whether the last node can be reached from `from` without passing `avoided`. */
static bool reaches_end(const uint32_t *targets, uint32_t from, uint32_t avoided)
{
    uint32_t reached = 1u << from;
    for (int pass = 0; pass < NODES; pass++)
        for (uint32_t node = 0; node < NODES; node++)
            if ((reached >> node & 1) && node != avoided)
                reached |= 2u << node | 1u << targets[node];
    return avoided != NODES && (reached >> NODES & 1);
}

/* By the definition: of the nodes that every path passes, the one that the others all follow. */
static uint32_t post_dominator(const uint32_t *targets, uint32_t node)
{
    uint32_t nearest = NODES;
    for (uint32_t other = 0; other < NODES; other++)
        if (other != node && !reaches_end(targets, node, other) &&
            !reaches_end(targets, other, nearest))
            nearest = other;
    return nearest;
}

static void branches_meet_at_their_post_dominators(void **state)
{
    (void)state;
    for (uint64_t seed = 3, round = 0; round < 300; round++) {
        uint32_t targets[NODES];
        struct wg_text text = {0};
        wg_text_add(&text, HEADER ".entry k() { .reg .pred p;\n");
        for (uint32_t node = 0; node < NODES; node++) {
            uint64_t choice = next_random(&seed);
            targets[node] = choice & 3 ? node + 1 : (uint32_t)(choice >> 8) % (NODES + 1);
            wg_text_printf(&text, "L%u: @p bra L%u;\n", node, targets[node]);
        }
        wg_text_printf(&text, "L%u: membar.gl; ret; }", NODES);
        struct wg_ptx_module *module = parse_sound(text.data);
        uint32_t *joins = wg_ptx_find_joins(module->functions[0]->body);
        for (uint32_t node = 0; node < NODES; node++)
            assert_int_equal(joins[node], post_dominator(targets, node));
        free(joins);
        wg_ptx_module_destroy(module);
        wg_text_clear(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_are_read),
        cmocka_unit_test(a_body_has_its_inlining_and_labels),
        cmocka_unit_test(constants_mean_what_they_do_in_c),
        cmocka_unit_test(damaged_text_is_refused_or_read),
        cmocka_unit_test(branches_meet_at_their_post_dominators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
