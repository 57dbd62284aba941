#include "bundler/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"

/* Beside the shelves: an empty file for each entry, dated at its last use; and each run's scratch folder. */
#define USED "used"
#define SCRATCH "scratch"
#define RUN_PREFIX "airpack-run-"
#define LOCK_SUFFIX ".lock"

enum {
    SECONDS_A_DAY = 24 * 60 * 60,
    COPY_SIZE = 1 << 20
};

const char *store_shelf_name(enum store_shelf shelf)
{
    static const char *const names[STORE_SHELF_COUNT] = {"files", "packed", "memos", "partial"};
    return names[shelf];
}

static const char *below_root(const struct store *store, const char *name)
{
    return arena_format(store->arena, "%s/%s", store->root, name);
}

const char *store_path(const struct store *store, enum store_shelf shelf, const struct digest *key)
{
    return arena_format(store->arena, "%s/%s/%s", store->root, store_shelf_name(shelf), digest_hex(key).text);
}

const char *store_scratch_path(const struct store *store, const char *purpose)
{
    static atomic_uint serial;
    return arena_format(store->arena, "%s/%u-%s", store->scratch, atomic_fetch_add(&serial, 1), purpose);
}

static char *mark_path(const char *entry)
{
    AUTO_FREE char *shelf = path_folder(entry);
    return text_format("%s/../" USED "/%s", shelf, path_name(entry));
}

/* A mark that cannot be made costs at most an early pruning, so it fails no build. */
void store_mark_used(const char *path)
{
    AUTO_FREE char *mark = mark_path(path);
    if (utimensat(AT_FDCWD, mark, NULL, 0) != 0 && errno == ENOENT)
        (void)mknod(mark, S_IFREG | 0666, 0);
}

bool store_claim(const char *path, int *fd, struct error *err)
{
    for (*fd = -1;;) {
        AUTO_CLOSE int opened = -1;
        if (!file_open(path, O_RDWR | O_CREAT, 0666, &opened, err))
            return false;
        if (flock(opened, LOCK_EX | LOCK_NB) != 0)
            return errno == EWOULDBLOCK || fail_errno(err, "cannot lock %s", path);
        struct stat held, named;
        if (fstat(opened, &held) != 0)
            return fail_errno(err, "cannot examine %s", path);
        /* The last holder may have moved the file away between our open and our lock. */
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino) {
            *fd = opened;
            opened = -1;
            return true;
        }
    }
}

static const char *scratch_lock(const struct store *store, const char *folder)
{
    return arena_format(store->arena, "%s" LOCK_SUFFIX, folder);
}

/* What cannot be removed now keeps its lock file, and so a later run tries again. */
static void remove_scratch(const struct store *store, const char *folder)
{
    AUTO_ERROR struct error ignored = {0};
    if (folder_remove_tree(folder, &ignored))
        (void)unlink(scratch_lock(store, folder));
}

static bool sweep_scratch(const struct store *store, struct error *err)
{
    strings names = {0};
    if (!folder_list(store->arena, below_root(store, SCRATCH), &names, err))
        return false;
    FOR_EACH (name, &names) {
        if (!text_starts_with(*name, RUN_PREFIX) || !text_ends_with(*name, LOCK_SUFFIX))
            continue;
        const char *folder = arena_format(store->arena, "%s/" SCRATCH "/%.*s", store->root,
                                          (int)(strlen(*name) - strlen(LOCK_SUFFIX)), *name);
        AUTO_ERROR struct error another_users = {0};
        AUTO_CLOSE int fd = -1;
        if (store_claim(scratch_lock(store, folder), &fd, &another_users) && fd >= 0)
            remove_scratch(store, folder);
    }
    return true;
}

/* The process id is not enough of a name: containers that share a store repeat it. */
static bool make_scratch(struct store *store, struct error *err)
{
    for (unsigned attempt = 0;; attempt++) {
        const char *folder =
            arena_format(store->arena, "%s/" SCRATCH "/" RUN_PREFIX "%d-%u", store->root, getpid(), attempt);
        if (!store_claim(scratch_lock(store, folder), &store->scratch_fd, err))
            return false;
        if (store->scratch_fd >= 0) {
            store->scratch = folder;
            /* Other programs leave URLs with their logins there. */
            return folder_remove_tree(folder, err) &&
                   (mkdir(folder, 0700) == 0 || fail_errno(err, "cannot make the folder %s", folder));
        }
    }
}

static const char *default_root(struct arena *arena)
{
    const char *own = getenv("AIRPACK_CACHE"), *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own)
        return own;
    if (caches && *caches == '/')
        return arena_format(arena, "%s/airpack", caches);
    return home && *home ? arena_format(arena, "%s/.cache/airpack", home) : NULL;
}

