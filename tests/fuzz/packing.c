/* The type of a watch, as text: what is unpacked fits its size, and packs to a text that stays. */
#include "fuzz.h"

#include "check/debug/packing.h"

/* A value is shown by these sizes, so no part may reach beyond the whole. */
static void check_type(const struct wg_type *type)
{
    touch_string(type->name);
    if (type->kind == WG_TYPE_ARRAY) {
        REQUIRE(!type->count || type->target->size <= type->size / type->count);
        check_type(type->target);
    }
    for (uint64_t i = 0; type->kind == WG_TYPE_STRUCT && i < type->count; i++) {
        const struct wg_member *member = &type->members[i];
        REQUIRE(member->offset <= type->size && member->type->size <= type->size - member->offset);
        check_type(member->type);
    }
}

void fuzz_packing(struct wg_bytes input)
{
    char *text = string_of(input);
    struct wg_arena arena = {0};
    struct wg_text once = {0}, twice = {0};
    struct wg_member first, second;
    if (wg_member_unpack(text, &arena, &first)) {
        check_type(first.type);
        wg_member_pack(&first, &once);
        REQUIRE(wg_member_unpack(once.data, &arena, &second));
        REQUIRE(second.type->size == first.type->size);
        wg_member_pack(&second, &twice);
        REQUIRE(are_same_strings(once.data, twice.data));
    }
    wg_text_clear(&once);
    wg_text_clear(&twice);
    wg_arena_clear(&arena);
    free(text);
}
