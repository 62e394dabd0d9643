#include "gpu/rewrite/support.h"

#include "base/embed.h"
#include "gpu/state.h"

#include <assert.h>
#include <inttypes.h>

WG_EMBED(wg_support_ptx, WG_FOLDER "/support.ptx");
WG_EMBED(wg_heap_ptx, WG_FOLDER "/heap.ptx");

/* What wg$judge keeps in local memory. */
struct kept {
    uint32_t site, size;
    uint64_t address, root, callers;
    uint64_t near; /* a variable's start, or the address of an entry */
};

#define KEPT(member) MEMBER(kept, kept, member)
#define MEMBER(name, type, member)                       \
    {                                                    \
#name "." #member, offsetof(struct type, member) \
    }
#define LINK(member) MEMBER(link, wg_link, member)
#define STATE(member) MEMBER(state, wg_gpu_state, member)
#define LOG(member) MEMBER(log, wg_log, member)
#define RECORD(member) MEMBER(record, wg_record, member)

static const struct {
    const char *name;
    uint64_t value;
} numbers[] = {
    KEPT(site),
    KEPT(size),
    KEPT(address),
    KEPT(root),
    KEPT(callers),
    KEPT(near),
    {"kept", sizeof(struct kept)},
    LINK(memos),
    LINK(state),
    LINK(module),
    STATE(table),
    STATE(heap),
    STATE(log),
    STATE(record_count),
    STATE(has_halted),
    STATE(held_count),
    STATE(causes),
    STATE(held_blocks),
    STATE(threads),
    LOG(taken_count),
    LOG(has_overflowed),
    LOG(records),
    RECORD(reserved_as),
    RECORD(module),
    RECORD(site),
    RECORD(cause),
    RECORD(follows_bad_read),
    RECORD(grid_id),
    RECORD(callers),
    RECORD(rank),
    RECORD(grid),
    RECORD(block),
    RECORD(address),
    RECORD(root),
    RECORD(variable_start),
    RECORD(entry),
    RECORD(arguments),
    RECORD(text),
    MEMBER(entry, wg_entry, end),
    MEMBER(entry, wg_entry, flags),
    MEMBER(cause, wg_cause_slot, best_rank),
    MEMBER(cause, wg_cause_slot, threads),
    MEMBER(thread, wg_thread_slot, bad_reads),
    MEMBER(thread, wg_thread_slot, causes),
    {"entry", sizeof(struct wg_entry)},
    {"cause", sizeof(struct wg_cause_slot)},
    {"thread", sizeof(struct wg_thread_slot)},
    {"record", sizeof(struct wg_record)},
    {"OBJECT", WG_ENTRY_OBJECT},
    {"DEAD", WG_ENTRY_DEAD},
    {"APART", WG_ENTRY_APART},
    {"ABUTS", WG_ENTRY_ABUTS},
    {"HEAP", WG_ENTRY_HEAP},
    {"WRITE", WG_WRITE},
    {"SHARED", WG_PTX_SHARED},
    {"NOTE_MODE", WG_NOTE_MODE},
    {"NOTE_ASSERT", WG_NOTE_ASSERT},
    {"NOTE_RUNAWAY", WG_NOTE_RUNAWAY},
    {"entry_module_shift", WG_ENTRY_MODULE_SHIFT},
    {"fine_shift", WG_FINE_SHIFT},
    {"coarse_shift", WG_COARSE_SHIFT},
    {"memo_mask", WG_MEMO_MASK},
    {"memo_multiplier", WG_MEMO_MULTIPLIER},
    {"mixer", 0x1e3779b97f4a7c15},
    {"cause_count", WG_CAUSE_COUNT},
    {"thread_count", WG_THREAD_SLOT_COUNT},
    {"record_count", WG_RECORD_COUNT},
    {"text_size", WG_RECORD_TEXT},
    {"most_bad_reads", WG_MOST_BAD_READS},
    {"heap_granule_shift", WG_HEAP_GRANULE_SHIFT},
    {"heap_stretch_shift", WG_HEAP_STRETCH_SHIFT},
    {"heap_stretch_skip", WG_HEAP_STRETCH_SKIP},
    {"held_block_count", WG_HELD_BLOCK_COUNT},
    {"most_held_block", WG_MOST_HELD_BLOCK},
    {"mode_shift", WG_SITE_MODE_SHIFT},
    {"space_shift", WG_SITE_SPACE_SHIFT},
    {"alignment_shift", WG_SITE_ALIGNMENT_SHIFT},
    {"size_bits", WG_SIZE_BITS},
    {"root_size_bits", WG_ROOT_SIZE_BITS},
    {"shared_mask", WG_SHARED_MASK},
    {"reserved_shared", WG_RESERVED_SHARED},
};

_Static_assert(offsetof(struct wg_gpu_state, memos) % 16 == 0 &&
                   offsetof(struct wg_gpu_state, threads) % 16 == 0 &&
                   offsetof(struct wg_record, site) % 8 == 0 && WG_SIZE_BITS == 8,
               "the PTX reads and writes these in units of that size");

static uint64_t number_named(struct wg_view name)
{
    size_t i = 0;
    while (i + 1 < WG_COUNT(numbers) && !wg_view_is(name, numbers[i].name))
        i++;
    assert(wg_view_is(name, numbers[i].name));
    return numbers[i].value;
}

static void add_filled_in(const char *text, struct wg_text *out)
{
    for (const char *mark; (mark = strstr(text, "${")); text = strchr(mark, '}') + 1) {
        struct wg_view name = {mark + 2, strcspn(mark + 2, "}")};
        wg_text_append(out, text, (size_t)(mark - text));
        wg_text_printf(out, "%" PRIu64, number_named(name));
    }
    wg_text_add(out, text);
}

void wg_support_add(bool defines_link, bool follows_heap, struct wg_text *out)
{
    wg_text_add(out, defines_link ? "\n.global .align 16 .b8 wg$no_memo[16];\n"
                                    ".visible .const .align 8 .u64 " WG_LINK_NAME
                                    "[4] = {generic(wg$no_memo), 0, 0, 0};\n"
                                  : "\n.extern .const .align 8 .u64 " WG_LINK_NAME "[4];\n");
    add_filled_in(wg_support_ptx, out);
    if (follows_heap)
        add_filled_in(wg_heap_ptx, out);
}
