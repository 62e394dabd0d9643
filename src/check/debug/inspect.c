#include "check/debug/inspect.h"

#include "check/debug/evaluate.h"
#include "check/debug/examine.h"
#include "check/debug/format.h"
#include "check/debug/location.h"
#include "check/debug/variables.h"
#include "check/debug/watches.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

struct inquiry {
    const struct wg_focus *focus;
    const struct wg_view_frame *view; /* of the frame that the request names */
    const char *text, *format;
    const struct wg_expression *expression;
    struct wg_arena arena;
    struct wg_error *err;
    struct wg_talk *answer;
};

static void add_position(struct wg_talk *answer, const struct wg_ptx_position *position)
{
    bool is_known = position && position->file && position->line;
    wg_talk_add(answer, "%s", is_known ? position->file : "");
    wg_talk_add(answer, "%u", is_known ? position->line : 0);
}

static void add_thread(struct wg_talk *answer, struct wg_thread thread)
{
    uint32_t at[3];
    wg_coordinates(thread.warp->block->context.launch->block, wg_thread_index(thread), at);
    wg_talk_add(answer, "%u,%u,%u", at[0], at[1], at[2]);
}

static enum wg_status list_frames(struct inquiry *inquiry)
{
    const struct wg_focus *focus = inquiry->focus;
    for (size_t i = focus->hidden; i < focus->frames.count; i++) {
        const struct wg_view_frame *view = &focus->frames.items[i];
        const struct wg_ptx_function *ptx = view->symbols->ptx;
        bool is_written = view->instruction < ptx->body->instruction_count;
        wg_talk_add(inquiry->answer, "%s", wg_symbols_name(wg_view_frame_symbol(view)));
        add_position(inquiry->answer, view->position);
        wg_talk_add(inquiry->answer, "%u",
                    is_written ? ptx->body->instructions[view->instruction].line : ptx->last_line);
        wg_talk_add(inquiry->answer, "%d", view->symbols->die != NULL);
    }
    return WG_OK;
}

static bool has_parts(const struct wg_type *type)
{
    return type->kind == WG_TYPE_POINTER ? type->target->kind != WG_TYPE_VOID : type->count > 0;
}

static enum wg_status add_row(struct inquiry *inquiry, const char *name, const char *expression,
                              struct wg_value value)
{
    struct wg_text type = {0}, text = {0};
    enum wg_status status = wg_value_follow(inquiry->view, inquiry->err, &value);
    if (status == WG_OK)
        status = wg_value_format(inquiry->view, value, *inquiry->format, inquiry->err, &text);
    wg_type_spell(value.type, &type);
    wg_talk_add(inquiry->answer, "%s", name);
    wg_talk_add(inquiry->answer, "%s", type.data);
    wg_talk_add(inquiry->answer, status == WG_OK ? "%s" : "<%s>",
                status == WG_OK ? text.data : inquiry->err->message);
    wg_talk_add(inquiry->answer, "%s",
                has_parts(value.type) && value.kind != WG_VALUE_ABSENT ? expression : "");
    wg_text_clear(&type);
    wg_text_clear(&text);
    return status;
}

static enum wg_status list_variables(struct inquiry *inquiry)
{
    static const char *const groups[] = {
        [WG_GROUP_ARGUMENTS] = "args",    [WG_GROUP_LOCALS] = "locals",
        [WG_GROUP_GLOBALS] = "globals",   [WG_GROUP_REGISTERS] = "registers",
        [WG_GROUP_BUILTINS] = "builtins",
    };
    wg_variables variables = {0};
    for (size_t i = 0; i < WG_COUNT(groups); i++)
        if (strcmp(groups[i], inquiry->text) == 0)
            wg_variables_list(inquiry->view, (enum wg_variable_group)i, &inquiry->arena,
                              &variables);
    for (size_t i = 0; i < variables.count; i++)
        add_row(inquiry, variables.items[i].name, variables.items[i].name,
                variables.items[i].value);
    free(variables.items);
    return WG_OK;
}

