#include "core/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/path.h"

enum {
    LONGEST_STEM = 236, /* so that ".STEM.old.partial" is still a valid name */
    /* The page cache serves a large write from large runs of free memory. A virtual machine may have returned
     * those to its host, and gets them back at a sixth of the speed, with the file locked. */
    LARGEST_WRITE = 256 << 10
};

void file_close_variable(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

bool file_open(const char *path, int flags, mode_t mode, int *fd, struct error *err)
{
    *fd = open(path, flags | O_CLOEXEC, mode);
    return *fd >= 0 || fail_errno(err, "cannot %s %s", flags & O_CREAT ? "create" : "open", path);
}

bool file_open_regular(const char *path, int *fd, uint64_t *size, struct error *err)
{
    struct stat status;
    /* Without O_NONBLOCK, opening a pipe would wait for ever. */
    if (!file_open(path, O_RDONLY | O_NONBLOCK, 0, fd, err))
        return false;
    if (fstat(*fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        file_close_variable(fd);
        return fail(err, "%s is not a regular file", path);
    }
    *size = (uint64_t)status.st_size;
    return true;
}

bool file_close(int *fd, const char *path, struct error *err)
{
    int result = close(*fd);
    *fd = -1;
    return result == 0 || fail_errno(err, "cannot write %s", path);
}

bool file_read_at(int fd, const char *path, void *bytes, size_t size, uint64_t offset, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0)
            return fail(err, "cannot read %s: it ends sooner than expected", path);
        if (count < 0 && errno != EINTR)
            return fail_errno(err, "cannot read %s", path);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* A negative offset means the descriptor's own position. */
static bool write_fully(int fd, const char *path, const char *bytes, size_t size, off_t offset,
                        struct error *err)
{
    for (size_t done = 0; done < size;) {
        size_t piece = MIN_OF(size - done, LARGEST_WRITE);
        ssize_t count = offset < 0 ? write(fd, bytes + done, piece)
                                   : pwrite(fd, bytes + done, piece, offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            return fail_errno(err, "cannot write %s", path);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool file_write_at(int fd, const char *path, const void *bytes, size_t size, uint64_t offset,
                   struct error *err)
{
    return write_fully(fd, path, bytes, size, (off_t)offset, err);
}

bool file_write(int fd, const char *path, const void *bytes, size_t size, struct error *err)
{
    return write_fully(fd, path, bytes, size, -1, err);
}

bool file_reserve(int fd, const char *path, uint64_t size, struct error *err)
{
    if (size && fallocate(fd, 0, 0, (off_t)size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return fail_errno(err, "cannot write %s (%s)", path, text_of_size(size).text);
    return true;
}

bool file_read_all(const char *path, size_t limit, struct text *content, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    if (!file_open(path, O_RDONLY, 0, &fd, err))
        return false;
    for (size_t total = 0; total <= limit;) {
        char buffer[32 << 10];
        ssize_t count = read(fd, buffer, sizeof(buffer));
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return fail_errno(err, "cannot read %s", path);
        text_add_bytes(content, buffer, (size_t)count);
        if (count == 0)
            return true;
        total += (size_t)count;
    }
    return fail(err, "%s is larger than the limit of %s", path, text_of_limit(limit).text);
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

char *file_real_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        memory_check_errno();
    return real;
}

bool file_remove(const char *path, struct error *err)
{
    return unlink(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove %s", path);
}

bool file_rename(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || fail_errno(err, "cannot rename %s to %s", from, to);
}

/* Leaves output->fd open on a file that this call made and that no other writer can take. */
static bool create_partial(struct output *output, mode_t mode, struct error *err)
{
    for (;;) {
        AUTO_CLOSE int fd = open(output->partial_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        bool fresh = fd >= 0;
        if (!fresh && errno != EEXIST)
            return fail_errno(err, "cannot create %s", output->path);
        if (!fresh)
            fd = open(output->partial_path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fd < 0)
            return fail_errno(err, "cannot take over %s, left by an earlier run", output->partial_path);

        /* Some network file systems have no locks. One writer at a time works there all the same. */
        if (flock(fd, LOCK_EX) != 0 && errno == EINTR)
            continue;
        struct stat opened;
        struct stat named;
        if (fstat(fd, &opened) != 0)
            return fail_errno(err, "cannot create %s", output->path);
        if (lstat(output->partial_path, &named) != 0 || named.st_ino != opened.st_ino)
            continue; /* the writer before us has renamed or removed it */
        if (fresh) {
            output->fd = fd;
            fd = -1;
            return true;
        }
        if (!file_remove(output->partial_path, err))
            return false;
    }
}

static void forget_output(struct output *output)
{
    if (output->path)
        file_close_variable(&output->fd);
    free(output->path);
    free(output->partial_path);
    *output = (struct output){.fd = -1};
}

bool output_open(struct output *output, const char *path, mode_t mode, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(err, "cannot write %s: it exists and is not a regular file", path);
    const char *name = path_name(path);
    output->fd = -1;
    output->path = text_format("%s", path);
    /* A long name loses its start, since a bundle's files differ at their ends, and must not share a lock. */
    const char *stem = name + strlen(name) - MIN_OF(strlen(name), LONGEST_STEM);
    while ((*stem & 0xc0) == 0x80) /* some file systems refuse half a UTF-8 character */
        stem++;
    output->partial_path = text_format("%.*s.%s.partial", (int)(name - path), path, stem);
    if (create_partial(output, mode, err))
        return true;
    forget_output(output);
    return false;
}

static bool flush_folder_of(const char *path, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int fd = open(folder, O_RDONLY | O_CLOEXEC);
    /* Not every file system can flush a folder, and not every writable folder can be opened. */
    return fd < 0 || fsync(fd) == 0 || errno == EINVAL || fail_errno(err, "cannot write %s", folder);
}

bool output_flush(struct output *output, struct error *err)
{
    return fsync(output->fd) == 0 || fail_errno(err, "cannot write %s", output->path);
}

bool output_commit(struct output *output, bool durable, struct error *err)
{
    /* NFS reports a failed write at close. Closing a copy of the descriptor hears that and keeps the lock. */
    int copy = fcntl(output->fd, F_DUPFD_CLOEXEC, 0);
    if (output->fd >= 0 && (copy < 0 || close(copy) != 0))
        return fail_errno(err, "cannot write %s", output->path);
    if ((durable && !output_flush(output, err)) || !file_rename(output->partial_path, output->path, err))
        return false;
    bool flushed = !durable || flush_folder_of(output->path, err);
    forget_output(output);
    return flushed;
}

struct replacement {
    const char *path, *kept_path;
    bool is_new;
};

static bool keep_replaced(struct arena *arena, const struct output *output, struct replacement *replacement,
                          struct error *err)
{
    int stem = (int)(strlen(output->partial_path) - strlen("partial"));
    *replacement = (struct replacement){arena_copy(arena, output->path),
                                        arena_format(arena, "%.*sold.partial", stem, output->partial_path),
                                        !file_exists(output->path)};
    if (!file_remove(replacement->kept_path, err))
        return false;
    return replacement->is_new || link(output->path, replacement->kept_path) == 0 ||
           (errno != ENOSPC && errno != EDQUOT) || fail_errno(err, "cannot replace %s", output->path);
}

bool output_commit_all(struct output *const *outputs, size_t count, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct replacement *replacements = arena_alloc(&arena, count, sizeof(*replacements));
    size_t kept = 0;
    size_t committed = 0;
    while (kept < count && keep_replaced(&arena, outputs[kept], &replacements[kept], err))
        kept++;
    while (kept == count && committed < count && output_commit(outputs[committed], false, err))
        committed++;
    for (size_t i = 0; i < kept; i++) {
        const struct replacement *replacement = &replacements[i];
        bool undone = committed == count || i >= committed ||
                      (replacement->is_new ? unlink(replacement->path)
                                           : rename(replacement->kept_path, replacement->path)) == 0;
        if (undone)
            unlink(replacement->kept_path);
        else
            error_add_hint(err, "%s is the new one already.", replacement->path);
    }
    return committed == count;
}

void output_discard(struct output *output)
{
    if (output->path)
        unlink(output->partial_path);
    forget_output(output);
}

bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err)
{
    AUTO_OUTPUT struct output output = {0};
    return output_open(&output, path, mode, err) && file_write(output.fd, path, bytes, size, err) &&
           output_commit(&output, true, err);
}
