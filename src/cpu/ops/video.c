/* The video instructions, and the packing of small integers. */
#include "cpu/ops/rule.h"

enum {
    SMALL = U8 | S8 | U16 | S16,
    ADDS = WG_ACCUMULATE,
};

/* clang-format off */
static const struct wg_rule rules[] = {
    /*    opcode     types  sources needs            allows */
    RULE( VADD,      U32,           ADDS,            0,    .scalar = wg_video_add),
    RULE( VSHL,      U32,           ADDS | WG_CLAMP, 0,    .scalar = wg_video_shl),
    RULE( VSHL,      U32,           ADDS | WG_WRAP,  0,    .scalar = wg_video_shl),
    RULE( VSHR,      U32,           ADDS | WG_CLAMP, 0,    .scalar = wg_video_shr),
    RULE( VSHR,      U32,           ADDS | WG_WRAP,  0,    .scalar = wg_video_shr),
    RULE( VABSDIFF2, U32,           0,               ADDS, .scalar = wg_video_absdiff2),
    RULE( VABSDIFF4, U32,           0,               ADDS, .scalar = wg_video_absdiff4),
    RULE2(CVT_PACK,  SMALL, S32,    WG_SAT,          0,    .scalar = wg_convert_pack),
};
/* clang-format on */

WG_SELECTOR(video)
{
    return WG_FOLLOW(rules, form, op);
}
