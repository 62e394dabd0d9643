#include "launch/executable.h"

#include "base/file.h"
#include "base/reader.h"
#include "base/spelling.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Gives an errno, or 0. */
static int why_not_executable(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return errno;
    if (S_ISDIR(about.st_mode))
        return EISDIR;
    return S_ISREG(about.st_mode) && eaccess(path, X_OK) == 0 ? 0 : EACCES;
}

static enum wg_status search_path(const char *name, struct wg_error *err, struct wg_text *out)
{
    const char *folders = getenv("PATH");
    bool was_denied = false;
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        wg_text_clear(out);
        wg_text_printf(out, "%.*s%s/%s", length, folder, length ? "" : ".", name);
        int cause = why_not_executable(out->data);
        if (!cause)
            return WG_OK;
        was_denied |= cause == EACCES && access(out->data, F_OK) == 0;
        folder += length;
        if (!*folder)
            break;
    }
    if (was_denied)
        return wg_fail(err, WG_MALFORMED, "%s", strerror(EACCES));
    if (!why_not_executable(name))
        return wg_fail(err, WG_NOT_FOUND, "command not found; the one in this folder is ./%s",
                       name);
    return wg_fail(err, WG_NOT_FOUND, "command not found%s",
                   access(name, F_OK) == 0 ? wg_hint_at_building(name) : "");
}

static enum wg_status locate(const char *name, struct wg_error *err, struct wg_text *out)
{
    if (!strchr(name, '/'))
        return search_path(name, err, out);
    wg_text_add(out, name);
    int cause = why_not_executable(name);
    if (cause)
        return wg_fail(err, cause == ENOENT ? WG_NOT_FOUND : WG_MALFORMED, "%s%s", strerror(cause),
                       cause == EACCES ? wg_hint_at_building(name) : "");
    return WG_OK;
}

static void read_struct(struct wg_reader *reader, size_t size, void *out)
{
    struct wg_bytes bytes = wg_read_bytes(reader, size);
    if (bytes.size)
        memcpy(out, bytes.data, size);
}

static enum wg_status check_elf(struct wg_bytes file, struct wg_error *err)
{
    struct wg_reader reader = {.bytes = file};
    Elf64_Ehdr header = {0};
    read_struct(&reader, sizeof header, &header);
    if (header.e_ident[EI_CLASS] == ELFCLASS32)
        return wg_fail(err, WG_UNSUPPORTED, "a 32-bit program cannot load Warpglass");

    bool has_loader = false;
    wg_reader_seek(&reader, header.e_phoff);
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment = {0};
        read_struct(&reader, sizeof segment, &segment);
        has_loader |= segment.p_type == PT_INTERP;
        reader.failed |= segment.p_filesz > file.size - WG_MIN(segment.p_offset, file.size);
    }
    if (reader.failed)
        return wg_fail(err, WG_MALFORMED, "the file is truncated or corrupt");
    if (!header.e_entry)
        return wg_fail(err, WG_MALFORMED, "a library or object file, not a program");
    if (!has_loader)
        return wg_fail(err, WG_UNSUPPORTED,
                       "a statically linked program cannot load Warpglass; link without -static");
    return WG_OK;
}

/* The loader ignores LD_PRELOAD in a program that changes its user or group. */
static bool changes_identity(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && ((about.st_mode & S_ISUID && about.st_uid != getuid()) ||
                                       (about.st_mode & S_ISGID && about.st_gid != getgid()));
}

/* Started that way, a process cannot tell us which file its program is. */
static bool is_dynamic_loader(const char *path)
{
    const char *name = basename(path);
    return wg_starts_with(name, "ld-linux") || strcmp(name, "ld.so") == 0;
}

static bool starts_with(struct wg_bytes file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

static enum wg_status check_content(struct wg_bytes file, struct wg_error *err,
                                    struct wg_executable *executable)
{
    enum {
        SAMPLE_SIZE = 80
    };
    if (!file.size)
        return wg_fail(err, WG_MALFORMED, "the file is empty");
    if (starts_with(file, "#!"))
        return WG_OK;
    if (changes_identity(executable->path.data))
        return wg_fail(err, WG_UNSUPPORTED, "a setuid or setgid program cannot load Warpglass");
    if (is_dynamic_loader(executable->path.data))
        return wg_fail(err, WG_UNSUPPORTED,
                       "starting a program through the dynamic loader is not supported; run the "
                       "program itself");
    if (starts_with(file, ELFMAG))
        return check_elf(file, err);
    executable->needs_shell = !memchr(file.data, '\0', WG_MIN(file.size, SAMPLE_SIZE));
    return WG_OK;
}

enum wg_status wg_executable_find(const char *name, struct wg_error *err, struct wg_executable *out)
{
    *out = (struct wg_executable){0};
    enum wg_status status = locate(name, err, &out->path);
    /* A file that we may execute but not read gets the benefit of the doubt. */
    struct wg_error ignored;
    struct wg_bytes file;
    if (status == WG_OK && wg_file_map(out->path.data, &ignored, &file) == WG_OK) {
        status = check_content(file, err, out);
        wg_file_unmap(file);
    }
    if (status != WG_OK)
        wg_error_prefix(err, "%s", name);
    return status;
}