static enum wg_status evaluate(struct inquiry *inquiry, struct wg_value *out)
{
    return wg_evaluate(inquiry->view, inquiry->expression, &inquiry->arena, inquiry->err, out);
}

static enum wg_status show_value(struct inquiry *inquiry)
{
    struct wg_value value;
    WG_TRY(evaluate(inquiry, &value));
    return add_row(inquiry, inquiry->text, inquiry->text, value);
}

/* Only a call leaves its result in a known place, and only DWARF has the type. */
static enum wg_status show_result(struct inquiry *inquiry)
{
    const struct wg_view_frame *view = inquiry->view;
    const struct wg_ptx_instruction *next =
        &view->symbols->ptx->body->instructions[view->instruction];
    const struct wg_ptx_function *callee = view->instruction ? wg_ptx_callee(next - 1) : NULL;
    if (!callee || !callee->body || strcmp(wg_symbols_name(callee->name), inquiry->text) != 0)
        return WG_OK;
    const struct wg_die *die = wg_symbols_of(callee)->die;
    const struct wg_ptx_operand *results = wg_ptx_call_of(next - 1).results;
    if (!die || !die->type || results->count != 1 || results->elements->kind != WG_PTX_VARIABLE)
        return WG_OK;
    return add_row(
        inquiry, "", "",
        wg_locate_variable(view, results->elements->variable, 0, wg_type_of_die(die->type)));
}

static void add_members(struct inquiry *inquiry, struct wg_value whole)
{
    for (uint64_t i = 0; whole.type->kind == WG_TYPE_STRUCT && i < whole.type->count; i++) {
        const struct wg_member *member = &whole.type->members[i];
        struct wg_value part;
        if (wg_value_member(inquiry->view, whole, member, inquiry->err, &part) != WG_OK)
            continue;
        if (member->name)
            add_row(inquiry, member->name,
                    wg_arena_printf(&inquiry->arena, "(%s).%s", inquiry->text, member->name), part);
        else if (part.type->size <= whole.type->size && part.type != whole.type)
            add_members(inquiry, part);
    }
}

static enum wg_status list_parts(struct inquiry *inquiry)
{
    struct wg_value whole;
    WG_TRY(evaluate(inquiry, &whole));
    if (whole.type->kind == WG_TYPE_POINTER) {
        WG_TRY(wg_value_load(inquiry->view, inquiry->err, &whole));
        const struct wg_type *target = whole.type->target;
        whole =
            (struct wg_value){target->kind == WG_TYPE_STRUCT ? target : wg_type_array(target, 1),
                              WG_VALUE_MEMORY, .address = whole.bits};
    }
    const struct wg_type *type = whole.type;
    for (uint64_t i = 0; type->kind == WG_TYPE_ARRAY && i < WG_MIN(type->count, WG_MOST_SHOWN);
         i++) {
        const char *index = wg_arena_printf(&inquiry->arena, "[%" PRIu64 "]", i);
        add_row(inquiry, index, wg_arena_printf(&inquiry->arena, "(%s)%s", inquiry->text, index),
                wg_value_part(whole, type->target, i * type->target->size));
    }
    add_members(inquiry, whole);
    return WG_OK;
}

static bool is_same_spot(struct wg_thread_spot a, struct wg_thread_spot b)
{
    return a.state == b.state && a.frame == b.frame && a.op == b.op;
}

static uint32_t lanes_of(const struct wg_warp *warp)
{
    uint64_t left =
        wg_volume(warp->block->context.launch->block) - (uint64_t)warp->index * WG_LANES;
    return left < WG_LANES ? (1u << left) - 1 : WG_FULL_MASK;
}

