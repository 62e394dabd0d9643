#include "check/checks.h"

#include "check/checkers.h"
#include "events/channel.h"

struct wg_checks {
    struct wg_observers all, least;
    struct wg_findings *findings;
};

static const struct {
    struct wg_observer (*create)(struct wg_findings *findings);
    unsigned check; /* 0: always on */
} checkers[] = {
    {wg_memory_checker, WG_CHECK_MEMORY},
    {wg_leak_checker, WG_CHECK_LEAK},
    {wg_api_checker, WG_CHECK_API},
    {wg_init_checker, WG_CHECK_INIT},
    {wg_race_checker, WG_CHECK_RACE},
    {wg_printf_checker, WG_CHECK_PRINTF},
    {wg_halt_checker, 0},
    {wg_sync_checker, WG_CHECK_SYNC},
    {wg_hang_checker, 0},
    {wg_host_access_checker, 0},
    {wg_findings_observer, 0}, /* last, after all that may still add a finding */
};

_Static_assert(WG_COUNT(checkers) < WG_COUNT((struct wg_observers){0}.items), "too many checkers");

struct wg_checks *wg_checks_create(unsigned enabled)
{
    struct wg_checks *checks = wg_alloc(1, sizeof *checks);
    struct wg_findings *findings = checks->findings = wg_findings_create();
    for (size_t i = 0; i < WG_COUNT(checkers); i++) {
        if (checkers[i].check && !(checkers[i].check & enabled))
            continue;
        struct wg_observer observer = checkers[i].create(findings);
        checks->all.items[checks->all.count++] = observer;
        if (!checkers[i].check)
            checks->least.items[checks->least.count++] = observer;
    }
    if (wg_channel_settings()->manner & WG_COUNTS_INSTRUCTIONS)
        checks->all.items[checks->all.count++] = wg_profile_observer();
    checks->all.fails_at_mistake = wg_channel_settings()->manner & WG_FAILS_AT_MISTAKE;
    return checks;
}

const struct wg_observers *wg_checks_observers(const struct wg_checks *checks)
{
    return &checks->all;
}

const struct wg_observers *wg_checks_least_observers(const struct wg_checks *checks)
{
    return &checks->least;
}

struct wg_findings *wg_checks_findings(const struct wg_checks *checks)
{
    return checks->findings;
}