static bool open_at(struct store *store, const char *root, struct error *err)
{
    if (!folder_make(root, err))
        return false;
    AUTO_FREE char *absolute = file_real_path(root);
    if (!absolute)
        return fail_errno(err, "cannot find %s", root);
    store->root = arena_copy(store->arena, absolute);

    const char *lock = below_root(store, "lock");
    if (!file_open(lock, O_RDWR | O_CREAT, 0666, &store->lock_fd, err))
        return false;
    if (flock(store->lock_fd, LOCK_SH) != 0)
        return fail_errno(err, "cannot lock %s", lock);
    for (enum store_shelf shelf = 0; shelf < STORE_SHELF_COUNT; shelf++)
        if (!folder_make(below_root(store, store_shelf_name(shelf)), err))
            return false;
    return folder_make(below_root(store, USED), err) && folder_make(below_root(store, SCRATCH), err) &&
           sweep_scratch(store, err) && make_scratch(store, err);
}

bool store_open(struct store *store, struct arena *arena, const char *root, struct error *err)
{
    *store = (struct store){.arena = arena, .lock_fd = -1, .scratch_fd = -1};
    if (!root)
        root = default_root(arena);
    if (root && open_at(store, root, err))
        return true;
    if (!root)
        error_set(err, STATUS_ERROR, "HOME is not set");
    store_close(store);
    error_add_context(err, "cannot open the store");
    return fail_hint(err, "Name a folder that you can write to, with --cache DIR or AIRPACK_CACHE.");
}

void store_close(struct store *store)
{
    if (!store->arena)
        return;
    if (store->scratch)
        remove_scratch(store, store->scratch);
    file_close_variable(&store->scratch_fd);
    file_close_variable(&store->lock_fd);
    *store = (struct store){0};
}

/* Only what bears a digest as its name is ours: --cache may name a folder that holds other things too. */
static bool list_entries(const struct store *store, const char *folder, strings *paths, struct error *err)
{
    strings names = {0};
    if (!folder_list(store->arena, below_root(store, folder), &names, err))
        return false;
    FOR_EACH (name, &names)
        if (strspn(*name + (**name == '.'), "0123456789abcdef") == 2 * (size_t)DIGEST_SIZE)
            vector_push(store->arena, paths,
                        arena_format(store->arena, "%s/%s/%s", store->root, folder, *name));
    return true;
}

static void count_entry(struct store_tally *tally, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0) {
        tally->count++;
        tally->bytes += (uint64_t)status.st_size;
    }
}

bool store_measure(const struct store *store, enum store_shelf shelf, struct store_tally *tally,
                   struct error *err)
{
    strings paths = {0};
    if (!list_entries(store, store_shelf_name(shelf), &paths, err))
        return false;
    FOR_EACH (path, &paths)
        count_entry(tally, *path);
    return true;
}

static bool changed_within(const char *path, unsigned days)
{
    struct stat status;
    return days > 0 && lstat(path, &status) == 0 &&
           status.st_mtime > time(NULL) - (time_t)days * SECONDS_A_DAY;
}

static bool prune_folder(const struct store *store, const char *folder, unsigned days,
                         struct store_tally *removed, struct error *err)
{
    strings paths = {0};
    if (!list_entries(store, folder, &paths, err))
        return false;
    FOR_EACH (path, &paths) {
        AUTO_FREE char *mark = mark_path(*path);
        if (changed_within(*path, days) || changed_within(mark, days))
            continue;
        count_entry(removed, *path);
        if (!folder_remove_tree(*path, err))
            return false;
    }
    return true;
}

bool store_prune(struct store *store, unsigned days, struct store_tally *removed, struct error *err)
{
    if (flock(store->lock_fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return fail_errno(err, "cannot lock %s", store->root);
        error_set(err, STATUS_ERROR, "another airpack is using the store %s", store->root);
        return fail_hint(err, "Nothing was removed. Prune when it has finished.");
    }
    for (enum store_shelf shelf = 0; shelf < STORE_SHELF_COUNT; shelf++)
        if (!prune_folder(store, store_shelf_name(shelf), days, removed, err))
            return false;
    struct store_tally marks = {0};
    return prune_folder(store, USED, days, &marks, err);
}

bool store_add_file(const struct store *store, const char *path, struct digest *sha256, struct error *err)
{
    const char *copy = store_scratch_path(store, "added");
    AUTO_CLOSE int from = -1;
    AUTO_CLOSE int to = -1;
    uint64_t size;
    if (!file_open_regular(path, &from, &size, err) ||
        !file_open(copy, O_WRONLY | O_CREAT | O_EXCL, 0666, &to, err))
        return false;

    AUTO_FREE char *buffer = memory_alloc(COPY_SIZE, 1);
    struct hasher hasher;
    hasher_start(&hasher);
    for (uint64_t offset = 0; offset < size; offset += COPY_SIZE) {
        size_t piece = MIN_OF(size - offset, (uint64_t)COPY_SIZE);
        if (!file_read_at(from, path, buffer, piece, offset, err) ||
            !file_write(to, copy, buffer, piece, err))
            return false;
        hasher_add(&hasher, buffer, piece);
    }
    *sha256 = hasher_finish(&hasher);
    /* No build can fetch this file again, and its owner may delete the original next. */
    if (fsync(to) != 0)
        return fail_errno(err, "cannot write %s", copy);
    return file_close(&to, copy, err) && file_rename(copy, store_path(store, STORE_FILES, sha256), err);
}
