#include "report/source_age.h"

#include "base/map.h"
#include "program/origin.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

struct record {
    uint64_t size; /* 0 if no build gave it */
    enum wg_source_age age;
};

static struct wg_arena arena;
static struct wg_map records;

/* Host and device compilers spell "./a.cu" and "../src/a.cu" differently. */
static const char *key_of(const char *source, char buffer[PATH_MAX])
{
    return (*source != '/' || strstr(source, "./")) && realpath(source, buffer) ? buffer : source;
}

static struct record *add_record(const char *source)
{
    char buffer[PATH_MAX];
    const char *key = key_of(source, buffer);
    void **slot = wg_map_slot(&records, key, strlen(key));
    if (!*slot)
        *slot = wg_arena_alloc(&arena, 1, sizeof(struct record));
    return *slot;
}

static struct record find_record(const char *source)
{
    char buffer[PATH_MAX];
    const char *key = key_of(source, buffer);
    const struct record *record = wg_map_get(&records, key, strlen(key));
    return record ? *record : (struct record){0};
}

void wg_source_note_size(const char *source, uint64_t size)
{
    struct record *record = add_record(source);
    struct stat now;
    if (!size || size == record->size || record->age == WG_SOURCE_CHANGED)
        return;
    bool differs = stat(source, &now) == 0 && (uint64_t)now.st_size != size;
    *record = (struct record){size, differs ? WG_SOURCE_CHANGED : WG_SOURCE_AS_BUILT};
}

void wg_source_note_time(const char *source, const char *built_file)
{
    struct record *record = add_record(source);
    struct stat now, built;
    if (!record->size && record->age == WG_SOURCE_AS_BUILT && stat(source, &now) == 0 &&
        stat(built_file, &built) == 0 && now.st_mtime > built.st_mtime)
        record->age = WG_SOURCE_NEWER;
}

void wg_source_note_program(const struct wg_program *program, const char *path)
{
    const wg_source_files *files = wg_program_sources(program);
    for (size_t i = 0; i < files->count; i++)
        wg_source_note_size(files->items[i].path, files->items[i].size);
    const wg_kernels *kernels = wg_program_kernels(program);
    for (size_t i = 0; path && i < kernels->count; i++) {
        const char *file = kernels->items[i]->file;
        if (file && !wg_source_is_library(file))
            wg_source_note_time(file, path);
    }
}

void wg_source_forget_builds(void)
{
    wg_map_clear(&records);
    wg_arena_clear(&arena);
}

enum wg_source_age wg_source_age(const char *source)
{
    return find_record(source).age;
}

uint64_t wg_source_built_size(const char *source)
{
    struct record record = find_record(source);
    struct stat now;
    if (record.size || record.age != WG_SOURCE_AS_BUILT)
        return record.size;
    return stat(source, &now) == 0 ? (uint64_t)now.st_size : 0;
}

const char *wg_source_caveat(const char *source)
{
    static const char *const caveats[] = {
        [WG_SOURCE_NEWER] = "is newer than the build, so its lines may have changed",
        [WG_SOURCE_CHANGED] = "has changed since the build, so its lines are left out",
    };
    return source ? caveats[wg_source_age(source)] : NULL;
}
