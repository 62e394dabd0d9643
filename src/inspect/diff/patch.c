#include "inspect/diff/patch.h"

#include "inspect/diff/alignment.h"
#include "inspect/diff/pairing.h"
#include "program/names.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    CONTEXT = 3 /* lines around a change */
};

/* A __constant__ variable that lies elsewhere in its bank now. */
struct move {
    int64_t from, to, size;
};

struct edit {
    char sign;
    const struct wg_line *line;
};

struct patcher {
    struct wg_transcript *old, *new;
    struct wg_arena *arena;
    WG_ARRAY(struct move) moves;
    WG_ARRAY(struct edit) edits; /* of the current passage */
    struct wg_patch patch;
    const struct wg_hunk **tail;
};

/* Moved variables. */

/* Takes "0x10" or "+0x10". An offset of zero is not printed. */
static int64_t take_number(const char **text)
{
    if (!wg_starts_with(*text + (**text == '+'), "0x"))
        return 0;
    char *end;
    int64_t number = strtoll(*text, &end, 16);
    *text = end;
    return number;
}

/* Whether two keys differ only in a number that follows a variable to its new place. */
static bool follows_move(const struct patcher *self, const char *old, const char *new)
{
    size_t same = 0;
    while (old[same] && old[same] == new[same])
        same++;
    if (old[same] != '+' && new[same] != '+')
        while (same && isalnum((unsigned char)old[same - 1]))
            same--;
    old += same;
    new += same;
    int64_t before = take_number(&old), after = take_number(&new);
    for (size_t i = 0; i < self->moves.count && strcmp(old, new) == 0; i++) {
        struct move move = self->moves.items[i];
        if (before >= move.from && before - move.from <= move.size &&
            after - move.to == before - move.from)
            return true;
    }
    return false;
}

static void forgive_moves(const struct patcher *self, struct wg_passage *old,
                          struct wg_passage *new)
{
    if (!self->moves.count || old->kind == WG_PASSAGE_VARIABLE ||
        old->lines.count != new->lines.count)
        return;
    for (size_t i = 0; i < old->lines.count; i++)
        if (follows_move(self, old->lines.items[i].key, new->lines.items[i].key))
            old->lines.items[i].key = new->lines.items[i].key;
}

/* Matching lines. */

static uint32_t *number_keys(const struct wg_passage *passage, struct wg_map *numbers,
                             struct wg_arena *scratch)
{
    uint32_t *items = wg_arena_alloc(scratch, passage->lines.count, sizeof *items);
    for (size_t i = 0; i < passage->lines.count; i++) {
        const char *key = passage->lines.items[i].key;
        void **first = wg_map_slot(numbers, key, strlen(key));
        items[i] = *first ? *(const uint32_t *)*first : (uint32_t)numbers->count;
        if (!*first)
            *first = &items[i];
    }
    return items;
}

/* Each old name stands for one new name, and the reverse. The first meeting decides. */
struct renaming {
    struct wg_map forward, backward;
};

static bool bind(struct renaming *renaming, const struct wg_view *old, const struct wg_view *new)
{
    const struct wg_view *known = wg_map_get(&renaming->forward, old->data, old->length);
    if (known)
        return known->length == new->length && !memcmp(known->data, new->data, new->length);
    void **taken = wg_map_slot(&renaming->backward, new->data, new->length);
    if (*taken)
        return false;
    *taken = (void *)old;
    *wg_map_slot(&renaming->forward, old->data, old->length) = (void *)new;
    return true;
}

/* Labels go first, so that a branch with another target is what shows, not the target. */
static void unmatch_other_names(const struct wg_passage *old, const struct wg_passage *new,
                                size_t *matches)
{
    struct renaming renaming = {0};
    for (int labels = 1; labels >= 0; labels--) {
        for (size_t i = 0; i < old->lines.count; i++) {
            const struct wg_line *line = &old->lines.items[i];
            if (matches[i] >= new->lines.count || line->is_label != labels)
                continue;
            const struct wg_line *twin = &new->lines.items[matches[i]];
            bool agrees = line->name_count == twin->name_count;
            for (size_t j = 0; j < line->name_count && agrees; j++)
                agrees = bind(&renaming, &line->names[j], &twin->names[j]);
            if (!agrees)
                matches[i] = WG_UNMATCHED;
        }
    }
    wg_map_clear(&renaming.forward);
    wg_map_clear(&renaming.backward);
}

static void add_edit(struct patcher *self, char sign, const struct wg_line *line)
{
    WG_PUSH(&self->edits, (struct edit){sign, line});
    self->patch.removed += sign == '-';
    self->patch.added += sign == '+';
}

static void find_edits(struct patcher *self, const struct wg_passage *old,
                       const struct wg_passage *new)
{
    struct wg_map numbers = {0};
    struct wg_arena scratch = {0};
    struct wg_sequence before = {number_keys(old, &numbers, &scratch), old->lines.count};
    struct wg_sequence after = {number_keys(new, &numbers, &scratch), new->lines.count};
    size_t *matches = wg_arena_alloc(&scratch, before.count, sizeof *matches);
    wg_align(before, after, matches);
    unmatch_other_names(old, new, matches);

    self->edits.count = 0;
    size_t next = 0;
    for (size_t i = 0; i < before.count; i++) {
        if (matches[i] == WG_UNMATCHED)
            add_edit(self, '-', &old->lines.items[i]);
        else
            for (; next <= matches[i]; next++)
                add_edit(self, next < matches[i] ? '+' : ' ', &new->lines.items[next]);
    }
    for (; next < after.count; next++)
        add_edit(self, '+', &new->lines.items[next]);
    wg_map_clear(&numbers);
    wg_arena_clear(&scratch);
}

