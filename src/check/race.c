/* The race check's words. The engine finds the races: see cpu/watch/race.h. */
#include "check/checkers.h"
#include "check/facts.h"
#include "check/wording.h"

static const char *noun_of(const struct wg_racer *racer)
{
    static const char *const of_mode[] = {
        [WG_READ] = "read", [WG_WRITE] = "write", [WG_ATOMIC] = "atomic update"};
    if (racer->is_free)
        return "free";
    return racer->is_in_flight ? "cp.async" : of_mode[racer->mode];
}

static const char *article_of(const struct wg_racer *racer)
{
    return racer->mode == WG_ATOMIC ? "an" : "a";
}

static bool share_launch(const struct wg_race *race)
{
    return race->earlier.origin.launch && race->earlier.origin.launch == race->later.origin.launch;
}

static const char *advice_for(const struct wg_race *race)
{
    const struct wg_origin *a = &race->earlier.origin, *b = &race->later.origin;
    if (!share_launch(race))
        return "they are in different streams; order those with cudaStreamWaitEvent, or use one";
    if (race->earlier.is_in_flight)
        return "wait for the copy first, and then pass a barrier if another thread made it";
    if (a->block != b->block && (race->earlier.is_block_scoped || race->later.is_block_scoped))
        return "an atomic of block scope is not atomic for other blocks";
    if (a->block != b->block && race->earlier.has_fenced_block)
        return "the fence between them is only for one block; use __threadfence()";
    if (race->earlier.mode != WG_READ && race->later.mode != WG_READ && a->position == b->position)
        return "give each thread an element of its own, or use an atomic";
    if (a->block != b->block)
        return "nothing orders two blocks but the end of the kernel, a grid's sync, or a flag "
               "that\n"
               "is set after __threadfence()";
    if (a->warp != b->warp)
        return "no __syncthreads() lies between them";
    return "no barrier lies between them, not even __syncwarp(); the lanes of a warp need not\n"
           "keep in step";
}

static void describe_other(const struct wg_race *race, const struct wg_racer *other,
                           struct wg_text *out)
{
    const struct wg_origin *origin = &other->origin;
    wg_text_printf(out, "races with %s %s by ", article_of(other), noun_of(other));
    if (!origin->launch) {
        wg_text_add(out, other->mode == WG_READ ? "a copy" : "a copy or memset");
        return;
    }
    uint32_t thread[3], block[3];
    wg_coordinates(origin->launch->block,
                   32 * origin->warp + (uint32_t)__builtin_ctz(origin->lanes), thread);
    wg_coordinates(origin->launch->grid, origin->block, block);
    wg_text_printf(out, "thread (%u,%u,%u) of block (%u,%u,%u)%s", thread[0], thread[1], thread[2],
                   block[0], block[1], block[2], share_launch(race) ? "" : " of another launch");
}

/* Within a launch the write leads, so the finding does not depend on which access ran first. */
static bool earlier_leads(const struct wg_race *race)
{
    const struct wg_racer *a = &race->earlier, *b = &race->later;
    if (!share_launch(race) || a->mode == WG_READ)
        return false;
    return b->mode == WG_READ ||
           a->origin.trace->places->position < b->origin.trace->places->position;
}

static void on_race(void *findings, const struct wg_race *race)
{
    const struct wg_racer *lead = earlier_leads(race) ? &race->earlier : &race->later;
    const struct wg_racer *other = lead == &race->later ? &race->earlier : &race->later;
    const struct wg_launch *other_launch = other->origin.launch;
    struct wg_text message = {0}, detail = {0}, text = {0};
    wg_text_printf(&message, "race between %s %s and %s %s in %s memory", article_of(lead),
                   noun_of(lead), article_of(other), noun_of(other),
                   race->object->space == WG_PTX_SHARED ? "shared" : "global");
    wg_describe_place(race->object, race->address, 0, &detail);
    describe_other(race, other, &text);
    struct wg_finding finding = {
        .kind = WG_KIND_RACE,
        .origin = &lead->origin,
        .met_by = &race->later.origin,
        .message = message.data,
        .detail = detail.data,
        .variable = race->object->variable,
        .allocated = race->object->allocation ? race->object->allocation->allocated : NULL,
        .others = {{text.data, other_launch ? other_launch->kernel->name : NULL,
                    other->origin.trace,
                    other_launch && !share_launch(race) ? other_launch->trace : NULL}},
        .other_count = 1,
        .advice = advice_for(race),
        .facts = wg_facts_of_race(lead, other),
    };
    wg_findings_add(findings, &finding);
    wg_text_clear(&message);
    wg_text_clear(&detail);
    wg_text_clear(&text);
}

struct wg_observer wg_race_checker(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings, .race = on_race};
}
