/* The words and their texts are from NVIDIA's cuobjdump and nvdisasm. */
#include "sass/sass.h"
#include "unit.h"

#include <ctype.h>

static struct wg_sass_instruction decode90(uint64_t address, uint64_t low, uint64_t high)
{
    struct wg_sass_word word = {.low = low, .high = high, .address = address, .is_wide = true};
    struct wg_sass_instruction instruction;
    wg_sass_decode(wg_sass_decoder(90), &word, &instruction);
    return instruction;
}

static void assert_prints(struct wg_sass_instruction instruction, const struct wg_sass_names *names,
                          const char *expected)
{
    struct wg_text text = {0};
    wg_sass_print(&instruction, names, &text);
    assert_string_equal(wg_text_string(&text), expected);
    wg_text_clear(&text);
}

static void assert_value(const struct wg_sass_instruction *instruction, struct wg_sass_part part,
                         size_t nth, enum wg_sass_format format, int64_t number)
{
    assert_true(nth < part.value_count);
    assert_int_equal(instruction->values[part.first_value + nth].format, format);
    assert_int_equal(instruction->values[part.first_value + nth].number, number);
}

static void a_load_has_its_parts(void **state)
{
    (void)state;
    struct wg_sass_instruction load = decode90(0, 0x0001000408057981, 0x000ea8000c1e1900);
    assert_prints(load, NULL, "LDG.E R5, desc[UR4][R8.64+0x100]");
    assert_int_equal(load.guard.length, 0);
    assert_true(wg_view_is(wg_sass_spelling(&load, load.opcode), "LDG"));
    assert_true(wg_view_is(wg_sass_spelling(&load, load.modifiers), ".E"));
    assert_int_equal(load.operand_count, 2);
    assert_int_equal(wg_sass_operand_kind(&load, 0), WG_SASS_OPERAND_REGISTER);
    assert_int_equal(wg_sass_operand_kind(&load, 1), WG_SASS_OPERAND_MEMORY);
    assert_value(&load, load.operands[0], 0, WG_SASS_R, 5);
    assert_value(&load, load.operands[1], 0, WG_SASS_UR, 4);
    assert_value(&load, load.operands[1], 1, WG_SASS_R, 8);
    assert_int_equal(load.schedule.stall, 4);
    assert_int_equal(load.schedule.write_barrier, 2);
    assert_int_equal(load.schedule.read_barrier, WG_SASS_NO_BARRIER);
    assert_int_equal(load.schedule.wait_mask, 0);
}

static void a_branch_has_a_guard_and_a_target(void **state)
{
    (void)state;
    struct wg_sass_instruction branch = decode90(0x120, 0xfffffffc00e48947, 0x000fea000383ffff);
    assert_prints(branch, NULL, "@!P0 BRA 0xc0");
    assert_value(&branch, branch.guard, 0, WG_SASS_P, 0);
    assert_int_equal(wg_sass_operand_kind(&branch, 0), WG_SASS_OPERAND_TARGET);
    assert_value(&branch, branch.operands[0], 0, WG_SASS_TARGET, 0xc0);

    struct wg_sass_names names = {0};
    names.values[branch.operands[0].first_value] = "loop";
    assert_prints(branch, &names, "@!P0 BRA loop");
}

static void a_constant_can_be_named(void **state)
{
    (void)state;
    struct wg_sass_instruction load = decode90(0, 0x00008400ff047b82, 0x000e220000000a00);
    assert_prints(load, NULL, "LDC.64 R4, c[0x0][0x210]");
    struct wg_sass_constant constant;
    assert_false(wg_sass_constant(&load, 0, &constant));
    assert_true(wg_sass_constant(&load, 1, &constant));
    assert_true(constant.bank == 0 && constant.offset == 0x210 && !constant.is_indexed);
    assert_prints(load, &(struct wg_sass_names){.operands[1] = "in"}, "LDC.64 R4, in");
}

