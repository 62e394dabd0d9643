#include "check/debug/line.h"

#include "check/debug/descriptor.h"
#include "check/debug/replay.h"
#include "events/channel.h"
#include "events/wire.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
    MOST_ATTEMPTS = 100 /* another thread may be closing descriptors meanwhile */
};

static uint64_t token;
static struct wg_descriptor line;

/* The debugger's first word is the file of a page with its flag for Ctrl-C. */
static bool dial(int *page_file)
{
    uint32_t unused;
    line = wg_descriptor_adopt(wg_channel_dial(token));
    if (line.was_opened && wg_answer_receive(line.number, &unused, page_file))
        return true;
    wg_descriptor_close(&line);
    return false;
}

atomic_bool *wg_line_open(void)
{
    const char *text = getenv(WG_DEBUGGER_VARIABLE);
    int page_file;
    token = text ? strtoull(text, NULL, 10) : 0;
    if (!text || !dial(&page_file))
        return NULL;
    atomic_bool *is_hailed =
        mmap(NULL, sizeof *is_hailed, PROT_READ | PROT_WRITE, MAP_SHARED, page_file, 0);
    close(page_file);
    return is_hailed == MAP_FAILED ? NULL : is_hailed;
}

void wg_line_mend(void)
{
    if (wg_descriptor_is_ours(&line))
        return;
    /* The copy has the old line open, so the debugger would wait on that for ever. */
    wg_replay_discard();
    for (int attempt = 0, page_file; attempt < MOST_ATTEMPTS; attempt++) {
        if (dial(&page_file)) {
            close(page_file);
            return;
        }
    }
    wg_channel_stop(&(struct wg_stop_event){
        .message = "the program closed the debugger's connection, and it cannot be opened again",
        .kernel = ""});
}

/* Without its debugger, a stopped program would be left behind. */
static bool fail_or_die(void)
{
    if (wg_descriptor_is_ours(&line))
        raise(SIGKILL);
    return false;
}

bool wg_line_send(struct wg_talk *talk)
{
    if (wg_descriptor_is_ours(&line))
        return wg_talk_send(line.number, talk) || fail_or_die();
    wg_talk_clear(talk);
    return false;
}

bool wg_line_receive(struct wg_talk *out)
{
    /* The wait is long, and outlasts a close. After it, the number may be the program's. */
    if (wg_descriptor_is_ours(&line))
        TEMP_FAILURE_RETRY(recv(line.number, &(char){0}, 1, MSG_PEEK));
    return wg_descriptor_is_ours(&line) && (wg_talk_receive(line.number, out) || fail_or_die());
}
