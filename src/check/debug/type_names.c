#include "check/debug/type_names.h"

#include "check/debug/naming.h"

struct entry {
    const char *name; /* with its scopes */
    const struct wg_die *die;
    const struct entry *next; /* of those whose names end alike */
};

enum fit {
    NO_FIT,
    BY_LAST_PART, /* nvcc does not give the scopes of a struct */
    WITHOUT_OUTER_SCOPES,
    IN_FULL,
};

static struct wg_arena arena;
static struct wg_map indices; /* by DWARF, each of entries by the last part of their names */

static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static void add_entry(struct wg_map *index, const char *name, const struct wg_die *die)
{
    void **slot = wg_map_slot(index, last_part(name), strlen(last_part(name)));
    *slot = wg_arena_copy(&arena, &(struct entry){name, die, *slot}, 1, sizeof(struct entry));
}

static void add_entries(struct wg_map *index, const struct wg_die *die)
{
    const char *name = wg_name_in_source(&arena, die->name);
    add_entry(index, name, die);
    /* That of a plain enum lies in the scope around it, but can be named through it too. */
    if (die->tag == WG_DIE_ENUMERATOR && die->parent && die->parent->name)
        add_entry(index,
                  wg_arena_printf(&arena, "%s::%s", wg_name_in_source(&arena, die->parent->name),
                                  last_part(name)),
                  die);
}

static const struct wg_map *index_of(const struct wg_dwarf *dwarf)
{
    void **slot = wg_map_slot(&indices, &dwarf, sizeof(const struct wg_dwarf *));
    if (!*slot) {
        size_t count;
        const struct wg_die *const *dies = wg_dwarf_named_entries(dwarf, &count);
        *slot = wg_arena_alloc(&arena, 1, sizeof(struct wg_map));
        for (size_t i = 0; i < count; i++)
            add_entries(*slot, dies[i]);
    }
    return *slot;
}

static enum fit fit_of(const struct entry *entry, const char *name)
{
    const char *full = entry->name;
    size_t length = strlen(full), wanted = strlen(name);
    if (wanted > length || strcmp(full + length - wanted, name) != 0)
        return entry->die->tag != WG_DIE_ENUMERATOR && full == last_part(full) ? BY_LAST_PART
                                                                               : NO_FIT;
    if (wanted == length)
        return IN_FULL;
    return full[length - wanted - 1] == ':' ? WITHOUT_OUTER_SCOPES : NO_FIT;
}

enum wg_status wg_type_names_find(const struct wg_dwarf *dwarf, const char *name,
                                  struct wg_error *err, const struct wg_die **out)
{
    const struct entry *best = NULL, *rival = NULL;
    enum fit best_fit = NO_FIT;
    name += strspn(name, ":");
    for (const struct entry *entry =
             wg_map_get(index_of(dwarf), last_part(name), strlen(last_part(name)));
         entry; entry = entry->next) {
        enum fit fit = fit_of(entry, name);
        if (fit > best_fit) {
            best = entry;
            best_fit = fit;
            rival = NULL;
        } else if (best && fit == best_fit && entry->die->constant != best->die->constant) {
            rival = entry;
        }
    }
    *out = best && !rival ? best->die : NULL;
    return rival ? wg_fail(err, WG_USAGE, "%s may be %s or %s", name, rival->name, best->name)
                 : WG_OK;
}
