#include "core/os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/path.h"

bool folder_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, struct error *err)
{
    if (folder_exists(path))
        return true;
    AUTO_FREE char *parent = path_folder(path);
    if (!text_equal(parent, path) && !folder_make(parent, err))
        return false;
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && folder_exists(path)))
        return true;
    return fail_errno(err, "cannot make the folder %s", path);
}

#define AUTO_FOLDER __attribute__((cleanup(close_folder)))

static void close_folder(DIR **folder)
{
    if (*folder)
        closedir(*folder);
}

/* Leaves the folder open, since the kernel finds a name in it much faster than a whole path. */
static bool open_and_list(struct arena *arena, const char *path, DIR **folder, strings *names,
                          struct error *err)
{
    *folder = opendir(path);
    if (!*folder)
        return fail_errno(err, "cannot read the folder %s", path);
    AUTO_TEXT struct text all = {0};
    for (const struct dirent *item; (errno = 0, item = readdir(*folder));)
        if (!text_equal(item->d_name, ".") && !text_equal(item->d_name, ".."))
            text_add_bytes(&all, item->d_name, strlen(item->d_name) + 1);
    if (errno)
        return fail_errno(err, "cannot read the folder %s", path);
    *names = (strings){0};
    for (const char *name = arena_copy_bytes(arena, all.data, all.size); *name; name += strlen(name) + 1)
        vector_push(arena, names, name);
    strings_sort(names);
    return true;
}

bool folder_list(struct arena *arena, const char *path, strings *names, struct error *err)
{
    AUTO_FOLDER DIR *folder = NULL;
    return open_and_list(arena, path, &folder, names, err);
}

/* `device` is NULL at the top. */
static bool remove_tree(const char *path, const dev_t *device, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    if (!S_ISDIR(status.st_mode))
        return file_remove(path, err);
    if (device && status.st_dev != *device)
        return fail(err, "cannot remove %s: another file system is mounted there", path);
    if ((status.st_mode & S_IRWXU) != S_IRWXU && chmod(path, S_IRWXU) != 0)
        return fail_errno(err, "cannot remove %s", path);

    AUTO_ARENA struct arena arena = {0};
    strings names = {0};
    if (!folder_list(&arena, path, &names, err))
        return err->os_error == ENOENT;
    FOR_EACH (name, &names) {
        AUTO_FREE char *child = path_join(path, *name);
        if (unlink(child) != 0 && !remove_tree(child, &status.st_dev, err))
            return false;
    }
    return rmdir(path) == 0 || errno == ENOENT || fail_errno(err, "cannot remove %s", path);
}

bool folder_remove_tree(const char *path, struct error *err)
{
    return remove_tree(path, NULL, err);
}

struct walk {
    folder_visitor *visit;
    void *context;
    struct text path; /* of the item at hand */
    size_t root_length;
};

static bool walk_folder(struct walk *walk, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_FOLDER DIR *folder = NULL;
    strings names = {0};
    if (!open_and_list(&arena, walk->path.data, &folder, &names, err))
        return false;
    if (!text_ends_with(walk->path.data, "/"))
        text_add(&walk->path, "/");
    size_t length = walk->path.size;
    walk->root_length = MIN_OF(walk->root_length, length);
    FOR_EACH (name, &names) {
        walk->path.size = length;
        text_add(&walk->path, *name);
        struct walk_item item = {.path = walk->path.data, .relative = walk->path.data + walk->root_length};
        if (fstatat(dirfd(folder), *name, &item.status, AT_SYMLINK_NOFOLLOW) != 0) {
            if (errno == ENOENT)
                continue; /* removed since it was listed */
            return fail_errno(err, "cannot read %s", item.path);
        }
        if (!walk->visit(walk->context, &item, err) ||
            (S_ISDIR(item.status.st_mode) && !item.skip && !walk_folder(walk, err)))
            return false;
    }
    return true;
}

bool folder_walk(const char *root, folder_visitor *visit, void *context, struct error *err)
{
    struct walk walk = {visit, context, {0}, SIZE_MAX};
    text_add(&walk.path, root);
    bool walked = walk_folder(&walk, err);
    text_free(&walk.path);
    return walked;
}

bool folder_read_link(struct arena *arena, const char *path, const char **target, struct error *err)
{
    char buffer[PATH_MAX];
    ssize_t length = readlink(path, buffer, sizeof(buffer));
    if (length < 0)
        return fail_errno(err, "cannot read the link %s", path);
    *target = arena_copy_bytes(arena, buffer, (size_t)length);
    return true;
}
