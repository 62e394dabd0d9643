#include "debug/dap.h"

#include "debug/dap_state.h"
#include "launch/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const abilities[] = {
    "supportsConfigurationDoneRequest",
    "supportsFunctionBreakpoints",
    "supportsConditionalBreakpoints",
    "supportsHitConditionalBreakpoints",
    "supportsDataBreakpoints",
    "supportsEvaluateForHovers",
    "supportsStepBack",
    "supportsSteppingGranularity",
    "supportsTerminateRequest",
};

static enum wg_status initialize(struct wg_adapter *adapter, const json_t *arguments,
                                 struct wg_error *err, json_t **body)
{
    (void)err;
    adapter->first_line = !json_is_false(json_object_get(arguments, "linesStartAt1"));
    adapter->first_column = !json_is_false(json_object_get(arguments, "columnsStartAt1"));
    *body = json_object();
    for (size_t i = 0; i < WG_COUNT(abilities); i++)
        json_object_set_new(*body, abilities[i], json_true());
    return WG_OK;
}

static enum wg_status start_if_ready(struct wg_adapter *adapter, struct wg_error *err)
{
    if (!adapter->is_launched || !adapter->is_configured || adapter->session->state != WG_IDLE)
        return WG_OK;
    return wg_session_start(adapter->session, adapter->streams, err);
}

static void take_program(struct wg_adapter *adapter, const json_t *arguments)
{
    const json_t *list = json_object_get(arguments, "args");
    char **words = wg_arena_alloc(&adapter->arena, json_array_size(list) + 2, sizeof *words);
    words[0] = wg_arena_strdup(&adapter->arena, wg_dap_string(arguments, "program"));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));
        words[i + 1] = wg_arena_strdup(&adapter->arena, word ? word : "");
    }
    adapter->session->request.arguments = words;
}

static enum wg_status launch(struct wg_adapter *adapter, const json_t *arguments,
                             struct wg_error *err, json_t **body)
{
    (void)body;
    struct wg_session *session = adapter->session;
    const char *folder = wg_dap_string(arguments, "cwd"), *name;
    if (*folder && chdir(folder) != 0)
        return wg_fail(err, WG_NOT_FOUND, "%s: %s", folder, strerror(errno));
    if (*wg_dap_string(arguments, "program"))
        take_program(adapter, arguments);
    if (!session->request.arguments[0])
        return wg_fail(err, WG_USAGE, "the launch configuration needs a \"program\"");
    json_t *value;
    json_object_foreach(json_object_get(arguments, "env"), name, value)
    {
        if (json_is_string(value))
            setenv(name, json_string_value(value), true);
    }
    struct wg_executable executable;
    enum wg_status status = wg_executable_find(session->request.arguments[0], err, &executable);
    wg_text_clear(&executable.path);
    WG_TRY(status);
    if (json_is_true(json_object_get(arguments, "stopOnEntry")))
        wg_points_add_entry(&session->points);
    adapter->is_launched = true;
    return start_if_ready(adapter, err);
}

static enum wg_status finish_configuration(struct wg_adapter *adapter, const json_t *arguments,
                                           struct wg_error *err, json_t **body)
{
    (void)arguments;
    (void)body;
    adapter->is_configured = true;
    return start_if_ready(adapter, err);
}

static const struct request {
    const char *command;
    wg_dap_handler *handle;
    const char *how, *how_by_instruction; /* for those that resume */
} requests[] = {
    {"initialize", .handle = initialize},
    {"launch", .handle = launch},
    {"configurationDone", .handle = finish_configuration},
    {"setBreakpoints", .handle = wg_dap_set_breakpoints},
    {"setFunctionBreakpoints", .handle = wg_dap_set_function_breakpoints},
    {"dataBreakpointInfo", .handle = wg_dap_data_breakpoint_info},
    {"setDataBreakpoints", .handle = wg_dap_set_data_breakpoints},
    {"threads", .handle = wg_dap_threads},
    {"stackTrace", .handle = wg_dap_stack_trace},
    {"scopes", .handle = wg_dap_scopes},
    {"variables", .handle = wg_dap_variables},
    {"evaluate", .handle = wg_dap_evaluate},
    {"continue", NULL, "continue", "continue"},
    {"next", NULL, "next", "stepi"},
    {"stepIn", NULL, "step", "stepi"},
    {"stepOut", NULL, "finish", "finish"},
    {"stepBack", NULL, "reverse-next", "reverse-stepi"},
    {"reverseContinue", NULL, "reverse-continue", "reverse-continue"},
};

static enum wg_status carry_out(struct wg_adapter *adapter, const char *command,
                                const json_t *arguments, struct wg_error *err, json_t **body)
{
    struct wg_session *session = adapter->session;
    bool is_by_instruction = strcmp(wg_dap_string(arguments, "granularity"), "instruction") == 0;
    for (const struct request *request = requests; request < requests + WG_COUNT(requests);
         request++) {
        if (strcmp(request->command, command) != 0)
            continue;
        if (request->handle)
            return request->handle(adapter, arguments, err, body);
        *body = strcmp(command, "continue") == 0 ? json_pack("{sb}", "allThreadsContinued", true)
                                                 : NULL;
        return wg_session_move(
            session,
            WG_WORDS("resume", is_by_instruction ? request->how_by_instruction : request->how),
            err);
    }
    adapter->is_done = strcmp(command, "disconnect") == 0;
    if (strcmp(command, "pause") == 0)
        wg_session_pause(session);
    else if (adapter->is_done || strcmp(command, "terminate") == 0)
        wg_session_kill(session);
    else if (strcmp(command, "setExceptionBreakpoints") != 0)
        return wg_fail(err, WG_UNSUPPORTED, "the request %s is not supported", command);
    return WG_OK;
}

