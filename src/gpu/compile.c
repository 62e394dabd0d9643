#include "gpu/compile.h"

#include "device/errors.h"
#include "device/registered.h"
#include "gpu/cache.h"
#include "gpu/driver.h"
#include "gpu/process.h"
#include "program/linked.h"

#include <stdlib.h>

enum {
    MOST_REGISTERS_OPTION = 0,
    PTX_INPUT = 1,
    CODE_ALIGNMENT = 16,
};

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

const char *wg_checked_gap(const struct wg_checked_image *image, const char *kernel)
{
    for (const char *name = image->bytes.data + 1; *name; name = after(after(name)))
        if (strcmp(name, kernel) == 0)
            return after(name);
    return NULL;
}

const void *wg_checked_code(const struct wg_checked_image *image)
{
    const char *name = image->bytes.data + 1;
    while (*name)
        name = after(after(name));
    return image->bytes.data + wg_align_up((size_t)(name + 1 - image->bytes.data), CODE_ALIGNMENT);
}

bool wg_checked_recurses(const struct wg_checked_image *image)
{
    return *image->bytes.data;
}

static void add_head(const struct wg_rewritten *rewritten, struct wg_text *out)
{
    wg_text_append(out, &rewritten->may_recurse, 1);
    for (size_t i = 0; i < rewritten->gaps.count; i++)
        wg_text_printf(out, "%s%c%s%c", rewritten->gaps.items[i].kernel, '\0',
                       rewritten->gaps.items[i].reason, '\0');
    do
        wg_text_append(out, "", 1);
    while (out->length % CODE_ALIGNMENT);
}

/* With `most_registers` zero, functions take as many as they like. */
static int link_units(const struct wg_rewritten *rewritten, uintptr_t most_registers,
                      struct wg_text *out)
{
    int option = MOST_REGISTERS_OPTION;
    void *value = (void *)most_registers;
    void *link;
    const void *cubin;
    size_t size;
    int code = wg_cu.link_create(most_registers != 0, &option, &value, &link);
    if (code)
        return code;
    for (size_t i = 0; i < rewritten->units.count && !code; i++) {
        const char *text = rewritten->units.items[i];
        code = wg_cu.link_add(link, PTX_INPUT, text, strlen(text) + 1, "checked", 0, NULL, NULL);
    }
    code = code ? code : wg_cu.link_complete(link, &cubin, &size);
    if (!code)
        wg_text_append(out, cubin, size);
    wg_cu.link_destroy(link);
    return code;
}

/* The driver keeps what it makes of this in its own cache. */
static int try_whole(const char *text, struct wg_text *out)
{
    void *module;
    int code = wg_cu.module_load(&module, text);
    if (!code) {
        wg_unload_unless_capturing(wg_cu.module_unload, module);
        wg_text_append(out, text, strlen(text) + 1);
    }
    return code;
}

/*
 * In a whole program ptxas fits our functions around each kernel's registers, but may run out of
 * predicates for their calls. A linker gives each kernel as many as they take by themselves, and
 * fails if that is over the kernel's limit.
 */
static int compile_somehow(const struct wg_rewritten *rewritten, struct wg_text *out)
{
    static const uintptr_t limits[] = {0, 64, 32};
    int code = rewritten->units.count == 1 ? try_whole(rewritten->units.items[0], out)
                                           : WG_CUDA_INVALID_PTX;
    for (size_t i = 0; code && i < WG_COUNT(limits); i++)
        code = link_units(rewritten, limits[i], out);
    return code;
}

static enum wg_status assemble(const struct wg_rewritten *rewritten, int device,
                               struct wg_error *err, struct wg_text *out)
{
    /* A library is loaded for all contexts, perhaps before there is any. */
    void *own_context = NULL;
    int code =
        wg_driver_context() ? WG_CUDA_SUCCESS : wg_cu.context_create(&own_context, 0, device);
    if (!code)
        code = compile_somehow(rewritten, out);
    if (own_context)
        wg_cu.context_destroy(own_context);
    if (code)
        return wg_fail(err, WG_UNSUPPORTED, "the driver cannot compile its PTX with checks: %s",
                       wg_driver_error(code).text);
    return WG_OK;
}

static enum wg_status build(const struct wg_module *module, const struct wg_kernel_terms *terms,
                            int device, struct wg_error *err, struct wg_text *out)
{
    /* The module's own PTX is kept small: it parses only the bodies that findings are in. */
    struct wg_ptx_module *ptx;
    WG_TRY(wg_loadable_parse(module->loadable, err, &ptx));
    struct wg_rewritten rewritten = {0};
    enum wg_status status = wg_rewrite(ptx, wg_process.checks, terms, err, &rewritten);
    wg_ptx_module_destroy(ptx);
    if (status == WG_OK) {
        add_head(&rewritten, out);
        status = assemble(&rewritten, device, err, out);
    }
    wg_rewritten_clear(&rewritten);
    return status;
}

static struct wg_cache_key key_of(const struct wg_module *module,
                                  const struct wg_kernel_terms *terms)
{
    struct wg_cache_key key = wg_cache_key_start();
    int driver = 0;
    wg_cu.get_version(&driver);
    /* The CPU's driver has the same version as a GPU's, but not the same images. */
    char *path = wg_object_at((const void *)(uintptr_t)wg_cu.get_version);
    unsigned settings[] = {(unsigned)driver, module->gpu->sm, wg_process.checks};
    wg_cache_key_add(&key, settings, sizeof settings);
    wg_cache_key_add(&key, path, path ? strlen(path) : 0);
    free(path);
    wg_cache_key_add(&key, module->ptx->text.data, module->ptx->text.length);
    for (size_t i = 0; i < module->ptx->unit_count; i++)
        wg_cache_key_add(&key, &module->ptx->units[i].is_unfused, sizeof(bool));
    for (size_t i = 0; i < module->ptx->function_count; i++) {
        uint32_t words[] = {terms[i].is_selected, terms[i].most_registers};
        wg_cache_key_add(&key, words, sizeof words);
    }
    return key;
}

enum wg_status wg_compile_checked(const struct wg_module *module,
                                  const struct wg_kernel_terms *terms, int device,
                                  struct wg_error *err, struct wg_checked_image *out)
{
    struct wg_cache_key key = key_of(module, terms);
    if (wg_cache_read(key, &out->bytes))
        return WG_OK;
    enum wg_status status = build(module, terms, device, err, &out->bytes);
    if (status == WG_OK)
        wg_cache_write(key, &out->bytes);
    else
        wg_text_clear(&out->bytes);
    return status;
}
