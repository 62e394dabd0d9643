#include "report/profile/advice.h"

#include "report/profile/figures.h"

#include <stdlib.h>

enum {
    LANES = 32,
    /* Fewer instructions are a ragged end of the data, or one thread that writes a result. */
    LEAST_DIVERGENT = 1000,
    NEGLIGIBLE_WEIGHT = 20,
    NEGLIGIBLE_PART = 1000, /* of the whole run */
};

#define COALESCE "have neighbouring values of threadIdx.x use neighbouring addresses"
#define SPREAD "spread the lanes over the 32 banks, as by padding each row with one element"

static const struct {
    const char *kind, *title, *help;
    unsigned per_weight;    /* so much excess is one unit of wg_profile_weight */
    unsigned least_percent; /* of its kernel's weight, below which it is not worth a change */
} wastes[WG_WASTE_COUNT] = {
    [WG_UNCOALESCED_READ] = {"uncoalesced-read", "uncoalesced read", COALESCE, 1, 5},
    [WG_UNCOALESCED_WRITE] = {"uncoalesced-write", "uncoalesced write", COALESCE, 1, 5},
    [WG_CONFLICTING_READ] = {"bank-conflict-read", "bank conflict in a shared read", SPREAD, 1, 5},
    [WG_CONFLICTING_WRITE] = {"bank-conflict-write", "bank conflict in a shared write", SPREAD, 1,
                              5},
    [WG_CONTENDED_ATOMIC] = {"contended-atomic", "contended atomic",
                             "combine the values within the warp or block first; ptxas does that "
                             "only for some atomics",
                             1, 10},
    [WG_LOCAL_TRAFFIC] = {"local-memory", "local memory",
                          "an array stays in registers only if its indices are constants; "
                          "`warpglass lint` says more",
                          WG_SECTOR_SIZE, 10},
    [WG_DIVERGENCE] = {"divergence", "divergence",
                       "give the threads of a warp the same branch, and loops of the same length",
                       LANES, 20},
};

static void add_excess(struct wg_excess *sum, struct wg_excess one)
{
    sum->requests += one.requests;
    sum->actual += one.actual;
    sum->ideal += one.ideal;
}

static void add_if_double(struct wg_excess *sum, struct wg_excess one)
{
    if (one.actual >= 2 * one.ideal)
        add_excess(sum, one);
}

/* One sector more is what a row that starts mid-sector costs, and seldom avoidable. */
static void add_if_scattered(struct wg_excess *sum, struct wg_excess sectors)
{
    if (sectors.actual > sectors.ideal + sectors.requests)
        add_if_double(sum, sectors);
}

static struct wg_excess excess_at(const uint64_t *requests)
{
    return (struct wg_excess){requests[0], requests[1], requests[2]};
}

void wg_advice_judge(const struct wg_profiled_kernel *kernel,
                     const uint64_t counts[WG_COUNTER_COUNT],
                     struct wg_excess excesses[WG_WASTE_COUNT])
{
    const uint64_t *reads = counts + WG_READS, *writes = counts + WG_WRITES;
    add_if_scattered(&excesses[WG_UNCOALESCED_READ], excess_at(reads + WG_GLOBAL_REQUESTS));
    add_if_scattered(&excesses[WG_UNCOALESCED_WRITE], excess_at(writes + WG_GLOBAL_REQUESTS));
    add_if_double(&excesses[WG_CONFLICTING_READ], excess_at(reads + WG_SHARED_REQUESTS));
    add_if_double(&excesses[WG_CONFLICTING_WRITE], excess_at(writes + WG_SHARED_REQUESTS));
    add_if_double(&excesses[WG_CONTENDED_ATOMIC], excess_at(counts + WG_ATOMIC_REQUESTS));
    /* Only reads, since printf's arguments are written there. With -G, that is no fault at all. */
    if (!kernel->is_debug)
        add_if_double(&excesses[WG_LOCAL_TRAFFIC],
                      (struct wg_excess){reads[WG_LOCAL_REQUESTS], reads[WG_LOCAL_BYTES], 0});
    /* Lanes that a small block never had have not diverged. */
    double width = (double)kernel->threads / (double)WG_MAX(kernel->warps, 1);
    add_if_double(&excesses[WG_DIVERGENCE],
                  (struct wg_excess){counts[WG_INSTRUCTIONS],
                                     (uint64_t)((double)counts[WG_INSTRUCTIONS] * width),
                                     counts[WG_ACTIVE_LANES]});
}

static uint64_t weight_of(enum wg_waste waste, struct wg_excess excess)
{
    return (excess.actual - excess.ideal) / wastes[waste].per_weight;
}

/* A line of a template or a header is one thing to change, however many kernels have it. */
static void add_advice(struct wg_profile *profile, struct wg_advice advice)
{
    for (size_t i = 0; advice.line->file && i < profile->advice.count; i++) {
        struct wg_advice *known = &profile->advice.items[i];
        if (known->waste == advice.waste && known->line->file == advice.line->file &&
            known->line->line == advice.line->line) {
            known->kernel_count++;
            add_excess(&known->excess, advice.excess);
            return;
        }
    }
    WG_PUSH(&profile->advice, advice);
}

static bool is_users(const struct wg_profiled_kernel *kernel, const struct wg_profile_line *line)
{
    return line->file ? !line->is_library : !kernel->has_lines;
}

