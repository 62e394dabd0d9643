/* loader MODE LIBRARY...: loads each library in turn, calls its `work`, and unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    int flags = RTLD_NOW;
    if (!strcmp(argv[1], "global"))
        flags = RTLD_LAZY | RTLD_GLOBAL;
    if (!strcmp(argv[1], "deepbind"))
        flags |= RTLD_DEEPBIND;
    /* The C library's own, because AddressSanitizer's will not do RTLD_DEEPBIND. */
    void *(*load)(const char *, int) = dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlopen");

    for (int i = 2; i < argc; i++) {
        void *library = load(argv[i], flags);
        if (!library) {
            puts(dlerror());
            continue;
        }
        int (*work)(const char *) = dlsym(library, "work");
        if (work("") != 0)
            return 1;
        dlclose(library);
    }
    return 0;
}