/* A lane that is elsewhere sees the names as they are where it is, if it is in this call at all. */
static void add_lane_value(struct inquiry *inquiry, struct wg_thread thread, wg_view_frames *frames)
{
    const struct wg_focus *focus = inquiry->focus;
    size_t depth = (size_t)(focus->frames.items + focus->frames.count - inquiry->view);
    wg_thread_frames(thread, frames);
    const struct wg_view_frame *view =
        depth <= frames->count ? &frames->items[frames->count - depth] : NULL;
    struct wg_text text = {0};
    struct wg_value value;
    struct wg_error err;
    if (view && wg_view_frame_symbol(view) == wg_view_frame_symbol(inquiry->view) &&
        (wg_evaluate(view, inquiry->expression, &inquiry->arena, &err, &value) != WG_OK ||
         wg_value_format(view, value, *inquiry->format, &err, &text) != WG_OK))
        wg_text_printf(&text, "<%s>", err.message);
    wg_talk_add(inquiry->answer, "%s", wg_text_string(&text));
    wg_text_clear(&text);
}

static enum wg_status list_lanes(struct inquiry *inquiry)
{
    struct wg_value value;
    WG_TRY(evaluate(inquiry, &value));
    struct wg_thread own = inquiry->focus->thread;
    wg_view_frames frames = {0};
    WG_EACH_LANE(lane, lanes_of(own.warp)) {
        struct wg_thread thread = {own.warp, lane};
        struct wg_thread_spot spot = wg_thread_spot(thread);
        wg_talk_add(inquiry->answer, "%u", lane);
        add_thread(inquiry->answer, thread);
        wg_talk_add(inquiry->answer, "%s",
                    is_same_spot(spot, wg_thread_spot(own)) ? ""
                                                            : wg_thread_state_text(spot.state));
        add_lane_value(inquiry, thread, &frames);
    }
    free(frames.items);
    return WG_OK;
}

static enum wg_status examine(struct inquiry *inquiry)
{
    struct wg_value start;
    WG_TRY(evaluate(inquiry, &start));
    return wg_examine(inquiry->view, start, inquiry->format, inquiry->err, inquiry->answer);
}

static enum wg_status define_type(struct inquiry *inquiry)
{
    struct wg_value value;
    enum wg_status status = evaluate(inquiry, &value);
    if (status != WG_OK)
        value.type = wg_variables_find_type(inquiry->view, inquiry->text);
    if (!value.type)
        return status;
    struct wg_text text = {0};
    wg_type_define(value.type, &text);
    wg_talk_add(inquiry->answer, "%s", text.data);
    wg_text_clear(&text);
    return WG_OK;
}

static enum wg_status locate(struct inquiry *inquiry)
{
    struct wg_value value;
    struct wg_text description = {0};
    WG_TRY(evaluate(inquiry, &value));
    WG_TRY(wg_watch_describe(inquiry->view, value, inquiry->err, &description));
    wg_talk_add(inquiry->answer, "%s", description.data);
    wg_text_clear(&description);
    return WG_OK;
}

/* A row for the first of the lanes and those that are with it, which it gives. */
static uint32_t add_path(struct inquiry *inquiry, struct wg_warp *warp, uint32_t lanes,
                         wg_view_frames *frames)
{
    struct wg_thread first = {warp, (unsigned)__builtin_ctz(lanes)}, own = inquiry->focus->thread;
    struct wg_thread_spot spot = wg_thread_spot(first);
    uint32_t together = 0;
    WG_EACH_LANE(lane, lanes)
        together |= (uint32_t)is_same_spot(spot, wg_thread_spot((struct wg_thread){warp, lane}))
                    << lane;
    wg_thread_frames(first, frames);
    wg_talk_add(inquiry->answer, "%u", warp->index);
    add_thread(inquiry->answer, first);
    wg_talk_add(inquiry->answer, "0x%08x", together);
    wg_talk_add(inquiry->answer, "%s", wg_thread_state_text(spot.state));
    add_position(inquiry->answer, frames->count ? wg_users_frame(frames)->position : NULL);
    wg_talk_add(inquiry->answer, "%d", warp == own.warp && together >> own.lane & 1);
    return together;
}

