/* The framing of the Debug Adapter Protocol, on the standard streams. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* Zero is a line on which nothing has been said. */
struct wg_dap_wire {
    struct wg_text received;
    json_int_t sequence;
    bool is_over;   /* the editor has hung up */
    bool is_broken; /* or has sent what is no message, so that the next cannot be found */
};

/* When standard input is readable. */
void wg_dap_read(struct wg_dap_wire *wire);

/* The next whole message, for the caller to release; or NULL. */
json_t *wg_dap_take(struct wg_dap_wire *wire);

/* These take over `body`, which may be NULL. With a `failure`, the response has no body of ours. */
void wg_dap_respond(struct wg_dap_wire *wire, const json_t *request, const char *failure,
                    json_t *body);
void wg_dap_announce(struct wg_dap_wire *wire, const char *event, json_t *body);

/* A JSON string of any bytes: what is not UTF-8, or would steer a terminal, is escaped. */
json_t *wg_dap_text(struct wg_view text);
