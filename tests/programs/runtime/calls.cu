// Prints what calls of the runtime API return. The first argument chooses the subject.
// calls-12.txt and calls-13.txt hold what an H100 printed: see record.sh.
#include "calls_device.h"
#include "calls_memory.h"
#include "calls_work.h"

static const struct {
    const char *name;
    void (*run)();
} SUBJECTS[] = {
    {"error-texts", error_texts},
    {"last-error", last_error},
    {"properties", properties},
    {"devices", devices},
    {"limits", limits},
    {"allocations", allocations},
    {"pointers", pointers},
    {"directions", directions},
    {"copies", copies},
    {"managed-variables", managed_variables},
    {"heap", heap},
    {"boxes", boxes},
    {"launches", launches},
    {"functions", functions},
    {"resources", resources},
    {"streams", streams},
    {"events", events},
    {"waiting", waiting},
    {"threads", threads},
    {"host-functions", host_functions},
    {"forked", forked},
    {"libraries", libraries},
    {"reset", reset},
    {"illegal-address", [] { after_a_fault([](char *) { store<<<1, 1>>>(nullptr, 1); }); }},
    {"misaligned", [] { first_error([](char *p) { store<<<1, 1>>>((int *)(p + 1), 1); }); }},
    {"trap", [] { first_error([](char *) { trap<<<1, 1>>>(); }); }},
    {"assert", [] { first_error([](char *) { fail<<<1, 1>>>(); }); }},
};

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (auto &subject : SUBJECTS)
        if (argc < 2)
            puts(subject.name);
        else if (!strcmp(argv[1], subject.name))
            subject.run();
}
