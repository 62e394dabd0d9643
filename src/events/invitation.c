#include "events/invitation.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

void wg_invitation_format(const struct wg_invitation *invitation, struct wg_text *out)
{
    const struct wg_settings *settings = &invitation->settings;
    wg_text_printf(out, "%" PRIu64 ",%u,%u,%u,%d,%u,%u", invitation->token, settings->checks,
                   settings->threads, settings->sm, settings->selects_kernels, settings->manner,
                   settings->seed);
}

bool wg_invitation_parse(const char *text, struct wg_invitation *out)
{
    uint64_t fields[7];
    for (size_t i = 0; i < WG_COUNT(fields); i++) {
        char *end;
        fields[i] = strtoull(text, &end, 10);
        if (end == text || *end != (i + 1 < WG_COUNT(fields) ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    out->token = fields[0];
    out->settings = (struct wg_settings){
        .checks = (unsigned)fields[1],
        .threads = (unsigned)fields[2],
        .sm = (unsigned)fields[3],
        .selects_kernels = fields[4] != 0,
        .manner = (unsigned)fields[5],
        .seed = (unsigned)fields[6],
    };
    return true;
}

socklen_t wg_invitation_address(const struct wg_invitation *invitation, struct sockaddr_un *out)
{
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(out->sun_path + 1, sizeof out->sun_path - 1, "warpglass-%016" PRIx64,
                          invitation->token);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

int wg_invitation_listen(struct wg_invitation *invitation)
{
    if (getrandom(&invitation->token, sizeof invitation->token, 0) < 0)
        return -1;
    struct sockaddr_un address;
    socklen_t length = wg_invitation_address(invitation, &address);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0 || (bind(descriptor, (struct sockaddr *)&address, length) == 0 &&
                           listen(descriptor, SOMAXCONN) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

bool wg_peer_is_same_user(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}
