#include "inspect/disassembly.h"

#include <inttypes.h>
#include <stdlib.h>

/* The halves of an address as an immediate. nvdisasm prints 32@lo and 32@hi. */
enum {
    RELOCATION_LOW_BEFORE_SM70 = 0x2b,
    RELOCATION_HIGH_BEFORE_SM70 = 0x2c,
    RELOCATION_LOW = 0x38,
    RELOCATION_HIGH = 0x39,
};

struct disassembler {
    const struct wg_constants *constants;
    const struct wg_compiled *compiled;
    const struct wg_routine *routine;
    struct wg_arena *arena;
    wg_cubin_jumps jumps;
    struct wg_disassembly out;

    /* The current instruction. */
    struct wg_sass_walk walk;
    struct wg_sass_instruction instruction;
    struct wg_sass_names names;
    struct wg_text text;
};

static void restart(struct disassembler *self)
{
    self->walk = wg_machine_code_walk(self->compiled->code, self->routine);
}

static bool decode_next(struct disassembler *self)
{
    struct wg_sass_word word;
    if (!wg_sass_next(&self->walk, &word))
        return false;
    wg_sass_decode(wg_sass_decoder(self->walk.sm), &word, &self->instruction);
    return true;
}

static bool is_call(const struct disassembler *self)
{
    return wg_sass_is(&self->instruction, "CALL") || wg_sass_is(&self->instruction, "CAL") ||
           wg_sass_is(&self->instruction, "JCAL");
}

static const char *name_of(const struct disassembler *self, const char *symbol)
{
    return wg_glossary_name(self->compiled->glossary, wg_view_of(symbol));
}

static const struct wg_relocation *find_relocation(const struct disassembler *self)
{
    uint64_t address = self->instruction.word.address;
    return wg_machine_code_relocation(self->compiled->code, self->routine->section, address,
                                      self->walk.position);
}

/* Targets. */

/* In a call through a register, the number is only what the register counts from. */
static bool is_target(const struct disassembler *self, size_t value)
{
    return self->instruction.values[value].format == WG_SASS_TARGET &&
           !(is_call(self) && value > 0 &&
             (self->instruction.values[value - 1].format == WG_SASS_R ||
              self->instruction.values[value - 1].format == WG_SASS_UR));
}

/* A return is relative to the start of its section, so that too gets a function's name. */
static const struct wg_routine *routine_at(const struct disassembler *self, uint64_t target)
{
    if (!is_call(self) && !wg_sass_is(&self->instruction, "RET"))
        return NULL;
    return wg_machine_code_routine_at(self->compiled->code, self->routine->section, target);
}

/* NULL outside the routine. Before sm_70 a target may be the control word before its instruction.
 */
static struct wg_listed_instruction *instruction_at(const struct disassembler *self,
                                                    uint64_t target)
{
    size_t low = 0, high = self->out.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->out.instructions[middle].offset < target)
            low = middle + 1;
        else
            high = middle;
    }
    size_t size = (self->instruction.word.is_wide ? 2 : 1) * sizeof(uint64_t);
    bool is_inside = low < self->out.count && target >= self->routine->start && target % size == 0;
    return is_inside ? &self->out.instructions[low] : NULL;
}

/* Before sm_70 ptxas also lists where each SYNC and BRK goes, which is no table. */
static bool is_table_branch(const struct disassembler *self)
{
    return wg_sass_is(&self->instruction, "BRX") || wg_sass_is(&self->instruction, "BRXU");
}

/* The instruction that this jump of the current one goes to; NULL if it is another's. */
static struct wg_listed_instruction *case_of(const struct disassembler *self,
                                             struct wg_cubin_jump jump)
{
    return jump.from == self->instruction.word.address ? instruction_at(self, jump.to) : NULL;
}

static void mark_cases(struct disassembler *self)
{
    for (size_t i = 0; i < self->jumps.count; i++) {
        struct wg_listed_instruction *target = case_of(self, self->jumps.items[i]);
        if (target)
            target->label = "";
    }
}

static void add_cases(struct disassembler *self)
{
    const char *separator = "  // to ";
    for (size_t i = 0; i < self->jumps.count; i++) {
        const struct wg_listed_instruction *target = case_of(self, self->jumps.items[i]);
        if (target) {
            wg_text_printf(&self->text, "%s%s", separator, target->label);
            separator = ", ";
        }
    }
}

static void place_labels(struct disassembler *self)
{
    for (restart(self); decode_next(self);) {
        if (is_table_branch(self))
            mark_cases(self);
        for (size_t i = 0; i < self->instruction.value_count; i++) {
            struct wg_sass_value value = self->instruction.values[i];
            if (!is_target(self, i) || find_relocation(self) ||
                routine_at(self, (uint64_t)value.number))
                continue;
            struct wg_listed_instruction *target = instruction_at(self, (uint64_t)value.number);
            if (target)
                target->label = "";
        }
    }
    for (size_t i = 0, labels = 0; i < self->out.count; i++)
        if (self->out.instructions[i].label)
            self->out.instructions[i].label = wg_arena_printf(self->arena, ".L%zu", labels++);
}

