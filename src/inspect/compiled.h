/* What a kernel compiled to: finding its PTX and its machine code, for one and the same GPU. */
#pragma once

#include "inspect/answer.h"
#include "inspect/listing.h"
#include "program/machine_code.h"

struct wg_compiled {
    /* Each is NULL if it is missing or was not needed. If it is missing, its error says why. */
    struct wg_listing *listing;
    struct wg_machine_code *code;
    const struct wg_error *no_listing, *no_code;
    struct wg_glossary *glossary;
};

/* Opens each container once, however many kernels it has. Set `question` and leave the rest zero.
 */
struct wg_finder {
    const struct wg_question *question;
    WG_ARRAY(struct wg_opening *) openings;
    struct wg_map openings_by_key, default_gpus;
};

/* Fails if it finds neither part, or a corrupt one. The parts live as long as the finder. */
enum wg_status wg_finder_find(struct wg_finder *finder, const struct wg_kernel *kernel,
                              struct wg_error *err, struct wg_compiled *out);
void wg_finder_clear(struct wg_finder *finder);

/* The line of the listing's PTX that an instruction came from; 0 if that is not known. */
uint32_t wg_compiled_ptx_line(const struct wg_compiled *compiled, const struct wg_routine *routine,
                              uint64_t address);
