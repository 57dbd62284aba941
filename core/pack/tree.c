#include "core/pack/tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/os/file.h"
#include "core/path.h"
#include "core/pool.h"
#include "core/progress.h"

bool tree_add(struct tree *tree, const struct tree_file *file, struct error *err)
{
    const char *problem = path_problem(file->entry.path);
    if (problem)
        return fail(err, "the path %.300s is refused: %s", file->entry.path, problem);
    if (tree->files.count >= INDEX_MAX_ENTRIES)
        return fail(err, "it has more than the limit of %d files", INDEX_MAX_ENTRIES);
    if (file->entry.size > INDEX_MAX_UNPACKED_SIZE - tree->size)
        return fail(err, "it unpacks to more than the limit of 1 TiB");
    struct tree_file copy = *file;
    copy.entry.path = arena_copy(tree->arena, file->entry.path);
    copy.entry.link = file->entry.link && *file->entry.link ? arena_copy(tree->arena, file->entry.link) : "";
    copy.order = tree->files.count;
    tree->size += file->entry.size;
    vector_push(tree->arena, &tree->files, copy);
    return true;
}

static int compare_files(const void *first, const void *second)
{
    const struct tree_file *a = first;
    const struct tree_file *b = second;
    int order = strcmp(a->entry.path, b->entry.path);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void sort_files(struct tree *tree)
{
    if (tree->files.count)
        qsort(tree->files.items, tree->files.count, sizeof(struct tree_file), compare_files);
}

/* Among the first `count` files, which are sorted: the last of this path that was added before `order`. */
static struct tree_file *find_before(const struct tree *tree, size_t count, const char *path, size_t order)
{
    const struct tree_file key = {.entry.path = path, .order = order};
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare_files(&tree->files.items[middle], &key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low && text_equal(tree->files.items[low - 1].entry.path, path) ? &tree->files.items[low - 1]
                                                                          : NULL;
}

struct tree_file *tree_find(const struct tree *tree, const char *path)
{
    return find_before(tree, tree->files.count, path, SIZE_MAX);
}

/* A hard link means the file as it was when the link was added. If that was replaced since, it gets a copy.
 */
static bool settle_hard_link(const struct tree *tree, struct tree_file *file, struct error *err)
{
    const struct tree_file *shared = file;
    for (unsigned hops = 0; shared && shared->entry.type == ENTRY_HARDLINK; hops++) {
        const char *link = shared->entry.link;
        shared = find_before(tree, tree->files.count, link, shared->order);
        shared = hops > 100 ? NULL : shared ? shared : tree_find(tree, link);
    }
    if (!shared || shared->entry.type == ENTRY_FOLDER)
        return fail(err, "%s is a hard link to %s, which is no file of this artifact", file->entry.path,
                    file->entry.link);
    struct tree_file settled = *shared;
    if (shared->entry.type == ENTRY_FILE && tree_find(tree, shared->entry.path) == shared)
        settled = (struct tree_file){.entry = {.type = ENTRY_HARDLINK,
                                               .link = shared->entry.path,
                                               .mode = shared->entry.mode,
                                               .mtime = shared->entry.mtime}};
    settled.entry.path = file->entry.path;
    settled.order = file->order;
    *file = settled;
    return true;
}

static void drop_replaced(struct tree *tree)
{
    size_t kept = 0;
    tree->size = 0;
    for (size_t i = 0; i < tree->files.count; i++) {
        const struct tree_file *file = &tree->files.items[i];
        if (i + 1 < tree->files.count && text_equal(file->entry.path, file[1].entry.path))
            continue;
        tree->size += file->entry.size;
        tree->files.items[kept++] = *file;
    }
    tree->files.count = kept;
}

static bool add_parents(struct tree *tree, struct error *err)
{
    size_t count = tree->files.count;
    for (size_t i = 0; i < count; i++) {
        const char *path = tree->files.items[i].entry.path;
        const char *before = i ? tree->files.items[i - 1].entry.path : "";
        for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
            size_t length = (size_t)(slash - path);
            if (strncmp(before, path, length + 1) == 0)
                continue; /* seen with the entry before */
            AUTO_FREE char *folder = text_format("%.*s", (int)length, path);
            const struct tree_file *parent = find_before(tree, count, folder, SIZE_MAX);
            if (parent && parent->entry.type != ENTRY_FOLDER)
                return fail(err, "the path %s is refused: it leads through %s, which is a %s", path, folder,
                            parent->entry.type == ENTRY_SYMLINK ? "link" : "file");
            const struct tree_file implied = {
                .entry = {.path = folder, .type = ENTRY_FOLDER, .mode = 0755, .mtime = TREE_FIXED_MTIME}};
            if (!parent && !tree_add(tree, &implied, err))
                return false;
        }
    }
    if (tree->files.count > count)
        sort_files(tree);
    return true;
}

bool tree_finish(struct tree *tree, struct error *err)
{
    sort_files(tree);
    FOR_EACH (file, &tree->files)
        if (file->entry.type == ENTRY_HARDLINK && !settle_hard_link(tree, file, err))
            return false;
    drop_replaced(tree);
    if (!add_parents(tree, err))
        return false;
    /* All that is here now counts as earlier than what is added next, and files as earlier than their links.
     */
    FOR_EACH (file, &tree->files)
        file->order = file->entry.type == ENTRY_HARDLINK;
    return true;
}

bool tree_read_range(const struct tree_file *file, uint64_t offset, void *bytes, size_t size,
                     struct error *err)
{
    AUTO_CLOSE int fd = -1;
    return !size || (file_open(file->source, O_RDONLY, 0, &fd, err) &&
                     file_read_at(fd, file->source, bytes, size, file->source_offset + offset, err));
}

bool tree_read(struct arena *arena, const struct tree_file *file, size_t limit, char **content,
               struct error *err)
{
    if (file->entry.size > limit)
        return fail(err, "%s is larger than the limit of %s", file->entry.path, text_of_limit(limit).text);
    *content = arena_alloc(arena, file->entry.size + 1, 1);
    return tree_read_range(file, 0, *content, file->entry.size, err);
}

struct hashing {
    VECTOR(struct tree_file *) files;
    struct progress progress;
};

static bool hash_file(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    struct hashing *hashing = context;
    struct tree_file *file = hashing->files.items[item];
    AUTO_CLOSE int fd = -1;
    file->hashed =
        (!file->entry.size || file_open(file->source, O_RDONLY, 0, &fd, err)) &&
        digest_of_range(fd, file->source, file->source_offset, file->entry.size, &file->entry.digest, err);
    progress_add(&hashing->progress, file->entry.size);
    return file->hashed;
}

/* One file keeps one core busy, so the large ones must not come last. Small ones keep their order. */
static int compare_for_hashing(const void *first, const void *second)
{
    const struct tree_file *a = *(struct tree_file *const *)first;
    const struct tree_file *b = *(struct tree_file *const *)second;
    uint64_t a_weight = a->entry.size >> 22;
    uint64_t b_weight = b->entry.size >> 22;
    return a_weight != b_weight ? (a_weight < b_weight ? 1 : -1) : (a > b) - (a < b);
}

bool tree_hash(struct tree *const *trees, size_t count, unsigned threads, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct hashing hashing = {0};
    progress_start(&hashing.progress, "Hashing", 0);
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (file, &trees[i]->files) {
            if (file->entry.type != ENTRY_FILE || file->hashed)
                continue;
            vector_push(&arena, &hashing.files, file);
            hashing.progress.total += file->entry.size;
        }
    }
    if (hashing.files.count)
        qsort(hashing.files.items, hashing.files.count, sizeof(struct tree_file *), compare_for_hashing);
    bool done = pool_run(&(struct pool_work){hashing.files.count, threads, &hashing, hash_file, NULL}, err);
    progress_clear(&hashing.progress);
    return done;
}
