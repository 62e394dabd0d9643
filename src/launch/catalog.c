#include "launch/catalog.h"

#include "program/counterpart.h"
#include "program/linked.h"
#include "program/names.h"
#include "program/program.h"
#include "report/source_age.h"

#include <stdlib.h>

/* What knows kernels' names: the file that held a module, or else the module's own bytes. */
struct wg_catalog_file {
    const char *path; /* NULL for `bytes` */
    struct wg_bytes bytes;
    bool was_read;
    struct wg_program *program; /* NULL if it could not be read */
};

struct wg_catalog_module {
    unsigned sm;
    struct wg_catalog_file *holder, *container;
    bool was_read;
    struct wg_loadable *loadable;
    struct wg_source_map *source_map; /* NULL if it could not be read */
    struct wg_machine_code *code;     /* NULL if it has none */
};

void wg_catalog_clear(struct wg_catalog *catalog)
{
    for (size_t i = 0; i < catalog->modules.count; i++) {
        struct wg_catalog_module *module = catalog->modules.items[i];
        wg_machine_code_close(module->code);
        if (module->source_map)
            wg_source_map_destroy(module->source_map);
        if (module->loadable)
            wg_loadable_close(module->loadable);
    }
    for (size_t i = 0; i < catalog->files.count; i++)
        if (catalog->files.items[i]->program)
            wg_program_close(catalog->files.items[i]->program);
    free(catalog->modules.items);
    free(catalog->files.items);
    wg_map_clear(&catalog->modules_by_content);
    wg_map_clear(&catalog->files_by_path);
    wg_arena_clear(&catalog->arena);
    *catalog = (struct wg_catalog){0};
}

static struct wg_catalog_file *add_file(struct wg_catalog *catalog, struct wg_catalog_file file)
{
    struct wg_catalog_file *added = wg_arena_copy(&catalog->arena, &file, 1, sizeof file);
    WG_PUSH(&catalog->files, added);
    return added;
}

static struct wg_catalog_file *find_holder(struct wg_catalog *catalog, const char *path)
{
    void **slot = wg_map_slot(&catalog->files_by_path, path, strlen(path) + 1);
    if (!*slot)
        *slot = add_file(catalog,
                         (struct wg_catalog_file){.path = wg_arena_strdup(&catalog->arena, path)});
    return *slot;
}

struct wg_catalog_module *wg_catalog_add(struct wg_catalog *catalog,
                                         const struct wg_module_event *event)
{
    struct wg_catalog_file *holder = find_holder(catalog, event->object);
    struct wg_bytes bytes = event->container;
    uint64_t key[] = {(uintptr_t)holder, event->sm, bytes.size, wg_hash(0, bytes.data, bytes.size)};
    void **slot = wg_map_slot(&catalog->modules_by_content, key, sizeof key);
    if (!*slot) {
        bytes.data = wg_arena_copy(&catalog->arena, bytes.data, bytes.size, 1);
        struct wg_catalog_module *module = wg_arena_alloc(&catalog->arena, 1, sizeof *module);
        module->sm = event->sm;
        module->holder = holder;
        module->container = add_file(catalog, (struct wg_catalog_file){.bytes = bytes});
        WG_PUSH(&catalog->modules, module);
        *slot = module;
    }
    return *slot;
}

struct wg_module_event wg_catalog_origin(const struct wg_catalog_module *module)
{
    return (struct wg_module_event){
        .object = module->holder->path, .container = module->container->bytes, .sm = module->sm};
}

static void read_module(struct wg_catalog_module *module)
{
    module->was_read = true;
    const struct wg_gpu *gpu = wg_gpu_find(module->sm);
    struct wg_error ignored;
    if (!gpu ||
        wg_loadable_link(module->container->bytes, gpu, &ignored, &module->loadable) != WG_OK)
        module->loadable = NULL;
    else if (wg_source_map_create(module->loadable, &ignored, &module->source_map) != WG_OK)
        module->source_map = NULL;
    else
        wg_machine_code_open(module->container->bytes, gpu, &ignored, &module->code);
}

static bool can_place(struct wg_catalog_module *module, uint64_t ptx_line)
{
    if (module && !module->was_read)
        read_module(module);
    return module && module->source_map && ptx_line <= UINT32_MAX;
}

