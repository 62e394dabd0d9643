#include "inspect/diff/study.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    WORD = 4,
    POINTER = 8,
};

/* With the last `old` in `text` replaced, unless a digit follows it. */
static const char *replace(struct wg_arena *arena, const char *text, const char *old,
                           const char *new)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, old)); at++)
        if (!isxdigit((unsigned char)at[strlen(old)]))
            last = at;
    return last ? wg_arena_printf(arena, "%.*s%s%s", (int)(last - text), text, new,
                                  last + strlen(old))
                : text;
}

static const char *replace_number(struct wg_arena *arena, const char *text, uint64_t number,
                                  const char *name)
{
    return replace(arena, text, wg_arena_printf(arena, "0x%" PRIx64, number), name);
}

static void hide_number(struct wg_study *self, struct wg_line *line, uint64_t number,
                        const char *name)
{
    line->key = replace_number(self->arena, line->key ? line->key : line->text, number, name);
}

static struct wg_number_load *held_in(struct wg_study *self, struct wg_sass_value value)
{
    bool is_register = value.format == WG_SASS_R || value.format == WG_SASS_UR;
    return is_register && value.number >= 0 && value.number < WG_STUDIED_REGISTERS
               ? &self->held[value.format == WG_SASS_UR][value.number]
               : NULL;
}

/* ptxas also loads a number as 0 * 0 plus two halves, which read as anything but that number. */
static bool moves_halves(struct wg_study *self, uint64_t *out)
{
    const struct wg_sass_instruction *it = &self->instruction;
    const struct wg_sass_value *low = &it->values[it->value_count - 1];
    const char *text = self->line->text, *zeros = strstr(text, ", -RZ, RZ, ");
    if (!wg_sass_is(&self->instruction, "HFMA2") || !zeros || it->value_count < 2 ||
        low[0].format != WG_SASS_F16 || low[-1].format != WG_SASS_F16)
        return false;
    *out = (uint64_t)low[-1].number << 16 | (uint64_t)low[0].number;
    self->line->key =
        wg_arena_printf(self->arena, "%.*s, 0x%" PRIx64, (int)(zeros - text), text, *out);
    if (*out)
        self->line->text = wg_arena_printf(self->arena, "%s  (0x%" PRIx64 ")", text, *out);
    return true;
}

static bool moves_number(struct wg_study *self, uint64_t *out)
{
    const struct wg_sass_instruction *it = &self->instruction;
    struct wg_sass_value last = it->values[it->value_count - 1];
    *out = (uint64_t)last.number;
    bool is_move = wg_sass_is(&self->instruction, "MOV") ||
                   wg_sass_is(&self->instruction, "UMOV") ||
                   wg_sass_is(&self->instruction, "MOV32I") || strstr(self->line->text, "IMAD.MOV");
    return is_move && (last.format == WG_SASS_UNSIGNED || last.format == WG_SASS_SIGNED) &&
           wg_sass_operand_kind(it, it->operand_count - 1u) == WG_SASS_OPERAND_IMMEDIATE;
}

static void note_load(struct wg_study *self)
{
    const struct wg_sass_instruction *it = &self->instruction;
    if (!it->operand_count || !it->operands[0].value_count ||
        wg_sass_operand_kind(it, 0) != WG_SASS_OPERAND_REGISTER)
        return;
    struct wg_number_load *held = held_in(self, it->values[it->operands[0].first_value]);
    if (!held)
        return;
    bool is_load = moves_number(self, &held->number) || moves_halves(self, &held->number);
    held->line = is_load ? self->line : NULL;
    if (is_load)
        WG_PUSH(&self->since_call, *held);
}

/* A caller loads its own return address, maybe as a distance from where it read the counter. */
static void hide_return_address(struct wg_study *self, uint64_t address)
{
    for (size_t i = 0; i < self->since_call.count; i++) {
        struct wg_number_load load = self->since_call.items[i];
        if (load.number == address || load.number == self->counter_read_at)
            hide_number(self, load.line, load.number,
                        load.number == address ? "return" : "counter");
    }
    self->since_call.count = 0;
    self->counter_read_at = WG_NO_OFFSET;
}

static void hide_code_addresses(struct wg_study *self, uint64_t next)
{
    if (wg_sass_is(&self->instruction, "CALL"))
        hide_return_address(self, next);
    else if (wg_sass_is(&self->instruction, "LEPC") && self->instruction.operand_count == 1)
        self->counter_read_at = self->line->offset;
    else if (wg_sass_is(&self->instruction, "BRX") || wg_sass_is(&self->instruction, "BRXU"))
        hide_number(self, self->line, next, "next");
}

