#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static enum wg_status map_descriptor(int descriptor, struct wg_error *err, struct wg_bytes *out)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return wg_fail(err, WG_SYSTEM, "%s",
                       S_ISDIR(about.st_mode) ? strerror(EISDIR) : "not a regular file");
    if (about.st_size == 0)
        return WG_OK;

    void *data = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
    *out = (struct wg_bytes){data, (size_t)about.st_size};
    return WG_OK;
}

enum wg_status wg_file_map(const char *path, struct wg_error *err, struct wg_bytes *out)
{
    *out = (struct wg_bytes){0};
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
    enum wg_status status = map_descriptor(descriptor, err, out);
    close(descriptor);
    return status;
}

void wg_file_unmap(struct wg_bytes bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

struct wg_bytes wg_file_text(struct wg_bytes file)
{
    size_t length = strlen(WG_BYTE_ORDER_MARK);
    if (file.size < length || memcmp(file.data, WG_BYTE_ORDER_MARK, length) != 0)
        return file;
    return (struct wg_bytes){file.data + length, file.size - length};
}

bool wg_file_read_source(const char *path, struct wg_text *out)
{
    struct wg_error ignored;
    struct wg_bytes file;
    if (wg_file_map(path, &ignored, &file) != WG_OK)
        return false;
    struct wg_bytes text = wg_file_text(file);
    wg_text_append(out, text.data, text.size);
    wg_file_unmap(file);
    char *end = out->data + out->length;
    for (char *at = end - text.size; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return true;
}

void wg_file_release(struct wg_bytes file, struct wg_bytes part)
{
    /* A fault also maps the pages around it, up to a huge one, so those before the part go too. */
    enum {
        FAULT_AROUND = 2 << 20
    };
    uintptr_t offset = (uintptr_t)part.data - (uintptr_t)file.data;
    if (offset >= file.size || part.size > file.size - offset)
        return;
    size_t start = offset - WG_MIN(offset, (uintptr_t)part.data % FAULT_AROUND);
    madvise((void *)(file.data + start), offset + part.size - start, MADV_DONTNEED);
}