static void name_targets(struct disassembler *self)
{
    for (size_t i = 0; i < self->instruction.value_count; i++) {
        struct wg_sass_value value = self->instruction.values[i];
        if (!is_target(self, i))
            continue;
        const struct wg_routine *callee = routine_at(self, (uint64_t)value.number);
        const struct wg_listed_instruction *target = instruction_at(self, (uint64_t)value.number);
        if (callee)
            self->names.values[i] = name_of(self, callee->symbol);
        else if (target)
            self->names.values[i] = target->label;
    }
}

/* Other operands. */

static void name_constants(struct disassembler *self)
{
    struct wg_sass_constant constant;
    for (size_t i = 0; i < self->instruction.operand_count; i++)
        if (wg_sass_constant(&self->instruction, i, &constant))
            self->names.operands[i] =
                wg_constants_name(self->constants, self->routine, constant, self->arena);
}

/* Where the name of the instruction's only number goes, if that is a target or still 0; or NULL. */
static const char **only_blank(struct disassembler *self)
{
    const char **blank = NULL;
    for (size_t i = 0; i < self->instruction.value_count; i++) {
        struct wg_sass_value value = self->instruction.values[i];
        bool is_integer = value.format == WG_SASS_UNSIGNED || value.format == WG_SASS_SIGNED;
        if (!is_integer && value.format != WG_SASS_TARGET)
            continue;
        if (blank || (is_integer && value.number))
            return NULL;
        blank = &self->names.values[i];
    }
    return blank;
}

/* Gives the address for a remark if it cannot stand in an operand, and else NULL. */
static const char *name_relocation(struct disassembler *self,
                                   const struct wg_relocation *relocation)
{
    const char *address = name_of(self, relocation->symbol->name);
    if (relocation->addend)
        address = wg_arena_printf(self->arena, "%s+0x%" PRIx64, address, relocation->addend);
    const char **blank = only_blank(self);
    uint32_t type = relocation->type;
    bool is_low = type == RELOCATION_LOW || type == RELOCATION_LOW_BEFORE_SM70;
    bool is_high = type == RELOCATION_HIGH || type == RELOCATION_HIGH_BEFORE_SM70;
    if (blank && is_call(self))
        *blank = address;
    else if (blank && (is_low || is_high))
        *blank = wg_arena_printf(self->arena, "%s(%s)", is_high ? "hi" : "lo", address);
    else
        return address;
    return NULL;
}

static const char *print(struct disassembler *self)
{
    self->names = (struct wg_sass_names){0};
    const struct wg_relocation *relocation = find_relocation(self);
    const char *remark = relocation ? name_relocation(self, relocation) : NULL;
    if (!relocation) {
        name_targets(self);
        name_constants(self);
    }
    self->text.length = 0;
    wg_sass_print(&self->instruction, &self->names, &self->text);
    if (is_table_branch(self))
        add_cases(self);
    if (remark)
        wg_text_printf(&self->text, "  // relocated by %s", remark);
    return wg_arena_strdup(self->arena, self->text.data);
}

static void list_offsets(struct disassembler *self)
{
    size_t most = (self->routine->end - self->routine->start) / sizeof(uint64_t);
    self->out.instructions = wg_arena_alloc(self->arena, most, sizeof *self->out.instructions);
    restart(self);
    for (struct wg_sass_word word; wg_sass_next(&self->walk, &word);)
        self->out.instructions[self->out.count++].offset = word.address;
}

/* ptxas ends a section with a branch to itself and NOPs, to which its last line runs on. */
static size_t count_before_padding(const struct disassembler *self)
{
    size_t count = self->out.count;
    const struct wg_listed_instruction *listed = self->out.instructions;
    while (count && strcmp(listed[count - 1].text, "NOP") == 0)
        count--;
    const struct wg_listed_instruction *last = count ? &listed[count - 1] : NULL;
    bool is_trap = last && last->label && wg_starts_with(last->text, "BRA ") &&
                   strcmp(last->text + strlen("BRA "), last->label) == 0;
    return is_trap ? count - 1 : self->out.count;
}

static void add_origins(struct disassembler *self)
{
    size_t padding = count_before_padding(self);
    for (size_t i = 0; i < self->out.count; i++) {
        struct wg_listed_instruction *listed = &self->out.instructions[i];
        listed->is_padding = i >= padding;
        if (listed->is_padding)
            continue;
        listed->ptx_line = wg_compiled_ptx_line(self->compiled, self->routine, listed->offset);
        listed->stack = wg_machine_code_source(self->compiled->code, self->routine, listed->offset,
                                               self->arena);
    }
}

struct wg_disassembly wg_disassemble(const struct wg_constants *constants,
                                     const struct wg_routine *routine, struct wg_arena *arena)
{
    struct disassembler self = {constants, constants->compiled, routine, .arena = arena};
    wg_cubin_read_jumps(wg_machine_code_cubin(self.compiled->code),
                        routine->kernel ? routine->kernel->name : routine->symbol, &self.jumps);
    list_offsets(&self);
    place_labels(&self);

    struct wg_listed_instruction *listed = self.out.instructions;
    for (restart(&self); decode_next(&self); listed++) {
        listed->text = print(&self);
        listed->is_known = self.instruction.is_known;
    }
    add_origins(&self);
    wg_text_clear(&self.text);
    free(self.jumps.items);
    return self.out;
}
