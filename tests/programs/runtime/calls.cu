// Prints what calls of the runtime API return. The first argument chooses the subject.
// calls-12.txt and calls-13.txt hold what an H100 printed, and from waiting-copies on an H200:
// see record.sh.
#include "calls_device.h"
#include "calls_memory.h"
#include "calls_work.h"
#include "calls_edges.h"
#include "calls_order.h"
#include "subjects.h"

static const Subject SUBJECTS[] = {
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
    {"assert", [] { first_error([](char *) { fail<<<1, 1>>>(0); }); }},
    {"waiting-copies", waiting_copies},
    {"waiting-calls", waiting_calls},
    {"legacy-barriers", legacy_barriers},
    {"blocking-launches", blocking_launches},
    {"in-host-functions", in_host_functions},
    {"visible-devices", visible_devices},
    {"late-limits", late_limits},
    {"registrations", registrations},
    {"store-to-read-only", store_to_read_only},
    {"odd-copies", odd_copies},
    {"odd-launches", odd_launches},
    {"after-a-reset", after_a_reset},
};

int main(int, char **argv)
{
    run_subject(SUBJECTS, argv[1]);
}