struct wg_source_stack wg_catalog_source(struct wg_catalog_module *module, uint64_t ptx_line)
{
    if (!can_place(module, ptx_line))
        return (struct wg_source_stack){0};
    return wg_source_map_find(module->source_map, (uint32_t)ptx_line);
}

const struct wg_ptx_function *wg_catalog_function(struct wg_catalog_module *module,
                                                  uint64_t ptx_line)
{
    return can_place(module, ptx_line)
               ? wg_source_map_function(module->source_map, (uint32_t)ptx_line)
               : NULL;
}

static void read_file(struct wg_catalog_file *file)
{
    if (file->was_read)
        return;
    file->was_read = true;
    struct wg_error ignored;
    enum wg_status status = file->path ? wg_program_open(file->path, 0, &ignored, &file->program)
                                       : wg_program_read(file->bytes, &ignored, &file->program);
    if (status == WG_OK)
        wg_source_note_program(file->program, file->path);
    else
        file->program = NULL;
}

void wg_catalog_date_sources(struct wg_catalog *catalog, struct wg_stack stack)
{
    for (size_t i = 0; i < stack.count; i++) {
        const struct wg_frame *frame = &stack.frames[i];
        if (!frame->file || !frame->object || frame->is_library)
            continue;
        wg_source_note_time(frame->file, frame->object);
        /* The object's cubins may know better. */
        if (wg_source_age(frame->file) == WG_SOURCE_NEWER)
            read_file(find_holder(catalog, frame->object));
    }
}

static const struct wg_kernel *find_in_file(struct wg_catalog_file *file, const char *symbol,
                                            const struct wg_program **program)
{
    read_file(file);
    *program = file->program;
    return file->program ? wg_program_find_kernel(file->program, symbol) : NULL;
}

static const struct wg_kernel *find_kernel(const struct wg_catalog_module *module,
                                           const char *symbol, const struct wg_program **program)
{
    if (!module)
        return NULL;
    const struct wg_kernel *kernel = find_in_file(module->holder, symbol, program);
    return kernel ? wg_kernel_in_container(kernel, module->container->bytes)
                  : find_in_file(module->container, symbol, program);
}

const char *wg_catalog_kernel_name(struct wg_catalog *catalog, struct wg_catalog_module *module,
                                   const char *symbol)
{
    if (!*symbol)
        return "";
    const struct wg_program *program;
    const struct wg_kernel *kernel = find_kernel(module, symbol, &program);
    return kernel ? kernel->short_name
                  : wg_name_brief(&catalog->arena, wg_arena_strdup(&catalog->arena, symbol));
}

struct wg_machine_place wg_catalog_sass(struct wg_catalog *catalog,
                                        struct wg_catalog_module *module, const char *kernel,
                                        uint64_t ptx_line, struct wg_arena *arena)
{
    if (!can_place(module, ptx_line) || !module->code)
        return (struct wg_machine_place){0};
    struct wg_sass_instruction instruction;
    const struct wg_routine *routine = wg_counterpart_find(module->code, module->source_map, kernel,
                                                           (uint32_t)ptx_line, &instruction);
    if (!routine)
        return (struct wg_machine_place){0};

    struct wg_text text = {0};
    wg_sass_print(&instruction, NULL, &text);
    struct wg_machine_place place = {
        .instruction = wg_arena_strdup(arena, text.data),
        .arch = wg_arena_strdup(arena, wg_arch_name(wg_machine_code_arch(module->code)).text),
        .function =
            wg_arena_strdup(arena, routine->kernel ? wg_catalog_kernel_name(catalog, module, kernel)
                                                   : wg_name_brief(arena, routine->symbol)),
        .offset = instruction.word.address,
    };
    wg_text_clear(&text);
    return place;
}

bool wg_catalog_kernel_matches(struct wg_catalog *catalog, struct wg_catalog_module *module,
                               const char *symbol, const char *text)
{
    const struct wg_program *program;
    const struct wg_kernel *kernel = find_kernel(module, symbol, &program);
    if (kernel)
        return wg_kernel_matches(program, kernel, text);
    return strstr(symbol, text) || strstr(wg_name_full(&catalog->arena, symbol), text);
}
