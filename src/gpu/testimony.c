#include "gpu/testimony.h"

#include "device/print_sites.h"
#include "device/trace.h"
#include "gpu/kernels.h"
#include "gpu/leaks.h"
#include "gpu/objects.h"
#include "gpu/process.h"

#include <stdlib.h>

enum {
    MOST_LINES = 1 + 64 / WG_CALLER_BITS,
    THREAD_BITS = 10,
    LANES = 32,
};

struct wg_testimony {
    struct wg_record record;
    struct wg_launch launch;
    struct wg_ptx_module *ptx;
    struct wg_allocation allocation; /* as it was when the record came; it may have no address */
    uint64_t told_threads;
    bool is_told, is_settled;
};

static uint32_t field(uint32_t site, unsigned shift, unsigned bits)
{
    return site >> shift & ((1u << bits) - 1);
}

static size_t list_lines(const struct wg_record *record, uint32_t lines[MOST_LINES])
{
    size_t count = 1;
    lines[0] = field(record->site, 0, WG_SITE_LINE_BITS);
    for (uint64_t rest = record->callers; count < MOST_LINES && rest; rest >>= WG_CALLER_BITS)
        lines[count++] = field((uint32_t)rest, 0, WG_CALLER_BITS);
    return count;
}

/* With its body parsed; NULL if there is none. */
static struct wg_ptx_function *function_at(struct wg_ptx_module *ptx, uint32_t line)
{
    struct wg_error ignored;
    for (size_t i = 0; i < ptx->function_count; i++) {
        struct wg_ptx_function *function = ptx->functions[i];
        if (function->is_defined && function->first_line <= line && line <= function->last_line)
            return wg_ptx_parse_body(ptx, function, &ignored) == WG_OK ? function : NULL;
    }
    return NULL;
}

/* The first on that line for which `test`, if given, is true. */
static const struct wg_ptx_instruction *
instruction_at(struct wg_ptx_module *ptx, uint32_t line,
               bool (*test)(const struct wg_ptx_instruction *))
{
    const struct wg_ptx_function *function = function_at(ptx, line);
    for (size_t i = 0; function && i < function->body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &function->body->instructions[i];
        if (instruction->line == line && (!test || test(instruction)))
            return instruction;
    }
    return NULL;
}

static void keep_record(struct wg_testimony *testimony, const struct wg_record *record)
{
    memcpy(&testimony->record, record, sizeof *record);
    testimony->is_told = false;
    const struct wg_entry *entry = &record->entry;
    const struct wg_gpu_object *object = wg_object_find(entry->start);
    if ((int64_t)record->root < 0 || !(entry->flags & WG_ENTRY_OBJECT)) {
        testimony->allocation = (struct wg_allocation){0};
    } else if (entry->flags & WG_ENTRY_HEAP) {
        testimony->allocation = wg_heap_block(entry);
    } else {
        bool is_same = object && object->allocation.address == entry->start;
        testimony->allocation = is_same ? object->allocation : (struct wg_allocation){0};
        testimony->allocation.address = entry->start;
        testimony->allocation.size = entry->end - entry->start;
        if (!(entry->flags & WG_ENTRY_DEAD)) {
            testimony->allocation.storage = (uint8_t *)entry->start;
            testimony->allocation.freed = NULL;
        }
    }
}

struct wg_testimony *wg_testimony_create(const struct wg_record *record, uint64_t finished_through)
{
    const struct wg_gpu_module *module = wg_module_with_id(record->module);
    uint32_t lines[MOST_LINES];
    size_t count = list_lines(record, lines);
    const struct wg_ptx_function *outermost =
        module ? function_at(module->module->ptx, lines[count - 1]) : NULL;
    if (!outermost || !wg_volume(record->grid) || !wg_volume(record->block))
        return NULL;

    struct wg_launch_guess guess = wg_guess_launch(module, outermost, record, finished_through);
    struct wg_testimony *testimony = wg_alloc(1, sizeof *testimony);
    testimony->ptx = module->module->ptx;
    testimony->launch = (struct wg_launch){.number = WG_MAX(guess.number, 1),
                                           .module = (struct wg_module *)module->module,
                                           .kernel = guess.kernel ? guess.kernel : outermost,
                                           .trace = guess.trace};
    memcpy(testimony->launch.grid, record->grid, sizeof record->grid);
    memcpy(testimony->launch.block, record->block, sizeof record->block);
    keep_record(testimony, record);
    return testimony;
}

