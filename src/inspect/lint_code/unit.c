#include "inspect/lint_code/unit.h"

#include "base/file.h"
#include "program/names.h"
#include "program/origin.h"

#include <stdlib.h>
#include <sys/stat.h>

static enum wg_status open_ptx(struct wg_unit *unit, struct wg_error *err)
{
    unit->has_tried_ptx = true;
    WG_TRY(wg_loadable_open(unit->container->bytes, &unit->gpu, err, &unit->loadable));
    const struct wg_cubin *cubin = wg_loadable_cubin(unit->loadable);
    if (cubin && cubin->virtual_sm != wg_loadable_ptx_arch(unit->loadable).sm)
        return wg_fail(err, WG_NOT_FOUND, "its PTX is for another architecture");
    return wg_source_map_create(unit->loadable, err, &unit->ptx);
}

enum wg_status wg_unit_open(struct wg_unit *unit, struct wg_error *err)
{
    enum wg_status status =
        wg_machine_code_open(unit->container->bytes, &unit->gpu, err, &unit->code);
    if (status == WG_OK) {
        unit->arch = wg_arch_name(wg_machine_code_arch(unit->code));
        unit->is_debug = wg_elf_find(&wg_machine_code_cubin(unit->code)->elf, ".debug_info");
    } else if (status == WG_NOT_FOUND && (status = open_ptx(unit, err)) == WG_OK) {
        unit->arch = wg_image_name(WG_IMAGE_PTX, wg_loadable_ptx_arch(unit->loadable));
        unit->is_debug = wg_source_map_module(unit->ptx)->is_debug;
    }
    return status;
}

void wg_unit_close(struct wg_unit *unit)
{
    for (size_t i = 0; i < unit->sources.count; i++) {
        wg_cxx_outline_clear(&unit->sources.items[i]->outline);
        wg_text_clear(&unit->sources.items[i]->text);
        free(unit->sources.items[i]);
    }
    free(unit->sources.items);
    free(unit->routines.items);
    wg_map_clear(&unit->sources_by_path);
    wg_arena_clear(&unit->scratch);
    wg_source_map_destroy(unit->ptx);
    wg_loadable_close(unit->loadable);
    wg_machine_code_close(unit->code);
}

static struct wg_ptx_function *find_ptx_kernel(const struct wg_unit *unit)
{
    struct wg_ptx_function *found =
        wg_ptx_find_function(wg_source_map_module(unit->ptx), wg_view_of(unit->kernel->symbol));
    return found && found->is_defined ? found : NULL;
}

bool wg_unit_enter(struct wg_unit *unit, const struct wg_kernel *kernel)
{
    wg_arena_clear(&unit->scratch);
    unit->kernel = kernel;
    unit->routines.count = 0;
    if (!unit->code)
        return find_ptx_kernel(unit);
    const struct wg_routine *entry = wg_machine_code_find(unit->code, NULL, kernel->symbol);
    if (entry && entry->kernel)
        wg_machine_code_reach(unit->code, entry, &unit->routines);
    return unit->routines.count;
}

/* PTX. */

static void add_once(struct wg_ptx_function *function, wg_ptx_functions *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i] == function)
            return;
    WG_PUSH(out, function);
}

static void add_named(const struct wg_ptx_body *body, wg_ptx_functions *out)
{
    for (size_t i = 0; i < body->instruction_count; i++) {
        const struct wg_ptx_instruction *instruction = &body->instructions[i];
        for (size_t k = 0; k < instruction->operand_count; k++) {
            const struct wg_ptx_operand *operand = &instruction->operands[k];
            if (operand->kind == WG_PTX_FUNCTION && operand->function->is_defined &&
                !operand->function->is_kernel)
                add_once(operand->function, out);
        }
    }
}

