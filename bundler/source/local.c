#include "bundler/source/local.h"

#include <string.h>
#include <time.h>

#include "bundler/fetch/content.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"

enum {
    COARSEST_CLOCK_SECONDS = 2
}; /* FAT's */

struct scan {
    const struct build *build;
    struct local *local; /* NULL where only the fingerprint is wanted */
    struct hasher fingerprint;
    time_t started;
};

static bool is_same_file(const char *path, const struct stat *status)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

/* `own`, or a file beside it whose name starts the same: NAME.run.sha256, NAME.run.001, .NAME.run.partial. */
static bool is_written_with(const char *own, const struct walk_item *item)
{
    const char *name = path_name(item->path);
    name += *name == '.' && text_ends_with(name, ".partial");
    if (!own || !text_starts_with(name, path_name(own)))
        return false;
    const char *rest = name + strlen(path_name(own));
    if (*rest && !text_starts_with(rest, ".sha256") && !text_ends_with(rest, ".partial") &&
        !(*rest == '.' && strlen(rest) == 4 && strspn(rest + 1, "0123456789") == 3))
        return false;
    AUTO_FREE char *own_folder = path_folder(own);
    AUTO_FREE char *folder = path_folder(item->path);
    struct stat status;
    return stat(folder, &status) == 0 && is_same_file(own_folder, &status);
}

static bool add_item(struct scan *scan, const struct walk_item *item, struct error *err)
{
    const struct stat *status = &item->status;
    struct tree *tree = &scan->local->tree;
    struct tree_file file = {
        .entry = {.path = item->relative, .mode = 0755, .mtime = TREE_FIXED_MTIME, .type = ENTRY_FOLDER}};
    if (S_ISDIR(status->st_mode))
        return tree_add(tree, &file, err);
    scan->local->settled &= status->st_ctim.tv_sec + COARSEST_CLOCK_SECONDS <= scan->started;
    if (S_ISLNK(status->st_mode)) {
        file.entry.type = ENTRY_SYMLINK;
        return folder_read_link(tree->arena, item->path, &file.entry.link, err) && tree_add(tree, &file, err);
    }
    if (!S_ISREG(status->st_mode))
        return fail(err, "%s is a device, pipe or socket, which no bundle can hold", item->path);
    file.entry.type = ENTRY_FILE;
    file.entry.size = (uint64_t)status->st_size;
    file.entry.mode = status->st_mode & S_IXUSR ? 0755 : 0644;
    file.source = arena_copy(tree->arena, item->path);
    return tree_add(tree, &file, err);
}

static bool take_item(struct scan *scan, const struct walk_item *item, struct error *err)
{
    const struct stat *status = &item->status;
    const int64_t marks[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_mode,
                             status->st_size,         status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    hasher_add_string(&scan->fingerprint, item->relative);
    if (!S_ISDIR(status->st_mode))
        hasher_add(&scan->fingerprint, marks, sizeof(marks));
    return !scan->local || add_item(scan, item, err);
}

static bool visit(void *context, struct walk_item *item, struct error *err)
{
    struct scan *scan = context;
    const struct build *build = scan->build;
    item->skip = S_ISDIR(item->status.st_mode)
                     ? is_same_file(build->store.root, &item->status)
                     : is_written_with(build->output_path, item) || is_written_with(build->lock_path, item);
    return item->skip || take_item(scan, item, err);
}

static bool scan_path(const struct build *build, const char *path, struct local *local,
                      struct digest *fingerprint, struct error *err)
{
    struct walk_item top = {.path = path, .relative = "file"};
    if (stat(path, &top.status) != 0)
        return fail_errno(err, "cannot read %s", path);
    bool is_folder = S_ISDIR(top.status.st_mode);
    if (local)
        local->is_folder = is_folder;
    struct scan scan = {.build = build, .local = local, .started = time(NULL)};
    hasher_start(&scan.fingerprint);
    hasher_add_number(&scan.fingerprint, is_folder);
    if (!(is_folder ? folder_walk(path, visit, &scan, err) : take_item(&scan, &top, err)))
        return false;
    *fingerprint = hasher_finish(&scan.fingerprint);
    return true;
}

bool local_scan(const struct build *build, const char *path, struct local *local, struct error *err)
{
    *local = (struct local){.path = path, .tree.arena = build->arena, .settled = true};
    return scan_path(build, path, local, &local->fingerprint, err) && tree_finish(&local->tree, err);
}

bool local_check_unchanged(const struct build *build, const struct local *local, struct error *err)
{
    struct digest now;
    return scan_path(build, local->path, NULL, &now, err) &&
           (digest_equal(&now, &local->fingerprint) ||
            fail(err, "%s changed while it was being packed. Build again when nothing writes to it.",
                 local->path));
}

/* The digest stands twice, so that a damaged memo is not believed. */
static bool recall_digest(const struct build *build, const struct local *local, struct digest *digest)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_TEXT struct text memo = {0};
    const char *path = store_path(&build->store, STORE_MEMOS, &local->fingerprint);
    if (!file_read_all(path, 2 * sizeof(*digest), &memo, &ignored) || memo.size != 2 * sizeof(*digest) ||
        memcmp(memo.data, memo.data + DIGEST_SIZE, DIGEST_SIZE) != 0)
        return false;
    memcpy(digest->bytes, memo.data, DIGEST_SIZE);
    store_mark_used(path);
    return true;
}

