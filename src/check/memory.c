/* The memory check: accesses and frees that the allocation table or the engine turned down. */
#include "check/checkers.h"
#include "check/facts.h"
#include "check/texture.h"
#include "check/wording.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NEAR_NULL = 1 << 24 /* so far from 0, an address is more likely an index than a pointer */
};

static bool is_host_memory(uint64_t address)
{
    unsigned char is_resident;
    return mincore((void *)(address & -(uint64_t)getpagesize()), 1, &is_resident) == 0;
}

static void describe_stray(const struct wg_bad_access *access, struct wg_text *out)
{
    uint64_t address = access->address;
    if (access->space == WG_PTX_SHARED)
        wg_text_add(out, "the address is near no __shared__ variable");
    else if (access->space == WG_PTX_LOCAL)
        wg_text_add(out, "the address is in the local variables of no function that is running");
    else if (!access->is_name && is_host_memory(address))
        wg_text_add(out, "the address is in host memory that is neither pinned nor managed");
    else if (address == 0)
        wg_text_add(out, "the pointer is null");
    else if (address + NEAR_NULL < 2 * NEAR_NULL)
        wg_text_printf(out, "the address is %" PRId64 " bytes from a null pointer",
                       (int64_t)address);
    else
        wg_text_add(out, "the address is near no allocation");
}

static enum wg_kind describe_fault(const struct wg_bad_access *access, struct wg_text *out)
{
    if (access->fault == WG_FAULT_MISALIGNED)
        wg_text_add(out, "misaligned ");
    wg_describe_access(access->mode, access->size, out);
    switch (access->fault) {
    case WG_FAULT_MISALIGNED:
        return WG_KIND_MISALIGNED;
    case WG_FAULT_FREED:
        wg_text_add(out, " in freed memory");
        return WG_KIND_USE_AFTER_FREE;
    case WG_FAULT_EXITED:
        wg_text_add(out, " in the shared memory of a block that has exited");
        return WG_KIND_USE_AFTER_FREE;
    case WG_FAULT_NO_BLOCK:
        wg_text_add(out, " in the shared memory of a block that the cluster does not have");
        break;
    case WG_FAULT_READ_ONLY:
        wg_text_add(out, " in memory that a kernel can only read");
        break;
    case WG_FAULT_WRONG_SPACE:
        wg_text_add(out, " in a kind of memory that this instruction cannot reach");
        break;
    case WG_FAULT_OUTSIDE:
        wg_text_add(out, " out of bounds");
        break;
    }
    return WG_KIND_OUT_OF_BOUNDS;
}

static const char *advice_for(const struct wg_bad_access *access)
{
    const struct wg_object *object = access->object;
    if (access->fault != WG_FAULT_MISALIGNED || !object || !object->variable)
        return NULL;
    bool is_offset_blameless =
        (access->address & -access->address) == (object->address & -object->address);
    return is_offset_blameless ? "the variable itself is less aligned; declare it with __align__"
                               : NULL;
}

/* Takes the text. */
static void report(struct wg_findings *findings, struct wg_finding finding,
                   const struct wg_object *object, struct wg_text *message, struct wg_text *detail)
{
    finding.message = wg_text_string(message);
    finding.detail = wg_text_string(detail);
    finding.variable = object ? object->variable : NULL;
    if (object && object->allocation) {
        finding.allocated = object->allocation->allocated;
        finding.freed = object->allocation->freed;
    }
    wg_findings_add(findings, &finding);
    wg_text_clear(message);
    wg_text_clear(detail);
}

static void on_bad_access(void *findings, const struct wg_bad_access *access)
{
    if (access->follows_bad_read)
        return;
    struct wg_text message = {0}, detail = {0};
    struct wg_finding finding = {.kind = describe_fault(access, &message),
                                 .origin = &access->origin,
                                 .advice = advice_for(access),
                                 .facts = wg_facts_of_access(access)};
    if (access->piece) {
        wg_describe_place_in_pool(access->piece, access->address, access->size, &detail);
        finding.allocated = access->piece->allocated;
        finding.freed = access->piece->freed;
    } else if (access->object) {
        wg_describe_place(access->object, access->address, access->size, &detail);
    } else {
        describe_stray(access, &detail);
    }
    report(findings, finding, access->piece ? NULL : access->object, &message, &detail);
}

static const char *what_was_freed(const struct wg_bad_free *event)
{
    const struct wg_allocation *allocation = event->allocation;
    if (!allocation)
        return "a pointer that it did not allocate";
    if (allocation->variable)
        return "a variable";
    if (event->address != allocation->address)
        return "a pointer that is not the start of its allocation";
    if (!allocation->storage)
        return "memory that is already freed";
    switch (allocation->kind) {
    case WG_MEMORY_PINNED:
        return "memory that needs cudaFreeHost";
    case WG_MEMORY_REGISTERED:
        return "memory that needs cudaHostUnregister";
    case WG_MEMORY_MAPPED:
        return "memory that needs cuMemUnmap";
    case WG_MEMORY_HEAP:
        return "memory that needs free in a kernel";
    default:
        return event->origin.launch ? "memory that needs cudaFree on the host"
                                    : "memory that needs cudaFree";
    }
}

static void on_bad_free(void *findings, const struct wg_bad_free *event)
{
    struct wg_finding finding = {
        .kind = WG_KIND_INVALID_FREE, .origin = &event->origin, .facts = wg_facts_of_free(event)};
    struct wg_text message = {0}, detail = {0};
    wg_text_printf(&message, "%s of %s", event->function, what_was_freed(event));
    if (!event->allocation) {
        if (is_host_memory(event->address))
            wg_text_add(&detail, "the address is in host memory");
        report(findings, finding, NULL, &message, &detail);
        return;
    }
    struct wg_object object = wg_allocation_object(event->allocation);
    if (event->address == object.address)
        wg_describe_object(&object, &detail);
    else
        wg_describe_place(&object, event->address, 0, &detail);
    report(findings, finding, &object, &message, &detail);
}

struct wg_observer wg_memory_checker(struct wg_findings *findings)
{
    return (struct wg_observer){.context = findings,
                                .bad_access = on_bad_access,
                                .bad_free = on_bad_free,
                                .bad_texture = wg_check_texture};
}
