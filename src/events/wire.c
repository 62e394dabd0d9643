#include "events/wire.h"

#include "base/reader.h"

#include <endian.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* Writing */

static void put_number(struct wg_text *out, uint64_t value)
{
    uint64_t bytes = htole64(value);
    wg_text_append(out, &bytes, sizeof bytes);
}

static void put_string(struct wg_text *out, const char *string)
{
    wg_text_add(out, string ? string : "");
    wg_text_append(out, "", 1);
}

static void put_trace(struct wg_text *out, const struct wg_trace *trace)
{
    trace = trace ? trace : &(struct wg_trace){0};
    put_number(out, trace->module);
    put_number(out, trace->count);
    for (size_t i = 0; i < trace->count; i++) {
        put_string(out, trace->places[i].object);
        put_number(out, trace->places[i].position);
        put_string(out, trace->places[i].function);
    }
}

static void put_module(struct wg_text *out, const struct wg_module_event *module)
{
    put_number(out, module->id);
    put_string(out, module->object);
    put_number(out, module->sm);
    put_number(out, module->container.size);
    wg_text_append(out, module->container.data, module->container.size);
}

static void put_facts(struct wg_text *out, const struct wg_facts *facts)
{
    put_number(out, facts->subject);
    put_number(out, facts->rival);
    put_number(out, facts->residence);
    put_number(out, facts->address);
    put_number(out, facts->size);
    put_number(out, facts->object_address);
    put_number(out, facts->object_size);
    put_string(out, facts->call);
    put_string(out, facts->error);
    put_string(out, facts->error_text);
    put_number(out, facts->error_code);
}

static void put_finding(struct wg_text *out, const struct wg_finding_event *finding)
{
    put_number(out, finding->id);
    put_number(out, finding->is_settled);
    put_number(out, finding->kind);
    put_string(out, finding->message);
    put_string(out, finding->detail);
    put_string(out, finding->variable);
    put_number(out, finding->count);
    put_string(out, finding->kernel);
    put_number(out, finding->module);
    put_number(out, finding->launch);
    for (size_t i = 0; i < 3; i++) {
        put_number(out, finding->thread[i]);
        put_number(out, finding->block[i]);
    }
    put_trace(out, finding->trace);
    put_trace(out, finding->allocated);
    put_trace(out, finding->freed);
    put_trace(out, finding->launched);
    put_number(out, finding->other_count);
    for (size_t i = 0; i < finding->other_count; i++) {
        put_string(out, finding->others[i].text);
        put_string(out, finding->others[i].kernel);
        put_trace(out, finding->others[i].trace);
        put_trace(out, finding->others[i].launched);
    }
    put_string(out, finding->advice ? finding->advice : "");
    put_facts(out, &finding->facts);
}

static void put_timing(struct wg_text *out, const struct wg_launch_time *timing)
{
    put_number(out, timing->module);
    put_string(out, timing->kernel);
    for (size_t i = 0; i < 3; i++) {
        put_number(out, timing->grid[i]);
        put_number(out, timing->block[i]);
    }
    put_number(out, timing->registers);
    put_number(out, timing->shared);
    put_number(out, timing->kernel_count);
    put_number(out, timing->device);
    put_number(out, timing->stream);
    put_number(out, timing->start);
    put_number(out, timing->duration);
}

static void put_counts(struct wg_text *out, const struct wg_counts_event *counts)
{
    put_number(out, counts->module);
    put_string(out, counts->kernel);
    put_number(out, counts->is_debug);
    put_number(out, counts->launches);
    put_number(out, counts->warps);
    put_number(out, counts->threads);
    put_number(out, counts->count);
    for (size_t i = 0; i < counts->count; i++) {
        put_number(out, counts->items[i].ptx_line);
        put_number(out, counts->items[i].counter);
        put_number(out, counts->items[i].value);
    }
}

