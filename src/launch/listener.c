#include "launch/listener.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    DYING_MS = 1000 /* for a process that was killed to hang up */
};

struct connection {
    int socket;       /* -1 once closed */
    uint32_t process; /* 0 before its hello */
    struct wg_text received;
};

struct wg_listener {
    struct wg_collector *collector;
    int socket, page_file;
    struct wg_shared_page *page;
    uint32_t written_off_kernels; /* taken out of the page's count; it wraps as that does */
    WG_ARRAY(struct connection) connections;
};

static bool open_page(struct wg_listener *listener)
{
    int file = listener->page_file = memfd_create("warpglass", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof *listener->page) != 0)
        return false;
    listener->page =
        mmap(NULL, sizeof *listener->page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return listener->page != MAP_FAILED;
}

enum wg_status wg_listener_create(struct wg_collector *collector, struct wg_invitation *invitation,
                                  struct wg_error *err, struct wg_listener **out)
{
    struct wg_listener *listener = wg_alloc(1, sizeof *listener);
    *listener = (struct wg_listener){collector, .socket = -1, .page_file = -1, .page = MAP_FAILED};
    listener->socket = wg_invitation_listen(invitation);
    if (listener->socket < 0 || !open_page(listener)) {
        wg_error_set(err, "cannot listen for the program's events: %s", strerror(errno));
        wg_listener_destroy(listener);
        return WG_SYSTEM;
    }
    *out = listener;
    return WG_OK;
}

void wg_listener_destroy(struct wg_listener *listener)
{
    if (listener->page != MAP_FAILED)
        munmap(listener->page, sizeof *listener->page);
    if (listener->page_file >= 0)
        close(listener->page_file);
    if (listener->socket >= 0)
        close(listener->socket);
    free(listener->connections.items);
    free(listener);
}

static void accept_process(struct wg_listener *listener)
{
    int socket = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return;
    if (wg_peer_is_same_user(socket)) {
        WG_PUSH(&listener->connections, (struct connection){.socket = socket});
    } else {
        wg_collector_miss(listener->collector, "it belongs to another user");
        close(socket);
    }
}

static void hang_up(struct wg_listener *listener, struct connection *connection)
{
    wg_collector_part(listener->collector, connection->process);
    close(connection->socket);
    wg_text_clear(&connection->received);
    connection->socket = -1;
}

/* False if the message makes no sense. An answer that is not taken shows later as a hang-up. */
static bool answer(struct wg_listener *listener, struct connection *connection,
                   struct wg_bytes bytes)
{
    struct wg_arena arena = {0};
    struct wg_message message;
    bool is_sound = wg_message_decode(bytes, &arena, &message) &&
                    (message.type == WG_MESSAGE_HELLO) == !connection->process;
    if (is_sound && !connection->process) {
        connection->process = wg_collector_greet(listener->collector, &message.hello);
        wg_answer_send(connection->socket, connection->process, listener->page_file);
    } else if (is_sound) {
        uint32_t value = wg_collector_take(listener->collector, connection->process, &message);
        wg_answer_send(connection->socket, value, -1);
    }
    wg_arena_clear(&arena);
    return is_sound;
}

static void receive(struct wg_listener *listener, struct connection *connection)
{
    char piece[64 << 10];
    ssize_t length = read(connection->socket, piece, sizeof piece);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (length <= 0) {
        hang_up(listener, connection);
        return;
    }
    wg_text_append(&connection->received, piece, (size_t)length);

    /* A process waits for each answer, so there is never more than one message. */
    struct wg_bytes bytes = {(uint8_t *)connection->received.data, connection->received.length};
    if (!wg_message_size(bytes))
        return;
    if (answer(listener, connection, bytes)) {
        wg_text_clear(&connection->received);
    } else {
        wg_collector_miss(listener->collector, "its messages were garbled");
        hang_up(listener, connection);
    }
}

static bool serve_once(struct wg_listener *listener, int other, int timeout)
{
    size_t count = listener->connections.count;
    struct connection *connections = listener->connections.items;
    struct pollfd *watched = wg_alloc(count + 2, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){connections[i].socket, .events = POLLIN};
    watched[count] = (struct pollfd){listener->socket, .events = POLLIN};
    watched[count + 1] = (struct pollfd){other, .events = POLLIN};
    poll(watched, count + 2, timeout);

    listener->connections.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (watched[i].revents)
            receive(listener, &connections[i]);
        if (connections[i].socket >= 0)
            connections[listener->connections.count++] = connections[i];
    }
    /* A process that died in a kernel never counted itself out. */
    if (!listener->connections.count)
        listener->written_off_kernels += atomic_exchange(&listener->page->running_kernels, 0);
    if (watched[count].revents)
        accept_process(listener);
    bool is_readable = watched[count + 1].revents;
    free(watched);
    return is_readable;
}

struct wg_shared_page *wg_listener_page(const struct wg_listener *listener)
{
    return listener->page;
}

bool wg_listener_serve(struct wg_listener *listener, int other, int most_ms)
{
    /* As unsigned, -1 is the longest. */
    unsigned patience = (unsigned)wg_collector_print_overdue(listener->collector);
    wg_collector_save(listener->collector, listener->page->launches);
    return serve_once(listener, other, (int)WG_MIN(patience, (unsigned)most_ms));
}

static bool has_peer(const struct connection *connection)
{
    struct pollfd watched = {.fd = connection->socket};
    return poll(&watched, 1, 0) == 0;
}

void wg_listener_kill_peers(struct wg_listener *listener)
{
    for (size_t i = 0; i < listener->connections.count; i++) {
        const struct connection *connection = &listener->connections.items[i];
        struct ucred peer;
        socklen_t size = sizeof peer;
        /* Only one that was welcomed is known to be of this run. */
        if (connection->process && has_peer(connection) &&
            getsockopt(connection->socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
            peer.pid > 0 && kill(peer.pid, SIGKILL) == 0)
            poll(&(struct pollfd){.fd = connection->socket}, 1, DYING_MS);
    }
}

void wg_listener_finish(struct wg_listener *listener)
{
    /* A process that was killed may have left a message that it never saw answered. */
    serve_once(listener, -1, 0);
    for (size_t i = 0; i < listener->connections.count; i++) {
        struct connection *connection = &listener->connections.items[i];
        if (has_peer(connection))
            wg_collector_miss(listener->collector, WG_OUTLIVED);
        hang_up(listener, connection);
    }
    listener->connections.count = 0;
    if (listener->page->has_lost_process)
        wg_collector_miss(listener->collector, "it could not connect again");
    listener->page->running_kernels += listener->written_off_kernels;
    wg_collector_finish(listener->collector, listener->page);
}
