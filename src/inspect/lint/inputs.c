#include "inspect/lint/inputs.h"

#include "base/array.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "binary/archive.h"
#include "binary/elf.h"
#include "binary/fatbin.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zip.h>

enum {
    HEAD_SIZE = 64 /* enough to tell a file's kind */
};

struct walk {
    struct wg_inputs *inputs;
    size_t operand_length;
    WG_ARRAY(const char *) links; /* they wait, so that a file goes by its own name if it can */
    struct wg_arena arena;
};

static void check(const struct walk *walk, const char *name, enum wg_status status,
                  struct wg_error *err)
{
    if (status == WG_OK)
        return;
    bool names_it = wg_starts_with(err->message, name) && err->message[strlen(name)] == ':';
    if (!names_it)
        wg_error_prefix(err, "%s", name);
    walk->inputs->fail(walk->inputs->context, err->message);
}

static bool has_ending(const char *name, const char *ending)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ending) == 0;
}

static bool starts_with(struct wg_bytes bytes, const char *magic)
{
    return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

/* Windows libraries are among them, so that the visitor can say that it does not read those. */
static bool may_hold_code(const char *name, struct wg_bytes head)
{
    struct wg_archive archive;
    return wg_is_elf(head) || wg_is_fatbin(head) || wg_archive_open(head, &archive) ||
           has_ending(name, ".ptx") || has_ending(name, ".pyd") || has_ending(name, ".dll");
}

static enum wg_status visit(const struct walk *walk, const char *name, const char *member,
                            struct wg_bytes bytes, struct wg_error *err)
{
    const char *inner = name + walk->operand_length;
    struct wg_input input = {
        .name = name,
        .lasting_name = member ? member : inner + strspn(inner, "/"),
        .is_found = *inner != '\0',
        .is_in_wheel = member != NULL,
        .bytes = bytes,
    };
    return walk->inputs->visit(walk->inputs->context, &input, err);
}

static const char *join(struct walk *walk, const char *folder, const char *name)
{
    return wg_arena_printf(&walk->arena, "%s%s%s", folder,
                           folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

/* Wheels: a member is unpacked into memory, one at a time, and its name is never a path. */

static enum wg_status read_member(zip_file_t *file, uint8_t *buffer, size_t size,
                                  struct wg_error *err)
{
    zip_int64_t count = zip_fread(file, buffer, size);
    if (count >= 0 && (size_t)count == size)
        return WG_OK;
    return wg_fail(err, WG_MALFORMED, "corrupt in its wheel: %s",
                   count < 0 ? zip_file_strerror(file) : "it ends early");
}

static enum wg_status unpack_member(const struct walk *walk, const char *name, zip_file_t *file,
                                    const zip_stat_t *about, struct wg_error *err)
{
    size_t size = about->size;
    uint8_t head[HEAD_SIZE];
    size_t head_size = WG_MIN(size, sizeof head);
    WG_TRY(read_member(file, head, head_size, err));
    if (!size || !may_hold_code(name, (struct wg_bytes){head, head_size}))
        return WG_OK;

    WG_TRY(wg_limit_bytes("it would unpack to", size, WG_MOST_MEMBER_SIZE, err));
    uint8_t *data = malloc(size);
    if (!data)
        return wg_fail(err, WG_NO_MEMORY, "no memory to unpack its %zu bytes", size);
    memcpy(data, head, head_size);
    enum wg_status status = read_member(file, data + head_size, size - head_size, err);
    /* The checksum is tested on reading past the end. */
    if (status == WG_OK && zip_fread(file, head, 1) != 0)
        status = wg_fail(err, WG_MALFORMED, "corrupt in its wheel: the size or checksum is wrong");
    if (status == WG_OK)
        status = visit(walk, name, about->name, (struct wg_bytes){data, size}, err);
    free(data);
    return status;
}

static void walk_member(struct walk *walk, const char *path, zip_t *wheel, zip_uint64_t index)
{
    zip_stat_t about;
    zip_file_t *file = NULL;
    const char *name = path;
    if (zip_stat_index(wheel, index, ZIP_FL_ENC_RAW, &about) == 0) {
        name = join(walk, path, about.name);
        file = zip_fopen_index(wheel, index, 0);
    }
    struct wg_error err;
    enum wg_status status = file ? unpack_member(walk, name, file, &about, &err)
                                 : wg_fail(&err, WG_MALFORMED, "%s", zip_strerror(wheel));
    if (file)
        zip_fclose(file);
    check(walk, name, status, &err);
}

static enum wg_status walk_wheel(struct walk *walk, const char *path, struct wg_error *err)
{
    int code;
    zip_t *wheel = zip_open(path, ZIP_RDONLY, &code);
    if (!wheel) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        wg_error_set(err, "truncated or corrupt wheel: %s", zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return WG_MALFORMED;
    }
    for (zip_int64_t i = 0; i < zip_get_num_entries(wheel, 0); i++)
        walk_member(walk, path, wheel, (zip_uint64_t)i);
    zip_discard(wheel);
    return WG_OK;
}

/* Files and folders */

static bool is_first_sight(struct wg_inputs *inputs, const struct stat *about)
{
    const uint64_t key[] = {about->st_dev, about->st_ino};
    void **seen = wg_map_slot(&inputs->seen, key, sizeof key);
    bool is_first = !*seen;
    *seen = inputs;
    return is_first;
}

static void walk_file(struct walk *walk, const char *path)
{
    bool is_operand = !path[walk->operand_length];
    struct wg_error err;
    struct wg_bytes bytes;
    enum wg_status status = wg_file_map(path, &err, &bytes);
    if (starts_with(bytes, "PK") && (is_operand || has_ending(path, ".whl")))
        status = walk_wheel(walk, path, &err);
    else if (status == WG_OK && (is_operand || (bytes.size && may_hold_code(path, bytes))))
        status = visit(walk, path, NULL, bytes, &err);
    wg_file_unmap(bytes);
    check(walk, path, status, &err);
}

static void walk_folder(struct walk *walk, const char *path);

static void walk_entry(struct walk *walk, const char *path)
{
    struct stat about;
    struct wg_error err;
    if (lstat(path, &about) != 0)
        check(walk, path, wg_fail(&err, WG_SYSTEM, "%s", strerror(errno)), &err);
    else if (S_ISLNK(about.st_mode))
        WG_PUSH(&walk->links, path);
    else if (S_ISDIR(about.st_mode) && is_first_sight(walk->inputs, &about))
        walk_folder(walk, path);
    else if (S_ISREG(about.st_mode) && is_first_sight(walk->inputs, &about))
        walk_file(walk, path);
}

static void walk_folder(struct walk *walk, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0) {
        struct wg_error err;
        check(walk, path, wg_fail(&err, WG_SYSTEM, "%s", strerror(errno)), &err);
        return;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            walk_entry(walk, join(walk, path, name));
        free(entries[i]);
    }
    free(entries);
}

void wg_inputs_walk(struct wg_inputs *inputs, const char *operand)
{
    struct stat about;
    bool exists = stat(operand, &about) == 0;
    if (exists && !is_first_sight(inputs, &about))
        return;

    struct walk walk = {.inputs = inputs, .operand_length = strlen(operand)};
    if (exists && S_ISDIR(about.st_mode))
        walk_folder(&walk, operand);
    else
        walk_file(&walk, operand);
    for (size_t i = 0; i < walk.links.count; i++)
        if (stat(walk.links.items[i], &about) == 0 && S_ISREG(about.st_mode) &&
            is_first_sight(inputs, &about))
            walk_file(&walk, walk.links.items[i]);
    free(walk.links.items);
    wg_arena_clear(&walk.arena);
}

void wg_inputs_clear(struct wg_inputs *inputs)
{
    wg_map_clear(&inputs->seen);
}