static bool is_worth_a_change(const struct wg_profiled_kernel *kernel, enum wg_waste waste,
                              struct wg_excess excess, uint64_t run_weight)
{
    uint64_t weight = weight_of(waste, excess);
    return weight > WG_MAX(NEGLIGIBLE_WEIGHT, run_weight / NEGLIGIBLE_PART) &&
           weight * 100 >= wg_profile_weight(kernel->counts) * wastes[waste].least_percent;
}

static void advise_on_accesses(struct wg_profile *profile, const struct wg_profiled_kernel *kernel,
                               uint64_t run_weight)
{
    for (size_t i = 0; i < kernel->lines.count; i++) {
        const struct wg_profile_line *line = kernel->lines.items[i];
        for (enum wg_waste waste = 0; waste < WG_DIVERGENCE && is_users(kernel, line); waste++)
            if (is_worth_a_change(kernel, waste, line->excesses[waste], run_weight))
                add_advice(profile,
                           (struct wg_advice){waste, line, kernel, 1, line->excesses[waste]});
    }
}

/* One branch idles lanes on all the lines under it. They count together, and the worst is named. */
static void advise_on_divergence(struct wg_profile *profile,
                                 const struct wg_profiled_kernel *kernel, uint64_t run_weight)
{
    struct wg_advice worst = {.waste = WG_DIVERGENCE, .kernel = kernel, .kernel_count = 1};
    struct wg_excess sum = {0};
    for (size_t i = 0; i < kernel->lines.count; i++) {
        const struct wg_profile_line *line = kernel->lines.items[i];
        struct wg_excess excess = line->excesses[WG_DIVERGENCE];
        if (!is_users(kernel, line))
            continue;
        add_excess(&sum, excess);
        if (weight_of(WG_DIVERGENCE, excess) > weight_of(WG_DIVERGENCE, worst.excess)) {
            worst.line = line;
            worst.excess = excess;
        }
    }
    if (worst.line && sum.requests >= LEAST_DIVERGENT &&
        is_worth_a_change(kernel, WG_DIVERGENCE, sum, run_weight))
        add_advice(profile, worst);
}

static int compare_advice(const void *left, const void *right)
{
    const struct wg_advice *a = left, *b = right;
    uint64_t x = weight_of(a->waste, a->excess), y = weight_of(b->waste, b->excess);
    if (x != y)
        return (x < y) - (x > y);
    if (a->line->line != b->line->line)
        return a->line->line < b->line->line ? -1 : 1;
    return a->waste != b->waste ? (int)a->waste - (int)b->waste
                                : strcmp(a->kernel->symbol, b->kernel->symbol);
}

void wg_advice_gather(struct wg_profile *profile)
{
    uint64_t run_weight = 0;
    for (size_t i = 0; i < profile->kernels.count; i++)
        run_weight += wg_profile_weight(profile->kernels.items[i]->counts);
    for (size_t i = 0; i < profile->kernels.count; i++) {
        advise_on_accesses(profile, profile->kernels.items[i], run_weight);
        advise_on_divergence(profile, profile->kernels.items[i], run_weight);
    }
    if (profile->advice.count)
        qsort(profile->advice.items, profile->advice.count, sizeof(struct wg_advice),
              compare_advice);
}

const char *wg_advice_kind(const struct wg_advice *advice)
{
    return wastes[advice->waste].kind;
}

const char *wg_advice_message(const struct wg_advice *advice, struct wg_arena *arena)
{
    const char *title = wastes[advice->waste].title,
               *actual = wg_figure_mean(arena, advice->excess.actual, advice->excess.requests),
               *ideal = wg_figure_mean(arena, advice->excess.ideal, advice->excess.requests);
    switch (advice->waste) {
    case WG_UNCOALESCED_READ:
    case WG_UNCOALESCED_WRITE:
        return wg_arena_printf(arena, "%s: %s sectors a request where %s would do", title, actual,
                               ideal);
    case WG_CONFLICTING_READ:
    case WG_CONFLICTING_WRITE:
        return wg_arena_printf(arena, "%s: %s passes a request where %s would do", title, actual,
                               ideal);
    case WG_CONTENDED_ATOMIC:
        return wg_arena_printf(arena, "%s: %s lanes a request take turns at %s address%s", title,
                               actual, ideal, strcmp(ideal, "1") == 0 ? "" : "es");
    case WG_LOCAL_TRAFFIC:
        return wg_arena_printf(arena, "%s: %s bytes are read from it, not from registers", title,
                               wg_figure_count(arena, advice->excess.actual));
    default:
        return wg_arena_printf(arena, "%s: only %s of a warp's %s lanes %s active", title, ideal,
                               actual, strcmp(ideal, "1") == 0 ? "is" : "are");
    }
}

const char *wg_advice_extent(const struct wg_advice *advice, struct wg_arena *arena)
{
    size_t others = advice->kernel_count - 1;
    return wg_arena_printf(
        arena, "%s %s%s, in %s%s", wg_figure_count(arena, advice->excess.requests),
        advice->waste == WG_DIVERGENCE ? "instruction" : "request",
        wg_plural(advice->excess.requests), advice->kernel->name,
        others ? wg_arena_printf(arena, " and %zu more kernel%s", others, wg_plural(others)) : "");
}

const char *wg_advice_help(const struct wg_advice *advice)
{
    return wastes[advice->waste].help;
}
