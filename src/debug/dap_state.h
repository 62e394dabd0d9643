/* What the adapter's files share. Private to src/debug. */
#pragma once

#include "debug/dap_wire.h"
#include "debug/session.h"

/* An editor sees one thread, which is whichever has the focus. */
enum {
    WG_DAP_THREAD = 1
};

/* What a variablesReference stands for: a request, and its two words. */
struct wg_dap_reference {
    const char *request, *frame, *text;
};

struct wg_adapter {
    struct wg_session *session;
    struct wg_dap_wire wire;
    int first_line, first_column; /* as the editor counts: 0 or 1 */
    bool is_launched, is_configured, is_done;
    int streams[3], outputs[2]; /* the program's, and our ends of its output and error */
    struct wg_arena arena;
    struct wg_talk answer;
    WG_ARRAY(struct wg_dap_reference) references; /* since the last stop */
};

/* Sets `body`, unless the response has none. */
typedef enum wg_status wg_dap_handler(struct wg_adapter *adapter, const json_t *arguments,
                                      struct wg_error *err, json_t **body);

/* "" if it is absent. */
static inline const char *wg_dap_string(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static inline json_t *wg_dap_word(const struct wg_talk *talk, size_t index)
{
    return wg_dap_text(wg_view_of(wg_talk_word(talk, index)));
}

/* dap_points.c */

wg_dap_handler wg_dap_set_breakpoints, wg_dap_set_function_breakpoints, wg_dap_data_breakpoint_info,
    wg_dap_set_data_breakpoints;
json_t *wg_dap_breakpoint(const struct wg_adapter *adapter, const struct wg_point *point);

/* dap_values.c */

wg_dap_handler wg_dap_threads, wg_dap_stack_trace, wg_dap_scopes, wg_dap_variables, wg_dap_evaluate;

/* NULL if the arguments have no variablesReference that we gave. */
const struct wg_dap_reference *wg_dap_find_reference(const struct wg_adapter *adapter,
                                                     const json_t *arguments);

/* The number of the frame that the arguments name, as a word; "0" if they name none. */
const char *wg_dap_frame(struct wg_adapter *adapter, const json_t *arguments);
