/* rewrite_ptx FILE.ptx: prints the PTX as `run --gpu` would give it to the driver. */
#include "base/file.h"
#include "events/settings.h"
#include "gpu/rewrite/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

static enum wg_status print_rewritten(struct wg_bytes file, struct wg_error *err)
{
    struct wg_ptx_module *module;
    WG_TRY(wg_ptx_parse((struct wg_view){(const char *)file.data, file.size}, err, &module));
    struct wg_kernel_terms *terms = wg_alloc(module->function_count, sizeof *terms);
    for (size_t i = 0; i < module->function_count; i++)
        terms[i].is_selected = true;

    struct wg_rewritten rewritten = {0};
    enum wg_status status = wg_rewrite(module, WG_EVERY_CHECK, terms, err, &rewritten);
    for (size_t i = 0; i < rewritten.units.count; i++)
        fputs(rewritten.units.items[i], stdout);
    for (size_t i = 0; i < rewritten.gaps.count; i++)
        fprintf(stderr, "%s: %s\n", rewritten.gaps.items[i].kernel, rewritten.gaps.items[i].reason);
    wg_rewritten_clear(&rewritten);
    wg_ptx_module_destroy(module);
    free(terms);
    return status;
}

int main(int count, char **words)
{
    struct wg_error err = {"usage: rewrite_ptx FILE.ptx"};
    struct wg_bytes file;
    if (count == 2 && wg_file_map(words[1], &err, &file) == WG_OK &&
        print_rewritten(file, &err) == WG_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 2;
}
