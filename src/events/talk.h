/*
 * The line between the debugger and a process. A message is a 32-bit size and words that each end
 * in a NUL. The process opens a conversation with "attach" or "stop", and then answers requests
 * with "ok" and rows of words, or "error" and why, until one lets it go on. "placed" may come any
 * time.
 *
 *   attach
 *   stop REASON POINT NOTE KERNEL LAUNCH BLOCK THREAD OBJECT
 *   placed POINT FILE LINE
 *
 *   request                        each row of its answer
 *   points (ID PLACE CONDITION)... (none; a watch has no place, and what `locate` gave)
 *   go                             (none; after "attach")
 *   resume HOW FRAME               (none; HOW is gdb's name for it)
 *   focus BLOCK THREAD             (none; either may be "", and a "stop" follows)
 *   ahead                          HAVE-LATER-BLOCKS-RUN
 *   frames                         FUNCTION FILE LINE PTX-LINE HAS-DWARF
 *   variables FRAME GROUP          NAME TYPE VALUE EXPRESSION
 *   evaluate FRAME TEXT LETTER     the same; the expression is "" unless the value has parts
 *   parts FRAME TEXT               the same
 *   returned FRAME FUNCTION        the same; none unless that has just given the frame a value
 *   lanes FRAME TEXT LETTER        LANE THREAD STATE VALUE
 *   examine FRAME TEXT FORMAT      LINE
 *   define FRAME TEXT              DEFINITION (of the type of an expression, or of that name)
 *   locate FRAME TEXT              CONDITION
 *   warps                          WARP THREAD LANES STATE FILE LINE IS-FOCUS
 *   disassemble FRAME              PTX-LINE TEXT FILE LINE IS-CURRENT
 */
#pragma once

#include "base/array.h"
#include "base/text.h"

/* Has the token of the debugger's socket, as an invitation has the launcher's. */
#define WG_DEBUGGER_VARIABLE "WARPGLASS_DEBUG"

/* As the place of a breakpoint. */
#define WG_ANY_KERNEL "any kernel"

/* Where the words are in a stop, and in some rows. */
enum {
    WG_WORD_REASON = 1,
    WG_WORD_POINT,
    WG_WORD_NOTE,
    WG_WORD_KERNEL,
    WG_WORD_LAUNCH,
    WG_WORD_BLOCK,
    WG_WORD_THREAD,
    WG_WORD_OBJECT, /* the file that holds the kernel, or "" */
};

enum {
    WG_WORD_FUNCTION,
    WG_WORD_FILE,
    WG_WORD_LINE,
    WG_WORD_PTX_LINE,
    WG_WORD_HAS_DWARF,
    WG_FRAME_WORDS
};

enum {
    WG_WORD_NAME,
    WG_WORD_TYPE,
    WG_WORD_VALUE,
    WG_WORD_EXPRESSION,
    WG_VALUE_WORDS
};

enum {
    WG_WORD_LANE,
    WG_WORD_LANE_THREAD,
    WG_WORD_LANE_STATE,
    WG_WORD_LANE_VALUE,
    WG_LANE_WORDS
};

/* Zero is the empty message. */
struct wg_talk {
    struct wg_text bytes;
    WG_ARRAY(size_t) starts;
};

void wg_talk_add(struct wg_talk *talk, const char *format, ...) WG_PRINTF(2, 3);

/* Past the last word, these give "" and 0. */
const char *wg_talk_word(const struct wg_talk *talk, size_t index);
uint64_t wg_talk_number(const struct wg_talk *talk, size_t index);

bool wg_talk_is(const struct wg_talk *talk, const char *first_word);

/* Both are false if the other end has gone. Sending leaves the message empty. */
bool wg_talk_send(int socket, struct wg_talk *talk);
bool wg_talk_receive(int socket, struct wg_talk *out);

void wg_talk_clear(struct wg_talk *talk);
