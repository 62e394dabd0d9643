// Prints what the calls for arrays, textures and surfaces return. The argument chooses the subject.
// calls.txt holds what an H200 printed: see record.sh.
#include "calls_driver.h"
#include "calls_runtime.h"
#include "../runtime/subjects.h"

static const Subject SUBJECTS[] = {
    {"formats", formats},
    {"shapes", shapes},
    {"arrays", arrays},
    {"mipmaps", mipmaps},
    {"copies", copies},
    {"boxes", boxes},
    {"resources", resources},
    {"samplers", samplers},
    {"views", views},
    {"objects", objects},
    {"driver-arrays", driver_arrays},
    {"driver-copies", driver_copies},
    {"driver-objects", driver_objects},
    {"driver-references", driver_references},
    {"driver-unbound", driver_unbound},
};

int main(int, char **argv)
{
    if (argv[1])
        cudaFree(nullptr);
    run_subject(SUBJECTS, argv[1]);
}
