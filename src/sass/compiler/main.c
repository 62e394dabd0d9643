/* The build runs this to compile the files of tables/ into the diagram that diagram.c includes. */
#include "base/output.h"
#include "sass/compiler/tables.h"

#include <stdio.h>
#include <stdlib.h>

static enum wg_status add_file(struct wg_sass_builder *builder, const char *path,
                               struct wg_error *err)
{
    struct wg_sass_file file;
    enum wg_status status = wg_sass_file_read(path, err, &file);
    if (status == WG_OK)
        status = wg_sass_file_check(&file, err);
    if (status == WG_OK)
        status = wg_sass_builder_add(builder, &file, err);
    wg_sass_file_clear(&file);
    return status;
}

static enum wg_status compile(struct wg_sass_builder *builder, int count, char **words,
                              struct wg_error *err)
{
    if (count < 2)
        return wg_fail(err, WG_USAGE, "usage: compile_sass_tables OUTPUT TABLES...");
    for (int i = 2; i < count; i++)
        WG_TRY(add_file(builder, words[i], err));
    struct wg_view diagram = {builder->bytes.data, builder->bytes.length};
    return wg_output_write(words[1], diagram, err);
}

int main(int count, char **words)
{
    struct wg_sass_builder builder;
    struct wg_error err;
    wg_sass_builder_start(&builder);
    enum wg_status status = compile(&builder, count, words, &err);
    if (status != WG_OK)
        fprintf(stderr, "%s\n", err.message);
    wg_sass_builder_clear(&builder);
    return status == WG_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
