/* Linked into faulty-airpack and faulty-stub, to make one call fail.
 *
 *   FAULT_DISK=N     the Nth call that changes the disk fails with ENOSPC
 *   FAULT_MEMORY=N   the Nth allocation fails, whether the program or a library asks for it
 *   FAULT_MARK=FILE  is created when that happens
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct fault {
    const char *variable;
    int error;
    atomic_long count;
};

static struct fault disk = {"FAULT_DISK", ENOSPC, 0};

static const char *mark;
static _Thread_local bool spared;

/* Runs after the libraries' constructors, whose failures no program can hear of. */
__attribute__((constructor)) static void arm(void)
{
    mark = getenv("FAULT_MARK");
}

static bool strikes(struct fault *fault)
{
    const char *turn = mark && !spared ? getenv(fault->variable) : NULL;
    if (!turn || ++fault->count != strtol(turn, NULL, 10))
        return false;
    close(creat(mark, 0666));
    errno = fault->error;
    return true;
}

/* The linker's --wrap dictates these names. mk/faults.mk reads the list from here. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define WRAP(name, condition, type, failure, parameters, arguments)                                          \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return (condition) && strikes(&disk) ? (failure) : __real_##name arguments;                          \
    }

/* These crash when one of their own allocations fails. The real stub has musl's getpwuid, not this one. */
#define SPARE(name, type, parameters, arguments)                                                             \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        spared = true;                                                                                       \
        type result = __real_##name arguments;                                                               \
        spared = false;                                                                                      \
        return result;                                                                                       \
    }

/* clang-format off */
SPARE(archive_read_new, void *, (void), ())
SPARE(getpwuid, void *, (uid_t user), (user))
WRAP(open, flags & O_CREAT, int, -1, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(mkostemp, true, int, -1, (char *pattern, int flags), (pattern, flags))
WRAP(write, true, ssize_t, -1, (int fd, const void *bytes, size_t size), (fd, bytes, size))
WRAP(pwrite, true, ssize_t, -1, (int fd, const void *bytes, size_t size, off_t at), (fd, bytes, size, at))
WRAP(fallocate, true, int, -1, (int fd, int mode, off_t at, off_t size), (fd, mode, at, size))
WRAP(ftruncate, true, int, -1, (int fd, off_t size), (fd, size))
WRAP(fsync, true, int, -1, (int fd), (fd))
WRAP(fdatasync, true, int, -1, (int fd), (fd))
WRAP(rename, true, int, -1, (const char *from, const char *to), (from, to))
WRAP(link, true, int, -1, (const char *from, const char *to), (from, to))
WRAP(symlink, true, int, -1, (const char *target, const char *path), (target, path))
WRAP(mkdir, true, int, -1, (const char *path, mode_t mode), (path, mode))
WRAP(mkdtemp, true, char *, NULL, (char *pattern), (pattern))
WRAP(chmod, true, int, -1, (const char *path, mode_t mode), (path, mode))
WRAP(fchmod, true, int, -1, (int fd, mode_t mode), (fd, mode))
WRAP(futimens, true, int, -1, (int fd, const struct timespec *times), (fd, times))
WRAP(utimensat, true, int, -1, (int fd, const char *path, const struct timespec *times, int flags), (fd, path, times, flags))
/* clang-format on */

/* A definition in the program serves its shared libraries too. A sanitizer needs that place for itself. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
static struct fault memory = {"FAULT_MEMORY", ENOMEM, 0};

#define REPLACE(name, parameters, arguments)                                                                 \
    void *__libc_##name parameters;                                                                          \
    void *name parameters                                                                                    \
    {                                                                                                        \
        return strikes(&memory) ? NULL : __libc_##name arguments;                                            \
    }

REPLACE(malloc, (size_t size), (size))
REPLACE(calloc, (size_t nmemb, size_t size), (nmemb, size))
REPLACE(realloc, (void *ptr, size_t size), (ptr, size))
#endif
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
