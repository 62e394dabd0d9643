/* Kernels that end early: failed asserts, traps, bad calls. This checker is always on. */
#include "check/checkers.h"

#define UNCHECKED_ACCESS "the access had no check, and was made by a kernel before this call"

static void on_halt(void *findings, const struct wg_halt *halt)
{
    static const struct wg_finding of_cause[] = {
        [WG_HALT_ASSERT] = {.kind = WG_KIND_ASSERT,
                            .message = "assertion failed",
                            .facts.subject = WG_ABOUT_ASSERT},
        [WG_HALT_TRAP] = {.kind = WG_KIND_ASSERT,
                          .message = "the kernel trapped",
                          .facts.subject = WG_ABOUT_TRAP},
        [WG_HALT_STACK_OVERFLOW] =
            {.kind = WG_KIND_OUT_OF_BOUNDS,
             .message = "stack overflow",
             .detail = "its calls and allocas need more stack than a GPU would give it"},
        [WG_HALT_BAD_CALL] = {.kind = WG_KIND_OUT_OF_BOUNDS,
                              .message = "call through a bad function pointer",
                              .detail = "it points to no device function with these parameters"},
        [WG_HALT_BAD_ADDRESS] = {.kind = WG_KIND_OUT_OF_BOUNDS,
                                 .message = "the GPU met an illegal address",
                                 .detail = UNCHECKED_ACCESS},
        [WG_HALT_MISALIGNED] = {.kind = WG_KIND_MISALIGNED,
                                .message = "the GPU met a misaligned address",
                                .detail = UNCHECKED_ACCESS},
        [WG_HALT_PARTIAL_WARP] = {.kind = WG_KIND_HANG,
                                  .message = "only part of a warp runs a tensor-core instruction",
                                  .detail = "it needs all 32 lanes; without them a GPU may hang or "
                                            "give wrong results"},
    };
    struct wg_finding finding = of_cause[halt->cause];
    struct wg_text message = {0};
    wg_text_add(&message, finding.message);
    if (halt->condition)
        wg_text_printf(&message, ": %s", halt->condition);
    finding.message = message.data;
    finding.origin = &halt->origin;
    wg_findings_add(findings, &finding);
    wg_text_clear(&message);
}

struct wg_observer wg_halt_checker(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings, .halt = on_halt};
}
