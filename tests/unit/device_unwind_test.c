#include "device/unwind.h"

#include "unit.h"

enum {
    DEEPEST = 4,
    TRIALS = 20000,
};

/* A chain of calls, each of which notes where it will return to. */
struct chain {
    uint64_t choices;
    size_t depth, count;
    void *returns[DEEPEST + 1], *unwound[WG_MOST_UNWOUND];
};

static void descend(struct chain *chain);

/* What follows each call keeps it from becoming a jump. */
__attribute__((noinline)) static void plain(struct chain *chain)
{
    descend(chain);
    __asm__ volatile("");
}

__attribute__((noinline)) static void twin(struct chain *chain)
{
    descend(chain);
    __asm__ volatile("nop");
}

/* It leaves whatever earlier chains wrote in its room. */
__attribute__((noinline)) static void growing(struct chain *chain)
{
    void *room = __builtin_alloca(16 + 16 * (chain->choices % 8));
    chain->choices /= 8;
    descend(chain);
    __asm__ volatile("" : : "r"(room));
}

__attribute__((noinline)) static void descend(struct chain *chain)
{
    static void (*const steps[])(struct chain *) = {plain, twin, growing, NULL};
    void (*step)(struct chain *) = steps[chain->choices % WG_COUNT(steps)];
    chain->choices /= WG_COUNT(steps);
    chain->returns[chain->depth++] = __builtin_return_address(0);
    if (step && chain->depth <= DEEPEST)
        step(chain);
    else
        chain->count = wg_unwind(0, chain->unwound);
    __asm__ volatile("");
}

static void a_recalled_walk_is_that_of_the_present_stack(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct chain chain = {.choices = next_random(&seed)};
        descend(&chain);
        assert_true(chain.count >= 2 * chain.depth);
        for (size_t i = 0; i < chain.depth; i++)
            assert_ptr_equal(chain.unwound[2 * i + 1], chain.returns[chain.depth - 1 - i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recalled_walk_is_that_of_the_present_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