static bool remember_digest(const struct build *build, const struct local *local, const struct digest *digest,
                            struct error *err)
{
    const struct digest memo[] = {*digest, *digest};
    AUTO_OUTPUT struct output output = {0};
    return !local->settled ||
           (output_open(&output, store_path(&build->store, STORE_MEMOS, &local->fingerprint), 0666, err) &&
            file_write(output.fd, output.path, memo, sizeof(memo), err) &&
            output_commit(&output, false, err));
}

static struct digest digest_of_local(const struct local *local)
{
    if (!local->is_folder)
        return local->tree.files.items[0].entry.digest;
    struct hasher hasher;
    hasher_start(&hasher);
    FOR_EACH (file, &local->tree.files)
        entry_hash(&file->entry, &hasher);
    return hasher_finish(&hasher);
}

static bool cross_check(struct arena *arena, const struct pin *pin, struct error *err)
{
    if (!pin->md5 && !pin->sha1)
        return true;
    AUTO_CONTENT struct content content = {0};
    AUTO_CLOSE int fd = -1;
    uint64_t size = 0;
    if (!file_open_regular(pin->path, &fd, &size, err) || !content_start(&content, pin, err) ||
        !content_add_file(&content, fd, pin->path, size, err))
        return false;
    struct digest sha256;
    const char *problem = content_finish(&content, arena, &sha256);
    return !problem || fail(err, "%s: %s", pin->path, problem);
}

static bool set_pin(struct source *source, const struct digest *digest, struct error *err)
{
    struct pin *pin = source->pins.items;
    pin->size = source->local->tree.size;
    if (pin->pinned && !digest_equal(digest, &pin->sha256))
        return fail(err, "artifact %s: %s has the SHA-256 %s, but the manifest pins %s", source->name,
                    source->local->path, digest_hex(digest).text, digest_hex(&pin->sha256).text);
    pin->pinned = true;
    pin->sha256 = *digest;
    return cross_check(source->tree.arena, pin, err) || fail_while(err, "artifact %s", source->name);
}

bool local_pin(struct build *build, const source_list *sources, struct error *err)
{
    source_list unknown = {0};
    VECTOR(struct tree *) trees = {0};
    FOR_EACH (source, sources) {
        struct digest digest;
        if (!(*source)->local || (*source)->local->pinned)
            continue;
        (*source)->local->pinned = true;
        if (!recall_digest(build, (*source)->local, &digest)) {
            vector_push(build->arena, &unknown, *source);
            vector_push(build->arena, &trees, &(*source)->local->tree);
        } else if (!set_pin(*source, &digest, err)) {
            return false;
        }
    }
    if (!tree_hash(trees.items, trees.count, build->threads, err))
        return false;
    FOR_EACH (source, &unknown) {
        struct digest digest = digest_of_local((*source)->local);
        if (!set_pin(*source, &digest, err) || !remember_digest(build, (*source)->local, &digest, err))
            return false;
    }
    return true;
}
