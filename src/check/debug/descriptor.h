/* A descriptor of ours in the program's process, which may close it and reuse its number. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Zero is none. */
struct wg_descriptor {
    bool was_opened;
    int number;
    dev_t device;
    ino_t inode;
};

/* None if the number is not open. */
static inline struct wg_descriptor wg_descriptor_adopt(int number)
{
    struct stat status;
    if (fstat(number, &status) != 0)
        return (struct wg_descriptor){0};
    return (struct wg_descriptor){true, number, status.st_dev, status.st_ino};
}

static inline bool wg_descriptor_is_ours(const struct wg_descriptor *descriptor)
{
    struct stat now;
    return descriptor->was_opened && fstat(descriptor->number, &now) == 0 &&
           now.st_dev == descriptor->device && now.st_ino == descriptor->inode;
}

static inline void wg_descriptor_close(struct wg_descriptor *descriptor)
{
    if (wg_descriptor_is_ours(descriptor))
        close(descriptor->number);
    *descriptor = (struct wg_descriptor){0};
}
