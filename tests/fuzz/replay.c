/*
 * fuzz_replay TARGET MUTATIONS FILE...: gives each file to a target, and then so many mutations of
 * them, the same on every run. It needs no instrumented build, and so has no guidance by coverage.
 */
#include "../unit/random.h"
#include "fuzz.h"

#include "base/alloc.h"
#include "base/file.h"

#include <unistd.h>

typedef void target_function(struct wg_bytes input);

static const struct {
    const char *name;
    target_function *function;
} targets[] = {
#define FUZZ_TARGET(name) {#name, fuzz_##name},
#include "targets.def"
};

/* Where the input that is being tried lies, for whoever has to look into a failure. */
static FILE *last_input;

static void try(target_function *target, const void *data, size_t size)
{
    rewind(last_input);
    REQUIRE(fwrite(data, 1, size, last_input) == size && fflush(last_input) == 0);
    REQUIRE(ftruncate(fileno(last_input), (off_t)size) == 0);
    /* With no room to spare, so that ASan sees any read past the end. */
    uint8_t *copy = memcpy(wg_alloc(size, 1), data, size);
    target((struct wg_bytes){copy, size});
    free(copy);
}

/* Replaces up to `removed` bytes at `at`. */
static void splice(struct wg_text *text, size_t at, size_t removed, struct wg_bytes added)
{
    size_t rest = WG_MIN(at + removed, text->length);
    struct wg_text result = {0};
    wg_text_append(&result, text->data, at);
    wg_text_append(&result, added.data, added.size);
    wg_text_append(&result, text->data + rest, text->length - rest);
    wg_text_clear(text);
    *text = result;
}

/* Most changes keep the length, since a binary file is refused early once its offsets are off. */
static void mutate(struct wg_text *text, struct wg_bytes donor, uint64_t *seed)
{
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    size_t at = next_random(seed) % (text->length + 1), from = next_random(seed) % donor.size;
    size_t length = 1 + next_random(seed) % WG_MIN(donor.size - from, 16);
    struct wg_bytes piece = {donor.data + from, length};
    uint8_t byte = (uint8_t)next_random(seed);
    switch (next_random(seed) % 6) {
    case 0:
        splice(text, at, 0, piece);
        break;
    case 1:
        splice(text, at, length, (struct wg_bytes){piece.data, 0});
        break;
    case 2:
        splice(text, at, length, piece);
        break;
    case 3:
        splice(text, at, 1, (struct wg_bytes){&edges[byte % sizeof edges], 1});
        break;
    default:
        splice(text, at, 1, (struct wg_bytes){byte % 2 ? &byte : piece.data, 1});
    }
}

static void try_mutations(target_function *target, const struct wg_bytes *files, size_t file_count,
                          unsigned long count)
{
    for (uint64_t seed = 1, round = 0; round < count; round++) {
        struct wg_bytes file = files[round % file_count];
        struct wg_text text = {0};
        wg_text_append(&text, file.data, file.size);
        for (uint64_t changes = 1 + next_random(&seed) % 3; changes > 0; changes--)
            mutate(&text, files[next_random(&seed) % file_count], &seed);
        try(target, text.data, text.length);
        wg_text_clear(&text);
    }
}

int main(int count, char **words)
{
    target_function *target = NULL;
    for (size_t i = 0; count > 3 && i < WG_COUNT(targets); i++)
        if (strcmp(targets[i].name, words[1]) == 0)
            target = targets[i].function;
    if (!target) {
        fputs("usage: fuzz_replay TARGET MUTATIONS FILE...\n", stderr);
        return 2;
    }
    char path[64];
    snprintf(path, sizeof path, "last-%s-input", words[1]);
    last_input = fopen(path, "w");
    REQUIRE(last_input);

    size_t file_count = (size_t)count - 3;
    struct wg_bytes *files = wg_alloc(file_count, sizeof *files);
    for (size_t i = 0; i < file_count; i++) {
        struct wg_error err;
        REQUIRE(wg_file_map(words[3 + i], &err, &files[i]) == WG_OK && files[i].size);
        try(target, files[i].data, files[i].size);
    }
    try_mutations(target, files, file_count, strtoul(words[2], NULL, 10));
    free(files);
    fclose(last_input);
    return remove(path);
}
