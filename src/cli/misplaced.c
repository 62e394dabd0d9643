/* What people type where the command belongs: another tool's word, an option, or their file. */
#include "cli/command.h"

#include "base/text.h"

#include <sys/stat.h>

static const char *usual_meaning(const char *word)
{
    static const char *const meanings[][2] = {
        {"check", "run"},        {"memcheck", "run"}, {"racecheck", "run"}, {"sanitize", "run"},
        {"ls", "list"},          {"info", "list"},    {"dump", "show"},     {"disasm", "show"},
        {"disassemble", "show"}, {"gdb", "debug"},    {"compare", "diff"},  {"merge", "report"},
        {"search", "grep"},      {"-V", "--version"}, {"-v", "--version"},
    };
    for (size_t i = 0; i < WG_COUNT(meanings); i++)
        if (strcmp(word, meanings[i][0]) == 0)
            return meanings[i][1];
    return NULL;
}

bool wg_explain_misplaced_word(char **words, struct wg_error *err)
{
    const char *word = words[0], *meaning = usual_meaning(word);
    struct stat about;
    if (meaning)
        wg_error_set(err, "unknown command %s (did you mean %s?); see `warpglass --help`", word,
                     meaning);
    else if (*word == '-' && words[1])
        wg_error_set(
            err, "the command comes before its options, such as %s; see `warpglass --help`", word);
    else if (stat(word, &about) == 0 && S_ISREG(about.st_mode))
        wg_error_set(err,
                     "a command comes before %s: run checks a program, and list or show reads it; "
                     "see `warpglass --help`",
                     word);
    else
        return false;
    return true;
}
