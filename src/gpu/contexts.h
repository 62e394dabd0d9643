/* What we keep in each of the driver's contexts. Take the lock first. */
#pragma once

#include "base/array.h"
#include "gpu/driver.h"
#include "gpu/state.h"

/* Records last as long as the process, so their list can be read without the lock. */
struct wg_gpu_context {
    struct wg_gpu_context *next;
    void *handle; /* NULL once it is destroyed */
    uint64_t id;
    int device;
    bool reaches_host;
    void *stream; /* our own, which waits for no other */

    /* The rest of this is set up when it is first needed. */
    uint64_t state; /* the address of a struct wg_gpu_state */
    struct wg_log *_Atomic log;
    bool has_failed, has_said_so; /* to be set up */
    uint64_t table_version, tables, table_room, table_count;
    struct wg_heap_head heap;
    bool has_deeper_stack;
    size_t linked_count; /* of the process's modules */

    /* Launches up to that number are over. Later ones all went to one stream, or are mixed. */
    uint64_t finished_through;
    void *busy_stream;
    bool is_busy, is_mixed;

    struct wg_causes *causes; /* private to records.c */
    struct wg_timer *timer;   /* private to timing.c */
};

struct wg_gpu_context *wg_contexts(void);

/* The record of the thread's context; NULL if it has none. Unless `makes`, also if it is new. */
struct wg_gpu_context *wg_context_current(bool makes);

/* Gives a current context its state, and brings its table up to date. False if that failed. */
bool wg_context_equip(struct wg_gpu_context *context);
void wg_context_equip_heap(struct wg_gpu_context *context);

/* Checks make a recursion's frames larger. */
void wg_context_deepen_stack(struct wg_gpu_context *context);

/* What a kernel without checks does to the heap would make false alarms in the others. */
void wg_contexts_give_up_heap(void);

/* These wait for the copy, and for nothing else. The context need not be current. */
bool wg_context_write(const struct wg_gpu_context *context, uint64_t to, const void *from,
                      size_t size);
bool wg_context_read(const struct wg_gpu_context *context, void *to, uint64_t from, size_t size);
