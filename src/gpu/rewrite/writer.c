#include "gpu/rewrite/writer.h"

#include "ptx/print.h"

void wg_write(struct wg_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wg_text_vprintf(writer->out, format, arguments);
    va_end(arguments);
    wg_text_add(writer->out, ";\n");
}

const char *wg_compute(struct wg_writer *writer, enum wg_ptx_type result, const char *opcode,
                       const char *operands, ...)
{
    const char *name = wg_new_register(writer, result);
    wg_text_printf(writer->out, "%s %s, ", opcode, name);
    va_list arguments;
    va_start(arguments, operands);
    wg_text_vprintf(writer->out, operands, arguments);
    va_end(arguments);
    wg_text_add(writer->out, ";\n");
    return name;
}

const char *wg_new_register(struct wg_writer *writer, enum wg_ptx_type type)
{
    WG_PUSH(&writer->registers, type);
    return wg_arena_printf(&writer->arena, "%%r%zu", writer->registers.count - 1);
}

const char *wg_name_of(struct wg_writer *writer, const struct wg_ptx_operand *operand)
{
    struct wg_ptx_operand bare = *operand;
    bare.is_address = bare.is_negated = false;
    bare.offset = 0;
    struct wg_text text = {0};
    wg_ptx_print_operand(&bare, &text);
    const char *name = wg_arena_strdup(&writer->arena, wg_text_string(&text));
    wg_text_clear(&text);
    return name;
}

const char *wg_new_label(struct wg_writer *writer)
{
    return wg_arena_printf(&writer->arena, "$W%u", writer->label_count++);
}

void wg_place_label(struct wg_writer *writer, const char *label)
{
    wg_text_printf(writer->out, "%s:\n", label);
}

const char *wg_enter_cold(struct wg_writer *writer, const char *unless)
{
    const char *entrance = wg_new_label(writer);
    wg_write(writer, "@!%s bra %s", unless, entrance);
    writer->out = &writer->cold;
    wg_place_label(writer, entrance);
    return wg_new_label(writer);
}

void wg_leave_cold(struct wg_writer *writer, const char *label)
{
    wg_write(writer, "bra %s", label);
    writer->out = &writer->hot;
}

uint32_t wg_site(const struct wg_ptx_instruction *instruction, unsigned mode, unsigned space)
{
    return instruction->line | mode << WG_SITE_MODE_SHIFT | space << WG_SITE_SPACE_SHIFT;
}

/* The copies of an unrolled loop, and the read and the write of `a[i] += 1`, hash alike. */
uint32_t wg_size_word(const struct wg_ptx_instruction *instruction, uint32_t size)
{
    const struct wg_ptx_position *position = instruction->position;
    uint64_t hash = position && position->line ? 0 : instruction->line;
    for (; position; position = position->inlined_at)
        hash = wg_hash(hash ^ position->line, position->file,
                       position->file ? strlen(position->file) : 0);
    return (uint32_t)hash << WG_SIZE_BITS | size;
}