/* A function's address, such as printf's, is read from a slot whose number was loaded before. */
static void name_slot(struct wg_study *self, size_t operand, struct wg_sass_constant constant)
{
    struct wg_sass_part part = self->instruction.operands[operand];
    for (size_t i = part.first_value; i < (size_t)part.first_value + part.value_count; i++) {
        struct wg_number_load *load = held_in(self, self->instruction.values[i]);
        if (!load || !load->line)
            continue;
        const struct wg_cubin_symbol *target =
            wg_machine_code_address(self->variables.code, load->number + (uint64_t)constant.offset);
        if (!target)
            continue;
        wg_mentions_add(&self->variables, target);
        const char *name =
            wg_glossary_name(self->constants->compiled->glossary, wg_view_of(target->name));
        const char *slot = wg_arena_printf(self->arena, "slot(%s)", name);
        hide_number(self, load->line, load->number, slot);
        load->line->text = replace_number(self->arena, load->line->text, load->number, slot);
    }
}

/* Where the driver puts the generic address of the __constant__ variables. */
static int64_t constant_window(unsigned sm)
{
    return sm >= 100 ? 0x120 : sm >= 70 && sm < 90 ? 0x50 : 0xd0;
}

static void read_constant(struct wg_study *self, size_t operand, struct wg_sass_constant constant)
{
    const struct wg_machine_code *code = self->variables.code;
    uint64_t offset = (uint64_t)constant.offset;
    if (constant.bank == WG_LAUNCH_BANK) {
        self->indexes_constants |=
            constant.offset == constant_window(wg_machine_code_arch(code).sm);
    } else if (constant.bank == WG_ADDRESSES_BANK && constant.is_indexed) {
        name_slot(self, operand, constant);
    } else if (constant.bank == WG_ADDRESSES_BANK) {
        wg_mentions_add(&self->variables, wg_machine_code_address(code, offset - offset % POINTER));
    } else if (constant.is_indexed) {
        self->indexes_constants |= constant.bank == WG_VARIABLES_BANK;
    } else if (constant.bank == WG_VARIABLES_BANK) {
        for (size_t at = 0; at < wg_constant_width(&self->instruction); at += WORD)
            wg_mentions_add(&self->variables, wg_machine_code_constant(code, offset + at));
    } else {
        const char *value = wg_literals_read(self->literals, &self->instruction, constant);
        const char *place =
            wg_arena_printf(self->arena, "c[0x%x][0x%" PRIx64 "]", constant.bank, offset);
        if (value)
            self->line->text = replace(self->arena, self->line->text, place, value);
    }
}

/* Until it is linked, even a literal is reached through a symbol. */
static void read_relocation(struct wg_study *self, const struct wg_relocation *relocation)
{
    const struct wg_cubin_symbol *symbol = relocation->symbol;
    struct wg_line *line = self->line;
    if (!wg_literals_hold(self->literals, symbol)) {
        wg_mentions_add(&self->variables, symbol);
        if (symbol->is_function && relocation->addend && strchr(line->text, '('))
            hide_number(self, line, relocation->addend, "return");
        return;
    }
    struct wg_sass_constant constant = {WG_LITERALS_BANK,
                                        .offset = (int64_t)(symbol->value + relocation->addend)};
    const char *blank = "c[0x0][0x0]", *remark = strstr(line->text, "  //");
    if (!remark || !strstr(line->text, blank))
        return;
    const char *value = wg_literals_read(self->literals, &self->instruction, constant);
    const char *bare = wg_arena_strndup(self->arena, line->text, (size_t)(remark - line->text));
    if (value)
        line->text = replace(self->arena, bare, blank, value);
}

/* All quiet NaNs print alike, whatever their payload. */
static void spell_nans(struct wg_study *self)
{
    if (!strstr(self->line->text, "NAN") || self->line->key)
        return;
    for (size_t i = 0; i < self->instruction.value_count; i++) {
        struct wg_sass_value value = self->instruction.values[i];
        if (value.format == WG_SASS_F16 || value.format == WG_SASS_F32 ||
            value.format == WG_SASS_F64)
            self->line->text = wg_arena_printf(self->arena, "%s (0x%" PRIx64 ")", self->line->text,
                                               (uint64_t)value.number);
    }
}

void wg_study_enter(struct wg_study *self, const struct wg_routine *routine)
{
    self->routine = routine;
    memset(self->held, 0, sizeof self->held);
    self->since_call.count = 0;
    self->counter_read_at = WG_NO_OFFSET;
    wg_literals_enter(self->literals, routine);
}

void wg_study_instruction(struct wg_study *self, uint64_t next)
{
    const struct wg_relocation *relocation = wg_machine_code_relocation(
        self->variables.code, self->routine->section, self->line->offset, next);
    if (relocation)
        read_relocation(self, relocation);
    struct wg_sass_constant constant;
    for (size_t i = 0; i < self->instruction.operand_count && !relocation; i++)
        if (wg_sass_constant(&self->instruction, i, &constant))
            read_constant(self, i, constant);
    note_load(self);
    spell_nans(self);
    hide_code_addresses(self, next);
}
