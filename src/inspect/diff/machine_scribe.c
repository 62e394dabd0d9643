#include "inspect/diff/machine_scribe.h"

#include "binary/attribute.h"
#include "inspect/diff/study.h"
#include "inspect/disassembly.h"
#include "inspect/reach.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_remark(struct wg_study *self, struct wg_passage *passage, const char *text)
{
    wg_transcript_add_line(self->variables.out, passage,
                           (struct wg_line){text, .offset = WG_NO_OFFSET});
}

static void write_routine(struct wg_study *self, const struct wg_routine *routine,
                          struct wg_passage *passage)
{
    struct wg_disassembly listed = wg_disassemble(self->constants, routine, self->arena);
    while (listed.count && listed.instructions[listed.count - 1].is_padding)
        listed.count--;
    wg_study_enter(self, routine);

    /* A later instruction may explain an earlier one, so lines are added only at the end. */
    struct wg_line *lines = wg_alloc(listed.count, sizeof *lines);
    struct wg_sass_walk walk = wg_machine_code_walk(self->variables.code, routine);
    struct wg_sass_word word;
    for (size_t i = 0; i < listed.count && wg_sass_next(&walk, &word); i++) {
        const struct wg_listed_instruction *it = &listed.instructions[i];
        lines[i] = (struct wg_line){it->text, .offset = it->offset, .stack = it->stack};
        self->line = &lines[i];
        wg_sass_decode(wg_sass_decoder(walk.sm), &word, &self->instruction);
        wg_study_instruction(self, walk.position);
    }
    for (size_t i = 0; i < listed.count; i++) {
        if (listed.instructions[i].label)
            add_remark(self, passage,
                       wg_arena_printf(self->arena, "%s:", listed.instructions[i].label));
        wg_transcript_add_line(self->variables.out, passage, lines[i]);
    }
    free(lines);
}

static const char *shape_name(uint8_t attribute)
{
    static const struct {
        uint8_t id;
        const char *name;
    } shapes[] = {{0x10, "required block"}, {0x3d, "cluster"}, {0x3f, "most blocks in a cluster"}};
    for (size_t i = 0; i < WG_COUNT(shapes); i++)
        if (shapes[i].id == attribute)
            return shapes[i].name;
    return NULL;
}

/* What a launch must look like is in the kernel's attributes, and need not show in its code. */
static void add_shapes(struct wg_study *self, struct wg_passage *kernel)
{
    const struct wg_section *info =
        wg_elf_find(&wg_machine_code_cubin(self->variables.code)->elf,
                    wg_arena_printf(self->arena, ".nv.info.%s", kernel->symbol));
    struct wg_reader reader = {.bytes = info ? info->bytes : (struct wg_bytes){0}};
    for (struct wg_attribute attribute; wg_attribute_next(&reader, &attribute);) {
        const char *text = shape_name(attribute.id), *separator = ":";
        if (!text)
            continue;
        struct wg_reader extents = {.bytes = attribute.payload};
        for (; wg_reader_left(&extents) >= sizeof(uint32_t); separator = " x")
            text = wg_arena_printf(self->arena, "%s%s %" PRIu32, text, separator,
                                   wg_read_u32(&extents));
        add_remark(self, kernel, text);
    }
}

static void write_routines(struct wg_study *self, const wg_routines *routines, size_t certain)
{
    struct wg_transcript *out = self->variables.out;
    struct wg_passage *kernel =
        wg_transcript_add_passage(out, WG_PASSAGE_KERNEL, routines->items[0]->symbol);
    for (size_t i = 0; i < self->constants->parameter_count; i++) {
        const struct wg_parameter *parameter = &self->constants->parameters[i];
        add_remark(self, kernel,
                   wg_arena_printf(self->arena, "%s: %u bytes", parameter->name, parameter->size));
    }
    add_shapes(self, kernel);
    write_routine(self, routines->items[0], kernel);
    for (size_t i = 1; i < routines->count; i++) {
        const struct wg_routine *routine = routines->items[i];
        wg_mentions_finish(&self->variables);
        out->is_in_doubt = i >= certain;
        write_routine(self, routine,
                      wg_transcript_add_passage(out, WG_PASSAGE_FUNCTION, routine->symbol));
    }
    wg_mentions_finish(&self->variables);
    out->is_in_doubt = false;
    const char *unread = wg_literals_unread(self->literals);
    if (unread)
        add_remark(self, kernel, unread);
}

/* Only against each other, so that an overload elsewhere renames nothing here. */
static void name_functions(const struct wg_program *program, const wg_routines *routines,
                           struct wg_glossary *glossary)
{
    const char **functions = wg_alloc(routines->count, sizeof *functions);
    for (size_t i = 1; i < routines->count; i++)
        functions[i - 1] = routines->items[i]->symbol;
    wg_glossary_add(glossary, program, (struct wg_bytes){0}, functions, routines->count - 1);
    free(functions);
}

enum wg_status wg_transcribe_machine_code(const struct wg_program *program,
                                          struct wg_machine_code *code,
                                          const struct wg_kernel *kernel, struct wg_error *err,
                                          struct wg_transcript *out, bool *indexes_constants)
{
    const struct wg_routine *entry = wg_machine_code_find(code, NULL, kernel->symbol);
    if (!entry)
        return wg_fail(err, WG_MALFORMED, "the kernel %s has no code", kernel->short_name);
    wg_routines routines = {0};
    size_t certain;
    wg_reach_routines(code, entry, &routines, &certain);
    struct wg_glossary glossary = {0};
    name_functions(program, &routines, &glossary);
    struct wg_compiled compiled = {.code = code, .glossary = &glossary};
    struct wg_constants constants = wg_constants_read(&compiled, kernel, &out->arena);
    struct wg_literals literals = {.code = code, .arena = &out->arena};

    struct wg_study self = {.variables = {.code = code, .out = out},
                            .constants = &constants,
                            .arena = &out->arena,
                            .literals = &literals};
    write_routines(&self, &routines, certain);
    /* Until it is linked, code names every variable in a relocation. */
    *indexes_constants = self.indexes_constants && wg_machine_code_cubin(code)->elf.type != ET_REL;
    free(self.since_call.items);
    free(routines.items);
    wg_glossary_clear(&glossary);
    return WG_OK;
}
