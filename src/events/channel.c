#include "events/channel.h"

#include "base/map.h"
#include "events/invitation.h"
#include "events/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Above what programs expect open to give them, and below the usual limit of 1024. */
    LOWEST_DESCRIPTOR = 700,
    MOST_ATTEMPTS = 100,
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct wg_invitation invitation = {.settings.checks = WG_EVERY_CHECK};
static _Atomic(struct wg_shared_page *) shared_page;
static atomic_bool was_sent[WG_KIND_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    int socket;
    struct stat identity; /* the program may close the descriptor, and reuse its number */
    pid_t owner;          /* the process that the launcher knows by `number` */
    uint32_t number;
    bool is_exiting;
    bool is_lost;          /* the launcher has gone, or would not have us */
    struct wg_map printed; /* without a launcher: the ids of findings already printed */
} line = {.socket = -1};

static bool has_line(void)
{
    struct stat now;
    return line.socket >= 0 && fstat(line.socket, &now) == 0 &&
           now.st_dev == line.identity.st_dev && now.st_ino == line.identity.st_ino;
}

static void hang_up(void)
{
    if (has_line())
        close(line.socket);
    line.socket = -1;
}

/*
 * The thread that held the lock does not exist in the child. And while the child had a copy of the
 * line, the launcher would not see its parent hang up.
 */
static void start_as_child(void)
{
    int saved_errno = errno;
    pthread_mutex_init(&lock, NULL);
    hang_up();
    errno = saved_errno;
}

static void read_invitation(void)
{
    int saved_errno = errno;
    const char *text = getenv(wg_channel_variable);
    line.is_lost = !text || !wg_invitation_parse(text, &invitation);
    pthread_atfork(NULL, NULL, start_as_child);
    errno = saved_errno;
}

/* Also a constructor, because the program may clear its environment before it calls CUDA. */
__attribute__((constructor)) static void prepare(void)
{
    pthread_once(&once, read_invitation);
}

/* The line may first open after this, for a leak, and the exit is then counted there. */
__attribute__((destructor)) static void count_exit(void)
{
    struct wg_shared_page *page = shared_page;
    line.is_exiting = true;
    if (page && line.owner == getpid())
        page->exits++;
}

static bool send_message(const struct wg_message *message)
{
    struct wg_text bytes = {0};
    wg_message_encode(message, &bytes);
    size_t left = bytes.length;
    while (left) {
        const char *next = bytes.data + bytes.length - left;
        ssize_t sent = TEMP_FAILURE_RETRY(send(line.socket, next, left, MSG_NOSIGNAL));
        if (sent <= 0)
            break;
        left -= (size_t)sent;
    }
    wg_text_clear(&bytes);
    return !left;
}

static void map_shared_page(int descriptor)
{
    void *page = mmap(NULL, sizeof(struct wg_shared_page), PROT_READ | PROT_WRITE, MAP_SHARED,
                      descriptor, 0);
    if (page != MAP_FAILED)
        shared_page = page;
}

static bool converse(const struct wg_message *message, uint32_t *answer)
{
    int descriptor;
    if (!send_message(message) || !wg_answer_receive(line.socket, answer, &descriptor))
        return false;
    if (descriptor >= 0) {
        if (!shared_page)
            map_shared_page(descriptor);
        close(descriptor);
    }
    return true;
}

static int out_of_the_way(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

int wg_channel_dial(uint64_t token)
{
    int descriptor = out_of_the_way(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    struct sockaddr_un address;
    socklen_t length = wg_invitation_address(&(struct wg_invitation){.token = token}, &address);
    if (descriptor < 0 ||
        (TEMP_FAILURE_RETRY(connect(descriptor, (struct sockaddr *)&address, length)) == 0 &&
         wg_peer_is_same_user(descriptor)))
        return descriptor;
    close(descriptor);
    return -1;
}

static void open_line(void)
{
    line.socket = wg_channel_dial(invitation.token);
    if (line.socket < 0 || fstat(line.socket, &line.identity) != 0)
        return;

    struct wg_hello hello = {line.number, .is_new = line.owner != getpid()};
    if (!converse(&(struct wg_message){WG_MESSAGE_HELLO, .hello = hello}, &line.number)) {
        hang_up();
        return;
    }
    line.owner = getpid();
    if (line.is_exiting && hello.is_new)
        count_exit();
}

/* Another thread may close the descriptor at any moment, also between a message and its answer. */
static bool deliver(const struct wg_message *message, uint32_t *answer)
{
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (has_line() && line.owner == getpid() && (!message || converse(message, answer)))
            return true;
        hang_up();
        open_line();
    }
    hang_up();
    if (shared_page)
        shared_page->has_lost_process = true;
    return false;
}

static void print_line(const char *label, const char *message, const char *detail)
{
    struct wg_text text = {0};
    wg_text_printf(&text, "warpglass: %s%s", label, *label ? ": " : "");
    wg_text_add_printable(&text, wg_view_of(message));
    if (detail && *detail) {
        wg_text_add(&text, ": ");
        wg_text_add_printable(&text, wg_view_of(detail));
    }
    dprintf(STDERR_FILENO, "%s\n", text.data);
    wg_text_clear(&text);
}

static void print_finding(const struct wg_finding_event *finding)
{
    void **printed = wg_map_slot(&line.printed, &finding->id, sizeof finding->id);
    if (*printed)
        return;
    *printed = &line;
    print_line(wg_severity_name(wg_kind_severity(finding->kind)), finding->message,
               finding->detail);
}

static void do_without_launcher(const struct wg_message *message)
{
    if (message->type == WG_MESSAGE_FINDING)
        print_finding(&message->finding);
    else if (message->type == WG_MESSAGE_STOP)
        print_line("", message->stop.message, NULL);
}

/* Returns the launcher's answer, or 1 without a launcher. With no message, only opens the line. */
static uint32_t tell_launcher(const struct wg_message *message)
{
    prepare();
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);

    uint32_t answer = 1;
    if (!line.is_lost)
        line.is_lost = !deliver(message, &answer);
    if (line.is_lost && message)
        do_without_launcher(message);

    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return answer;
}