void wg_testimony_improve(struct wg_testimony *testimony, const struct wg_record *record)
{
    if (record->grid_id == testimony->record.grid_id && record->rank > testimony->record.rank)
        keep_record(testimony, record);
}

int wg_testimony_compare(const struct wg_testimony *a, const struct wg_testimony *b)
{
    uint64_t keys[2][3] = {
        {a->record.grid_id, ~a->record.rank / LANES, field(a->record.site, 0, WG_SITE_LINE_BITS)},
        {b->record.grid_id, ~b->record.rank / LANES, field(b->record.site, 0, WG_SITE_LINE_BITS)},
    };
    for (size_t i = 0; i < WG_COUNT(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* Accesses */

static const struct wg_ptx_variable *variable_in(const struct wg_ptx_instruction *instruction)
{
    for (size_t i = 0; instruction && i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == WG_PTX_VARIABLE)
            return instruction->operands[i].variable;
    return NULL;
}

static bool names_variable(const struct wg_ptx_instruction *instruction)
{
    return variable_in(instruction);
}

/* A global or constant one also needs `allocation`, which the object then points to. */
static struct wg_object variable_object(const struct wg_testimony *testimony,
                                        struct wg_allocation *allocation)
{
    const struct wg_record *record = &testimony->record;
    uint32_t line = field((uint32_t)(record->root >> WG_ROOT_SIZE_BITS), 0, WG_SITE_LINE_BITS);
    const struct wg_ptx_variable *variable =
        variable_in(instruction_at(testimony->ptx, line, names_variable));
    struct wg_object object = {.space = variable ? variable->space : WG_PTX_SHARED,
                               .address = record->variable_start,
                               .size = record->root & ((1ull << WG_ROOT_SIZE_BITS) - 1),
                               .variable = variable && variable->size ? variable->name : NULL};
    if (object.space == WG_PTX_LOCAL)
        object.variable = function_at(testimony->ptx, line)->name;
    if (object.space == WG_PTX_LOCAL || object.space == WG_PTX_SHARED)
        return object;
    allocation->kind = variable->is_managed ? WG_MEMORY_MANAGED_VARIABLE : WG_MEMORY_VARIABLE;
    if (object.space == WG_PTX_CONST)
        allocation->kind = WG_MEMORY_CONSTANT;
    object.allocation = allocation;
    return object;
}

static void tell_access(const struct wg_testimony *testimony, struct wg_origin origin)
{
    const struct wg_record *record = &testimony->record;
    uint32_t alignment = 1u << field(record->site, WG_SITE_ALIGNMENT_SHIFT, 3);
    struct wg_allocation variable = {0};
    struct wg_object object = (int64_t)record->root < 0
                                  ? variable_object(testimony, &variable)
                                  : wg_allocation_object(&testimony->allocation);
    bool has_object = (int64_t)record->root < 0 || testimony->allocation.address;
    struct wg_bad_access access = {
        .origin = origin,
        .mode = field(record->site, WG_SITE_MODE_SHIFT, 2),
        .space = has_object ? object.space : field(record->site, WG_SITE_SPACE_SHIFT, 3),
        .address = record->address,
        .size = field(record->size, 0, WG_SIZE_BITS),
        .object = has_object ? &object : NULL,
    };
    bool is_inside =
        has_object ? access.address - object.address < object.size : !record->entry.flags;
    if (testimony->allocation.address && record->entry.flags & WG_ENTRY_DEAD)
        access.fault = WG_FAULT_FREED;
    else if (is_inside && access.address % alignment)
        access.fault = WG_FAULT_MISALIGNED;
    /* Of a read of local memory only the first byte is checked. */
    if (access.space == WG_PTX_LOCAL)
        access.size = alignment;
    /* The driver maps the device's addresses on the host too, with no access. */
    access.is_name = !(record->entry.flags & WG_ENTRY_DEAD);
    WG_NOTIFY(wg_process.observers, bad_access, &access);
}

/* Notes */

static bool is_call(const struct wg_ptx_instruction *instruction)
{
    return wg_ptx_callee(instruction);
}

static void tell_print(const struct wg_testimony *testimony, struct wg_origin origin)
{
    const struct wg_record *record = &testimony->record;
    uint32_t line = field(record->site, 0, WG_SITE_LINE_BITS);
    const struct wg_ptx_instruction *call = instruction_at(testimony->ptx, line, is_call);
    if (!call || !*record->text || !memchr(record->text, '\0', sizeof record->text))
        return;
    struct wg_print_sites *sites = NULL;
    struct wg_arena arena = {0};
    struct wg_print print = {0};
    wg_print_sites_describe(&sites, function_at(testimony->ptx, line)->body, call, &arena, &print);
    struct wg_print_argument *arguments = (struct wg_print_argument *)print.arguments;
    for (size_t i = 0; i < print.argument_count; i++)
        if (arguments[i].offset + arguments[i].size <= sizeof record->arguments)
            memcpy(&arguments[i].value, record->arguments + arguments[i].offset, arguments[i].size);
    print.origin = origin;
    print.format = record->text;
    WG_NOTIFY(wg_process.observers, print, &print);
    wg_print_sites_destroy(sites);
    wg_arena_clear(&arena);
}

static void tell_halt(const struct wg_testimony *testimony, struct wg_origin origin,
                      enum wg_note note)
{
    const struct wg_record *record = &testimony->record;
    wg_process.has_explained_fault = true;
    if (note == WG_NOTE_RUNAWAY || record->follows_bad_read)
        return;
    char condition[WG_RECORD_TEXT + 1] = {0};
    memcpy(condition, record->text, sizeof record->text);
    struct wg_halt halt = {origin, note == WG_NOTE_ASSERT ? WG_HALT_ASSERT : WG_HALT_TRAP,
                           *condition ? condition : NULL};
    WG_NOTIFY(wg_process.observers, halt, &halt);
}

static void tell_note(const struct wg_testimony *testimony, struct wg_origin origin,
                      enum wg_note note)
{
    const struct wg_allocation *allocation = &testimony->allocation;
    if (note == WG_NOTE_PRINT) {
        tell_print(testimony, origin);
    } else if (note == WG_NOTE_FREE) {
        struct wg_bad_free event = {origin, "free", testimony->record.address,
                                    .allocation = allocation->address ? allocation : NULL};
        WG_NOTIFY(wg_process.observers, bad_free, &event);
    } else {
        tell_halt(testimony, origin, note);
    }
}

static struct wg_origin origin_of(const struct wg_testimony *testimony)
{
    const struct wg_record *record = &testimony->record;
    uint32_t lines[MOST_LINES];
    size_t count = list_lines(record, lines);
    const struct wg_ptx_instruction *instruction = instruction_at(testimony->ptx, lines[0], NULL);
    uint32_t thread = field((uint32_t)~record->rank, 0, THREAD_BITS);
    return (struct wg_origin){
        .trace = wg_trace_device(record->module, lines, count),
        .launch = &testimony->launch,
        .position = instruction ? instruction->position : NULL,
        .block = ~record->rank >> THREAD_BITS,
        .warp = thread / LANES,
        .lanes = 1u << thread % LANES,
        .is_counted = true,
    };
}

bool wg_testimony_tell(struct wg_testimony *testimony, const struct wg_cause_slot *slots)
{
    const struct wg_record *record = &testimony->record;
    bool is_note = field(record->site, WG_SITE_MODE_SHIFT, 2) == WG_NOTE_MODE;
    enum wg_note note = field(record->site, WG_SITE_SPACE_SHIFT, 3);
    uint64_t threads = WG_MAX(slots[record->cause % WG_CAUSE_COUNT].threads, 1);
    if (!testimony->is_told || threads > testimony->told_threads) {
        struct wg_origin origin = origin_of(testimony);
        origin.new_threads = threads - WG_MIN(threads, testimony->told_threads);
        testimony->told_threads += origin.new_threads;
        testimony->is_told = true;
        testimony->is_settled = false;
        if (is_note)
            tell_note(testimony, origin, note);
        else
            tell_access(testimony, origin);
    }
    return !is_note || note != WG_NOTE_PRINT;
}

void wg_testimony_settle(struct wg_testimony *testimony)
{
    if (!testimony->is_settled)
        WG_NOTIFY(wg_process.observers, launch_end, &testimony->launch);
    testimony->is_settled = true;
}
