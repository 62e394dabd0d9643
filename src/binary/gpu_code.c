#include "binary/gpu_code.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/spelling.h"
#include "binary/archive.h"
#include "binary/container.h"
#include "binary/elf.h"
#include "binary/fatbin.h"

#include <stdlib.h>

enum {
    STRIDE = 4 << 20, /* how much of a file a search keeps in memory */
};

struct search {
    struct wg_gpu_code *code;
    const char *member;
    struct wg_error *err;
    bool skips_data;
    const uint8_t *released; /* up to here */
};

/* Searches go forwards, so what lies before `at` is done with. */
static void leave_behind(struct search *search, const uint8_t *at)
{
    if (!search->released || (uintptr_t)at < (uintptr_t)search->released)
        search->released = at;
    size_t size = (uintptr_t)at - (uintptr_t)search->released;
    if (size < STRIDE)
        return;
    wg_gpu_code_release(search->code, (struct wg_bytes){search->released, size});
    search->released = at;
}

static void add_container(struct search *search, struct wg_bytes bytes, enum wg_container_role role)
{
    WG_PUSH(&search->code->containers, (struct wg_container){bytes, search->member, role});
}

static struct wg_bytes after(struct wg_bytes bytes, size_t count)
{
    return (struct wg_bytes){bytes.data + count, bytes.size - count};
}

/* For bytes that must be fatbins, one after another, with zeros between. */
static enum wg_status add_fatbins(struct search *search, struct wg_bytes bytes,
                                  enum wg_container_role role)
{
    while (bytes.size) {
        leave_behind(search, bytes.data);
        struct wg_bytes taken = {bytes.data, 1};
        if (bytes.data[0] != 0) {
            WG_TRY(wg_fatbin_delimit(bytes, search->err, &taken));
            add_container(search, taken, role);
        }
        bytes = after(bytes, taken.size);
    }
    return WG_OK;
}

static bool is_sound_fatbin(struct wg_bytes bytes, struct wg_bytes *out)
{
    struct wg_error ignored;
    wg_images images = {0};
    bool is_sound = wg_fatbin_delimit(bytes, &ignored, out) == WG_OK &&
                    wg_fatbin_images(*out, &ignored, &images) == WG_OK && images.count;
    free(images.items);
    return is_sound;
}

/* Libraries such as cuFFT and cuBLASLt keep fatbins among their data, to load them by hand. */
static void add_stray_fatbins(struct search *search, struct wg_bytes bytes)
{
    while (bytes.size) {
        leave_behind(search, bytes.data);
        size_t reach = WG_MIN(bytes.size, STRIDE + WG_FATBIN_SIGNATURE_SIZE);
        const uint8_t *start =
            memmem(bytes.data, reach, WG_FATBIN_SIGNATURE, WG_FATBIN_SIGNATURE_SIZE);
        if (!start) {
            bytes = after(bytes, WG_MIN(bytes.size, STRIDE));
            continue;
        }
        bytes = after(bytes, (size_t)(start - bytes.data));
        struct wg_bytes fatbin;
        bool is_sound = is_sound_fatbin(bytes, &fatbin);
        if (is_sound)
            add_container(search, fatbin, WG_CONTAINER_STRAY);
        bytes = after(bytes, is_sound ? fatbin.size : 1);
    }
}

