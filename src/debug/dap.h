/* Serves an editor by the Debug Adapter Protocol, on the standard streams. */
#pragma once

#include "debug/session.h"

/* Until the editor disconnects. It fails only if that breaks the protocol's framing. */
enum wg_status wg_dap_serve(struct wg_session *session, struct wg_error *err);