static enum wg_status list_warps(struct inquiry *inquiry)
{
    const struct wg_block *block = inquiry->focus->thread.warp->block;
    wg_view_frames frames = {0};
    for (struct wg_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        for (uint32_t left = lanes_of(warp); left;)
            left &= ~add_path(inquiry, warp, left, &frames);
    free(frames.items);
    return WG_OK;
}

/* From the start of its line to its semicolon, on one line. */
static void add_statement(struct wg_talk *answer, const char *at, const char *end)
{
    struct wg_text text = {0};
    for (; at < end && (!text.length || text.data[text.length - 1] != ';'); at++) {
        if (!isspace((unsigned char)*at))
            wg_text_append(&text, at, 1);
        else if (text.length && text.data[text.length - 1] != ' ')
            wg_text_add(&text, " ");
    }
    wg_talk_add(answer, "%s", wg_text_string(&text));
    wg_text_clear(&text);
}

static enum wg_status disassemble(struct inquiry *inquiry)
{
    const struct wg_symbols *symbols = inquiry->view->symbols;
    const struct wg_ptx_function *ptx = symbols->ptx;
    const char *at = ptx->body_text.data, *end = at + ptx->body_text.length;
    for (uint32_t i = 0, line = ptx->body_line; i < ptx->body->instruction_count; i++) {
        for (; line < ptx->body->instructions[i].line && at < end; at++)
            line += *at == '\n';
        wg_talk_add(inquiry->answer, "%u", line);
        add_statement(inquiry->answer, at, end);
        add_position(inquiry->answer, symbols->positions[i]);
        wg_talk_add(inquiry->answer, "%d", i == inquiry->view->instruction);
    }
    return WG_OK;
}

static const struct question {
    const char *name;
    enum wg_status (*answer)(struct inquiry *inquiry);
    enum {
        OF_THREAD,
        OF_FRAME,
        OF_EXPRESSION,
    } subject;
} questions[] = {
    {"frames", list_frames, OF_THREAD},      {"warps", list_warps, OF_THREAD},
    {"variables", list_variables, OF_FRAME}, {"disassemble", disassemble, OF_FRAME},
    {"evaluate", show_value, OF_EXPRESSION}, {"parts", list_parts, OF_EXPRESSION},
    {"lanes", list_lanes, OF_EXPRESSION},    {"examine", examine, OF_EXPRESSION},
    {"locate", locate, OF_EXPRESSION},       {"define", define_type, OF_EXPRESSION},
    {"returned", show_result, OF_FRAME},
};

static enum wg_status inquire(struct inquiry *inquiry, const struct question *question,
                              uint64_t frame)
{
    const struct wg_focus *focus = inquiry->focus;
    if (question->subject >= OF_FRAME) {
        if (frame >= focus->frames.count - focus->hidden)
            return wg_fail(inquiry->err, WG_NOT_FOUND,
                           frame ? "there is no such frame" : "the thread has exited");
        inquiry->view = &focus->frames.items[focus->hidden + frame];
    }
    if (question->subject == OF_EXPRESSION)
        WG_TRY(wg_expression_parse(inquiry->text, &inquiry->arena, inquiry->err,
                                   &inquiry->expression));
    return question->answer(inquiry);
}

enum wg_status wg_inspect(const struct wg_focus *focus, const struct wg_talk *request,
                          struct wg_error *err, struct wg_talk *answer)
{
    struct inquiry inquiry = {focus, .text = wg_talk_word(request, 2),
                              .format = wg_talk_word(request, 3), .err = err, .answer = answer};
    for (size_t i = 0; i < WG_COUNT(questions); i++) {
        if (wg_talk_is(request, questions[i].name)) {
            enum wg_status status = inquire(&inquiry, &questions[i], wg_talk_number(request, 1));
            wg_arena_clear(&inquiry.arena);
            return status;
        }
    }
    return wg_fail(err, WG_USAGE, "there is no request %s", wg_talk_word(request, 0));
}