bool wg_unit_ptx(struct wg_unit *unit, wg_ptx_functions *out)
{
    struct wg_error ignored;
    if (!unit->has_tried_ptx)
        open_ptx(unit, &ignored);
    struct wg_ptx_function *kernel = unit->ptx ? find_ptx_kernel(unit) : NULL;
    if (kernel)
        WG_PUSH(out, kernel);
    for (size_t i = 0; i < out->count; i++) {
        if (wg_ptx_parse_body(wg_source_map_module(unit->ptx), out->items[i], &ignored) == WG_OK)
            add_named(out->items[i]->body, out);
        else
            out->count = 0;
    }
    return out->count;
}

struct wg_source_stack wg_unit_ptx_source(struct wg_unit *unit,
                                          const struct wg_ptx_instruction *instruction)
{
    return wg_source_map_find(unit->ptx, instruction->line);
}

/* Source files. */

struct wg_unit_source *wg_unit_source(struct wg_unit *unit, const char *path)
{
    void **slot = wg_map_slot(&unit->sources_by_path, path, strlen(path) + 1);
    if (!*slot) {
        struct wg_unit_source *source = *slot = wg_alloc(1, sizeof *source);
        source->path = path;
        source->is_library = wg_source_is_library(path);
        WG_PUSH(&unit->sources, source);
    }
    return *slot;
}

/* A copy or a checkout gives a file a new time, so its size is the better witness. */
static bool has_changed(const struct wg_unit *unit, const char *path)
{
    const struct wg_line_file *file = unit->code ? wg_machine_code_files(unit->code) : NULL;
    while (file && strcmp(file->path, path) != 0)
        file = file->next;
    struct stat source, built;
    if (stat(path, &source) != 0)
        return true;
    if (file && file->size)
        return file->size != (uint64_t)source.st_size;
    return stat(unit->path, &built) == 0 && source.st_mtime > built.st_mtime;
}

static const char *read_source(const struct wg_unit *unit, struct wg_unit_source *source)
{
    if (!wg_file_read_source(source->path, &source->text))
        return "loops, as this source file is missing";
    if (has_changed(unit, source->path))
        return "loops, as this source file has changed since the build";
    struct wg_view text = {wg_text_string(&source->text), source->text.length};
    return wg_cxx_outline_read(text, &source->outline)
               ? NULL
               : "loops, as this source file cannot be read without preprocessing it";
}

const struct wg_cxx_outline *wg_unit_outline(struct wg_unit *unit, struct wg_unit_source *source,
                                             const char **flaw)
{
    if (!source->is_read)
        source->flaw = read_source(unit, source);
    source->is_read = true;
    *flaw = source->flaw;
    return source->flaw ? NULL : &source->outline;
}

/* Findings. */

struct wg_stack wg_unit_stack(struct wg_unit *unit, struct wg_source_stack source)
{
    struct wg_frame *frames = wg_arena_alloc(&unit->scratch, source.count, sizeof *frames);
    for (size_t i = 0; i < source.count; i++) {
        const struct wg_source_frame *frame = &source.frames[i];
        const char *symbol = frame->function ? frame->function : "";
        frames[i] = (struct wg_frame){
            .file = frame->line ? frame->file : NULL,
            .line = frame->line,
            .column = frame->column,
            .function = wg_name_brief(&unit->scratch, symbol),
            .is_inlined = i + 1 < source.count,
            .is_library = frame->file ? wg_unit_source(unit, frame->file)->is_library
                                      : wg_name_is_library(symbol),
        };
    }
    return (struct wg_stack){frames, source.count};
}

void wg_unit_report(struct wg_unit *unit, struct wg_resolved_finding finding)
{
    const struct wg_kernel *kernel = unit->kernel;
    struct wg_source_frame own = {kernel->file, kernel->line, 0, kernel->symbol};
    if (!finding.stack.count)
        finding.stack = wg_unit_stack(unit, (struct wg_source_stack){&own, 1});
    finding.object = unit->path;
    finding.kernel = kernel->short_name;
    finding.arch = unit->arch.text;
    finding.count = 1;
    wg_report_add_copy(&unit->report, &finding);
}
