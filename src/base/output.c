#include "base/output.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic int lost_text_cause;

static enum wg_status add_variable(struct wg_view name, struct wg_error *err, struct wg_text *out)
{
    struct wg_text terminated = {0};
    wg_text_append(&terminated, name.data, name.length);
    const char *value = getenv(terminated.data);
    wg_text_clear(&terminated);
    if (!value)
        return wg_fail(err, WG_USAGE, "the variable %.*s in a file name is not set",
                       WG_VIEW_ARGS(name));
    wg_text_add(out, value);
    return WG_OK;
}

enum wg_status wg_output_expand(const char *pattern, long process, struct wg_error *err,
                                struct wg_text *out)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            wg_text_append(out, at, 1);
        } else if (at[1] == '%') {
            wg_text_append(out, ++at, 1);
        } else if (at[1] == 'p') {
            wg_text_printf(out, "%ld", process);
            at++;
        } else if (wg_starts_with(at, "%q{") && strchr(at, '}')) {
            const char *name = at + strlen("%q{");
            at = strchr(name, '}');
            WG_TRY(add_variable((struct wg_view){name, (size_t)(at - name)}, err, out));
        } else {
            return wg_fail(err, WG_USAGE, "%s: a %% must start %%p, %%q{VAR} or %%%%", pattern);
        }
    }
    return WG_OK;
}

static enum wg_status cannot_write(const char *path, int cause, struct wg_error *err)
{
    return wg_fail(err, WG_SYSTEM, "cannot write %s: %s", path, strerror(cause));
}

/* A link stays a link: the file behind it is replaced. The caller frees the path. */
static char *find_target(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : wg_strdup(path);
}

enum wg_status wg_output_probe(const char *path, struct wg_error *err)
{
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (exists && S_ISDIR(about.st_mode))
        return cannot_write(path, EISDIR, err);
    int cause = exists && access(path, W_OK) != 0 ? errno : 0;
    char *target = find_target(path);
    if (!cause && (!exists || S_ISREG(about.st_mode)) && access(dirname(target), W_OK) != 0)
        cause = errno;
    free(target);
    return cause ? cannot_write(path, cause, err) : WG_OK;
}

/* These three give an errno, or 0. */
static int write_all(int descriptor, struct wg_view content)
{
    for (size_t done = 0; done < content.length;) {
        ssize_t written = write(descriptor, content.data + done, content.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* whoever shares the pipe has made it non-blocking */
            poll(&(struct pollfd){descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int write_file(const char *path, int flags, mode_t mode, struct wg_view content)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
    if (descriptor < 0)
        return errno;
    int cause = write_all(descriptor, content);
    return close(descriptor) != 0 && !cause ? errno : cause;
}

/* `earlier` is NULL if there is no file yet. */
static int replace_file(const char *path, const struct stat *earlier, struct wg_view content)
{
    char *target = find_target(path);
    struct wg_text partial = {0};
    wg_text_printf(&partial, "%s.%ld.part", target, (long)getpid());
    /* A signal that ends us waits until no partial file is left. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    mode_t mode = earlier ? earlier->st_mode & 0666 : 0666;
    int cause = write_file(partial.data, O_CREAT | O_TRUNC | O_NOFOLLOW, mode, content);
    if (!cause && earlier)
        chmod(partial.data, mode); /* whatever the umask took off */
    if (!cause && rename(partial.data, target) != 0)
        cause = errno;
    if (cause)
        unlink(partial.data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    wg_text_clear(&partial);
    free(target);
    return cause;
}

enum wg_status wg_output_write(const char *path, struct wg_view content, struct wg_error *err)
{
    struct stat about;
    bool exists = stat(path, &about) == 0;
    int cause = exists && !S_ISREG(about.st_mode)
                    ? write_file(path, 0, 0, content)
                    : replace_file(path, exists ? &about : NULL, content);
    return cause ? cannot_write(path, cause, err) : WG_OK;
}

static bool could_be_put_back(const struct stat *about)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)about->st_size <= limit.rlim_cur;
}

void wg_draft_write(struct wg_draft *draft, const char *path, struct wg_view content)
{
    struct stat about;
    struct wg_error ignored;
    if (stat(path, &about) == 0 && !(S_ISREG(about.st_mode) && could_be_put_back(&about)))
        return;
    if (!draft->is_written)
        wg_file_map(path, &ignored, &draft->earlier);
    draft->is_written |= wg_output_write(path, content, &ignored) == WG_OK;
    if (!draft->is_written)
        wg_draft_clear(draft);
}

void wg_draft_withdraw(struct wg_draft *draft, const char *path)
{
    if (!draft->is_written)
        return;
    struct wg_text earlier = {0};
    wg_text_append(&earlier, draft->earlier.data, draft->earlier.size);
    /* The mapping has kept the earlier file's room on the disk until now. */
    wg_draft_clear(draft);
    struct stat about;
    char *target = find_target(path);
    if (stat(target, &about) == 0 && unlink(target) == 0 && earlier.length)
        replace_file(target, &about, (struct wg_view){earlier.data, earlier.length});
    free(target);
    wg_text_clear(&earlier);
}

void wg_draft_clear(struct wg_draft *draft)
{
    wg_file_unmap(draft->earlier);
    *draft = (struct wg_draft){0};
}

enum wg_status wg_output_send(int descriptor, struct wg_view content, struct wg_error *err)
{
    wg_progress_pause(descriptor);
    int cause = write_all(descriptor, content);
    wg_progress_resume();
    if (!cause)
        return WG_OK;
    lost_text_cause = cause;
    return wg_fail(err, WG_SYSTEM, "%s", strerror(cause));
}

enum wg_status wg_output_confirm(struct wg_error *err)
{
    return lost_text_cause ? cannot_write("the output", lost_text_cause, err) : WG_OK;
}

static void do_nothing(int number)
{
    (void)number;
}

/* Unlike SIG_IGN, a handler does not pass to a program that we start. */
void wg_output_outlive_failures(void)
{
    static const int signals[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < WG_COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
    }
}

bool wg_output_wants_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
