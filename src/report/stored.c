#include "report/stored.h"

#include "base/file.h"
#include "report/json.h"

#include <errno.h>
#include <stdio.h>

static enum wg_status read_text(FILE *file, struct wg_error *err, struct wg_text *out)
{
    char piece[16 << 10];
    for (bool is_first = true; !feof(file); is_first = false) {
        size_t length = fread(piece, 1, sizeof piece, file);
        if (ferror(file))
            return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
        if (memchr(piece, '\0', length))
            return wg_fail(err, WG_MALFORMED, "it is binary or UTF-16, where UTF-8 is needed");
        struct wg_bytes bytes = {(const uint8_t *)piece, length};
        if (is_first)
            bytes = wg_file_text(bytes);
        wg_text_append(out, bytes.data, bytes.size);
    }
    return WG_OK;
}

enum wg_status wg_stored_text(const char *path, struct wg_error *err, struct wg_text *out)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return wg_fail(err, WG_SYSTEM, "%s", strerror(errno));
    enum wg_status status = read_text(file, err, out);
    fclose(file);
    return status;
}

static enum wg_status check_shape(const json_t *root, struct wg_error *err)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > WG_REPORT_VERSION)
        return wg_fail(err, WG_UNSUPPORTED, "its format is version %lld; use a newer Warpglass",
                       (long long)version);
    if (!json_is_array(json_object_get(root, "findings")))
        return wg_fail(err, WG_MALFORMED,
                       "not a report of findings; `run` and `lint` write one with -o FILE.json");
    if (version < 1)
        return wg_fail(err, WG_MALFORMED, "`version` must be a whole number, such as 1");
    return WG_OK;
}

static enum wg_status parse(const char *text, struct wg_error *err, json_t **out)
{
    if (!*text)
        return wg_fail(err, WG_MALFORMED, "not JSON: the file is empty");
    json_error_t cause;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &cause);
    if (!root)
        return wg_fail(err, WG_MALFORMED, "not JSON: line %d: %s", cause.line, cause.text);
    enum wg_status status = check_shape(root, err);
    if (status == WG_OK)
        *out = root;
    else
        json_decref(root);
    return status;
}

enum wg_status wg_stored_report(const char *path, struct wg_error *err, json_t **out)
{
    struct wg_text text = {0};
    enum wg_status status = wg_stored_text(path, err, &text);
    if (status == WG_MALFORMED)
        wg_error_prefix(err, "not JSON");
    if (status == WG_OK)
        status = parse(wg_text_string(&text), err, out);
    wg_text_clear(&text);
    return status;
}

bool wg_is_fingerprint(const char *text)
{
    return text && strspn(text, "0123456789abcdef") == WG_FINGERPRINT_LENGTH &&
           !text[WG_FINGERPRINT_LENGTH];
}
