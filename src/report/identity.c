#include "report/identity.h"

#include "base/map.h"
#include "report/source.h"

#include <ctype.h>
#include <inttypes.h>

typedef void describe_frame(const struct wg_frame *frame, struct wg_text *out);

static void add_without(struct wg_text *out, const char *text, int (*is_left_out)(int))
{
    for (; *text; text++)
        if (!is_left_out((unsigned char)*text))
            wg_text_append(out, text, 1);
}

static void add_without_arguments(struct wg_text *out, const char *function)
{
    wg_text_append(out, function, strcspn(function, "<(["));
}

static void describe_exactly(const struct wg_frame *frame, struct wg_text *out)
{
    if (frame->file)
        wg_text_printf(out, "\n%s:%" PRIu32, frame->file, frame->line);
    else if (frame->object)
        wg_text_printf(out, "\n%s+%" PRIx64, frame->object, frame->address);
    else
        wg_text_printf(out, "\n%s", frame->function);
}

static void describe_lastingly(const struct wg_frame *frame, struct wg_text *out)
{
    wg_text_printf(out, "\n%s:", frame->file ? basename(frame->file) : "");
    struct wg_text source = {0};
    if (wg_frame_source_now(frame, &source))
        add_without(out, wg_text_string(&source), isspace);
    else
        add_without_arguments(out, frame->function);
    wg_text_clear(&source);
}

/* Templates unroll by recursion too. Lambdas share a name without being one function. */
static bool is_recursion(const struct wg_frame *callee, const struct wg_frame *caller)
{
    size_t length = strcspn(callee->function, "<(");
    return length && length == strcspn(caller->function, "<(") &&
           strncmp(callee->function, caller->function, length) == 0 &&
           !memmem(callee->function, length, "operator", strlen("operator"));
}

static void describe(const struct wg_resolved_finding *finding, describe_frame *add,
                     struct wg_text *out)
{
    wg_text_add(out, wg_kind_name(finding->kind));
    struct wg_stack lead = wg_finding_lead(finding);
    const struct wg_frame *site = wg_stack_site(lead);
    const struct wg_frame *callee = NULL;
    for (size_t i = 0; i < lead.count; i++) {
        const struct wg_frame *frame = &lead.frames[i];
        if (frame->is_library && !site->is_library)
            continue;
        if (!callee || !is_recursion(callee, frame))
            add(frame, out);
        callee = frame;
    }

    /* With no line to go by, the words tell a function's bad read from its bad write. */
    if (!site || !site->file)
        add_without(out, finding->message, isdigit);

    const struct wg_frame *allocation = wg_stack_site(finding->related[WG_ROLE_ALLOCATED]);
    if (allocation)
        add(allocation, out);
}

/* A kernel may lose several loops. The other kinds are about it as a whole, whatever line leads. */
static void describe_lint(const struct wg_resolved_finding *finding, describe_frame *add,
                          struct wg_text *out)
{
    if (finding->kind == WG_KIND_LOOP_REMOVED)
        describe(finding, add, out);
    wg_text_printf(out, "\n%s\n%s\n%s", wg_kind_name(finding->kind), finding->kernel,
                   finding->subject ? finding->subject : "");
}

void wg_finding_key(const struct wg_resolved_finding *finding, struct wg_text *out)
{
    /* A build's folder has a kernel in an object, and again in all that was linked from it. */
    const struct wg_frame *site = wg_stack_site(finding->stack);
    if (finding->object)
        wg_text_add(out, site && site->file ? site->file : finding->object);
    (wg_kind_is_lint(finding->kind) ? describe_lint : describe)(finding, describe_exactly, out);
}

uint64_t wg_finding_hash(const struct wg_resolved_finding *finding)
{
    struct wg_text text = {0};
    if (wg_kind_is_lint(finding->kind)) {
        describe_lint(finding, describe_lastingly, &text);
    } else {
        describe(finding, describe_lastingly, &text);
        /* Kernels often share a line such as `out[i] = sum;`. */
        add_without_arguments(&text, finding->kernel);
    }
    uint64_t hash = wg_hash(0, text.data, text.length);
    wg_text_clear(&text);
    return hash;
}
