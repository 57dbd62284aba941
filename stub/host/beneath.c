#include "stub/host/beneath.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/path.h"

enum {
    AS_FOLDER = O_RDONLY | O_DIRECTORY | O_CLOEXEC
};

static void shorten_way(struct beneath *beneath, size_t length)
{
    while (beneath->way_length > length)
        file_close_variable(&beneath->way[--beneath->way_length]);
}

void beneath_close(struct beneath *beneath)
{
    shorten_way(beneath, 0);
    free(beneath->folder);
    beneath->folder = NULL;
}

static void extend_way(struct beneath *beneath, int fd)
{
    beneath->fd = fd;
    if (fd < 0)
        return;
    shorten_way(beneath, BENEATH_OPEN_FOLDERS - 1);
    beneath->way[beneath->way_length++] = fd;
}

/* Closes the folders that do not lead to `folder`. Returns the length of the part of it that stays open. */
static size_t back_up(struct beneath *beneath, const char *folder)
{
    size_t usable = beneath->folder ? MIN_OF(beneath->way_length, BENEATH_OPEN_FOLDERS - 1) : 0;
    size_t shared = 1, reached = 0;
    for (size_t i = 0; shared < usable && folder[i] && folder[i] == beneath->folder[i]; i++) {
        if (folder[i] == '/' && i && folder[i - 1] != '/') {
            shared++;
            reached = i + 1;
        }
    }
    shorten_way(beneath, shared);
    if (beneath->way_length)
        beneath->fd = beneath->way[beneath->way_length - 1];
    else
        extend_way(beneath, open(beneath->root, AS_FOLDER));
    return reached;
}

/* The descriptor of the folder that holds `path`, or -1. */
static int parent_of(struct beneath *beneath, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    if (beneath->folder && strlen(beneath->folder) == length && memcmp(beneath->folder, path, length) == 0)
        return beneath->fd;
    char *folder = memory_required(strndup(path, length));
    AUTO_FREE char *names = memory_required(strdup(folder + back_up(beneath, folder)));
    free(beneath->folder);
    beneath->folder = folder;
    char *rest = NULL;
    for (char *name = strtok_r(names, "/", &rest); name && beneath->fd >= 0;
         name = strtok_r(NULL, "/", &rest))
        extend_way(beneath, openat(beneath->fd, name, AS_FOLDER | O_NOFOLLOW));
    return beneath->fd;
}

bool beneath_stat(struct beneath *beneath, const char *path, struct stat *status)
{
    int parent = parent_of(beneath, path);
    return parent >= 0 && fstatat(parent, path_name(path), status, AT_SYMLINK_NOFOLLOW) == 0;
}

static uint8_t type_of(mode_t mode)
{
    return S_ISREG(mode)   ? ENTRY_FILE
           : S_ISDIR(mode) ? ENTRY_FOLDER
           : S_ISLNK(mode) ? ENTRY_SYMLINK
                           : CONTENT_OTHER;
}

static int open_file(struct beneath *beneath, const char *path)
{
    return openat(parent_of(beneath, path), path_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

struct content beneath_content(struct beneath *beneath, const char *path, const struct stat *status)
{
    struct content content = {.type = type_of(status->st_mode)};
    if (content.type == ENTRY_SYMLINK) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(parent_of(beneath, path), path_name(path), target, sizeof target);
        if (length > 0)
            content.digest = digest_of(target, (size_t)length);
    } else if (content.type == ENTRY_FILE) {
        AUTO_ERROR struct error ignored = {0};
        AUTO_CLOSE int fd = open_file(beneath, path);
        struct digest digest;
        if (fd >= 0 && digest_of_range(fd, path, 0, (uint64_t)status->st_size, &digest, &ignored))
            content.digest = digest;
    }
    return content;
}

bool beneath_holds(struct beneath *beneath, const char *path, const struct stat *status,
                   const struct content *content)
{
    if (type_of(status->st_mode) != content->type)
        return false;
    struct content found = beneath_content(beneath, path, status);
    return content_equal(&found, content);
}

bool beneath_starts_blank(struct beneath *beneath, const char *path)
{
    static const char zeros[512];
    char start[sizeof zeros] = {0};
    AUTO_CLOSE int fd = open_file(beneath, path);
    return fd >= 0 && read(fd, start, sizeof start) >= 0 && memcmp(start, zeros, sizeof zeros) == 0;
}

static int remove_in_read_only(int parent, const char *name, int flags)
{
    struct stat folder;
    if (fstat(parent, &folder) != 0 || fchmod(parent, folder.st_mode | S_IWUSR) != 0)
        return EACCES;
    int cause = unlinkat(parent, name, flags) == 0 ? 0 : errno;
    return fchmod(parent, folder.st_mode) == 0 ? cause : errno;
}

bool beneath_try_remove(struct beneath *beneath, const char *path, const struct stat *status)
{
    return unlinkat(parent_of(beneath, path), path_name(path), S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) ==
           0;
}

bool beneath_remove(struct beneath *beneath, const char *path, struct error *err)
{
    struct stat status;
    if (!beneath_stat(beneath, path, &status))
        return true;
    int flags = S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0;
    int cause = beneath_try_remove(beneath, path, &status) ? 0 : errno;
    if (cause == EACCES)
        cause = remove_in_read_only(beneath->fd, path_name(path), flags);
    if (!cause || (flags && (cause == ENOTEMPTY || cause == EEXIST || cause == EBUSY)))
        return true;
    errno = cause;
    return fail_errno(err, "cannot remove %s/%s", beneath->root, path);
}

bool beneath_set_folder_mode(struct beneath *beneath, const char *path, mode_t mode, struct error *err)
{
    struct stat status;
    if (!beneath_stat(beneath, path, &status) || !S_ISDIR(status.st_mode) || (status.st_mode & 0777) == mode)
        return true;
    return fchmodat(beneath->fd, path_name(path), (status.st_mode & 07000) | mode, 0) == 0 ||
           fail_errno(err, "cannot set the mode of %s/%s", beneath->root, path);
}

struct content content_of_entry(const struct artifact *artifact, const struct entry *entry)
{
    entry = artifact_content_of(artifact, entry);
    struct content content = {.type = entry->type};
    if (entry->type == ENTRY_FILE)
        content.digest = entry->digest;
    else if (entry->type == ENTRY_SYMLINK)
        content.digest = digest_of(entry->link, strlen(entry->link));
    return content;
}

bool content_equal(const struct content *a, const struct content *b)
{
    return a->type == b->type && digest_equal(&a->digest, &b->digest);
}