static void say(struct wg_adapter *adapter, const char *category, struct wg_view text)
{
    wg_dap_announce(&adapter->wire, "output",
                    json_pack("{ss so}", "category", category, "output", wg_dap_text(text)));
}

static void pass_output_on(struct wg_adapter *adapter)
{
    static const char *const categories[] = {"stdout", "stderr"};
    char piece[64 << 10];
    for (size_t i = 0; i < WG_COUNT(categories); i++) {
        ssize_t length = read(adapter->outputs[i], piece, sizeof piece);
        if (length > 0)
            say(adapter, categories[i], (struct wg_view){piece, (size_t)length});
    }
}

static void announce_stop(struct wg_adapter *adapter)
{
    static const char *const reasons[][2] = {
        {"watch", "data breakpoint"}, {"finding", "exception"}, {"focus", "goto"}};
    const struct wg_talk *stop = &adapter->session->stop;
    const char *own = wg_talk_word(stop, WG_WORD_REASON), *reason = own,
               *note = wg_talk_word(stop, WG_WORD_NOTE);
    json_int_t id = (json_int_t)wg_talk_number(stop, WG_WORD_POINT);
    bool is_for_point = strcmp(own, "breakpoint") == 0 || strcmp(own, "watch") == 0;
    for (size_t i = 0; i < WG_COUNT(reasons); i++)
        reason = strcmp(own, reasons[i][0]) == 0 ? reasons[i][1] : reason;
    if (is_for_point && !wg_points_find(&adapter->session->points, (uint64_t)id)) {
        reason = "entry";
        is_for_point = false;
    }
    if (*note)
        say(adapter, "console", wg_view_of(wg_arena_printf(&adapter->arena, "%s\n", note)));
    adapter->references.count = 0;
    wg_dap_announce(&adapter->wire, "stopped",
                    json_pack("{ss si sb so* so*}", "reason", reason, "threadId", WG_DAP_THREAD,
                              "allThreadsStopped", true, "text",
                              *note ? wg_dap_word(stop, WG_WORD_NOTE) : NULL, "hitBreakpointIds",
                              is_for_point ? json_pack("[I]", id) : NULL));
}

static void announce_change(struct wg_adapter *adapter, enum wg_session_state before)
{
    const struct wg_session *session = adapter->session;
    pass_output_on(adapter);
    if (session->state == WG_STOPPED && before != WG_STOPPED) {
        announce_stop(adapter);
    } else if (session->state == WG_IDLE && before != WG_IDLE && !adapter->is_done) {
        wg_dap_announce(&adapter->wire, "exited",
                        json_pack("{si}", "exitCode", session->exit_status));
        wg_dap_announce(&adapter->wire, "terminated", NULL);
    }
}

static void announce_placed(void *context, const struct wg_point *point)
{
    struct wg_adapter *adapter = context;
    if (!point->is_temporary)
        wg_dap_announce(&adapter->wire, "breakpoint",
                        json_pack("{ss so}", "reason", "changed", "breakpoint",
                                  wg_dap_breakpoint(adapter, point)));
}

static void answer(struct wg_adapter *adapter, const json_t *request)
{
    const char *command = wg_dap_string(request, "command");
    enum wg_session_state before = adapter->session->state;
    struct wg_error err;
    json_t *body = NULL;
    enum wg_status status =
        carry_out(adapter, command, json_object_get(request, "arguments"), &err, &body);
    wg_dap_respond(&adapter->wire, request, status == WG_OK ? NULL : err.message, body);
    if (strcmp(command, "initialize") == 0)
        wg_dap_announce(&adapter->wire, "initialized", NULL);
    announce_change(adapter, before);
}

static void serve_once(struct wg_adapter *adapter)
{
    struct pollfd watched[] = {{STDIN_FILENO, .events = POLLIN},
                               {adapter->outputs[0], .events = POLLIN},
                               {adapter->outputs[1], .events = POLLIN}};
    enum wg_session_state before = adapter->session->state;
    wg_session_await(adapter->session, watched, WG_COUNT(watched), -1);
    announce_change(adapter, before);
    if (watched->revents)
        wg_dap_read(&adapter->wire);
    for (json_t *message; !adapter->is_done && (message = wg_dap_take(&adapter->wire));
         json_decref(message))
        if (strcmp(wg_dap_string(message, "type"), "request") == 0)
            answer(adapter, message);
}

/* Our own standard streams are the editor's, so the program gets others. */
static enum wg_status open_streams(struct wg_adapter *adapter, struct wg_error *err)
{
    adapter->streams[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (size_t i = 0; i < WG_COUNT(adapter->outputs); i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
            return wg_fail(err, WG_SYSTEM, "cannot make a pipe: %s", strerror(errno));
        adapter->outputs[i] = ends[0];
        adapter->streams[STDOUT_FILENO + i] = ends[1];
    }
    return WG_OK;
}

enum wg_status wg_dap_serve(struct wg_session *session, struct wg_error *err)
{
    struct wg_adapter adapter = {session, .first_line = 1, .first_column = 1};
    WG_TRY(open_streams(&adapter, err));
    session->placed = announce_placed;
    session->context = &adapter;
    while (!adapter.is_done && !adapter.wire.is_over && !adapter.wire.is_broken)
        serve_once(&adapter);
    session->placed = NULL;
    session->context = NULL;
    wg_text_clear(&adapter.wire.received);
    wg_talk_clear(&adapter.answer);
    wg_arena_clear(&adapter.arena);
    free(adapter.references.items);
    if (adapter.wire.is_broken)
        return wg_fail(err, WG_MALFORMED,
                       "the editor sent something that is no message of the protocol");
    return WG_OK;
}
