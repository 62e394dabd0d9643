#include "unit.h"

#include "events/invitation.h"
#include "events/wire.h"

#include <stdlib.h>

static const struct wg_place host_places[] = {{"/bin/app.py", 12, "main"},
                                              {"/lib/libc.so.6", UINT64_MAX, NULL}};
static const struct wg_place device_places[] = {{NULL, 57, NULL}};
static const struct wg_trace host_trace = {0, WG_COUNT(host_places), host_places};
static const struct wg_trace device_trace = {3, WG_COUNT(device_places), device_places};

static const struct wg_count one_count = {57, WG_ACTIVE_LANES, 1ull << 40};

static const struct wg_message samples[] = {
    {WG_MESSAGE_FINDING, .finding = {.id = 7,
                                     .is_settled = true,
                                     .kind = WG_KIND_USE_AFTER_FREE,
                                     .message = "read of 4 bytes",
                                     .detail = "inside",
                                     .variable = "table",
                                     .count = 1ull << 40,
                                     .kernel = "_Z4fillPi",
                                     .module = 3,
                                     .launch = 9,
                                     .thread = {1, 2, 3},
                                     .block = {4, 5, 6},
                                     .trace = &device_trace,
                                     .freed = &host_trace}},
    {WG_MESSAGE_HELLO, .hello = {5, true}},
    {WG_MESSAGE_MODULE, .module = {3, "/bin/app", {(const uint8_t *)"a\0b", 3}, 90}},
    {WG_MESSAGE_QUERY, .query = {3, "_Z4fillPi", true}},
    {WG_MESSAGE_COUNTS, .counts = {3, "_Z4fillPi", true, 1, 2, 64, &one_count, 1}},
    {WG_MESSAGE_PROGRESS, .progress = {3, "_Z4fillPi", 2, 5, 1ull << 40}},
    {WG_MESSAGE_STOP, .stop = {"no such call", "", 0, &host_trace}},
};

static struct wg_bytes bytes_of(struct wg_text text)
{
    return (struct wg_bytes){(const uint8_t *)text.data, text.length};
}

static void a_finding_keeps_every_field(void **state)
{
    (void)state;
    struct wg_text text = {0};
    struct wg_arena arena = {0};
    struct wg_message message;
    wg_message_encode(&samples[0], &text);
    assert_true(wg_message_decode(bytes_of(text), &arena, &message));

    const struct wg_finding_event *sent = &samples[0].finding, *got = &message.finding;
    assert_true(got->id == 7 && got->is_settled && got->kind == WG_KIND_USE_AFTER_FREE);
    assert_true(got->count == sent->count && got->module == 3 && got->launch == 9);
    assert_string_equal(got->message, sent->message);
    assert_string_equal(got->detail, sent->detail);
    assert_string_equal(got->variable, sent->variable);
    assert_string_equal(got->kernel, sent->kernel);
    assert_memory_equal(got->thread, sent->thread, sizeof got->thread);
    assert_memory_equal(got->block, sent->block, sizeof got->block);
    assert_true(got->trace->module == 3 && got->trace->count == 1);
    assert_true(!got->trace->places[0].object && got->trace->places[0].position == 57);
    assert_true(got->allocated->count == 0 && got->freed->count == 2 && got->launched->count == 0);
    assert_string_equal(got->freed->places[1].object, "/lib/libc.so.6");
    assert_string_equal(got->freed->places[0].function, "main");
    assert_null(got->freed->places[1].function);
    wg_arena_clear(&arena);
    wg_text_clear(&text);
}

/* Whether the bytes decode; if they do, they must be exactly what that message encodes to. */
static bool survives(struct wg_bytes bytes)
{
    /* A copy of the exact size, so that a sanitizer sees a read past the end. */
    uint8_t *copy = memcpy(wg_alloc(bytes.size, 1), bytes.data, bytes.size);
    struct wg_arena arena = {0};
    struct wg_message message;
    bool decodes = wg_message_decode((struct wg_bytes){copy, bytes.size}, &arena, &message);
    if (decodes) {
        struct wg_text again = {0};
        wg_message_encode(&message, &again);
        assert_int_equal(again.length, bytes.size);
        assert_memory_equal(again.data, bytes.data, bytes.size);
        wg_text_clear(&again);
    }
    wg_arena_clear(&arena);
    free(copy);
    return decodes;
}

static void only_a_whole_message_counts(void **state)
{
    (void)state;
    for (size_t i = 0; i < WG_COUNT(samples); i++) {
        struct wg_text text = {0};
        wg_message_encode(&samples[i], &text);
        assert_int_equal(wg_message_size(bytes_of(text)), text.length);
        assert_true(survives(bytes_of(text)));
        for (struct wg_bytes part = bytes_of(text); part.size-- > 0;) {
            assert_int_equal(wg_message_size(part), 0);
            assert_false(survives(part));
        }
        wg_text_clear(&text);
    }
}

static void a_damaged_message_is_refused_or_means_what_it_says(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t refused = 0;
    for (size_t round = 0; round < 20000; round++) {
        struct wg_text text = {0};
        wg_message_encode(&samples[round % WG_COUNT(samples)], &text);
        for (size_t i = 0; i <= round % 3; i++) {
            size_t at = next_random(&seed) % text.length;
            text.data[at] = (char)next_random(&seed);
        }
        refused += !survives(bytes_of(text));
        wg_text_clear(&text);
    }
    assert_in_range(refused, 1, 19999);
}

static void an_invitation_carries_the_settings(void **state)
{
    (void)state;
    struct wg_invitation sent = {UINT64_MAX, {WG_CHECK_LEAK, 12, 86, true, 5, 7}}, got;
    struct wg_text text = {0};
    wg_invitation_format(&sent, &text);
    assert_true(wg_invitation_parse(text.data, &got));
    assert_true(got.token == UINT64_MAX && got.settings.checks == WG_CHECK_LEAK);
    assert_true(got.settings.threads == 12 && got.settings.sm == 86 &&
                got.settings.selects_kernels && got.settings.manner == 5 && got.settings.seed == 7);
    wg_text_clear(&text);

    static const char *const broken[] = {"", "1,2,3,4,5,6", "1,2,3,4,5,6,", "1,2,3,4,5,6,7,8",
                                         "1,2,x,4,5,6,7"};
    for (size_t i = 0; i < WG_COUNT(broken); i++)
        assert_false(wg_invitation_parse(broken[i], &got));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_keeps_every_field),
        cmocka_unit_test(only_a_whole_message_counts),
        cmocka_unit_test(a_damaged_message_is_refused_or_means_what_it_says),
        cmocka_unit_test(an_invitation_carries_the_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