/* Hunks. */

static struct wg_source_stack copy_places(struct wg_arena *arena, struct wg_source_stack stack)
{
    struct wg_source_frame *frames = wg_arena_alloc(arena, stack.count, sizeof *frames);
    size_t count = 0;
    for (size_t i = 0; i < stack.count; i++)
        if (stack.frames[i].file && stack.frames[i].line)
            frames[count++] = (struct wg_source_frame){wg_arena_strdup(arena, stack.frames[i].file),
                                                       .line = stack.frames[i].line};
    return (struct wg_source_stack){frames, count};
}

static void add_hunk(struct patcher *self, struct wg_hunk like, size_t start, size_t end)
{
    struct wg_patch_line *lines = wg_arena_alloc(self->arena, end - start, sizeof *lines);
    for (size_t i = 0; i < end - start; i++) {
        struct edit edit = self->edits.items[start + i];
        lines[i] = (struct wg_patch_line){edit.sign, wg_arena_strdup(self->arena, edit.line->text),
                                          .offset = edit.line->offset};
        if (edit.sign != ' ')
            lines[i].stack = copy_places(self->arena, edit.line->stack);
    }
    like.lines = lines;
    like.count = end - start;
    struct wg_hunk *hunk = wg_arena_copy(self->arena, &like, 1, sizeof like);
    *self->tail = hunk;
    self->tail = &hunk->next;
}

static void add_hunks(struct patcher *self, const struct wg_passage *passage, bool is_doubtful)
{
    struct wg_hunk like = {.kind = passage->kind, .is_doubtful = is_doubtful};
    size_t count = self->edits.count, start = 0, end = 0;
    for (size_t i = 0; i < count; i++) {
        if (self->edits.items[i].sign == ' ')
            continue;
        if (!like.name)
            like.name = wg_name_brief(self->arena, passage->symbol);
        size_t from = i - WG_MIN(i, CONTEXT);
        if (end && from > end)
            add_hunk(self, like, start, end);
        if (!end || from > end)
            start = from;
        end = WG_MIN(i + 1 + CONTEXT, count);
    }
    if (end)
        add_hunk(self, like, start, end);
}

/* Passages. */

/* Either may be NULL. */
static void compare(struct patcher *self, struct wg_passage *old, struct wg_passage *new)
{
    struct wg_passage nothing = {.is_doubtful = true};
    old = old ? old : &nothing;
    new = new ? new : &nothing;
    size_t size = WG_MAX(old->initial.size, new->initial.size);
    if (old->initial.size != new->initial.size ||
        (size && memcmp(old->initial.data, new->initial.data, size) != 0)) {
        wg_transcript_add_bytes(self->old, old, size);
        wg_transcript_add_bytes(self->new, new, size);
    }
    forgive_moves(self, old, new);
    find_edits(self, old, new);
    if (self->arena)
        add_hunks(self, new->symbol ? new : old, old->is_doubtful && new->is_doubtful);
}

/* Of all but the kernel. */
static struct wg_candidates list_candidates(struct wg_transcript *transcript)
{
    size_t count = transcript->passages.count - 1;
    struct wg_candidate *items = wg_arena_alloc(&transcript->arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i].symbol = transcript->passages.items[i + 1]->symbol;
    return (struct wg_candidates){items, count};
}

static struct wg_passage *passage_of(const struct wg_transcript *transcript,
                                     struct wg_candidates all, const struct wg_candidate *one)
{
    return one ? transcript->passages.items[1 + (one - all.items)] : NULL;
}

static bool has_doubtful_single(const struct wg_transcript *transcript, struct wg_candidates all)
{
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].partner && passage_of(transcript, all, &all.items[i])->is_doubtful)
            return true;
    return false;
}

struct wg_patch wg_patch_make(struct wg_transcript *old, struct wg_transcript *new,
                              struct wg_arena *arena)
{
    struct patcher self = {.old = old, .new = new, .arena = arena, .tail = &self.patch.hunks};
    struct wg_candidates olds = list_candidates(old), news = list_candidates(new);
    wg_pair(olds, news);
    for (const struct wg_candidate *it = news.items; it < news.items + news.count; it++) {
        const struct wg_passage *from = passage_of(old, olds, it->partner);
        const struct wg_passage *to = passage_of(new, news, it);
        if (from && from->is_addressed && to->is_addressed && from->address != to->address)
            WG_PUSH(&self.moves, (struct move){(int64_t)from->address, (int64_t)to->address,
                                               (int64_t)from->size});
    }

    /* A variable that only came or went is another kernel's, unless it took the place of one. */
    bool is_replaced = has_doubtful_single(old, olds) && has_doubtful_single(new, news);
    compare(&self, old->passages.items[0], new->passages.items[0]);
    for (const struct wg_candidate *it = olds.items; it < olds.items + olds.count; it++)
        if (!it->partner && (is_replaced || !passage_of(old, olds, it)->is_doubtful))
            compare(&self, passage_of(old, olds, it), NULL);
    for (const struct wg_candidate *it = news.items; it < news.items + news.count; it++)
        if (it->partner || is_replaced || !passage_of(new, news, it)->is_doubtful)
            compare(&self, passage_of(old, olds, it->partner), passage_of(new, news, it));
    free(self.moves.items);
    free(self.edits.items);
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): `tail` is no part of the patch */
    return self.patch;
}
