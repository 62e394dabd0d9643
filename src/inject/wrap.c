#include "inject/wrap.h"

#include "base/array.h"
#include "inject/machine.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct change {
    uintptr_t original, substitute;
};

struct rebinding {
    WG_ARRAY(struct change) changes;
    uintptr_t lowest, highest; /* of the originals */
    struct wg_error *err;
};

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)getpagesize();
}

/* What the loader lets the page of that address be used for. */
static int access_at(const struct dl_phdr_info *object, uintptr_t address)
{
    int access = PROT_READ;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && page_of(start) <= address && address < page_of(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && start <= address && address < end)
            access |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                      (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return access;
}

static enum wg_status fail_to_change(struct wg_error *err)
{
    return wg_fail(err, WG_SYSTEM, "the system forbids wrapping a function: %s", strerror(errno));
}

static enum wg_status overwrite(const struct dl_phdr_info *object, uintptr_t address,
                                uintptr_t value, struct wg_error *err)
{
    int access = access_at(object, address);
    void *page = (void *)page_of(address);
    size_t size = address + sizeof value - page_of(address);
    if (mprotect(page, size, access | PROT_WRITE) != 0)
        return fail_to_change(err);
    memcpy((void *)address, &value, sizeof value);
    return mprotect(page, size, access) == 0 ? WG_OK : fail_to_change(err);
}

/* 0 if the dynamic section has no such entry. */
static uint64_t dynamic_value(const struct dl_phdr_info *object, int64_t tag)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

static void *dynamic_table(const struct dl_phdr_info *object, int64_t tag)
{
    /* The loader relocates these addresses in place, unless the section is read-only. */
    uintptr_t address = dynamic_value(object, tag);
    return (void *)(address < object->dlpi_addr ? object->dlpi_addr + address : address);
}

static enum wg_status rebind_table(const struct dl_phdr_info *object, int64_t tag, int64_t size_tag,
                                   const struct rebinding *rebinding)
{
    const Elf64_Rela *relocations = dynamic_table(object, tag);
    size_t count = dynamic_value(object, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        uintptr_t slot = object->dlpi_addr + relocations[i].r_offset;
        uintptr_t bound = 0;
        if (wg_machine_relocation_binds(ELF64_R_TYPE(relocations[i].r_info)))
            memcpy(&bound, (void *)slot, sizeof bound);
        if (bound < rebinding->lowest || bound > rebinding->highest)
            continue;
        for (size_t n = 0; n < rebinding->changes.count; n++)
            if (rebinding->changes.items[n].original == bound)
                WG_TRY(overwrite(object, slot, rebinding->changes.items[n].substitute,
                                 rebinding->err));
    }
    return WG_OK;
}

/* Callers that were loaded together with the library may be bound to it already. */
static int rebind_object(struct dl_phdr_info *object, size_t size, void *rebinding)
{
    (void)size;
    WG_TRY(rebind_table(object, DT_RELA, DT_RELASZ, rebinding));
    return (int)rebind_table(object, DT_JMPREL, DT_PLTRELSZ, rebinding);
}

/* Gives 0 if the system will not have it. Nothing tells us of an unloading, so the page stays. */
static uintptr_t make_thunk(wg_function *wrapper, uintptr_t original)
{
    uint8_t *thunk =
        mmap(NULL, WG_WRAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thunk == MAP_FAILED)
        return 0;
    wg_machine_write_wrapping(thunk, (uintptr_t)wrapper, original);
    return mprotect(thunk, WG_WRAPPING_SIZE, PROT_READ | PROT_EXEC) == 0 ? (uintptr_t)thunk : 0;
}

static enum wg_status wrap(const struct dl_phdr_info *object, const Elf64_Sym *symbol,
                           const char *name, const struct wg_wrapper *wrapper,
                           struct rebinding *rebinding)
{
    struct change change = {.original = object->dlpi_addr + symbol->st_value};
    change.substitute = wrapper->choose
                            ? (uintptr_t)wrapper->choose(name, (wg_function *)change.original)
                            : make_thunk(wrapper->function, change.original);
    if (!change.substitute)
        return fail_to_change(rebinding->err);
    WG_PUSH(&rebinding->changes, change);
    rebinding->lowest = WG_MIN(rebinding->lowest, change.original);
    rebinding->highest = WG_MAX(rebinding->highest, change.original);
    return overwrite(object, (uintptr_t)&symbol->st_value, change.substitute - object->dlpi_addr,
                     rebinding->err);
}

static enum wg_status apply(const struct dl_phdr_info *object,
                            const struct wg_host_symbols *symbols, const struct wg_wrapper *wrapper,
                            struct wg_error *err)
{
    const Elf64_Sym *loaded = dynamic_table(object, DT_SYMTAB);
    struct rebinding rebinding = {.lowest = UINTPTR_MAX, .err = err};
    enum wg_status status = WG_OK;
    for (size_t i = 0; i < symbols->count && status == WG_OK; i++) {
        const char *name = wg_host_function_name(symbols, i);
        /* If it differs from the file's, it is wrapped already. */
        if (name && fnmatch(wrapper->name, name, 0) == 0 &&
            loaded[i].st_value == symbols->items[i].st_value)
            status = wrap(object, &loaded[i], name, wrapper, &rebinding);
    }
    if (status == WG_OK && rebinding.changes.count)
        status = (enum wg_status)dl_iterate_phdr(rebind_object, &rebinding);
    free(rebinding.changes.items);
    return status;
}

enum wg_status wg_wrap_exports(const struct dl_phdr_info *object, const struct wg_host_file *file,
                               const struct wg_wrapper *wrappers, struct wg_error *err)
{
    const char *library = *file->soname ? file->soname : object->dlpi_name;
    for (const struct wg_wrapper *wrapper = wrappers; wrapper && wrapper->library; wrapper++)
        if (fnmatch(wrapper->library, library, 0) == 0)
            WG_TRY(apply(object, &file->dynamic_symbols, wrapper, err));
    return WG_OK;
}
