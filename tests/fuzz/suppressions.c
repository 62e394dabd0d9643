/* A suppression file: the text that a report keeps of each rule is that rule again. */
#include "fuzz.h"

#include "report/suppression.h"

static void match(const struct wg_suppression *rule)
{
    static const struct wg_frame frames[] = {
        {.file = "/src/third_party/blur.cu", .function = "image<float>::operator[]"},
        {.function = "main", .object = "/opt/app"},
    };
    struct wg_resolved_finding finding = {.message = "write of 4 bytes out of bounds",
                                          .kernel = "blur<float, 3>",
                                          .stack = {frames, WG_COUNT(frames)}};
    while (!rule->kinds[finding.kind])
        REQUIRE(++finding.kind < WG_KIND_COUNT);
    wg_suppression_matches(rule, &finding, "9f2c61d0a4b3");
}

static void compare(const struct wg_suppression *a, const struct wg_suppression *b)
{
    REQUIRE(memcmp(a->kinds, b->kinds, sizeof a->kinds) == 0);
    for (enum wg_key key = 0; key < WG_KEY_COUNT; key++)
        REQUIRE(are_same_strings(a->patterns[key], b->patterns[key]));
}

void fuzz_suppressions(struct wg_bytes input)
{
    struct wg_error err = {""};
    struct wg_suppressions first = {0}, second = {0};
    struct wg_text kept = {0};
    is_accepted(wg_suppressions_read(&first, file_of(input.data, input.size), &err), &err);
    for (size_t i = 0; i < first.rules.count; i++) {
        match(&first.rules.items[i]);
        wg_text_printf(&kept, "%s\n", first.rules.items[i].text);
    }
    if (kept.length)
        REQUIRE(wg_suppressions_read(&second, file_of(kept.data, kept.length), &err) == WG_OK);
    REQUIRE(first.rules.count == second.rules.count);
    for (size_t i = 0; i < first.rules.count; i++)
        compare(&first.rules.items[i], &second.rules.items[i]);
    wg_text_clear(&kept);
    wg_suppressions_clear(&first);
    wg_suppressions_clear(&second);
}
