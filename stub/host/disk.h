/* File systems: room, clocks, flushing and locks. */
#ifndef STUB_HOST_DISK_H
#define STUB_HOST_DISK_H

#include <stdint.h>
#include <sys/stat.h>

#include "core/memory.h"

struct room {
    uint64_t bytes, files;
};

/* The file system on which a path lies, or would lie if it were made. */
struct disk {
    const char *folder; /* the path, or the nearest thing above it that exists */
    dev_t device;
    struct room free;
    int write_error; /* why nothing can be made in `folder`; else 0 */
    bool dangles;    /* `folder` is a link to nothing */
};

struct disk disk_of(struct arena *arena, const char *path);
/* Tries it, since old kernels do not report a noexec mount. Leaves nothing in the folder. */
bool disk_runs_programs(const char *folder);
bool disk_can_enter(const char *folder);
void room_add_file(struct room *room, uint64_t size);

/* Times are in nanoseconds, by the clock that stamps files: a file server's may differ from ours. */
uint64_t disk_nanoseconds(struct timespec time);
uint64_t disk_changed_at(const struct stat *status);
/* When the path itself was made. UINT64_MAX where that is not known, as before Linux 4.11. */
uint64_t disk_born_at(const char *path);
/* Touches the folder. No earlier change has a later time. */
MUST_CHECK bool disk_now(const char *folder, uint64_t *time, struct error *err);
/* Waits for the clock to move: every earlier change has an earlier time, and no later one has. */
MUST_CHECK bool disk_next_tick(const char *folder, uint64_t *time, struct error *err);

/* Files and folders. One that is gone is passed over. */
MUST_CHECK bool disk_flush(const strings *paths, struct error *err);
void disk_flush_everything(void);

/* False if another holds it. The lock ends when the last process closes the descriptor. */
bool disk_try_lock(int fd);

#endif