void wg_message_encode(const struct wg_message *message, struct wg_text *out)
{
    size_t start = out->length;
    put_number(out, 0);
    put_number(out, message->type);
    switch (message->type) {
    case WG_MESSAGE_HELLO:
        put_number(out, message->hello.number);
        put_number(out, message->hello.is_new);
        break;
    case WG_MESSAGE_MODULE:
        put_module(out, &message->module);
        break;
    case WG_MESSAGE_FINDING:
        put_finding(out, &message->finding);
        break;
    case WG_MESSAGE_QUERY:
        put_number(out, message->query.module);
        put_string(out, message->query.kernel);
        put_number(out, message->query.is_launched);
        break;
    case WG_MESSAGE_UNCHECKED:
        put_number(out, message->unchecked.module);
        put_string(out, message->unchecked.kernel);
        put_string(out, message->unchecked.what);
        put_string(out, message->unchecked.reason);
        break;
    case WG_MESSAGE_TIMINGS:
        put_number(out, message->timings.count);
        for (size_t i = 0; i < message->timings.count; i++)
            put_timing(out, &message->timings.items[i]);
        break;
    case WG_MESSAGE_COUNTS:
        put_counts(out, &message->counts);
        break;
    case WG_MESSAGE_PROGRESS:
        put_number(out, message->progress.module);
        put_string(out, message->progress.kernel);
        put_number(out, message->progress.launch);
        put_number(out, message->progress.finished_blocks);
        put_number(out, message->progress.blocks);
        break;
    case WG_MESSAGE_STOP:
        put_string(out, message->stop.message);
        put_string(out, message->stop.kernel);
        put_number(out, message->stop.module);
        put_trace(out, message->stop.trace);
        break;
    }
    uint64_t size = htole64(out->length - start - sizeof size);
    memcpy(out->data + start, &size, sizeof size);
}

/* Reading */

static uint32_t get_at_most(struct wg_reader *in, uint64_t most)
{
    uint64_t value = wg_read_u64(in);
    in->failed |= value > WG_MIN(most, UINT32_MAX);
    return in->failed ? 0 : (uint32_t)value;
}

static uint32_t get_u32(struct wg_reader *in)
{
    return get_at_most(in, UINT32_MAX);
}

static const struct wg_trace *get_trace(struct wg_reader *in, struct wg_arena *arena)
{
    struct wg_trace *trace = wg_arena_alloc(arena, 1, sizeof *trace);
    trace->module = get_u32(in);
    trace->count = get_at_most(in, wg_reader_left(in) / sizeof(uint64_t));
    struct wg_place *places = wg_arena_alloc(arena, trace->count, sizeof *places);
    for (size_t i = 0; i < trace->count; i++) {
        const char *object = wg_read_string(in);
        uint64_t position = wg_read_u64(in);
        const char *function = wg_read_string(in);
        places[i] =
            (struct wg_place){*object ? object : NULL, position, *function ? function : NULL};
    }
    trace->places = places;
    return trace;
}

static void get_module(struct wg_reader *in, struct wg_module_event *module)
{
    module->id = get_u32(in);
    module->object = wg_read_string(in);
    module->sm = get_u32(in);
    module->container = wg_read_bytes(in, wg_read_u64(in));
}

static void get_facts(struct wg_reader *in, struct wg_facts *facts)
{
    facts->subject = get_at_most(in, WG_ABOUT_TRAP);
    facts->rival = get_at_most(in, WG_ABOUT_TRAP);
    facts->residence = get_at_most(in, WG_RESIDES_CONSTANT);
    facts->address = wg_read_u64(in);
    facts->size = wg_read_u64(in);
    facts->object_address = wg_read_u64(in);
    facts->object_size = wg_read_u64(in);
    facts->call = wg_read_string(in);
    facts->error = wg_read_string(in);
    facts->error_text = wg_read_string(in);
    facts->error_code = get_u32(in);
}

static void get_finding(struct wg_reader *in, struct wg_arena *arena,
                        struct wg_finding_event *finding)
{
    finding->id = get_u32(in);
    finding->is_settled = get_at_most(in, 1);
    finding->kind = get_at_most(in, WG_KIND_COUNT - 1);
    finding->message = wg_read_string(in);
    finding->detail = wg_read_string(in);
    finding->variable = wg_read_string(in);
    finding->count = wg_read_u64(in);
    finding->kernel = wg_read_string(in);
    finding->module = get_u32(in);
    finding->launch = wg_read_u64(in);
    for (size_t i = 0; i < 3; i++) {
        finding->thread[i] = get_u32(in);
        finding->block[i] = get_u32(in);
    }
    finding->trace = get_trace(in, arena);
    finding->allocated = get_trace(in, arena);
    finding->freed = get_trace(in, arena);
    finding->launched = get_trace(in, arena);
    finding->other_count = get_at_most(in, WG_MOST_OTHERS);
    for (size_t i = 0; i < finding->other_count; i++) {
        finding->others[i].text = wg_read_string(in);
        finding->others[i].kernel = wg_read_string(in);
        finding->others[i].trace = get_trace(in, arena);
        finding->others[i].launched = get_trace(in, arena);
    }
    finding->advice = wg_read_string(in);
    get_facts(in, &finding->facts);
}

