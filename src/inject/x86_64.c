#include "inject/machine.h"

#include <elf.h>
#include <string.h>
#include <ucontext.h>

enum {
    FUNCTION_ALIGNMENT = 16,
    PAGE_FAULT_WRITE = 1 << 1, /* in the processor's error code */
};

/* Whether this is one of the no-ops, or the trap, that assemblers and linkers pad with. */
static bool is_padding(const uint8_t *code)
{
    while (*code == 0x66 || *code == 0x2e)
        code++;
    return code[0] == 0x90 || code[0] == 0xcc || (code[0] == 0x0f && code[1] == 0x1f);
}

bool wg_machine_jump_fits(const uint8_t *function, size_t size)
{
    return size >= WG_JUMP_SIZE ||
           (size && (uintptr_t)function % FUNCTION_ALIGNMENT == 0 && is_padding(function + size));
}

/* ThreadSanitizer takes code to be read-only, and has nowhere to note a write to it. */
__attribute__((no_sanitize("thread"))) static uint8_t *emit(uint8_t *code, const char *opcode,
                                                            uint64_t operand, size_t operand_size)
{
    while (*opcode)
        *code++ = (uint8_t)*opcode++;
    memcpy(code, &operand, operand_size);
    return code + operand_size;
}

void wg_machine_write_jump(uint8_t *code, uintptr_t target)
{
    code = emit(code, "\x48\xb8", target, 8); /* movabs $target, %rax */
    emit(code, "\xff\xe0", 0, 0);             /* jmp *%rax */
}

void wg_machine_write_thunk(uint8_t *code, uintptr_t target, const void *first, uint32_t second)
{
    code = emit(code, "\x48\xbf", (uintptr_t)first, 8); /* movabs $first, %rdi */
    code = emit(code, "\xbe", second, 4);               /* mov $second, %esi */
    wg_machine_write_jump(code, target);
}

void wg_machine_write_wrapping(uint8_t *code, uintptr_t target, uintptr_t first)
{
    code = emit(code, "\x4d\x89\xc1", 0, 0); /* mov %r8, %r9 */
    code = emit(code, "\x49\x89\xc8", 0, 0); /* mov %rcx, %r8 */
    code = emit(code, "\x48\x89\xd1", 0, 0); /* mov %rdx, %rcx */
    code = emit(code, "\x48\x89\xf2", 0, 0); /* mov %rsi, %rdx */
    code = emit(code, "\x48\x89\xfe", 0, 0); /* mov %rdi, %rsi */
    code = emit(code, "\x48\xbf", first, 8); /* movabs $first, %rdi */
    wg_machine_write_jump(code, target);
}

bool wg_machine_relocation_binds(uint32_t type)
{
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
}

static greg_t saved_register(const void *context, int number)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[number];
}

const void *wg_machine_faulting_instruction(const void *context)
{
    return (const void *)saved_register(context, REG_RIP);
}

bool wg_machine_fault_is_write(const void *context)
{
    return saved_register(context, REG_ERR) & PAGE_FAULT_WRITE;
}
