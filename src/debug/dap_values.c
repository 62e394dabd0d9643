/* The adapter's requests for frames and values. */
#include "debug/dap_state.h"
#include "report/source_age.h"

const char *wg_dap_frame(struct wg_adapter *adapter, const json_t *arguments)
{
    json_int_t id = json_integer_value(json_object_get(arguments, "frameId"));
    return wg_arena_printf(&adapter->arena, "%lld", WG_MAX(id, 1) - 1);
}

static json_int_t refer(struct wg_adapter *adapter, const char *request, const char *frame,
                        const char *text)
{
    if (!*text)
        return 0;
    WG_PUSH(&adapter->references,
            (struct wg_dap_reference){request, frame, wg_arena_strdup(&adapter->arena, text)});
    return (json_int_t)adapter->references.count;
}

const struct wg_dap_reference *wg_dap_find_reference(const struct wg_adapter *adapter,
                                                     const json_t *arguments)
{
    size_t index = (size_t)json_integer_value(json_object_get(arguments, "variablesReference")) - 1;
    return index < adapter->references.count ? &adapter->references.items[index] : NULL;
}

enum wg_status wg_dap_threads(struct wg_adapter *adapter, const json_t *arguments,
                              struct wg_error *err, json_t **body)
{
    (void)arguments;
    (void)err;
    const struct wg_talk *stop = &adapter->session->stop;
    const char *name = "GPU";
    if (adapter->session->state == WG_STOPPED)
        name =
            wg_arena_printf(&adapter->arena, "thread (%s) of block (%s)",
                            wg_talk_word(stop, WG_WORD_THREAD), wg_talk_word(stop, WG_WORD_BLOCK));
    *body = json_pack("{s[{si ss}]}", "threads", "id", WG_DAP_THREAD, "name", name);
    return WG_OK;
}

enum wg_status wg_dap_stack_trace(struct wg_adapter *adapter, const json_t *arguments,
                                  struct wg_error *err, json_t **body)
{
    const struct wg_talk *rows = &adapter->answer;
    WG_TRY(wg_session_ask(adapter->session, WG_WORDS("frames"), err, &adapter->answer));
    size_t count = rows->starts.count / WG_FRAME_WORDS;
    size_t first = (size_t)json_integer_value(json_object_get(arguments, "startFrame"));
    size_t levels = (size_t)json_integer_value(json_object_get(arguments, "levels"));
    json_t *frames = json_array();
    wg_session_date_sources(adapter->session);
    for (size_t i = first; i < count && (!levels || i - first < levels); i++) {
        size_t row = 1 + i * WG_FRAME_WORDS;
        const char *file = wg_talk_word(rows, row + WG_WORD_FILE);
        json_int_t line =
            (json_int_t)wg_talk_number(rows, row + WG_WORD_LINE) - 1 + adapter->first_line;
        json_t *source = *file
                             ? json_pack("{so so}", "name", wg_dap_text(wg_view_of(basename(file))),
                                         "path", wg_dap_word(rows, row + WG_WORD_FILE))
                             : NULL;
        if (wg_source_caveat(file))
            json_object_set_new(source, "origin",
                                json_string(wg_source_age(file) == WG_SOURCE_CHANGED
                                                ? "changed since the build"
                                                : "newer than the build"));
        json_array_append_new(frames, json_pack("{sI so so* sI si}", "id", (json_int_t)i + 1,
                                                "name", wg_dap_word(rows, row + WG_WORD_FUNCTION),
                                                "source", source, "line", *file ? line : 0,
                                                "column", *file ? adapter->first_column : 0));
    }
    *body = json_pack("{so sI}", "stackFrames", frames, "totalFrames", (json_int_t)count);
    return WG_OK;
}

enum wg_status wg_dap_scopes(struct wg_adapter *adapter, const json_t *arguments,
                             struct wg_error *err, json_t **body)
{
    (void)err;
    static const struct {
        const char *name, *group, *hint;
    } groups[] = {
        {"Locals", "locals", "locals"},
        {"Arguments", "args", "arguments"},
        {"Thread", "builtins", NULL},
        {"Globals", "globals", NULL},
        {"PTX registers", "registers", "registers"},
    };
    const char *frame = wg_dap_frame(adapter, arguments);
    json_t *scopes = json_array();
    for (size_t i = 0; i < WG_COUNT(groups); i++)
        json_array_append_new(scopes,
                              json_pack("{ss ss* sI sb}", "name", groups[i].name,
                                        "presentationHint", groups[i].hint, "variablesReference",
                                        refer(adapter, "variables", frame, groups[i].group),
                                        "expensive", false));
    *body = json_pack("{so}", "scopes", scopes);
    return WG_OK;
}