static void floats_are_spelt_as_nvidia_does(void **state)
{
    (void)state;
    static const struct {
        uint64_t low;
        const char *text;
    } cases[] = {
        {0x0000000000007421, "FADD R0, R0, 0"},
        {0x8000000000007421, "FADD R0, R0, -0.0 "},
        {0xff80000000007421, "FADD R0, R0, -INF "},
        {0xffc0000000007421, "FADD R0, R0, -QNAN "},
        {0x7f80000100007421, "FADD R0, R0, +QNAN "},
        {0x0000000100007421, "FADD R0, R0, 1.4012984643248170709e-45"},
        {0x4e6e6b2700007421, "FADD R0, R0, 999999936"},
        {0xce6e6b2800007421, "FADD R0, R0, -1.00000000000000000000e+09"},
        {0x7ff0000100007429, "DADD R0, R0, +SNAN "},
        {0x0000000100007429, "DADD R0, R0, 2.1219957909652723151e-314"},
    };
    for (size_t i = 0; i < WG_COUNT(cases); i++)
        assert_prints(decode90(0, cases[i].low, 0x000fc20000000000), NULL, cases[i].text);
    assert_prints(decode90(0, 0x00017bffff007435, 0x000fc200000001ff), NULL,
                  "HFMA2.MMA R0, -RZ, RZ, 5.9604644775390625e-08, 65504");
}

static void the_walk_deals_out_control_words(void **state)
{
    (void)state;
    static const uint64_t code[] = {0x001c4400fe0007f6, 1, 2, 3, 0x001ff401fda007ff, 4};
    static const unsigned addresses[] = {8, 16, 24, 40}, stalls[] = {6, 0, 1, 15};
    struct wg_sass_walk walk = {.sm = 52, .code = {(const uint8_t *)code, sizeof code}};
    struct wg_sass_word word;
    for (size_t i = 0; i < WG_COUNT(addresses); i++) {
        assert_true(wg_sass_next(&walk, &word));
        struct wg_sass_instruction instruction;
        wg_sass_decode(NULL, &word, &instruction);
        assert_int_equal(word.low, i + 1);
        assert_int_equal(word.address, addresses[i]);
        assert_int_equal(instruction.schedule.stall, stalls[i]);
    }
    assert_false(wg_sass_next(&walk, &word));

    walk = (struct wg_sass_walk){.sm = 70, .code = {(const uint8_t *)code, 31}};
    assert_true(wg_sass_next(&walk, &word));
    assert_false(wg_sass_next(&walk, &word));
}

static void assert_is_sound(const struct wg_sass_instruction *instruction)
{
    struct wg_sass_names names = {0};
    size_t values = instruction->guard.value_count + instruction->opcode.value_count +
                    instruction->modifiers.value_count;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        assert_true(instruction->operands[i].length > 0);
        assert_int_equal(instruction->operands[i].first_value, values);
        values += instruction->operands[i].value_count;
        if (wg_sass_constant(instruction, i, &(struct wg_sass_constant){0}))
            names.operands[i] = "name";
    }
    assert_int_equal(values, instruction->value_count);
    assert_int_equal(instruction->opcode.length > 0, instruction->is_known);

    struct wg_text text = {0};
    wg_sass_print(instruction, &names, &text);
    for (size_t i = 0; i < text.length; i++)
        assert_true(isprint((unsigned char)text.data[i]));
    assert_int_equal(wg_starts_with(wg_text_string(&text), "unknown 0x"), !instruction->is_known);
    wg_text_clear(&text);
}

/* Few random words are instructions, so every other one is a known word with a bit flipped. */
static void random_words_are_safe(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned sm = 0; sm < 300; sm++) {
        const struct wg_sass_decoder *decoder = wg_sass_decoder(sm);
        struct wg_sass_word known = {0};
        size_t known_count = 0;
        for (unsigned i = 0; decoder && i < 50000; i++) {
            uint64_t low = next_random(&seed), high = next_random(&seed);
            high &= next_random(&seed); /* most bits there must be clear */
            struct wg_sass_word word = {low, high, 16 * i, sm >= WG_SASS_FIRST_WIDE_SM};
            if (i % 2) {
                word = known;
                *(low & 64 ? &word.high : &word.low) ^= UINT64_C(1) << low % 64;
            }
            struct wg_sass_instruction instruction;
            wg_sass_decode(decoder, &word, &instruction);
            assert_is_sound(&instruction);
            if (instruction.is_known) {
                known = word;
                known_count++;
            }
        }
        assert_true(!decoder || known_count > 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_has_its_parts),
        cmocka_unit_test(a_branch_has_a_guard_and_a_target),
        cmocka_unit_test(a_constant_can_be_named),
        cmocka_unit_test(floats_are_spelt_as_nvidia_does),
        cmocka_unit_test(the_walk_deals_out_control_words),
        cmocka_unit_test(random_words_are_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
