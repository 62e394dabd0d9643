#include "inject/inject.h"

#include "inject/machine.h"
#include "inject/recognize.h"
#include "inject/wrap.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RUNNABLE = PROT_READ | PROT_EXEC,
    /* Other threads may be running code that shares a page with what we write. */
    WRITABLE = RUNNABLE | PROT_WRITE,
};

/* The entry points of one loaded object. */
struct patch {
    const struct wg_resolver *resolver;
    const struct dl_phdr_info *object;
    struct wg_entry_points points;
    uint8_t *start, *end; /* of the code to be written */
    size_t thunks_size;   /* enough if nothing resolves */
};

/* One walk over the loader's list of objects. */
struct walk {
    const struct wg_resolver *resolver;
    size_t old_objects; /* still to be passed over */
    enum wg_status status;
    struct wg_error *err;
};

static enum wg_status protect(uint8_t *start, const uint8_t *end, int access, struct wg_error *err)
{
    uint8_t *page = start - (uintptr_t)start % (uintptr_t)getpagesize();
    if (mprotect(page, (size_t)(end - page), access) != 0)
        return wg_fail(err, WG_SYSTEM, "the system forbids changing code: %s", strerror(errno));
    return WG_OK;
}

enum wg_status wg_inject_redirect(void *function, wg_function *target, struct wg_error *err)
{
    uint8_t *code = function;
    WG_TRY(protect(code, code + WG_JUMP_SIZE, WRITABLE, err));
    wg_machine_write_jump(code, (uintptr_t)target);
    return protect(code, code + WG_JUMP_SIZE, RUNNABLE, err);
}

static bool is_loaded_code(const struct dl_phdr_info *object, const Elf64_Sym *symbol)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t offset = symbol->st_value - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && offset < segment->p_memsz)
            return WG_MAX(symbol->st_size, WG_JUMP_SIZE) <= segment->p_memsz - offset;
    }
    return false;
}

/*
 * The code of symbol `index` if it is an entry point; else NULL. One with no room for a jump is
 * left alone too: whatever it does with a GPU goes through the driver, and is refused there.
 */
static uint8_t *entry_point(const struct patch *patch, size_t index, const char **name)
{
    const Elf64_Sym *symbol = &patch->points.symbols->items[index];
    *name = wg_entry_point_name(&patch->points, index);
    if (!*name || !is_loaded_code(patch->object, symbol))
        return NULL;
    uint8_t *code = (uint8_t *)(patch->object->dlpi_addr + symbol->st_value);
    return wg_machine_jump_fits(code, symbol->st_size) ? code : NULL;
}

static void measure(struct patch *patch)
{
    for (size_t i = 0; i < patch->points.symbols->count; i++) {
        const char *name;
        uint8_t *code = entry_point(patch, i, &name);
        if (!code)
            continue;
        patch->start = patch->start ? WG_MIN(patch->start, code) : code;
        patch->end = WG_MAX(patch->end, code + WG_JUMP_SIZE);
        patch->thunks_size += WG_THUNK_SIZE + strlen(name) + 1;
    }
}

/* A thunk, which is followed by the name. Gives the end of that. */
static uint8_t *write_refusal(uint8_t *thunk, uintptr_t refuse, const char *name, enum wg_api api)
{
    char *copy = (char *)thunk + WG_THUNK_SIZE;
    wg_machine_write_thunk(thunk, refuse, copy, api);
    return (uint8_t *)stpcpy(copy, name) + 1;
}

wg_function *wg_inject_refusal(void (*refuse)(const char *, enum wg_api), const char *name,
                               enum wg_api api)
{
    uint8_t *thunk = mmap(NULL, WG_THUNK_SIZE + strlen(name) + 1, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thunk == MAP_FAILED)
        return NULL;
    const uint8_t *end = write_refusal(thunk, (uintptr_t)refuse, name, api);
    struct wg_error ignored;
    return protect(thunk, end, RUNNABLE, &ignored) == WG_OK ? (wg_function *)(uintptr_t)thunk
                                                            : NULL;
}

static void write_jumps(const struct patch *patch, uint8_t *thunk)
{
    for (size_t i = 0; i < patch->points.symbols->count; i++) {
        const char *name;
        uint8_t *code = entry_point(patch, i, &name);
        if (!code)
            continue;
        uintptr_t target = (uintptr_t)patch->resolver->find(name, patch->points.api);
        if (!target) {
            target = (uintptr_t)thunk;
            thunk =
                write_refusal(thunk, (uintptr_t)patch->resolver->refuse, name, patch->points.api);
        }
        wg_machine_write_jump(code, target);
    }
}

static enum wg_status apply(struct patch *patch, struct wg_error *err)
{
    measure(patch);
    if (!patch->thunks_size)
        return WG_OK;
    /* Nothing tells us when an object is unloaded, so these few pages stay. */
    uint8_t *thunks =
        mmap(NULL, patch->thunks_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thunks == MAP_FAILED)
        return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
    WG_TRY(protect(patch->start, patch->end, WRITABLE, err));
    write_jumps(patch, thunks);
    WG_TRY(protect(thunks, thunks + patch->thunks_size, RUNNABLE, err));
    return protect(patch->start, patch->end, RUNNABLE, err);
}

/* The path may have come to mean another file since the object was loaded. */
static bool is_file_of(const struct wg_host_file *file, const struct dl_phdr_info *object)
{
    struct wg_bytes headers = file->program_headers;
    return headers.size == object->dlpi_phnum * sizeof *object->dlpi_phdr &&
           !memcmp(headers.data, object->dlpi_phdr, headers.size);
}

static enum wg_status take_over(const struct dl_phdr_info *object, const struct wg_host_file *file,
                                const struct walk *walk)
{
    struct patch patch = {.resolver = walk->resolver, .object = object};
    if (walk->resolver->find && wg_entry_points_find(file, &patch.points))
        WG_TRY(apply(&patch, walk->err));
    return wg_wrap_exports(object, file, walk->resolver->wrappers, walk->err);
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (walk->old_objects) {
        walk->old_objects--;
        return WG_OK;
    }
    const char *path = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
    struct wg_host_file file;
    if (!wg_host_file_open(path, &file))
        return WG_OK;

    enum wg_status status = is_file_of(&file, object) ? take_over(object, &file, walk) : WG_OK;
    wg_host_file_close(&file);
    if (status != WG_OK)
        wg_error_prefix(walk->err, "cannot take over CUDA in %s",
                        *object->dlpi_name ? path : "the program");
    return (int)status;
}

static int count_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)object, (void)size;
    ++*(size_t *)count;
    return 0;
}

/*
 * The loader appends to its list and counts additions, so the new objects are the last so many,
 * even if one took the address of an unloaded one. (A failed dlopen counts too; then we redirect an
 * older object once more, which does no harm.) This runs as a callback to hold the loader's lock.
 */
static int visit_new_objects(struct dl_phdr_info *first, size_t size, void *context)
{
    (void)size;
    static unsigned long long additions_seen;
    size_t added = first->dlpi_adds - additions_seen, count = 0;
    additions_seen = first->dlpi_adds;

    struct walk *walk = context;
    if (added) {
        dl_iterate_phdr(count_object, &count);
        walk->old_objects = count - WG_MIN(added, count);
        walk->status = (enum wg_status)dl_iterate_phdr(visit_object, walk);
    }
    return 1;
}

enum wg_status wg_inject_new_objects(const struct wg_resolver *resolver, struct wg_error *err)
{
    struct walk walk = {.resolver = resolver, .err = err};
    dl_iterate_phdr(visit_new_objects, &walk);
    return walk.status;
}
