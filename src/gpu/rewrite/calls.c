#include "gpu/rewrite/calls.h"

#include "device/print_sites.h"
#include "events/settings.h"
#include "gpu/rewrite/bounds.h"
#include "gpu/rewrite/rewrite.h"
#include "ptx/print.h"

#define TWIN "$twin"

static bool is_allocator(const char *name)
{
    return strcmp(name, "malloc") == 0 || strcmp(name, "__nv_aligned_device_malloc") == 0;
}

bool wg_is_heap_function(const char *name)
{
    return is_allocator(name) || strcmp(name, "free") == 0;
}

bool wg_rewrite_follows_heap(const struct wg_ptx_module *module, unsigned checks)
{
    bool does = false;
    for (size_t i = 0; i < module->function_count; i++) {
        const struct wg_ptx_function *function = module->functions[i];
        does |= !function->is_defined && wg_is_heap_function(function->name);
    }
    return does && checks & (WG_CHECK_MEMORY | WG_CHECK_LEAK);
}

/* Twins */

void wg_write_twin_head(const struct wg_plan *plan, struct wg_text *out)
{
    const struct wg_ptx_function *function = plan->function;
    wg_text_add(out, ".func ");
    for (size_t i = 0; i < function->result_count; i++) {
        wg_text_add(out, i ? ", " : "(");
        wg_ptx_print_declaration(&function->parameters[i], out);
    }
    wg_text_printf(out, "%s%s" TWIN "(", function->result_count ? ") " : "", function->name);
    for (size_t i = function->result_count; i < function->parameter_count; i++) {
        wg_ptx_print_declaration(&function->parameters[i], out);
        wg_text_add(out, ", ");
    }
    for (size_t i = 0; i < plan->pointers.count; i++)
        wg_text_printf(out,
                       ".param .b64 wg$root%zu, .param .b64 wg$start%zu, .param .b64 wg$end%zu, ",
                       i, i, i);
    wg_text_add(out, ".param .b64 wg$callers)");
}

/* The arguments that a twin has after the function's own. */
static const char *twin_arguments(struct wg_writer *writer, const struct wg_ptx_instruction *call,
                                  const struct wg_plan *twin)
{
    const char *list = "";
    for (size_t i = 0; i < twin->pointers.count; i++) {
        const struct wg_ptx_operand *argument =
            wg_plan_pointer_argument(writer->plan, call, &twin->pointers.items[i]);
        /* With no bounds, each access is judged by its address. */
        struct wg_bounds bounds = {"0", "0", "0"};
        if (argument && argument->kind != WG_PTX_INTEGER)
            bounds = wg_bounds_from(writer, wg_provenance_of(writer, call, argument));
        list = wg_arena_printf(&writer->arena, "%s%s, %s, %s, ", list, bounds.root, bounds.start,
                               bounds.end);
    }
    const char *callers = "0";
    if (call->line < 1u << WG_CALLER_BITS)
        callers = wg_compute(writer, WG_PTX_B64, "mad.lo.u64", "%s, %u, %u", writer->callers,
                             1u << WG_CALLER_BITS, call->line);
    return wg_arena_printf(&writer->arena, "%s%s", list, callers);
}

static void write_stores(struct wg_writer *writer)
{
    for (size_t i = 0; i < writer->argument_stores.count; i++)
        wg_ptx_print_instruction(writer->argument_stores.items[i], writer->out);
    writer->argument_stores.count = 0;
}

static void write_twin_call(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                            const struct wg_plan *twin)
{
    struct wg_ptx_call call = wg_ptx_call_of(instruction);
    struct wg_ptx_operand arguments = {.kind = WG_PTX_LIST, .count = call.arguments->count + 1};
    arguments.elements = wg_arena_alloc(&writer->arena, arguments.count, sizeof arguments);
    for (size_t i = 0; i < call.arguments->count; i++)
        arguments.elements[i] = call.arguments->elements[i];
    arguments.elements[call.arguments->count] = (struct wg_ptx_operand){
        .kind = WG_PTX_SPECIAL, .name = twin_arguments(writer, instruction, twin)};

    struct wg_ptx_operand operands[] = {
        *call.results,
        {.kind = WG_PTX_SPECIAL,
         .name = wg_arena_printf(&writer->arena, "%s" TWIN, twin->function->name)},
        arguments,
    };
    struct wg_ptx_instruction copy = *instruction;
    copy.operands = operands + !call.results->count;
    copy.operand_count = WG_COUNT(operands) - !call.results->count;
    write_stores(writer);
    wg_ptx_print_instruction(&copy, writer->out);
}

/* Notes */

static const char *argument_name(struct wg_writer *writer, const struct wg_ptx_instruction *call,
                                 size_t nth)
{
    const struct wg_ptx_operand *argument = wg_plan_argument(writer->plan, call, nth, 0);
    return argument ? wg_name_of(writer, argument) : "0";
}

