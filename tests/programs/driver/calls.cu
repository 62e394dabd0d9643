// Prints what calls of the driver API return. The first argument chooses the subject.
// calls.txt holds what an H200 printed, through ../runtime/record.sh.
#include "calls_contexts.h"

#include "calls_code.h"
#include "calls_memory.h"
#include "calls_virtual.h"
#include "calls_edges.h"
#include "../runtime/subjects.h"

static const Subject SUBJECTS[] = {
    {"error-texts", error_texts},
    {"before-init", before_init},
    {"devices", devices},
    {"without-context", without_context},
    {"stacks", stacks},
    {"primary", primary},
    {"ownership", ownership},
    {"mixing", mixing},
    {"lookup", lookup},
    {"modules", modules},
    {"libraries", libraries},
    {"functions", functions},
    {"launches", launches},
    {"allocations", allocations},
    {"pointers", pointers},
    {"copies", copies},
    {"advice", advice},
    {"reservations", reservations},
    {"mappings", mappings},
    {"sharing", sharing},
    {"copy-to-read-only", copy_to_read_only},
    {"settings", settings},
    {"fault", fault},
    {"fault-of-another", fault_of_another},
    {"fault-unmapped", [] { store_with_rights(3, PAGE); }},
    {"fault-closed", [] { store_with_rights(0, 0); }},
    {"fault-read-only", [] { store_with_rights(1, 0); }},
    {"attribute-sizes", attribute_sizes},
    {"across-contexts", across_contexts},
    {"odd-arguments", odd_arguments},
    {"twice-visible", twice_visible},
    {"fault-in-primary", fault_in_primary},
};

int main(int, char **argv)
{
    run_subject(SUBJECTS, argv[1]);
}
