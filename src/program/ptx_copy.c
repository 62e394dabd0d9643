#include "program/ptx_copy.h"

#include <ctype.h>
#include <string.h>

static struct wg_view take_line(struct wg_view *text, char terminator)
{
    const char *end = memchr(text->data, terminator, text->length);
    struct wg_view line = {text->data, end ? (size_t)(end - text->data) : text->length};
    size_t taken = line.length + (end != NULL);
    *text = (struct wg_view){text->data + taken, text->length - taken};
    return line;
}

/* The next character of a line that is no space; 0 at its end, or where a comment may start. */
static int take_character(struct wg_view *line)
{
    while (line->length--) {
        unsigned char next = (unsigned char)*line->data++;
        if (!isspace(next))
            return next == '/' ? 0 : next;
    }
    return 0;
}

static bool lines_agree(struct wg_view a, struct wg_view b)
{
    for (;;) {
        int first = take_character(&a), second = take_character(&b);
        if (!first || first != second)
            return !first || !second;
    }
}

bool wg_ptx_copy_agrees(struct wg_view copy, struct wg_view ptx)
{
    while (copy.length && ptx.length)
        if (!lines_agree(take_line(&copy, '\0'), take_line(&ptx, '\n')))
            return false;
    return true;
}
