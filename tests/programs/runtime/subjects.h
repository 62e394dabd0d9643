// The main function of a program whose output record.sh takes from a GPU.
#pragma once

#include <stdio.h>
#include <string.h>

struct Subject {
    const char *name;
    void (*run)();
};

// Runs the subject of that name. With no name, it lists them.
template <size_t COUNT> static void run_subject(const Subject (&subjects)[COUNT], const char *name)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const Subject &subject : subjects)
        if (!name)
            puts(subject.name);
        else if (!strcmp(name, subject.name))
            subject.run();
}
