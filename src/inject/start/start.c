#include "inject/start/start.h"

#include "events/channel.h"

#include <dlfcn.h>
#include <errno.h>

#define EXPORTED __attribute__((visibility("default")))
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

static _Noreturn void stop(const struct wg_error *why)
{
    wg_channel_stop(&(struct wg_stop_event){.message = why->message, .kernel = ""});
}

void wg_start_inject(const struct wg_resolver *resolver)
{
    struct wg_error why;
    if (wg_inject_new_objects(resolver, &why) != WG_OK)
        stop(&why);
}

/* The start-up code of every executable and library calls this, just before its constructors. */
EXPORTED void __gmon_start__(void);

UNSANITIZED static void before_constructors(void)
{
    /* We come before a sanitizer's constructor too. */
#ifdef __SANITIZE_ADDRESS__
    extern void __asan_init(void);
    __asan_init();
#elif defined(__SANITIZE_THREAD__)
    extern void __tsan_init(void);
    __tsan_init();
#endif
    int saved_errno = errno;
    wg_before_constructors();
    errno = saved_errno;
}

__attribute__((alias("before_constructors"))) void __gmon_start__(void);

/*
 * A program built with -pg has a __gmon_start__ of its own, which hides ours. Its only work is to
 * call this once, so from here on we can have it.
 */
EXPORTED void __monstartup(unsigned long low, unsigned long high);

UNSANITIZED void __monstartup(unsigned long low, unsigned long high)
{
    before_constructors();
    void (*start_profile)(unsigned long, unsigned long) = dlsym(RTLD_NEXT, "__monstartup");
    start_profile(low, high);

    void *hook = dlsym(RTLD_DEFAULT, "__gmon_start__");
    static struct wg_error why;
    if (hook != before_constructors && wg_inject_redirect(hook, before_constructors, &why) != WG_OK)
        stop(&why);
}
