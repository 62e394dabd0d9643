#include "inspect/page/sources.h"

#include "base/file.h"
#include "report/source_age.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum {
    CONTEXT = 4, /* lines before and after one that became code */
    LONGEST_LINE = 2000,
};

struct wg_page_file {
    const char *path;
    long number;
    WG_ARRAY(uint32_t) lines; /* that are used; maybe more than once */
};

struct wg_page_frame {
    long number, caller;
    const struct wg_page_file *file;
    uint32_t line;
    const char *function;
};

json_t *wg_page_string(struct wg_view text)
{
    struct wg_text printable = {0};
    wg_text_add_printable(&printable, text);
    json_t *string = json_string(wg_text_string(&printable));
    wg_text_clear(&printable);
    return string;
}

static struct wg_page_file *find_file(struct wg_page_sources *sources, const char *path)
{
    void **slot = wg_map_slot(&sources->files_by_path, path, strlen(path));
    if (!*slot) {
        struct wg_page_file file = {.path = path, .number = (long)sources->files.count};
        *slot = wg_arena_copy(&sources->arena, &file, 1, sizeof file);
        WG_PUSH(&sources->files, *slot);
    }
    return *slot;
}

static struct wg_page_frame *find_frame(struct wg_page_sources *sources, long caller,
                                        const struct wg_source_frame *place)
{
    struct wg_page_file *file = find_file(sources, place->file);
    const char *function = place->function ? place->function : "";
    uint64_t key[] = {(uint64_t)caller, (uint64_t)file->number, place->line,
                      wg_hash(0, function, strlen(function))};
    void **slot = wg_map_slot(&sources->frames_by_content, key, sizeof key);
    if (!*slot) {
        WG_PUSH(&file->lines, place->line);
        struct wg_page_frame frame = {(long)sources->frames.count, caller, file, place->line,
                                      place->function};
        *slot = wg_arena_copy(&sources->arena, &frame, 1, sizeof frame);
        WG_PUSH(&sources->frames, *slot);
    }
    return *slot;
}

/* The strings are long, but the same few come again and again, at the same addresses. */
static long recall_frame(struct wg_page_sources *sources, long caller,
                         const struct wg_source_frame *place)
{
    uintptr_t key[] = {(uintptr_t)caller, (uintptr_t)place->file, place->line,
                       (uintptr_t)place->function};
    void **slot = wg_map_slot(&sources->frames_by_address, key, sizeof key);
    if (!*slot)
        *slot = find_frame(sources, caller, place);
    return ((const struct wg_page_frame *)*slot)->number;
}

long wg_page_sources_add(struct wg_page_sources *sources, struct wg_source_stack stack)
{
    long frame = WG_NO_FRAME;
    for (size_t i = stack.count; i-- > 0;)
        if (stack.frames[i].file && stack.frames[i].line)
            frame = recall_frame(sources, frame, &stack.frames[i]);
    return frame;
}

long wg_page_sources_find(struct wg_page_sources *sources, const char *path)
{
    for (; sources->resolved_count < sources->files.count; sources->resolved_count++) {
        struct wg_page_file *file = sources->files.items[sources->resolved_count];
        char real[PATH_MAX];
        void **slot = realpath(file->path, real)
                          ? wg_map_slot(&sources->files_by_path, real, strlen(real))
                          : NULL;
        if (slot && !*slot)
            *slot = file;
    }
    const struct wg_page_file *file = wg_map_get(&sources->files_by_path, path, strlen(path));
    return file ? file->number : -1;
}

long wg_page_sources_add_line(struct wg_page_sources *sources, const char *path, uint32_t line)
{
    long known = wg_page_sources_find(sources, path);
    struct wg_source_frame place = {.file = known < 0 ? path : sources->files.items[known]->path,
                                    .line = line};
    return find_frame(sources, WG_NO_FRAME, &place)->file->number;
}

static int compare_lines(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Takes a line off the bytes, and gives it without the space at its end. */
static struct wg_view take_line(struct wg_bytes *rest)
{
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    size_t taken = end ? (size_t)(end - rest->data) + 1 : rest->size;
    struct wg_view line = {(const char *)rest->data, WG_MIN(taken, LONGEST_LINE)};
    *rest = (struct wg_bytes){rest->data + taken, rest->size - taken};
    while (line.length && isspace((unsigned char)line.data[line.length - 1]))
        line.length--;
    return line;
}

/* Adds pairs of a number and a text. False if the file lacks a line that is used. */
static bool add_excerpts(const struct wg_page_file *file, struct wg_bytes rest, json_t *lines)
{
    uint64_t number = 1;
    for (size_t i = 0; i < file->lines.count; i++) {
        uint64_t used = file->lines.items[i];
        for (; rest.size && number <= used + CONTEXT; number++) {
            struct wg_view line = take_line(&rest);
            if (number + CONTEXT >= used)
                json_array_append_new(lines,
                                      json_pack("[Io]", (json_int_t)number, wg_page_string(line)));
        }
    }
    return number > file->lines.items[file->lines.count - 1];
}

static void add_file(struct wg_page_file *file, struct wg_answer *answer, json_t *files)
{
    json_t *object = wg_json_add_object(files);
    wg_json_set(object, "path", wg_page_string(wg_view_of(file->path)));
    qsort(file->lines.items, file->lines.count, sizeof *file->lines.items, compare_lines);

    struct wg_text text = {0};
    enum wg_source_age age = wg_source_age(file->path);
    bool is_here = age == WG_SOURCE_CHANGED || wg_file_read_source(file->path, &text);
    bool has_lines = add_excerpts(file, (struct wg_bytes){(const uint8_t *)text.data, text.length},
                                  wg_json_add_array(object, "lines"));
    if (!has_lines)
        wg_json_set_text(object, "fault", is_here ? "changed since the build" : "not found");
    else if (age == WG_SOURCE_NEWER)
        wg_json_set_text(object, "fault", "newer than the build");
    wg_layout_note_source(answer, file->path, has_lines);
    wg_text_clear(&text);
}

void wg_page_sources_write(struct wg_page_sources *sources, struct wg_answer *answer,
                           json_t *kernel)
{
    json_t *files = wg_json_add_array(kernel, "files");
    for (size_t i = 0; i < sources->files.count; i++)
        add_file(sources->files.items[i], answer, files);

    json_t *frames = wg_json_add_array(kernel, "frames");
    for (size_t i = 0; i < sources->frames.count; i++) {
        const struct wg_page_frame *frame = sources->frames.items[i];
        const char *name =
            frame->function ? wg_glossary_name(sources->glossary, wg_view_of(frame->function)) : "";
        json_array_append_new(
            frames, json_pack("[IIIo]", (json_int_t)frame->caller, (json_int_t)frame->file->number,
                              (json_int_t)frame->line, wg_page_string(wg_view_of(name))));
    }
}

void wg_page_sources_clear(struct wg_page_sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++)
        free(sources->files.items[i]->lines.items);
    free(sources->files.items);
    free(sources->frames.items);
    wg_map_clear(&sources->frames_by_content);
    wg_map_clear(&sources->frames_by_address);
    wg_map_clear(&sources->files_by_path);
    wg_arena_clear(&sources->arena);
}
