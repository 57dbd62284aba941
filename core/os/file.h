/* Files. Only calls of Linux 2.6.32 are used. Where a descriptor comes with a path, the path names it in
 * errors. Every descriptor is closed on exec. */
#ifndef CORE_OS_FILE_H
#define CORE_OS_FILE_H

#include <sys/types.h>

#include "core/memory.h"
#include "core/text.h"

/* Declare as `AUTO_CLOSE int fd = -1;`. Close a written file with file_close, which checks. */
#define AUTO_CLOSE __attribute__((cleanup(file_close_variable)))

void file_close_variable(int *fd);

/* `flags` and `mode` are those of open(2). */
MUST_CHECK bool file_open(const char *path, int flags, mode_t mode, int *fd, struct error *err);
/* Opens for reading, and refuses folders, pipes and devices. */
MUST_CHECK bool file_open_regular(const char *path, int *fd, uint64_t *size, struct error *err);
MUST_CHECK bool file_close(int *fd, const char *path, struct error *err); /* sets *fd to -1 */

/* All of `size`, or an error. */
MUST_CHECK bool file_read_at(int fd, const char *path, void *bytes, size_t size, uint64_t offset,
                             struct error *err);
MUST_CHECK bool file_write_at(int fd, const char *path, const void *bytes, size_t size, uint64_t offset,
                              struct error *err);
MUST_CHECK bool file_write(int fd, const char *path, const void *bytes, size_t size, struct error *err);
/* Claims the space at once where the file system can: a full disk shows early, and writing is faster. */
MUST_CHECK bool file_reserve(int fd, const char *path, uint64_t size, struct error *err);

/* Adds the content to `content`; refuses more than `limit` bytes. Works in /proc and on pipes too. */
MUST_CHECK bool file_read_all(const char *path, size_t limit, struct text *content, struct error *err);

bool file_exists(const char *path); /* a dangling link exists */
/* Absolute, with all links followed; the caller frees it. NULL, with errno set, where it leads nowhere. */
char *file_real_path(const char *path);
MUST_CHECK bool file_remove(const char *path, struct error *err); /* a missing file is no error */
MUST_CHECK bool file_rename(const char *from, const char *to, struct error *err);

/* A file that takes its name only on success. It is written as ".NAME.partial" beside its place, under a
 * lock: a second writer waits, and what a killed one left is taken over. Starts as {0}. */
struct output {
    int fd;
    char *path, *partial_path;
};

#define AUTO_OUTPUT __attribute__((cleanup(output_discard)))

MUST_CHECK bool output_open(struct output *output, const char *path, mode_t mode, struct error *err);
MUST_CHECK bool output_flush(struct output *output, struct error *err); /* waits for the disk */
/* With `durable`, the content and the name have reached the disk on return. Without it, the caller may
 * have given up descriptor and lock with file_close. */
MUST_CHECK bool output_commit(struct output *output, bool durable, struct error *err);
/* Commits all in turn or, as far as the file system has hard links to undo it with, none. */
MUST_CHECK bool output_commit_all(struct output *const *outputs, size_t count, struct error *err);
void output_discard(struct output *output); /* does nothing after a commit */

/* An output in one call, durable. */
MUST_CHECK bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode,
                             struct error *err);

#endif
