/* A cubin: its sections, symbols, attributes and relocations, and the code that they lead to. */
#include "fuzz.h"

#include "binary/toolkit.h"
#include "program/program.h"
#include "program/spill.h"

static void read_kernel(const struct wg_cubin *cubin, const struct wg_cubin_symbol *kernel)
{
    wg_cubin_parameters parameters = {0};
    wg_cubin_jumps jumps = {0};
    wg_cubin_offsets spills = {0};
    REQUIRE(wg_cubin_find_kernel(cubin, kernel->name));
    wg_cubin_read_parameters(cubin, kernel->name, &parameters);
    wg_cubin_read_jumps(cubin, kernel->name, &jumps);
    wg_cubin_read_spills(cubin, kernel->section, &spills);
    for (size_t i = 0; i < parameters.count; i++)
        REQUIRE(parameters.items[i].ordinal == i);
    for (size_t i = 1; i < spills.count; i++)
        REQUIRE(spills.items[i - 1] <= spills.items[i]);
    free(parameters.items);
    free(jumps.items);
    free(spills.items);
}

static void walk_routine(struct wg_machine_code *code, const struct wg_routine *routine)
{
    struct wg_arena arena = {0};
    struct wg_text text = {0};
    wg_routines reached = {0};
    REQUIRE(routine->start < routine->end);
    wg_machine_code_reach(code, routine, &reached);
    wg_routine_spill(code, routine, NULL);
    struct wg_sass_walk walk = wg_machine_code_walk(code, routine);
    for (struct wg_sass_word word; wg_sass_next(&walk, &word);) {
        struct wg_sass_instruction instruction;
        wg_sass_decode(wg_sass_decoder(walk.sm), &word, &instruction);
        wg_sass_print(&instruction, NULL, &text);
        wg_machine_code_source(code, routine, word.address, &arena);
        wg_machine_code_ptx_line(code, routine, word.address, wg_view_of(".version"));
    }
    free(reached.items);
    wg_text_clear(&text);
    wg_arena_clear(&arena);
}

static void walk_code(struct wg_bytes input, struct wg_arch arch)
{
    struct wg_error err = {""};
    struct wg_machine_code *code;
    struct wg_gpu gpu = wg_gpu_loading(arch);
    if (!is_accepted(wg_machine_code_open(input, &gpu, &err, &code), &err))
        return;
    size_t count;
    const struct wg_routine *routines = wg_machine_code_routines(code, &count);
    for (size_t i = 0; i < count; i++)
        walk_routine(code, &routines[i]);
    wg_machine_code_constant(code, 0);
    wg_machine_code_address(code, 0);
    wg_machine_code_close(code);
}

/* As a finding does in a build that has no PTX but the cubin's own. */
static void map_own_ptx(struct wg_bytes input)
{
    struct wg_error err = {""};
    struct wg_loadable *loadable;
    struct wg_source_map *map;
    const struct wg_gpu *gpu = wg_container_default_gpu(input);
    if (!is_accepted(wg_loadable_open(input, gpu, &err, &loadable), &err))
        return;
    if (is_accepted(wg_source_map_create(loadable, &err, &map), &err)) {
        for (uint32_t line = 1; line < 200; line += 7)
            wg_source_map_find(map, line);
        wg_source_map_destroy(map);
    }
    wg_loadable_close(loadable);
}

void fuzz_cubin(struct wg_bytes input)
{
    struct wg_error err = {""};
    struct wg_cubin *cubin;
    if (!is_accepted(wg_cubin_open(input, &err, &cubin), &err))
        return;
    wg_cubin_toolkit(cubin, input);
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        REQUIRE(cubin->symbols[i].section < cubin->elf.section_count);
        if (cubin->symbols[i].is_kernel)
            read_kernel(cubin, &cubin->symbols[i]);
    }
    walk_code(input, cubin->arch);
    wg_cubin_close(cubin);
    map_own_ptx(input);

    struct wg_program *program;
    if (is_accepted(wg_program_read(input, &err, &program), &err))
        wg_program_close(program);
}
