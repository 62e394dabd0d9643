#include "debug/dap_wire.h"

#include "base/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LONGEST_HEADER = 4096,
    LONGEST_MESSAGE = 16 << 20,
};

void wg_dap_read(struct wg_dap_wire *wire)
{
    char piece[4096];
    ssize_t length = TEMP_FAILURE_RETRY(read(STDIN_FILENO, piece, sizeof piece));
    if (length > 0)
        wg_text_append(&wire->received, piece, (size_t)length);
    wire->is_over |= length <= 0;
}

json_t *wg_dap_take(struct wg_dap_wire *wire)
{
    static const char field[] = "Content-Length:", gap[] = "\r\n\r\n";
    struct wg_text *received = &wire->received;
    const char *header = wg_text_string(received), *body = strstr(header, gap);
    const char *size_text = body ? strcasestr(header, field) : NULL;
    uint64_t size =
        size_text && size_text < body ? strtoull(size_text + strlen(field), NULL, 10) : 0;
    wire->is_broken |= body ? !size || size > LONGEST_MESSAGE : received->length > LONGEST_HEADER;
    size_t start = body ? (size_t)(body - header) + strlen(gap) : 0;
    if (wire->is_broken || !body || received->length - start < size)
        return NULL;
    json_t *message = json_loadb(header + start, size, 0, NULL);
    wire->is_broken = !message;
    received->length -= start + size;
    memmove(received->data, received->data + start + size, received->length + 1);
    return message;
}

static void send_message(struct wg_dap_wire *wire, json_t *message, json_t *body)
{
    json_object_set_new(message, "seq", json_integer(++wire->sequence));
    if (body)
        json_object_set_new(message, "body", body);
    char *json = json_dumps(message, JSON_COMPACT);
    struct wg_text text = {0};
    struct wg_error ignored;
    if (json)
        wg_text_printf(&text, "Content-Length: %zu\r\n\r\n%s", strlen(json), json);
    wire->is_over |=
        wg_output_send(STDOUT_FILENO, wg_view_of(wg_text_string(&text)), &ignored) != WG_OK;
    wg_text_clear(&text);
    free(json);
    json_decref(message);
}

void wg_dap_respond(struct wg_dap_wire *wire, const json_t *request, const char *failure,
                    json_t *body)
{
    const char *command = json_string_value(json_object_get(request, "command"));
    json_t *response = json_pack("{ss sI ss sb}", "type", "response", "request_seq",
                                 json_integer_value(json_object_get(request, "seq")), "command",
                                 command ? command : "", "success", !failure);
    if (failure) {
        json_decref(body);
        body = json_object();
        json_object_set_new(response, "message", wg_dap_text(wg_view_of(failure)));
    }
    send_message(wire, response, body);
}

void wg_dap_announce(struct wg_dap_wire *wire, const char *event, json_t *body)
{
    send_message(wire, json_pack("{ss ss}", "type", "event", "event", event), body);
}

json_t *wg_dap_text(struct wg_view text)
{
    struct wg_text printable = {0};
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        wg_text_add_printable(&printable,
                              (struct wg_view){at, (size_t)((newline ? newline : end) - at)});
        wg_text_add(&printable, newline ? "\n" : "");
        at = newline ? newline + 1 : end;
    }
    json_t *string = json_string(wg_text_string(&printable));
    wg_text_clear(&printable);
    return string;
}