static enum wg_status add_sections(struct search *search, const struct wg_elf *elf)
{
    for (size_t i = 0; i < elf->section_count; i++) {
        const struct wg_section *section = &elf->sections[i];
        if (!strcmp(section->name, ".nv_fatbin"))
            WG_TRY(add_fatbins(search, section->bytes, WG_CONTAINER_LOADED));
        else if (!strcmp(section->name, "__nv_relfatbin"))
            WG_TRY(add_fatbins(search, section->bytes, WG_CONTAINER_RELOCATABLE));
        else if (!search->skips_data && (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
            add_stray_fatbins(search, section->bytes);
    }
    return WG_OK;
}

static enum wg_status add_host_object(struct search *search, struct wg_bytes bytes)
{
    struct wg_elf elf;
    enum wg_status status = wg_elf_read(bytes, search->err, &elf);
    if (status == WG_OK && !elf.section_count)
        add_stray_fatbins(search, bytes);
    else if (status == WG_OK)
        status = add_sections(search, &elf);
    wg_elf_clear(&elf);
    return status;
}

/* WG_NOT_FOUND, with no message, for bytes of a kind that we do not know. */
static enum wg_status add_object(struct search *search, struct wg_bytes bytes)
{
    if (wg_is_fatbin(bytes))
        return add_fatbins(search, bytes, WG_CONTAINER_LOADED);
    if (wg_is_cubin(bytes) || wg_is_ptx(bytes)) {
        add_container(search, bytes, WG_CONTAINER_LOADED);
        return WG_OK;
    }
    return wg_is_elf(bytes) ? add_host_object(search, bytes) : WG_NOT_FOUND;
}

static enum wg_status map_file(struct search *search, const char *path, struct wg_bytes *out)
{
    WG_TRY(wg_file_map(path, search->err, out));
    WG_PUSH(&search->code->mappings, *out);
    return WG_OK;
}

static enum wg_status add_archive(struct search *search, struct wg_archive *archive,
                                  const char *path);

static enum wg_status add_thin_member(struct search *search, const char *archive_path,
                                      const char *name)
{
    const char *slash = strrchr(archive_path, '/'), *path = name;
    if (slash && *path != '/')
        path = wg_arena_printf(&search->code->arena, "%.*s/%s", (int)(slash - archive_path),
                               archive_path, path);
    struct wg_bytes bytes;
    WG_TRY(map_file(search, path, &bytes));
    struct wg_archive inner;
    if (wg_archive_open(bytes, &inner) && !inner.is_thin)
        return add_archive(search, &inner, path);
    return add_object(search, bytes);
}

static enum wg_status add_archive(struct search *search, struct wg_archive *archive,
                                  const char *path)
{
    struct wg_archive_member member;
    const char *previous = "";
    enum wg_status status;
    while ((status = wg_archive_next(archive, search->err, &member)) == WG_OK) {
        const char *name =
            wg_arena_strndup(&search->code->arena, member.name.data, member.name.length);
        /* A thin archive names an ordinary one once for each member of that. */
        if (archive->is_thin && strcmp(previous, name) == 0)
            continue;
        WG_PUSH(&search->code->members, name);
        if (!archive->is_thin)
            leave_behind(search, member.bytes.data);
        struct search inner = {search->code, name, search->err, search->skips_data, NULL};
        status = archive->is_thin ? add_thin_member(&inner, path, name)
                                  : add_object(&inner, member.bytes);
        if (status != WG_OK && status != WG_NOT_FOUND) {
            wg_error_prefix(search->err, "%s", name);
            return status;
        }
        previous = name;
    }
    return status == WG_NOT_FOUND ? WG_OK : status;
}

/* ptxas refuses both kinds of text too. */
static const char *why_no_code(struct wg_bytes bytes)
{
    struct wg_bytes start = {bytes.data, WG_MIN(bytes.size, 4096)};
    if (memmem(start.data, start.size, ".\0v\0e\0r\0s\0i\0o\0n", 2 * strlen(".version") - 1))
        return "it is UTF-16, where PTX must be ASCII";
    if (memmem(start.data, start.size, "\r.version", strlen("\r.version")))
        return "its lines end in CR alone, which does not end a comment of PTX";
    return "not an ELF file, an archive, a fatbin, a cubin or PTX";
}

static enum wg_status add_file(struct search *search, struct wg_bytes bytes, const char *path)
{
    if (!bytes.size)
        return wg_fail(search->err, WG_MALFORMED, "the file is empty");
    struct wg_archive archive;
    enum wg_status status = wg_archive_open(bytes, &archive) ? add_archive(search, &archive, path)
                                                             : add_object(search, bytes);
    if (status == WG_NOT_FOUND)
        return wg_fail(search->err, WG_NOT_FOUND, "no GPU code: %s%s", why_no_code(bytes),
                       wg_hint_at_building(path));
    if (status == WG_OK && !search->code->containers.count)
        return wg_fail(search->err, WG_NOT_FOUND, "no GPU code in this file");
    return status;
}

static enum wg_status search_file(struct search *search, const char *path)
{
    wg_progress_name(path);
    struct wg_bytes bytes;
    WG_TRY(map_file(search, path, &bytes));
    enum wg_status status = add_file(search, bytes, path);
    wg_file_release(bytes, bytes);
    return status;
}

enum wg_status wg_gpu_code_open(const char *path, struct wg_error *err, struct wg_gpu_code *out)
{
    return search_file(&(struct search){.code = out, .err = err}, path);
}

enum wg_status wg_gpu_code_open_sections(const char *path, struct wg_error *err,
                                         struct wg_gpu_code *out)
{
    return search_file(&(struct search){.code = out, .err = err, .skips_data = true}, path);
}

enum wg_status wg_gpu_code_read(struct wg_bytes bytes, struct wg_error *err,
                                struct wg_gpu_code *out)
{
    return add_file(&(struct search){.code = out, .err = err}, bytes, "");
}

void wg_gpu_code_release(const struct wg_gpu_code *code, struct wg_bytes part)
{
    for (size_t i = 0; i < code->mappings.count; i++)
        wg_file_release(code->mappings.items[i], part);
}

void wg_gpu_code_clear(struct wg_gpu_code *code)
{
    for (size_t i = 0; i < code->mappings.count; i++)
        wg_file_unmap(code->mappings.items[i]);
    free(code->mappings.items);
    free(code->containers.items);
    free(code->members.items);
    wg_arena_clear(&code->arena);
    *code = (struct wg_gpu_code){0};
}
