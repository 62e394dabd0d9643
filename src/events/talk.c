#include "events/talk.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

void wg_talk_add(struct wg_talk *talk, const char *format, ...)
{
    WG_PUSH(&talk->starts, talk->bytes.length);
    va_list given;
    va_start(given, format);
    wg_text_vprintf(&talk->bytes, format, given);
    va_end(given);
    wg_text_append(&talk->bytes, "", 1);
}

const char *wg_talk_word(const struct wg_talk *talk, size_t index)
{
    return index < talk->starts.count ? talk->bytes.data + talk->starts.items[index] : "";
}

uint64_t wg_talk_number(const struct wg_talk *talk, size_t index)
{
    return strtoull(wg_talk_word(talk, index), NULL, 0);
}

bool wg_talk_is(const struct wg_talk *talk, const char *first_word)
{
    return strcmp(wg_talk_word(talk, 0), first_word) == 0;
}

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

bool wg_talk_send(int socket, struct wg_talk *talk)
{
    uint32_t size = (uint32_t)talk->bytes.length;
    bool is_sent = send_all(socket, &size, sizeof size) && send_all(socket, talk->bytes.data, size);
    wg_talk_clear(talk);
    return is_sent;
}

static bool receive_all(int socket, size_t size, struct wg_text *out)
{
    char piece[4096];
    while (out->length < size) {
        ssize_t length =
            TEMP_FAILURE_RETRY(recv(socket, piece, WG_MIN(sizeof piece, size - out->length), 0));
        if (length <= 0)
            return false;
        wg_text_append(out, piece, (size_t)length);
    }
    return true;
}

bool wg_talk_receive(int socket, struct wg_talk *out)
{
    uint32_t size;
    wg_talk_clear(out);
    if (!receive_all(socket, sizeof size, &out->bytes))
        return false;
    memcpy(&size, out->bytes.data, sizeof size);
    out->bytes.length = 0;
    if (!receive_all(socket, size, &out->bytes))
        return false;
    for (size_t at = 0; at < size; at += strlen(out->bytes.data + at) + 1)
        WG_PUSH(&out->starts, at);
    return true;
}

void wg_talk_clear(struct wg_talk *talk)
{
    wg_text_clear(&talk->bytes);
    free(talk->starts.items);
    *talk = (struct wg_talk){0};
}