const struct wg_settings *wg_channel_settings(void)
{
    prepare();
    return &invitation.settings;
}

void wg_channel_fall_silent(void)
{
    hang_up();
    line.is_lost = true;
}

void wg_channel_send_module(const struct wg_module_event *module)
{
    tell_launcher(&(struct wg_message){WG_MESSAGE_MODULE, .module = *module});
}

void wg_channel_send_finding(const struct wg_finding_event *finding)
{
    was_sent[finding->kind] = true;
    tell_launcher(&(struct wg_message){WG_MESSAGE_FINDING, .finding = *finding});
}

void wg_channel_send_unchecked(const struct wg_unchecked_event *unchecked)
{
    tell_launcher(&(struct wg_message){WG_MESSAGE_UNCHECKED, .unchecked = *unchecked});
}

void wg_channel_send_timings(const struct wg_timings_event *timings)
{
    tell_launcher(&(struct wg_message){WG_MESSAGE_TIMINGS, .timings = *timings});
}

void wg_channel_send_counts(const struct wg_counts_event *counts)
{
    tell_launcher(&(struct wg_message){WG_MESSAGE_COUNTS, .counts = *counts});
}

void wg_channel_send_progress(const struct wg_progress_event *progress)
{
    tell_launcher(&(struct wg_message){WG_MESSAGE_PROGRESS, .progress = *progress});
}

/* NULL without a launcher. */
static struct wg_shared_page *reach_shared_page(void)
{
    if (!shared_page)
        tell_launcher(NULL);
    return shared_page;
}

static bool is_launchers_child(void)
{
    struct ucred launcher;
    socklen_t size = sizeof launcher;
    return getsockopt(line.socket, SOL_SOCKET, SO_PEERCRED, &launcher, &size) == 0 &&
           launcher.pid == getppid();
}

unsigned wg_channel_begin(void)
{
    const struct wg_settings *settings = wg_channel_settings();
    struct wg_shared_page *page =
        settings->manner & WG_GREETS_AT_START ? reach_shared_page() : NULL;
    if (page && settings->manner & WG_SPARES_CHILDREN && !is_launchers_child())
        return 0;
    if (page)
        page->has_checked_process = true;
    return settings->checks;
}

struct wg_shared_page *wg_channel_page(void)
{
    return reach_shared_page();
}

void wg_channel_skip_leaks(void)
{
    struct wg_shared_page *page = reach_shared_page();
    if (page)
        page->has_skipped_leaks = true;
}

/*
 * After a fault frees fail. A bad free was meant for memory that then stays allocated. And a
 * program that gives up on an error, or on the wrong result of one, skips its frees.
 */
bool wg_channel_skips_leaks(bool has_faulted, bool has_failed_call, int exit_status)
{
    bool had_error = has_failed_call;
    for (enum wg_kind kind = 0; kind < WG_KIND_COUNT; kind++)
        had_error |= was_sent[kind] && wg_kind_severity(kind) == WG_ERROR;
    if (!has_faulted && !was_sent[WG_KIND_INVALID_FREE] && !(had_error && exit_status != 0))
        return false;
    wg_channel_skip_leaks();
    return true;
}

void wg_channel_skip_races(void)
{
    struct wg_shared_page *page = reach_shared_page();
    if (page)
        page->has_skipped_races = true;
}

void wg_channel_count_launches(uint64_t count)
{
    struct wg_shared_page *page = reach_shared_page();
    if (page)
        atomic_fetch_add_explicit(&page->launches, count, memory_order_relaxed);
}

static bool ask(struct wg_query query)
{
    return !wg_channel_settings()->selects_kernels ||
           tell_launcher(&(struct wg_message){WG_MESSAGE_QUERY, .query = query});
}

bool wg_channel_is_checked(uint32_t module, const char *kernel)
{
    return ask((struct wg_query){module, kernel, .is_launched = true});
}

bool wg_channel_is_selected(uint32_t module, const char *kernel)
{
    return ask((struct wg_query){module, kernel, .is_launched = false});
}

void wg_channel_stop(const struct wg_stop_event *stop)
{
    fflush(stdout);
    tell_launcher(&(struct wg_message){WG_MESSAGE_STOP, .stop = *stop});
    _exit(WG_EXIT_CANNOT_GO_ON);
}
