/* lookup LIBRARY NAME [call]: finds a function that takes a pointer to an int, and calls it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    int (*function)(int *) = library ? dlsym(library, argv[2]) : NULL;
    puts(function ? "found" : dlerror());
    if (function && argc > 3) {
        int value = 0, status = function(&value);
        printf("%d %d\n", status, value);
    }
    return 0;
}