static void write_note(struct wg_writer *writer, const struct wg_ptx_instruction *instruction,
                       enum wg_note note, uint32_t argument_words)
{
    const struct wg_ptx_operand *guard = instruction->guard;
    bool is_call = note != WG_NOTE_TRAP;
    const char *skipped = wg_new_label(writer);
    if (guard)
        wg_write(writer, "@%s%s bra %s", guard->is_negated ? "" : "!", wg_name_of(writer, guard),
                 skipped);
    wg_write(writer, "call wg$note, (%u, %u, %s, %s, %s)", wg_site(instruction, WG_NOTE_MODE, note),
             wg_size_word(instruction, argument_words), writer->callers,
             is_call ? argument_name(writer, instruction, 0) : "0",
             argument_words ? argument_name(writer, instruction, 1) : "0");
    if (guard)
        wg_place_label(writer, skipped);
}

static void note_print(struct wg_writer *writer, const struct wg_ptx_instruction *call)
{
    struct wg_print print = {0};
    wg_print_sites_describe(&writer->print_sites, writer->body, call, &writer->arena, &print);
    uint32_t size = 0;
    for (size_t i = 0; i < print.argument_count; i++)
        size = WG_MAX(size, print.arguments[i].offset + print.arguments[i].size);
    write_note(writer, call, WG_NOTE_PRINT, WG_MIN(size, WG_RECORD_ARGUMENTS) / sizeof(uint32_t));
}

/* The heap */

static void write_free(struct wg_writer *writer, const struct wg_ptx_instruction *call)
{
    const char *instead = wg_new_register(writer, WG_PTX_B64);
    wg_write(writer, "call (%s), wg$release, (%u, %u, %s, %s)", instead,
             wg_site(call, WG_NOTE_MODE, WG_NOTE_FREE), wg_size_word(call, 0), writer->callers,
             argument_name(writer, call, 0));
    wg_write(writer, "call free, (%s)", instead);
    writer->argument_stores.count = 0;
}

static void note_allocation(struct wg_writer *writer, const struct wg_ptx_operand *block)
{
    wg_write(writer, "call wg$made, (%s, %s, %u)", wg_name_of(writer, block),
             writer->allocated_size, writer->allocation->line);
    writer->allocation = NULL;
}

bool wg_reads_allocation(const struct wg_writer *writer,
                         const struct wg_ptx_instruction *instruction)
{
    return writer->allocation && instruction->form->opcode == WG_PTX_OP_LD &&
           instruction->operand_count == 2 && instruction->operands[1].kind == WG_PTX_VARIABLE &&
           instruction->operands[1].variable ==
               wg_ptx_call_of(writer->allocation).results->elements->variable;
}

static void write_library_call(struct wg_writer *writer, const struct wg_ptx_instruction *call,
                               const char *name)
{
    const struct wg_ptx_operand *results = wg_ptx_call_of(call).results;
    bool follows_heap = writer->plans->checks & (WG_CHECK_MEMORY | WG_CHECK_LEAK) && !call->guard &&
                        wg_plan_argument(writer->plan, call, 0, 0);
    if (follows_heap && strcmp(name, "free") == 0) {
        write_free(writer, call);
        return;
    }
    if (follows_heap && is_allocator(name) && results->count == 1) {
        writer->allocation = call;
        writer->allocated_size =
            wg_compute(writer, WG_PTX_B64, "mov.b64", "%s", argument_name(writer, call, 0));
    } else if (strcmp(name, "__assertfail") == 0) {
        write_note(writer, call, WG_NOTE_ASSERT, 0);
    } else if (writer->plans->checks & WG_CHECK_PRINTF && strcmp(name, "vprintf") == 0) {
        note_print(writer, call);
    }
    write_stores(writer);
    wg_ptx_print_instruction(call, writer->out);
    if (writer->allocation == call && results->elements->kind == WG_PTX_REGISTER)
        note_allocation(writer, results->elements);
}

void wg_write_single(struct wg_writer *writer, const struct wg_ptx_instruction *instruction)
{
    const struct wg_ptx_function *callee = wg_ptx_callee(instruction);
    const struct wg_plan *twin = wg_plan_of_twin(writer->plans, instruction);
    enum wg_ptx_opcode opcode = instruction->form->opcode;
    if (wg_is_argument_store(instruction)) {
        WG_PUSH(&writer->argument_stores, instruction);
    } else if (twin) {
        write_twin_call(writer, instruction, twin);
    } else if (callee && !callee->is_defined) {
        write_library_call(writer, instruction, callee->name);
    } else {
        if (opcode == WG_PTX_OP_CALL)
            write_stores(writer);
        if (opcode == WG_PTX_OP_TRAP)
            write_note(writer, instruction, WG_NOTE_TRAP, 0);
        wg_ptx_print_instruction(instruction, writer->out);
        if (wg_reads_allocation(writer, instruction))
            note_allocation(writer, instruction->operands);
    }
    wg_bounds_follow(writer, instruction, instruction + 1);
}
