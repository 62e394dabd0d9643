#include "base/file.h"
#include "sass/compiler/tables.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

struct parser {
    struct wg_sass_file *file;
    struct wg_sass_table *table; /* that rows go to */
    const char *at;              /* in a line that ends in a NUL */
    unsigned line;
    WG_ARRAY(struct wg_sass_condition) others; /* of the row being read */
    WG_ARRAY(struct wg_sass_piece) pieces;
    struct wg_error *err;
};

struct bits {
    struct wg_sass_run runs[WG_SASS_MAX_RUNS];
    unsigned run_count, width;
    wg_sass_bits mask;
};

static const char *const format_names[] = {
    [WG_SASS_R] = "R",       [WG_SASS_UR] = "UR",      [WG_SASS_P] = "P",
    [WG_SASS_UP] = "UP",     [WG_SASS_B] = "B",        [WG_SASS_SB] = "SB",
    [WG_SASS_SR] = "SR",     [WG_SASS_UNSIGNED] = "u", [WG_SASS_SIGNED] = "s",
    [WG_SASS_TARGET] = "pc", [WG_SASS_F16] = "f16",    [WG_SASS_F32] = "f32",
    [WG_SASS_F64] = "f64",
};

#define refuse(parser, ...) wg_sass_fail((parser)->err, (parser)->file, (parser)->line, __VA_ARGS__)

