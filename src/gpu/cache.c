#include "gpu/cache.h"

#include "base/array.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/map.h"
#include "base/output.h"
#include "device/registered.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES (1ull << 30)

void wg_cache_key_add(struct wg_cache_key *key, const void *data, size_t size)
{
    for (size_t i = 0; i < WG_COUNT(key->hashes); i++)
        key->hashes[i] = wg_hash(key->hashes[i], data, size);
}

struct wg_cache_key wg_cache_key_start(void)
{
    static const char version[] = WG_VERSION;
    struct wg_cache_key key = {{1, 2}};
    struct stat library = {0};
    char *path = wg_object_at(version);
    if (path)
        stat(path, &library);
    free(path);
    wg_cache_key_add(&key, version, sizeof version);
    wg_cache_key_add(&key, &library.st_size, sizeof library.st_size);
    wg_cache_key_add(&key, &library.st_mtim, sizeof library.st_mtim);
    return key;
}

/* False if there is to be no cache. */
static bool add_folder(struct wg_text *out)
{
    const char *chosen = getenv("WARPGLASS_CACHE"), *base = getenv("XDG_CACHE_HOME");
    if (chosen)
        wg_text_add(out, chosen);
    else if (base && *base)
        wg_text_printf(out, "%s/warpglass/gpu", base);
    else if (getenv("HOME"))
        wg_text_printf(out, "%s/.cache/warpglass/gpu", getenv("HOME"));
    return out->length > 0;
}

static void add_name(struct wg_cache_key key, struct wg_text *out)
{
    wg_text_printf(out, "/%016" PRIx64 "%016" PRIx64 ".checked", key.hashes[0], key.hashes[1]);
}

bool wg_cache_read(struct wg_cache_key key, struct wg_text *out)
{
    struct wg_text path = {0};
    struct wg_error ignored;
    struct wg_bytes file;
    bool is_sound = add_folder(&path);
    add_name(key, &path);
    is_sound = is_sound && wg_file_map(path.data, &ignored, &file) == WG_OK;
    if (is_sound) {
        uint64_t sum;
        size_t size = file.size - WG_MIN(file.size, sizeof sum);
        sum = wg_hash(key.hashes[0], file.data, size);
        is_sound = size > 0 && memcmp(file.data + size, &sum, sizeof sum) == 0;
        if (is_sound)
            wg_text_append(out, file.data, size);
        wg_file_unmap(file);
        utimensat(AT_FDCWD, path.data, NULL, 0);
    }
    wg_text_clear(&path);
    return is_sound;
}

struct kept_file {
    const char *name;
    time_t used;
    uint64_t size;
};

static int compare_newest_first(const void *left, const void *right)
{
    const struct kept_file *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void remove_least_used(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    WG_ARRAY(struct kept_file) files = {0};
    struct wg_arena arena = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat about;
        if (strspn(entry->d_name, "0123456789abcdef") == 2 * sizeof(struct wg_cache_key) &&
            strstr(entry->d_name, ".checked") &&
            fstatat(dirfd(folder), entry->d_name, &about, 0) == 0)
            WG_PUSH(&files, (struct kept_file){wg_arena_strdup(&arena, entry->d_name),
                                               about.st_mtime, (uint64_t)about.st_size});
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, compare_newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < files.count; i++) {
        total += files.items[i].size;
        if (total > MOST_BYTES)
            unlinkat(dirfd(folder), files.items[i].name, 0);
    }
    free(files.items);
    wg_arena_clear(&arena);
    closedir(folder);
}

void wg_cache_write(struct wg_cache_key key, const struct wg_text *content)
{
    /* The threads of a process would share the name of the partial file. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool was_trimmed;
    struct wg_text path = {0}, file = {0};
    struct wg_error ignored;
    struct wg_folder folder;
    if (add_folder(&path) && wg_folder_open(path.data, true, &ignored, &folder) == WG_OK) {
        wg_folder_close(&folder);
        uint64_t sum = wg_hash(key.hashes[0], content->data, content->length);
        wg_text_append(&file, content->data, content->length);
        wg_text_append(&file, &sum, sizeof sum);
        pthread_mutex_lock(&lock);
        if (!was_trimmed)
            remove_least_used(path.data);
        was_trimmed = true;
        add_name(key, &path);
        wg_output_write(path.data, (struct wg_view){file.data, file.length}, &ignored);
        pthread_mutex_unlock(&lock);
    }
    wg_text_clear(&path);
    wg_text_clear(&file);
}
