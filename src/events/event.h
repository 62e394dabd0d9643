/*
 * What a checked process tells the launcher. Locations travel raw: the launcher turns them into
 * files, lines and names, so that what we load into a user's process stays lean.
 */
#pragma once

#include "base/common.h"

enum wg_severity {
    WG_ERROR,
    WG_WARNING,
    WG_NOTE,
    WG_SEVERITY_COUNT
};

/* The kinds from NO_IMAGE on are found in files, by `lint`. */
/*       id              text              severity */
#define WG_KINDS(KIND)                               \
    KIND(OUT_OF_BOUNDS, "out-of-bounds", WG_ERROR)   \
    KIND(MISALIGNED, "misaligned", WG_ERROR)         \
    KIND(USE_AFTER_FREE, "use-after-free", WG_ERROR) \
    KIND(INVALID_FREE, "invalid-free", WG_ERROR)     \
    KIND(UNINITIALIZED, "uninitialized", WG_ERROR)   \
    KIND(RACE, "race", WG_ERROR)                     \
    KIND(BARRIER, "barrier", WG_ERROR)               \
    KIND(HANG, "hang", WG_ERROR)                     \
    KIND(ASSERT, "assert", WG_ERROR)                 \
    KIND(API_ERROR, "api-error", WG_ERROR)           \
    KIND(PRINTF_FORMAT, "printf-format", WG_ERROR)   \
    KIND(HOST_ACCESS, "host-access", WG_ERROR)       \
    KIND(LEAK, "leak", WG_WARNING)                   \
    KIND(NO_IMAGE, "no-image", WG_ERROR)             \
    KIND(PTX_TOO_NEW, "ptx-too-new", WG_ERROR)       \
    KIND(JIT_ONLY, "jit-only", WG_NOTE)              \
    KIND(NO_EFFECT, "no-effect", WG_WARNING)         \
    KIND(LOOP_REMOVED, "loop-removed", WG_WARNING)   \
    KIND(LOCAL_MEMORY, "local-memory", WG_WARNING)   \
    KIND(SPILL, "spill", WG_WARNING)

enum wg_kind {
#define KIND(id, text, severity) WG_KIND_##id,
    WG_KINDS(KIND)
#undef KIND
    WG_KIND_COUNT
};

const char *wg_kind_name(enum wg_kind kind);
enum wg_severity wg_kind_severity(enum wg_kind kind);
bool wg_kind_is_lint(enum wg_kind kind);

/* "error", "warning" or "note". */
const char *wg_severity_name(enum wg_severity severity);

struct wg_place {
    const char *object; /* the path of a host executable or library; NULL on the device */
    /* On the host, an ELF address inside the calling or faulting instruction; else a PTX line. */
    uint64_t position;
    /* Only a frame of Python has one. Then `object` is its source file, and `position` a line. */
    const char *function;
};

/* A call stack, innermost first, without our own frames. */
struct wg_trace {
    uint32_t module; /* whose PTX the lines count; 0 on the host */
    size_t count;
    const struct wg_place *places;
};

/* Sent before the first event that mentions the module. */
struct wg_module_event {
    uint32_t id;               /* from 1, in each process */
    const char *object;        /* the file that held it, or "" */
    struct wg_bytes container; /* as it was loaded: a fatbin, a cubin or PTX */
    unsigned sm;               /* of the GPU that it was loaded for */
};

/* Another place that a finding is about, such as the other access of a race. */
struct wg_other_event {
    const char *text;   /* leads up to the place: "races with a write by thread (1,0,0)" */
    const char *kernel; /* mangled, or "" on the host */
    const struct wg_trace *trace, *launched; /* the latter only if the launch is another */
};

enum {
    WG_MOST_OTHERS = 4
};

/* What a message and its detail are made from, for those who word a finding in another way. */
struct wg_facts {
    enum wg_subject {
        WG_ABOUT_OTHER, /* there is only the message */
        WG_ABOUT_READ,
        WG_ABOUT_WRITE,
        WG_ABOUT_ATOMIC,
        WG_ABOUT_CALL,
        WG_ABOUT_DOUBLE_FREE,
        WG_ABOUT_SPLIT_BARRIER,
        WG_ABOUT_OMITTED_CALLER, /* by a warp mask */
        WG_ABOUT_ASSERT,
        WG_ABOUT_TRAP,
    } subject, rival; /* the latter is the other access of a race */
    enum wg_residence {
        WG_RESIDES_GLOBAL,
        WG_RESIDES_HEAP,
        WG_RESIDES_SHARED,
        WG_RESIDES_LOCAL,
        WG_RESIDES_CONSTANT,
    } residence;
    uint64_t address, size;               /* of the access; for a leak, the first and the total */
    uint64_t object_address, object_size; /* of what the access is near; or zeros */
    /* For a call: "cudaFree", "cudaErrorInvalidValue", "invalid argument", 1. Else NULL or "". */
    const char *call, *error, *error_text;
    uint32_t error_code;
};

/*
 * A finding is sent when it first occurs, so that a crash loses nothing, and again under the same
 * id at the end of each launch that met it. A later event replaces an earlier one.
 */
struct wg_finding_event {
    uint32_t id;     /* from 1, in each process */
    bool is_settled; /* the launch is over, or it is a host finding: it can be printed */
    enum wg_kind kind;
    const char *message; /* "write of 4 bytes out of bounds" */
    /* A sentence more, or "": "2800 bytes past the end of 800 bytes". */
    const char *detail;
    const char *variable; /* the mangled name of the variable that `detail` ends by naming, or "" */
    uint64_t count;       /* of threads, added up over launches; on the host, of occurrences */

    /* The kernel that it is in or about, by its mangled name; else "" and 0. */
    const char *kernel;
    uint32_t module;
    /* The first launch that met it (from 1) and the lowest thread there; launch 0 on the host. */
    uint64_t launch;
    uint32_t thread[3], block[3];

    const struct wg_trace *trace;
    const struct wg_trace *allocated, *freed, *launched; /* each may be NULL */
    struct wg_other_event others[WG_MOST_OTHERS];
    size_t other_count;
    const char *advice; /* what would mend it, or "" */
    struct wg_facts facts;
};

/* Warpglass cannot go on: the run ends with status 125, whatever the program does next. */
struct wg_stop_event {
    const char *message; /* one line: what we lack, and the flag that mends it if there is one */
    const char *kernel;  /* as in a finding */
    uint32_t module;
    const struct wg_trace *trace; /* may be NULL */
};

struct wg_unchecked_event {
    uint32_t module;
    const char *kernel, *what; /* one of the two is "" */
    const char *reason;
};

/* How far a running kernel has come. */
struct wg_progress_event {
    uint32_t module;
    const char *kernel; /* mangled */
    uint64_t launch, finished_blocks, blocks;
};

/* A launch that a GPU has finished. */
struct wg_launch_time {
    uint32_t module;
    const char *kernel; /* mangled; "" for a graph */
    uint32_t grid[3], block[3];
    uint32_t registers, shared; /* the latter is static and dynamic, in bytes */
    uint32_t kernel_count;      /* of a graph */
    uint32_t device;
    uint64_t stream;
    uint64_t start, duration; /* in nanoseconds; the start is by CLOCK_MONOTONIC */
};

struct wg_timings_event {
    const struct wg_launch_time *items;
    size_t count;
};
