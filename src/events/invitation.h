/* How a process finds its launcher: one environment variable, with the address and the settings. */
#pragma once

#include "base/text.h"
#include "events/settings.h"

#include <sys/socket.h>
#include <sys/un.h>

#define WG_INVITATION_VARIABLE "WARPGLASS_RUN"
/* With a second one, a run on the CPU can be the GPU of a run within it. */
#define WG_GPU_INVITATION_VARIABLE "WARPGLASS_GPU_RUN"

struct wg_invitation {
    uint64_t token; /* names the launcher's socket */
    struct wg_settings settings;
};

void wg_invitation_format(const struct wg_invitation *invitation, struct wg_text *out);

/* Leaves `out` alone if the text is not an invitation. */
bool wg_invitation_parse(const char *text, struct wg_invitation *out);

/* An abstract address, so that a launcher that is killed leaves no file. Returns its length. */
socklen_t wg_invitation_address(const struct wg_invitation *invitation, struct sockaddr_un *out);

/* Gives the invitation a new token, and a socket that listens there; or -1, with errno. */
int wg_invitation_listen(struct wg_invitation *invitation);

/* Anyone can reach an abstract address, so both ends ask who is at the other. */
bool wg_peer_is_same_user(int socket);
