#include "report/json_tree.h"

void wg_json_set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void wg_json_set_number(json_t *object, const char *key, uint64_t number)
{
    wg_json_set(object, key, json_integer((json_int_t)number));
}

json_t *wg_json_text(const char *text)
{
    json_t *value = json_string(text);
    if (!value) {
        struct wg_text printable = {0};
        wg_text_add_printable(&printable, wg_view_of(text));
        value = json_string(printable.data);
        wg_text_clear(&printable);
    }
    return value;
}

void wg_json_set_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        wg_json_set(object, key, wg_json_text(text));
}

json_t *wg_json_set_object(json_t *object, const char *key)
{
    json_t *member = json_object();
    wg_json_set(object, key, member);
    return member;
}

json_t *wg_json_add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    wg_json_set(object, key, array);
    return array;
}

json_t *wg_json_add_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

/* Jansson leaves DEL and the C1 control characters as they are, and those can steer a terminal. */
static int append(const char *piece, size_t size, void *text)
{
    const uint8_t *bytes = (const uint8_t *)piece;
    size_t done = 0;
    for (size_t at = 0; at < size; at++) {
        size_t is_c1 = at && bytes[at - 1] == 0xc2 && bytes[at] < 0xa0;
        if (!is_c1 && bytes[at] != 0x7f)
            continue;
        wg_text_append(text, piece + done, at - is_c1 - done);
        wg_text_printf(text, "\\u%04X", bytes[at]);
        done = at + 1;
    }
    wg_text_append(text, piece + done, size - done);
    return 0;
}

void wg_json_write(const json_t *root, struct wg_text *out)
{
    json_dump_callback(root, append, out, JSON_INDENT(2));
    wg_text_add(out, "\n");
}
