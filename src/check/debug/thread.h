/* One thread of a block that is not moving: where it is, and what it can see. */
#pragma once

#include "check/debug/symbols.h"
#include "cpu/block.h"

struct wg_thread {
    struct wg_warp *warp;
    unsigned lane;
};

enum wg_thread_state {
    WG_THREAD_ACTIVE, /* on the path that ran last */
    WG_THREAD_NEW,
    WG_THREAD_READY,
    WG_THREAD_AT_JOIN,
    WG_THREAD_AT_COLLECTIVE,
    WG_THREAD_AT_BARRIER,
    WG_THREAD_EXITED,
};

/* A frame as the source has it, so an inlined call has its own. */
struct wg_view_frame {
    struct wg_thread thread;
    struct wg_frame *frame, *innermost;
    const struct wg_symbols *symbols;
    uint32_t instruction;
    const struct wg_ptx_position *position; /* NULL without line information */
    const struct wg_die *scope;             /* the innermost; NULL without -G */
    bool is_blank; /* every number in memory reads as 0, for when only types matter */
};

typedef WG_ARRAY(struct wg_view_frame) wg_view_frames;

struct wg_thread_spot {
    enum wg_thread_state state;
    struct wg_frame *frame; /* with `op`, NULL once it has exited */
    const struct wg_op *op;
};

struct wg_thread_spot wg_thread_spot(struct wg_thread thread);
const char *wg_thread_state_text(enum wg_thread_state state);

static inline uint32_t wg_thread_index(struct wg_thread thread)
{
    return thread.warp->index * WG_LANES + thread.lane;
}

/* Replaces the list with its frames, innermost first. */
void wg_thread_frames(struct wg_thread thread, wg_view_frames *out);

/* The innermost that is not in a library; with none, the outermost. There must be a frame. */
const struct wg_view_frame *wg_users_frame(const wg_view_frames *frames);

/* Whether it waits for its turn in front of an instruction, which it has yet to begin. */
bool wg_thread_is_between_instructions(struct wg_thread thread);

/* Of the running warp: see wg_symbols_is_prologue. */
bool wg_warp_is_in_prologue(const struct wg_warp *warp);

/* The symbol of the function whose source the frame is in. */
const char *wg_view_frame_symbol(const struct wg_view_frame *view);

/* The thread's part of a PTX register, by its index; NULL if it holds nothing. */
const uint8_t *wg_view_register(const struct wg_view_frame *view, uint32_t index);

/* Of an address that is either generic already, or counted from the base of that window. */
static inline uint64_t wg_generic_address(uint64_t address, uint64_t window)
{
    return address < wg_window_base(WG_WINDOW_SHARED) ? window + address : address;
}

/* The bytes at a generic address; NULL unless the thread could read them all. */
const uint8_t *wg_view_memory(const struct wg_view_frame *view, uint64_t address, uint64_t size);

/* The generic address of a byte of a variable; 0 if it has none. */
uint64_t wg_view_address(const struct wg_view_frame *view, const struct wg_ptx_variable *variable,
                         uint64_t offset);

/* Where the frame holds a local variable or a parameter; NULL if it does not. */
const struct wg_extent *wg_view_extent(const struct wg_view_frame *view,
                                       const struct wg_ptx_variable *variable);
