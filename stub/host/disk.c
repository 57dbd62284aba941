#include "stub/host/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/path.h"
#include "stub/host/process.h"

struct disk disk_of(struct arena *arena, const char *path)
{
    struct disk disk = {.folder = path, .free = {UINT64_MAX, UINT64_MAX}};
    struct stat status = {0};
    while (stat(disk.folder, &status) != 0 && lstat(disk.folder, &status) != 0) {
        AUTO_FREE char *above = path_folder(disk.folder);
        if (text_equal(above, disk.folder))
            break;
        disk.folder = arena_copy(arena, above);
    }
    disk.device = status.st_dev;
    disk.dangles = S_ISLNK(status.st_mode);
    disk.write_error = !S_ISDIR(status.st_mode) ? ENOTDIR : access(disk.folder, W_OK | X_OK) == 0 ? 0 : errno;

    /* A file system that keeps no count gives a total of 0. */
    struct statvfs counts;
    if (statvfs(disk.folder, &counts) != 0)
        return disk;
    if (counts.f_blocks)
        disk.free.bytes = (uint64_t)counts.f_bavail * counts.f_frsize;
    if (counts.f_files)
        disk.free.files = counts.f_favail;
    return disk;
}

bool disk_runs_programs(const char *folder)
{
    AUTO_FREE char *path = path_join(folder, ".airpack.XXXXXX");
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return false;
    /* An empty file needs no room, and the kernel judges the right to run it before its content. */
    bool runs = fchmod(fd, 0700) == 0 && access(path, X_OK) == 0;
    return unlink(path) == 0 && runs;
}

bool disk_can_enter(const char *folder)
{
    return access(folder, R_OK | X_OK) == 0;
}

void room_add_file(struct room *room, uint64_t size)
{
    room->bytes += (size + 4095) / 4096 * 4096;
    room->files++;
}

uint64_t disk_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t disk_changed_at(const struct stat *status)
{
    return disk_nanoseconds(status->st_ctim);
}

uint64_t disk_born_at(const char *path)
{
    /* The kernel's struct statx, which musl's headers lack. */
    enum {
        BIRTH_TIME = 0x800
    };
    struct {
        uint32_t known, before[19];
        int64_t seconds;
        uint32_t nanoseconds, after[41];
    } found = {0};
    _Static_assert(sizeof found == 256, "the size of struct statx");
    bool known = syscall(SYS_statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, BIRTH_TIME, &found) == 0 &&
                 (found.known & BIRTH_TIME) && found.seconds > 0;
    return known ? disk_nanoseconds((struct timespec){found.seconds, found.nanoseconds}) : UINT64_MAX;
}

bool disk_now(const char *folder, uint64_t *time, struct error *err)
{
    struct stat status;
    if (utimensat(AT_FDCWD, folder, NULL, 0) != 0 || stat(folder, &status) != 0)
        return fail_errno(err, "cannot touch %s", folder);
    *time = disk_changed_at(&status);
    return true;
}

bool disk_next_tick(const char *folder, uint64_t *time, struct error *err)
{
    uint64_t before;
    if (!disk_now(folder, &before, err))
        return false;
    /* FAT, the coarsest, counts in two seconds. */
    for (int tries = 0; tries < 5000; tries++, process_sleep(0.0005)) {
        if (!disk_now(folder, time, err))
            return false;
        if (*time != before)
            break;
    }
    return true;
}

bool disk_flush(const strings *paths, struct error *err)
{
    /* Starting all writes first lets one commit of the file system's journal serve them all. */
    for (int wait = 0; wait <= 1; wait++) {
        FOR_EACH (path, paths) {
            AUTO_CLOSE int fd = open(*path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
            if (fd < 0 && errno != ENOENT) {
                disk_flush_everything();
                return true;
            }
            if (fd >= 0 && !wait)
                sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
            else if (fd >= 0 && fsync(fd) != 0 && errno != EINVAL)
                return fail_errno(err, "cannot write %s to the disk", *path);
        }
    }
    return true;
}

void disk_flush_everything(void)
{
    sync();
}

bool disk_try_lock(int fd)
{
    /* Some cluster file systems have no locks, and must still be usable. */
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}
