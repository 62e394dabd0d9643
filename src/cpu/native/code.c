#include "cpu/native/code.h"

#include "cpu/native/slice.h"

#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    OP = WG_RSI,
    ENTRY_ALIGNMENT = 32,
    TRAP = 0xcc,
    MOST_SIZE = 4 << 20, /* the rest of a kernel that is larger keeps its handlers */
};

struct entry {
    struct wg_op *op;
    wg_handler *handler;
    size_t place;
};

struct wg_code {
    struct wg_x86 x86;
    WG_ARRAY(struct entry) entries;
    uint8_t *mapping;
    bool keeps_below_horizon;
};

struct stretch {
    const struct wg_op *ops;
    const struct wg_code_step *steps;
    uint32_t count;
};

#define OF_LANES(member) \
    wg_x86_memory((enum wg_x86_general)WG_LANES_BASE, offsetof(struct wg_lanes, member))

struct wg_code *wg_code_create(unsigned vector_size, bool keeps_below_horizon)
{
    struct wg_code *code = wg_alloc(1, sizeof *code);
    code->x86.vector_size = vector_size;
    code->keeps_below_horizon = keeps_below_horizon;
    return code;
}

static void clear(struct wg_code *code)
{
    if (code->mapping)
        munmap(code->mapping, code->x86.code.count);
    free(code->x86.code.items);
    free(code->entries.items);
    *code = (struct wg_code){.x86.vector_size = code->x86.vector_size,
                             .keeps_below_horizon = code->keeps_below_horizon};
}

void wg_code_destroy(struct wg_code *code)
{
    if (code)
        clear(code);
    free(code);
}

void wg_code_withdraw(struct wg_code *code)
{
    for (size_t i = 0; i < code->entries.count; i++)
        code->entries.items[i].op->run = code->entries.items[i].handler;
    clear(code);
}

static void load_bases(struct wg_x86 *x86, struct stretch stretch)
{
    unsigned banks = 1U << WG_BANK_FRAME;
    for (const struct wg_op *op = stretch.ops; op < stretch.ops + stretch.count; op++)
        for (const wg_slot *slot = op->in; *slot != WG_NO_SLOT; slot++)
            banks |= 1U << *slot % WG_BANK_COUNT;
    for (unsigned bank = 0; bank < WG_BANK_COUNT; bank++) {
        struct wg_x86_operand base = OF_LANES(banks);
        base.offset += (int32_t)(bank * sizeof(uint8_t *));
        if (banks >> bank & 1)
            wg_x86_scalar(x86, WG_MOV, 8, WG_FIRST_BANK_BASE + bank, base);
    }
    wg_x86_load_address(x86, (enum wg_x86_general)WG_TABLE_BASE, 0);
}

/* As wg_go_on does. */
static void go_on(struct wg_x86 *x86, uint32_t op_count)
{
    wg_x86_clear_upper_halves(x86);
    wg_x86_immediate(x86, WG_ADD_IMMEDIATE, 8, wg_x86_register(OP),
                     op_count * sizeof(struct wg_op));
    wg_x86_scalar(x86, WG_CMP, 8, OP, OF_LANES(horizon));
    size_t if_beyond = wg_x86_jump_if(x86, WG_IF_NOT_BELOW);
    wg_x86_scalar(x86, WG_JMP, 4, 0,
                  wg_x86_memory((enum wg_x86_general)OP, offsetof(struct wg_op, run)));
    wg_x86_land(x86, if_beyond);
    wg_x86_scalar(x86, WG_MOV, 8, WG_RAX, wg_x86_register(OP));
    wg_x86_return(x86);
}

static void add_body(struct wg_x86 *x86, struct stretch stretch, bool has_idle_lanes)
{
    for (unsigned index = 0; index < WG_LANES * sizeof(uint32_t) / x86->vector_size; index++) {
        struct wg_slice slice = {.x86 = x86, .index = index, .has_idle_lanes = has_idle_lanes};
        wg_slice_begin(&slice);
        for (uint32_t i = 0; i < stretch.count; i++) {
            slice.now = i + 1;
            slice.result_lasts = slice.now + WG_MIN(stretch.steps[i].lasts, stretch.count);
            wg_recipe_follow(stretch.steps[i].recipe, &stretch.ops[i], &slice);
        }
        wg_slice_finish(&slice);
    }
    go_on(x86, stretch.count);
}

void wg_code_add(struct wg_code *code, struct wg_op *ops, const struct wg_code_step *steps,
                 size_t count)
{
    struct wg_x86 *x86 = &code->x86;
    struct stretch stretch = {ops, steps, (uint32_t)count};
    if (x86->code.count > MOST_SIZE)
        return;
    if (x86->code.count == 0)
        wg_slice_add_table(x86);
    while (x86->code.count % ENTRY_ALIGNMENT)
        wg_x86_add(x86, &(uint8_t){TRAP}, 1);
    WG_PUSH(&code->entries, (struct entry){ops, ops->run, x86->code.count});

    size_t reach = code->keeps_below_horizon ? (count - 1) * sizeof *ops : 0;
    wg_x86_scalar(x86, WG_LEA, 8, WG_RAX, wg_x86_memory((enum wg_x86_general)OP, reach));
    wg_x86_scalar(x86, WG_CMP, 8, WG_RAX, OF_LANES(horizon));
    size_t if_stepping = wg_x86_jump_if(x86, WG_IF_NOT_BELOW);
    load_bases(x86, stretch);
    wg_x86_immediate(x86, WG_CMP_IMMEDIATE, 4, OF_LANES(active), WG_FULL_MASK);
    size_t if_some_are_idle = wg_x86_jump_if(x86, WG_IF_NOT_EQUAL);
    add_body(x86, stretch, false);

    wg_x86_land(x86, if_some_are_idle);
    wg_x86_scalar(x86, WG_MOV, 4, WG_ACTIVE_MASK, OF_LANES(active));
    add_body(x86, stretch, true);

    wg_x86_land(x86, if_stepping);
    wg_x86_jump_far(x86, (uintptr_t)ops->run);
}

void wg_code_install(struct wg_code *code)
{
    size_t size = code->x86.code.count;
    if (!code->entries.count)
        return;
    void *mapping =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED)
        return;
    code->mapping = memcpy(mapping, code->x86.code.items, size);
    free(code->x86.code.items);
    code->x86.code.items = NULL;
    if (mprotect(mapping, size, PROT_READ | PROT_EXEC) != 0)
        return;
    for (const struct entry *at = code->entries.items;
         at < code->entries.items + code->entries.count; at++)
        at->op->run = (wg_handler *)(code->mapping + at->place);
}
