/* The ends of contexts and of the process, before which the last findings must be fetched. */
#pragma once

/* A context is in use, so there will be something to do at the exit. */
void wg_endings_expect(void);

/* Drops all that we know of a context that has gone. Take the lock first. */
void wg_endings_forget(void *handle);
