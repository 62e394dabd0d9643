#include "binary/container.h"

#include "base/reader.h"
#include "binary/cubin.h"
#include "binary/fatbin.h"

#include <ctype.h>

static bool take(struct wg_view *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->data, prefix, length) != 0)
        return false;
    *text = (struct wg_view){text->data + length, text->length - length};
    return true;
}

static void skip_one(struct wg_view *text)
{
    text->data++;
    text->length--;
}

static void skip_past(struct wg_view *text, const char *end)
{
    while (text->length && !take(text, end))
        skip_one(text);
}

static void skip_blanks(struct wg_view *text)
{
    while (text->length) {
        if (take(text, "//") || take(text, "#"))
            skip_past(text, "\n");
        else if (take(text, "/*"))
            skip_past(text, "*/");
        else if (isspace((unsigned char)*text->data))
            skip_one(text);
        else
            return;
    }
}

/* Moves past the .version directive that PTX must start with. */
static bool take_version(struct wg_view *text)
{
    take(text, "\xef\xbb\xbf"); /* the byte order mark that Windows editors add */
    skip_blanks(text);
    if (!take(text, ".version"))
        return false;
    skip_blanks(text);
    while (text->length && (isdigit((unsigned char)*text->data) || *text->data == '.'))
        skip_one(text);
    skip_blanks(text);
    return true;
}

bool wg_is_ptx(struct wg_bytes bytes)
{
    return take_version(&(struct wg_view){(const char *)bytes.data, bytes.size});
}

static enum wg_status ptx_arch(struct wg_bytes bytes, struct wg_error *err, struct wg_arch *out)
{
    struct wg_view text = {(const char *)bytes.data, bytes.size};
    if (!take_version(&text))
        return wg_fail(err, WG_MALFORMED, "not a fatbin, a cubin or PTX");
    bool has_target = take(&text, ".target");
    skip_blanks(&text);
    *out = wg_arch_parse(text.data, text.length);
    if (!has_target || !out->sm)
        return wg_fail(err, WG_MALFORMED, "truncated or corrupt PTX: no .target follows .version");
    return WG_OK;
}

static enum wg_status cubin_arch(struct wg_bytes bytes, struct wg_error *err, struct wg_arch *out)
{
    struct wg_cubin *cubin;
    WG_TRY(wg_cubin_open(bytes, err, &cubin));
    *out = cubin->arch;
    wg_cubin_close(cubin);
    return WG_OK;
}

enum wg_status wg_container_images(struct wg_bytes container, struct wg_error *err, wg_images *out)
{
    if (wg_is_fatbin(container))
        return wg_fatbin_images(container, err, out);
    struct wg_image image = {.stored = container, .size = container.size};
    image.kind = wg_is_elf(container) ? WG_IMAGE_CUBIN : WG_IMAGE_PTX;
    WG_TRY((image.kind == WG_IMAGE_CUBIN ? cubin_arch : ptx_arch)(container, err, &image.arch));
    WG_PUSH(out, image);
    return WG_OK;
}

struct wg_bytes wg_container_at(const void *start)
{
    /* Neither magic number has a zero byte, so this reads nothing past a short string. */
    struct wg_bytes head = {start, strnlen(start, sizeof(uint32_t))};
    if (wg_is_elf(head))
        return (struct wg_bytes){start, wg_elf_size(start)};
    if (!wg_is_fatbin(head))
        return (struct wg_bytes){start, strlen(start)};
    struct wg_reader reader = {{start, WG_FATBIN_HEADER_SIZE}, WG_FATBIN_SIGNATURE_SIZE, false};
    return (struct wg_bytes){start, WG_FATBIN_HEADER_SIZE + wg_read_u64(&reader)};
}