static struct wg_timings_event get_timings(struct wg_reader *in, struct wg_arena *arena)
{
    size_t count = get_at_most(in, wg_reader_left(in) / sizeof(struct wg_launch_time));
    struct wg_launch_time *timings = wg_arena_alloc(arena, count, sizeof *timings);
    for (struct wg_launch_time *timing = timings; timing < timings + count; timing++) {
        timing->module = get_u32(in);
        timing->kernel = wg_read_string(in);
        for (size_t i = 0; i < 3; i++) {
            timing->grid[i] = get_u32(in);
            timing->block[i] = get_u32(in);
        }
        timing->registers = get_u32(in);
        timing->shared = get_u32(in);
        timing->kernel_count = get_u32(in);
        timing->device = get_u32(in);
        timing->stream = wg_read_u64(in);
        timing->start = wg_read_u64(in);
        timing->duration = wg_read_u64(in);
    }
    return (struct wg_timings_event){timings, count};
}

static void get_counts(struct wg_reader *in, struct wg_arena *arena, struct wg_counts_event *counts)
{
    counts->module = get_u32(in);
    counts->kernel = wg_read_string(in);
    counts->is_debug = get_at_most(in, 1);
    counts->launches = wg_read_u64(in);
    counts->warps = wg_read_u64(in);
    counts->threads = wg_read_u64(in);
    counts->count = get_at_most(in, wg_reader_left(in) / sizeof(struct wg_count));
    struct wg_count *items = wg_arena_alloc(arena, counts->count, sizeof *items);
    for (size_t i = 0; i < counts->count; i++) {
        items[i].ptx_line = get_u32(in);
        items[i].counter = get_at_most(in, WG_COUNTER_COUNT - 1);
        items[i].value = wg_read_u64(in);
    }
    counts->items = items;
}

size_t wg_message_size(struct wg_bytes received)
{
    struct wg_reader in = {.bytes = received};
    wg_read_bytes(&in, wg_read_u64(&in));
    return in.failed ? 0 : in.position;
}

bool wg_message_decode(struct wg_bytes bytes, struct wg_arena *arena, struct wg_message *out)
{
    struct wg_reader in = {.bytes = bytes};
    uint64_t size = wg_read_u64(&in);
    in.failed |= size != wg_reader_left(&in);
    out->type = get_at_most(&in, WG_MESSAGE_STOP);
    switch (out->type) {
    case WG_MESSAGE_HELLO:
        out->hello.number = get_u32(&in);
        out->hello.is_new = get_at_most(&in, 1);
        break;
    case WG_MESSAGE_MODULE:
        get_module(&in, &out->module);
        break;
    case WG_MESSAGE_FINDING:
        get_finding(&in, arena, &out->finding);
        break;
    case WG_MESSAGE_QUERY:
        out->query.module = get_u32(&in);
        out->query.kernel = wg_read_string(&in);
        out->query.is_launched = get_at_most(&in, 1);
        break;
    case WG_MESSAGE_UNCHECKED:
        out->unchecked.module = get_u32(&in);
        out->unchecked.kernel = wg_read_string(&in);
        out->unchecked.what = wg_read_string(&in);
        out->unchecked.reason = wg_read_string(&in);
        break;
    case WG_MESSAGE_TIMINGS:
        out->timings = get_timings(&in, arena);
        break;
    case WG_MESSAGE_COUNTS:
        get_counts(&in, arena, &out->counts);
        break;
    case WG_MESSAGE_PROGRESS:
        out->progress.module = get_u32(&in);
        out->progress.kernel = wg_read_string(&in);
        out->progress.launch = wg_read_u64(&in);
        out->progress.finished_blocks = wg_read_u64(&in);
        out->progress.blocks = wg_read_u64(&in);
        break;
    case WG_MESSAGE_STOP:
        out->stop.message = wg_read_string(&in);
        out->stop.kernel = wg_read_string(&in);
        out->stop.module = get_u32(&in);
        out->stop.trace = get_trace(&in, arena);
        break;
    }
    return !in.failed && !wg_reader_left(&in);
}

/* Answers */

union one_descriptor {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

bool wg_answer_send(int socket, uint32_t value, int descriptor)
{
    struct msghdr message = {.msg_iov = &(struct iovec){&value, sizeof value}, .msg_iovlen = 1};
    union one_descriptor control = {.room = {0}};
    if (descriptor >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == sizeof value;
}

bool wg_answer_receive(int socket, uint32_t *value, int *descriptor)
{
    uint32_t number = 0;
    union one_descriptor control;
    struct msghdr message = {
        .msg_iov = &(struct iovec){&number, sizeof number},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    *descriptor = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) != sizeof number)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_len == CMSG_LEN(sizeof *descriptor))
        memcpy(descriptor, CMSG_DATA(header), sizeof *descriptor);
    *value = number;
    return true;
}
