/* What the launcher tells every process of a run. */
#pragma once

#include "base/common.h"

enum wg_check {
    WG_CHECK_MEMORY = 1 << 0,
    WG_CHECK_LEAK = 1 << 1,
    WG_CHECK_API = 1 << 2,
    WG_CHECK_INIT = 1 << 3,
    WG_CHECK_RACE = 1 << 4,
    WG_CHECK_SYNC = 1 << 5,
    WG_CHECK_PRINTF = 1 << 6,
};

enum {
    WG_CHECK_COUNT = 7,
    WG_EVERY_CHECK = (1 << WG_CHECK_COUNT) - 1,
    WG_GPU_CHECKS = WG_CHECK_MEMORY | WG_CHECK_LEAK | WG_CHECK_API | WG_CHECK_PRINTF,
};

/* Of the check `1 << bit`, as --check spells it. */
const char *wg_check_name(unsigned bit);

/* What a command asks of a process beside its checks. The first four are for compute-sanitizer. */
enum wg_manner {
    WG_GREETS_AT_START = 1 << 0,  /* so that the launcher knows that CUDA was used */
    WG_ASKS_EACH_LAUNCH = 1 << 1, /* whether to check it, and not only each kernel */
    WG_FAILS_AT_MISTAKE = 1 << 2, /* a bad access ends the kernel, and all later work */
    WG_SPARES_CHILDREN = 1 << 3,  /* only the launcher's own child is checked */
    WG_TIMES_LAUNCHES = 1 << 4,
    WG_COUNTS_INSTRUCTIONS = 1 << 5,
};

struct wg_settings {
    unsigned checks;      /* a set of enum wg_check */
    unsigned threads;     /* 0: all cores */
    unsigned sm;          /* the GPU that the program sees; 0: one that it was built for */
    bool selects_kernels; /* -k was given: ask wg_channel_is_checked */
    unsigned manner;      /* a set of enum wg_manner */
    unsigned seed;        /* one more than that of --seed; 0: the usual schedule */
};