static json_t *describe(struct wg_adapter *adapter, const char *value_key, const char *frame,
                        size_t row)
{
    const struct wg_talk *rows = &adapter->answer;
    return json_pack("{so so sI}", value_key, wg_dap_word(rows, row + WG_WORD_VALUE), "type",
                     wg_dap_word(rows, row + WG_WORD_TYPE), "variablesReference",
                     refer(adapter, "parts", frame, wg_talk_word(rows, row + WG_WORD_EXPRESSION)));
}

enum wg_status wg_dap_variables(struct wg_adapter *adapter, const json_t *arguments,
                                struct wg_error *err, json_t **body)
{
    const struct wg_dap_reference *found = wg_dap_find_reference(adapter, arguments);
    if (!found)
        return wg_fail(err, WG_NOT_FOUND, "that reference is not of this stop");
    struct wg_dap_reference whole = *found;
    WG_TRY(wg_session_ask(adapter->session, WG_WORDS(whole.request, whole.frame, whole.text), err,
                          &adapter->answer));
    json_t *variables = json_array();
    for (size_t row = 1; row < adapter->answer.starts.count; row += WG_VALUE_WORDS) {
        json_t *variable = describe(adapter, "value", whole.frame, row);
        json_object_set_new(variable, "name", wg_dap_word(&adapter->answer, row + WG_WORD_NAME));
        json_array_append_new(variables, variable);
    }
    *body = json_pack("{so}", "variables", variables);
    return WG_OK;
}

static enum wg_status list_lanes(struct wg_adapter *adapter, const char *frame, const char *text,
                                 struct wg_error *err, struct wg_text *out)
{
    const struct wg_talk *rows = &adapter->answer;
    WG_TRY(wg_session_ask(adapter->session, WG_WORDS("lanes", frame, text), err, &adapter->answer));
    for (size_t row = 1; row < rows->starts.count; row += WG_LANE_WORDS)
        wg_text_printf(out, "(%s) %s%s\n", wg_talk_word(rows, row + WG_WORD_LANE_THREAD),
                       wg_talk_word(rows, row + WG_WORD_LANE_VALUE),
                       *wg_talk_word(rows, row + WG_WORD_LANE_STATE) ? " (inactive)" : "");
    return WG_OK;
}

/* What follows the word, if that is a command of the debug console here; else NULL. */
static const char *after_command(const json_t *arguments, const char *word)
{
    const char *text = wg_dap_string(arguments, "expression"),
               *rest = text + strnlen(text, strlen(word));
    bool is_typed = strcmp(wg_dap_string(arguments, "context"), "repl") == 0;
    return is_typed && wg_starts_with(text, word) && !strchr("+-*/%=<>!&|^?[.", *rest) ? rest
                                                                                       : NULL;
}

enum wg_status wg_dap_evaluate(struct wg_adapter *adapter, const json_t *arguments,
                               struct wg_error *err, json_t **body)
{
    const char *frame = wg_dap_frame(adapter, arguments),
               *lanes = after_command(arguments, "lanes ");
    const char *block = after_command(arguments, "block "),
               *thread = after_command(arguments, "thread ");
    if (!block && !thread && !lanes) {
        const char *letter =
            json_is_true(json_object_get(json_object_get(arguments, "format"), "hex")) ? "x" : "";
        WG_TRY(wg_session_ask(
            adapter->session,
            WG_WORDS("evaluate", frame, wg_dap_string(arguments, "expression"), letter), err,
            &adapter->answer));
        *body = describe(adapter, "result", frame, 1);
        return WG_OK;
    }
    struct wg_text text = {0};
    WG_TRY(lanes
               ? list_lanes(adapter, frame, lanes, err, &text)
               : wg_session_move(adapter->session,
                                 WG_WORDS("focus", block ? block : "", thread ? thread : ""), err));
    *body = json_pack("{so si}", "result", wg_dap_text(wg_view_of(wg_text_string(&text))),
                      "variablesReference", 0);
    wg_text_clear(&text);
    return WG_OK;
}
