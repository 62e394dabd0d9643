/*
 * What a wheel has in place of a link: this executes WG_TARGET, which is relative to its own
 * folder. The command keeps the name that it was called by, which tells it what to stand in for.
 */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_GO_ON = 125
};

int main(int count, char **words)
{
    (void)count;
    char own[PATH_MAX], target[PATH_MAX + sizeof "/" WG_TARGET] = WG_TARGET;
    if (realpath("/proc/self/exe", own)) {
        snprintf(target, sizeof target, "%s/" WG_TARGET, dirname(own));
        execv(target, words);
    }
    fprintf(stderr, "warpglass: cannot start %s: %s\n", target, strerror(errno));
    return EXIT_CANNOT_GO_ON;
}
