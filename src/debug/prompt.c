#include "debug/prompt.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    char *(*read)(const char *prompt);
    int (*remember)(const char *line);
} editor;

/* libedit is loaded only now, since linking it would slow the start of every other command. */
static bool has_editor(void)
{
    static bool has_looked;
    if (!has_looked && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        void *library = dlopen("libedit.so.2", RTLD_NOW);
        library = library ? library : dlopen("libedit.so.0", RTLD_NOW);
        *(void **)&editor.read = library ? dlsym(library, "readline") : NULL;
        *(void **)&editor.remember = library ? dlsym(library, "add_history") : NULL;
        setlocale(LC_CTYPE, "");
    }
    has_looked = true;
    return editor.read && editor.remember;
}

/* A byte at a time, so that what follows is left for the program. */
static bool read_plainly(const char *prompt, struct wg_text *line)
{
    fputs(prompt, stdout);
    fflush(stdout);
    char c;
    ssize_t length;
    while ((length = read(STDIN_FILENO, &c, 1)) == 1 && c != '\n')
        wg_text_append(line, &c, 1);
    return length == 1 || (length == 0 && line->length);
}

bool wg_prompt_read(const char *prompt, struct wg_text *line)
{
    wg_text_clear(line);
    if (!has_editor())
        return read_plainly(prompt, line);
    char *typed = editor.read(prompt);
    if (!typed)
        return false;
    if (*typed)
        editor.remember(typed);
    wg_text_add(line, typed);
    free(typed);
    return true;
}