static bool take(struct parser *parser, const char *word)
{
    bool is_there = wg_starts_with(parser->at, word);
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

static enum wg_status expected(struct parser *parser, const char *what)
{
    if (!*parser->at)
        return refuse(parser, "expected %s at the end of the line", what);
    return refuse(parser, "expected %s at '%.20s'", what, parser->at);
}

static enum wg_status read_number(struct parser *parser, uint64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoull(parser->at, &end, wg_starts_with(parser->at, "0x") ? 16 : 10);
    if (!isdigit((unsigned char)*parser->at) || errno)
        return expected(parser, "a number of up to 64 bits");
    parser->at = end;
    return WG_OK;
}

static enum wg_status read_bits(struct parser *parser, struct bits *out)
{
    *out = (struct bits){0};
    do {
        uint64_t start, count = 1;
        WG_TRY(read_number(parser, &start));
        if (take(parser, "+"))
            WG_TRY(read_number(parser, &count));
        if (!count || count > 64 - out->width)
            return refuse(parser, "a field has 1 to 64 bits");
        if (start > WG_SASS_WORD_BITS - count)
            return refuse(parser, "a word has only %d bits", WG_SASS_WORD_BITS);
        wg_sass_bits mask = (wg_sass_bits)wg_sass_ones(count) << start;
        if (out->mask & mask)
            return refuse(parser, "a field names a bit twice");
        out->mask |= mask;
        out->width += count;
        out->runs[out->run_count++] = (struct wg_sass_run){start, count};
    } while (take(parser, ","));
    return WG_OK;
}

static enum wg_status read_number_for(struct parser *parser, const struct bits *bits, uint64_t *out)
{
    WG_TRY(read_number(parser, out));
    if (*out > wg_sass_ones(bits->width))
        return refuse(parser, "the number does not fit in %u bit%s", bits->width,
                      wg_plural(bits->width));
    return WG_OK;
}

static wg_sass_bits scatter(const struct bits *bits, wg_sass_bits number)
{
    wg_sass_bits scattered = 0;
    for (unsigned i = 0; i < bits->run_count; number >>= bits->runs[i++].count)
        scattered |= (number & wg_sass_ones(bits->runs[i].count)) << bits->runs[i].start;
    return scattered;
}

static enum wg_status read_condition(struct parser *parser, struct wg_sass_row *row)
{
    struct bits bits;
    WG_TRY(read_bits(parser, &bits));
    struct wg_sass_condition condition = {.mask = bits.mask, .is_negated = take(parser, "!")};
    if (!take(parser, "="))
        return expected(parser, "= or !=");
    uint64_t number = 0;
    condition.wants_one_bit = take(parser, "pow2");
    if (!condition.wants_one_bit)
        WG_TRY(read_number_for(parser, &bits, &number));
    condition.value = scatter(&bits, number);

    if (condition.wants_one_bit || condition.is_negated) {
        WG_PUSH(&parser->others, condition);
    } else if ((row->value ^ condition.value) & row->mask & condition.mask) {
        return refuse(parser, "the conditions contradict each other");
    } else {
        row->mask |= condition.mask;
        row->value |= condition.value;
    }
    return take(parser, " ") ? WG_OK : expected(parser, "a space and ->");
}

static struct wg_sass_table *table_named(struct parser *parser, struct wg_view name)
{
    struct wg_sass_file *file = parser->file;
    void **slot = wg_map_slot(&file->by_name, name.data, name.length);
    if (!*slot) {
        struct wg_sass_table *table = wg_arena_alloc(&file->arena, 1, sizeof *table);
        table->name = wg_arena_strndup(&file->arena, name.data, name.length);
        table->line = parser->line;
        WG_PUSH(&file->tables, table);
        *slot = table;
    }
    return *slot;
}

static enum wg_status read_name(struct parser *parser, struct wg_sass_table **out)
{
    size_t digits = isalpha((unsigned char)*parser->at) ? strspn(parser->at + 1, "0123456789") : 0;
    if (!digits)
        return expected(parser, "a table's name, a letter and digits,");
    *out = table_named(parser, (struct wg_view){parser->at, 1 + digits});
    parser->at += 1 + digits;
    return WG_OK;
}

static struct wg_sass_field *create_field(struct parser *parser, enum wg_sass_format format,
                                          const struct bits *bits)
{
    size_t size = bits->run_count * sizeof *bits->runs;
    struct wg_sass_field *field = wg_arena_alloc(&parser->file->arena, 1, sizeof *field + size);
    field->factor = 1;
    field->format = format;
    field->width = bits->width;
    field->run_count = bits->run_count;
    memcpy(field->runs, bits->runs, size);
    return field;
}

static enum wg_status read_field(struct parser *parser, struct wg_sass_field **out)
{
    struct wg_view name = {parser->at, strcspn(parser->at, " ")};
    size_t format = 0;
    while (format < WG_COUNT(format_names) && !wg_view_is(name, format_names[format]))
        format++;
    if (format == WG_COUNT(format_names))
        return expected(parser, "a format");
    parser->at += name.length;
    take(parser, " ");

    struct bits bits;
    WG_TRY(read_bits(parser, &bits));
    *out = create_field(parser, format, &bits);
    while (!take(parser, ">")) {
        take(parser, " ");
        if (take(parser, "*"))
            WG_TRY(read_number(parser, &(*out)->factor));
        else if (take(parser, "^"))
            WG_TRY(read_number_for(parser, &bits, &(*out)->invert));
        else
            return expected(parser, "*, ^ or >");
    }
    return WG_OK;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Whether `text` starts with a word that is a number below `limit`, spelt as we would print it. */
static bool is_plain_number(const char *text, int base, uint64_t limit, const char **end,
                            uint64_t *out)
{
    size_t length = strspn(text, base == 16 ? "0123456789abcdef" : "0123456789");
    *end = text + length;
    *out = strtoull(text, NULL, base);
    return length && (length == 1 || *text != '0') && *out < limit && !is_in_word(**end);
}

/* Makes a value of a register, predicate or number that a row spells out, as in c[0x0][RZ]. */
static struct wg_sass_field *take_constant(struct parser *parser)
{
    static const struct {
        const char *prefix;
        enum wg_sass_format format;
        unsigned width;
        char all_ones;
    } kinds[] = {
        {"R", WG_SASS_R, 16, 'Z'},  {"UR", WG_SASS_UR, 16, 'Z'},     {"P", WG_SASS_P, 3, 'T'},
        {"UP", WG_SASS_UP, 3, 'T'}, {"0x", WG_SASS_UNSIGNED, 63, 0}, {"-0x", WG_SASS_SIGNED, 63, 0},
    };
    for (size_t i = 0; i < WG_COUNT(kinds); i++) {
        if (!wg_starts_with(parser->at, kinds[i].prefix))
            continue;
        const char *rest = parser->at + strlen(kinds[i].prefix), *end = rest + 1;
        uint64_t limit = wg_sass_ones(kinds[i].width), number = limit;
        bool is_named = *rest && *rest == kinds[i].all_ones && !is_in_word(*end);
        if (!is_named && !is_plain_number(rest, kinds[i].all_ones ? 10 : 16, limit, &end, &number))
            return NULL;
        bool is_negative = kinds[i].format == WG_SASS_SIGNED;
        if (is_negative && !number)
            return NULL;
        struct bits none = {.width = kinds[i].width + is_negative};
        struct wg_sass_field *field = create_field(parser, kinds[i].format, &none);
        field->invert = is_negative ? -number : number;
        parser->at = end;
        return field;
    }
    return NULL;
}

static enum wg_status read_piece(struct parser *parser, struct wg_sass_piece *out)
{
    *out = (struct wg_sass_piece){.text.data = parser->at};
    for (; *parser->at; parser->at++, out->text.length++) {
        if (take(parser, "$"))
            return read_name(parser, &out->table);
        if (take(parser, "<"))
            return read_field(parser, &out->field);
        if (!isprint((unsigned char)*parser->at))
            return refuse(parser, "a character that cannot be printed");
        if (!is_in_word(parser->at[-1]) && parser->at[-1] != '.')
            out->field = take_constant(parser);
        if (out->field)
            break;
    }
    return WG_OK;
}

static enum wg_status read_row(struct parser *parser)
{
    if (!parser->table)
        return refuse(parser, "a row before the first table");
    struct wg_sass_row row = {.line = parser->line};
    parser->others.count = parser->pieces.count = 0;
    while (!take(parser, "->"))
        WG_TRY(read_condition(parser, &row));
    take(parser, " ");
    do {
        struct wg_sass_piece piece;
        WG_TRY(read_piece(parser, &piece));
        WG_PUSH(&parser->pieces, piece);
    } while (*parser->at);

    struct wg_arena *arena = &parser->file->arena;
    row.other_count = parser->others.count;
    row.others = wg_arena_copy(arena, parser->others.items, row.other_count, sizeof *row.others);
    row.piece_count = parser->pieces.count;
    row.pieces = wg_arena_copy(arena, parser->pieces.items, row.piece_count, sizeof *row.pieces);
    WG_PUSH(&parser->table->rows, row);
    return WG_OK;
}

static enum wg_status read_heading(struct parser *parser)
{
    if (take(parser, "instruction"))
        parser->table = parser->file->tables.items[0];
    else
        WG_TRY(read_name(parser, &parser->table));
    if (parser->table->is_defined)
        return refuse(parser, "line %u has a table %s already", parser->table->line,
                      parser->table->name);
    parser->table->is_defined = true;
    parser->table->line = parser->line;
    return WG_OK;
}

static enum wg_status read_architectures(struct parser *parser)
{
    parser->file->architectures_line = parser->line;
    while (take(parser, " sm_")) {
        uint64_t sm;
        WG_TRY(read_number(parser, &sm));
        if (sm >= WG_SASS_SM_LIMIT)
            return refuse(parser, "architectures end at sm_%d", WG_SASS_SM_LIMIT - 1);
        parser->at += *parser->at == 'a' || *parser->at == 'f';
        WG_PUSH(&parser->file->architectures, (unsigned)sm);
    }
    return WG_OK;
}

static enum wg_status read_line(struct parser *parser)
{
    parser->at += strspn(parser->at, " ");
    if (!*parser->at || *parser->at == '#')
        return WG_OK;
    if (take(parser, "table "))
        WG_TRY(read_heading(parser));
    else if (take(parser, "architectures"))
        WG_TRY(read_architectures(parser));
    else
        WG_TRY(read_row(parser));
    return *parser->at ? expected(parser, "the end of the line") : WG_OK;
}

static enum wg_status read_text(struct parser *parser, char *text)
{
    struct wg_sass_file *file = parser->file;
    table_named(parser, wg_view_of("instruction"));
    for (; text; parser->line++) {
        parser->at = strsep(&text, "\n");
        WG_TRY(read_line(parser));
    }
    if (!file->architectures.count)
        return wg_sass_fail(parser->err, file, 1, "the file names no architectures");
    for (size_t i = 0; i < file->tables.count; i++) {
        const struct wg_sass_table *table = file->tables.items[i];
        if (!table->is_defined)
            return wg_sass_fail(parser->err, file, table->line, "there is no table %s",
                                table->name);
    }
    return WG_OK;
}

enum wg_status wg_sass_file_read(const char *path, struct wg_error *err, struct wg_sass_file *out)
{
    *out = (struct wg_sass_file){.path = path};
    struct wg_bytes bytes;
    enum wg_status status = wg_file_map(path, err, &bytes);
    if (status != WG_OK) {
        wg_error_prefix(err, "%s", path);
        return status;
    }
    char *text = wg_arena_strndup(&out->arena, (const char *)bytes.data, bytes.size);
    wg_file_unmap(bytes);

    struct parser parser = {.file = out, .line = 1, .err = err};
    status = read_text(&parser, text);
    free(parser.others.items);
    free(parser.pieces.items);
    return status;
}

void wg_sass_file_clear(struct wg_sass_file *file)
{
    for (size_t i = 0; i < file->tables.count; i++)
        free(file->tables.items[i]->rows.items);
    free(file->tables.items);
    free(file->architectures.items);
    wg_map_clear(&file->by_name);
    wg_arena_clear(&file->arena);
}
