/* Host code that touched device memory, or ran out of memory that it shares with the device. */
#include "check/checkers.h"
#include "check/wording.h"

/* "managed" or "pinned" if the host may touch the allocation while it lives; else NULL. */
static const char *shared_kind(const struct wg_allocation *allocation)
{
    switch (allocation ? allocation->kind : WG_MEMORY_DEVICE) {
    case WG_MEMORY_MANAGED:
    case WG_MEMORY_MANAGED_VARIABLE:
        return "managed";
    case WG_MEMORY_PINNED:
        return "pinned";
    default:
        return NULL;
    }
}

static void describe_target(const struct wg_bad_access *access, struct wg_text *out)
{
    const char *kind = shared_kind(access->object ? access->object->allocation : NULL);
    bool is_freed = access->fault == WG_FAULT_FREED;
    if (kind && !is_freed)
        wg_text_printf(out, "outside %s memory", kind);
    else
        wg_text_printf(out, "%s %s%s memory", access->mode == WG_READ ? "of" : "to",
                       is_freed ? "freed " : "", kind ? kind : "device");
}

static void on_host_access(void *findings, const struct wg_bad_access *access)
{
    struct wg_text message = {0}, detail = {0};
    wg_text_printf(&message, "host %s ", access->mode == WG_READ ? "read" : "write");
    describe_target(access, &message);

    struct wg_finding finding = {
        .kind = WG_KIND_HOST_ACCESS, .origin = &access->origin, .message = message.data};
    const struct wg_object *object = access->object;
    if (object) {
        wg_describe_place(object, access->address, access->size, &detail);
        finding.detail = detail.data;
        finding.variable = object->variable;
        finding.allocated = object->allocation->allocated;
        finding.freed = object->allocation->freed;
    }
    wg_findings_add(findings, &finding);
    wg_text_clear(&message);
    wg_text_clear(&detail);
}

struct wg_observer wg_host_access_checker(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings, .host_access = on_host_access};
}
