#include "unit.h"

#include "device/memory.h"

#include <stdlib.h>

#define GIB (1ull << 30)

static int create(void **state)
{
    struct wg_error err;
    return wg_memory_create(80 * GIB, &err, (struct wg_memory **)state) != WG_OK;
}

static int destroy(void **state)
{
    wg_memory_destroy(*state);
    return 0;
}

static const struct wg_allocation *allocate(void *memory, enum wg_memory_kind kind, uint64_t size)
{
    return wg_memory_allocate(memory, &(struct wg_allocation){.kind = kind, .size = size});
}

static void every_byte_and_its_surroundings_name_their_allocation(void **state)
{
    enum {
        LIVE = 3000
    };
    static const struct wg_allocation *live[LIVE];
    for (uint64_t seed = 1, round = 0; round < 20000; round++) {
        const struct wg_allocation **place = &live[next_random(&seed) % LIVE];
        if (*place) {
            uint64_t address = (*place)->address;
            assert_true(wg_memory_free(*state, *place, NULL));
            assert_false(wg_memory_free(*state, *place, NULL));
            assert_null(wg_memory_find(*state, address)->storage);
        }
        uint64_t size = 1 + next_random(&seed) % (round % 100 ? 2000 : GIB);
        const struct wg_allocation *new = *place =
            allocate(*state, round % 7 ? WG_MEMORY_DEVICE : WG_MEMORY_MANAGED, size);
        assert_int_equal(new->address % 512, 0);
        assert_ptr_equal(wg_memory_find(*state, new->address - 200000), new);
        assert_ptr_equal(wg_memory_find(*state, new->address + size + 200000), new);
        assert_ptr_equal(wg_allocation_storage(new, new->address + size - 1, 1),
                         new->storage + size - 1);
        assert_null(wg_allocation_storage(new, new->address + size - 1, 2));
        assert_null(wg_allocation_storage(new, new->address - 1, 2));
    }
}

/* Linux allows a process 65,530 mappings. */
static void more_allocations_than_mappings_leave_room_for_large_ones(void **state)
{
    enum {
        COUNT = 70000
    };
    for (int i = 0; i < COUNT; i++) {
        const struct wg_allocation *new = allocate(*state, WG_MEMORY_MANAGED, 8);
        assert_int_equal(new->address, (uintptr_t) new->storage);
        assert_ptr_equal(wg_memory_find(*state, new->address + 7), new);
    }
    for (int i = 0; i < 70; i++)
        assert_non_null(allocate(*state, WG_MEMORY_DEVICE, GIB));
    assert_null(allocate(*state, WG_MEMORY_DEVICE, 10 * GIB + 1));

    size_t count;
    free(wg_memory_list(*state, &count));
    assert_int_equal(count, COUNT + 70);
}

static void the_heap_has_a_limit_of_its_own(void **state)
{
    const struct wg_allocation *most = allocate(*state, WG_MEMORY_HEAP, 8 << 20);
    assert_null(allocate(*state, WG_MEMORY_HEAP, 1));
    assert_true(wg_memory_free(*state, most, NULL));
    assert_non_null(allocate(*state, WG_MEMORY_HEAP, 1));
}

static void registered_ranges_may_touch_but_not_overlap(void **state)
{
    static char host[300];
    struct wg_allocation request = {
        .kind = WG_MEMORY_REGISTERED, .address = (uintptr_t)host + 100, .size = 100};
    const struct wg_allocation *middle = wg_memory_allocate(*state, &request);
    request.address -= 99;
    assert_null(wg_memory_allocate(*state, &request));
    request.address--;
    assert_non_null(wg_memory_allocate(*state, &request));
    assert_ptr_equal(wg_memory_find(*state, (uintptr_t)host + 100), middle);
    assert_null(wg_memory_find(*state, (uintptr_t)host + 200));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)
    const struct CMUnitTest tests[] = {
        TEST(every_byte_and_its_surroundings_name_their_allocation),
        TEST(more_allocations_than_mappings_leave_room_for_large_ones),
        TEST(the_heap_has_a_limit_of_its_own),
        TEST(registered_ranges_may_touch_but_not_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
