/* Three rounds: folders and the files that span blocks are made; all cores fill in the blocks; then come
 * links, modes and times. Symlinks come last, so that no path of this run leads through one. */
#include "core/format/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/format/block_reader.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "core/pool.h"
#include "core/progress.h"

struct destination {
    const struct unpack_job *job;
    const char *folder;
    bool *unfinished; /* for each entry: made by this run, and still without its mode and time */
};

struct block_task {
    const struct destination *destination;
    size_t number;
    uint64_t start, end;    /* in the artifact's data */
    VECTOR(uint32_t) files; /* the entries that have bytes in it */
};

struct unpacker {
    struct arena arena;
    const struct bundle *bundle;
    bool checked;
    VECTOR(struct block_task) tasks;
    struct block_reader readers[POOL_MAX_THREADS];
    struct progress progress;
};

static bool is_wanted(const struct unpack_job *job, const struct entry *entry)
{
    return !job->skip || !job->skip[entry - job->artifact->entries.items];
}

/* What to write for an entry. A hard link becomes a copy where its file is left out, since what lies in that
 * place may have been edited or removed. */
static struct entry entry_to_write(const struct unpack_job *job, size_t number)
{
    const struct entry *entry = &job->artifact->entries.items[number];
    const struct entry *content = artifact_content_of(job->artifact, entry);
    struct entry result = is_wanted(job, content) ? *entry : *content;
    result.path = entry->path;
    return result;
}

/* A link to a folder serves as that folder while it stays inside the root, as /usr/local/man does. */
static bool make_folder(const char *root, const char *path, bool *made, struct error *err)
{
    struct stat status;
    *made = mkdir(path, 0755) == 0;
    if (*made)
        return true;
    if (errno != EEXIST || lstat(path, &status) != 0)
        return fail_errno(err, "cannot make the folder %s", path);
    if (S_ISDIR(status.st_mode))
        return true;
    if (!folder_exists(path))
        return fail(err, "cannot make the folder %s: a file is in the way", path);
    AUTO_FREE char *real_root = file_real_path(root);
    AUTO_FREE char *real_path = file_real_path(path);
    if (!real_root || !real_path || !path_is_within(real_path, real_root))
        return fail(err, "cannot use %s as a folder: it is a link that leads out of %s", path, root);
    return true;
}

static bool make_artifact_folder(struct arena *arena, struct destination *destination, struct error *err)
{
    const struct unpack_job *job = destination->job;
    strings parts = strings_split(arena, job->into, "/");
    destination->folder = job->root;
    if (!folder_make(job->root, err))
        return false;
    FOR_EACH (part, &parts) {
        AUTO_FREE char *path = path_join(destination->folder, *part);
        bool made = false;
        if (!make_folder(job->root, path, &made, err))
            return false;
        destination->folder = arena_copy(arena, path);
    }
    return true;
}

/* Files are private until complete, so that no one runs half a program. */
static bool create_file(const char *path, int *fd, struct error *err)
{
    return file_open(path, O_WRONLY | O_CREAT | O_EXCL, 0600, fd, err);
}

static void times_of(const struct entry *entry, struct timespec times[2])
{
    times[0] = (struct timespec){.tv_nsec = UTIME_OMIT};
    times[1] = (struct timespec){.tv_sec = entry->mtime};
}

/* FAT and some network file systems hold no modes or times, and say so. The content is still good. */
static bool attributes_set(bool set, const char *path, struct error *err)
{
    return set || errno == EPERM || errno == ENOTSUP || errno == ENOSYS ||
           fail_errno(err, "cannot set the mode and time of %s", path);
}

static bool write_whole_file(const char *path, const struct entry *entry, const char *bytes,
                             struct error *err)
{
    AUTO_CLOSE int fd = -1;
    struct timespec times[2];
    times_of(entry, times);
    return create_file(path, &fd, err) && file_write(fd, path, bytes, entry->size, err) &&
           attributes_set(fchmod(fd, entry->mode) == 0 && futimens(fd, times) == 0, path, err) &&
           file_close(&fd, path, err);
}

static struct block_task *task_at(struct block_task *tasks, size_t count, uint64_t offset)
{
    while (count > 1) {
        size_t half = count / 2;
        bool in_upper_half = tasks[half].start <= offset;
        tasks += in_upper_half ? half : 0;
        count = in_upper_half ? count - half : half;
    }
    return tasks;
}

static bool prepare_file(struct unpacker *unpacker, struct destination *destination, struct block_task *tasks,
                         const struct entry *entry, uint32_t number, struct error *err)
{
    const struct artifact *artifact = destination->job->artifact;
    unpacker->progress.total += entry->size;
    if (entry->size) {
        struct block_task *first = task_at(tasks, artifact->block_count, entry->offset);
        struct block_task *last = task_at(tasks, artifact->block_count, entry->offset + entry->size - 1);
        for (struct block_task *task = first; task <= last; task++)
            vector_push(&unpacker->arena, &task->files, number);
        if (first == last)
            return true;
    }
    AUTO_FREE char *path = path_join(destination->folder, entry->path);
    AUTO_CLOSE int fd = -1;
    destination->unfinished[number] = true;
    return create_file(path, &fd, err) && file_reserve(fd, path, entry->size, err) &&
           file_close(&fd, path, err);
}

static bool prepare(struct unpacker *unpacker, struct destination *destination, struct error *err)
{
    const struct unpack_job *job = destination->job;
    const struct artifact *artifact = job->artifact;
    struct arena *arena = &unpacker->arena;
    if (!make_artifact_folder(arena, destination, err))
        return false;
    destination->unfinished = arena_alloc(arena, artifact->entries.count, sizeof(bool));

    struct block_task *tasks = arena_alloc(arena, artifact->block_count, sizeof(*tasks));
    for (size_t i = 0; i < artifact->block_count; i++) {
        size_t number = artifact->first_block + i;
        uint64_t start = i ? tasks[i - 1].end : 0;
        tasks[i] = (struct block_task){
            destination, number, start, start + unpacker->bundle->index.blocks.items[number].plain_size, {0}};
    }
    for (uint32_t i = 0; i < artifact->entries.count; i++) {
        if (!is_wanted(job, &artifact->entries.items[i]))
            continue;
        const struct entry entry = entry_to_write(job, i);
        if (entry.type == ENTRY_FILE && !prepare_file(unpacker, destination, tasks, &entry, i, err))
            return false;
        if (entry.type == ENTRY_FOLDER) {
            AUTO_FREE char *path = path_join(destination->folder, entry.path);
            if (!make_folder(job->root, path, &destination->unfinished[i], err))
                return false;
        }
    }
    for (size_t i = 0; i < artifact->block_count; i++)
        if (tasks[i].files.count)
            vector_push(arena, &unpacker->tasks, tasks[i]);
    return true;
}

static bool write_share(const struct block_task *task, uint32_t number, const char *plain, uint64_t *written,
                        struct error *err)
{
    const struct entry entry = entry_to_write(task->destination->job, number);
    uint64_t start = MAX_OF(entry.offset, task->start);
    uint64_t end = MIN_OF(entry.offset + entry.size, task->end);
    const char *bytes = plain + (start - task->start);
    AUTO_FREE char *path = path_join(task->destination->folder, entry.path);
    *written += end - start;
    if (end - start == entry.size)
        return write_whole_file(path, &entry, bytes, err);
    AUTO_CLOSE int fd = -1;
    return file_open(path, O_WRONLY | O_NOFOLLOW, 0, &fd, err) &&
           file_write_at(fd, path, bytes, end - start, start - entry.offset, err) &&
           file_close(&fd, path, err);
}

static bool unpack_block(void *context, size_t item, unsigned worker, struct error *err)
{
    struct unpacker *unpacker = context;
    const struct block_task *task = &unpacker->tasks.items[item];
    const char *plain = NULL;
    uint64_t written = 0;
    if (!block_reader_read(&unpacker->readers[worker], unpacker->bundle, task->number, unpacker->checked,
                           &plain, err))
        return false;
    FOR_EACH (number, &task->files)
        if (!write_share(task, *number, plain, &written, err))
            return fail_while(err, "cannot unpack %s", task->destination->job->artifact->name);
    progress_add(&unpacker->progress, written);
    return true;
}

static bool fail_link(const char *kind, const char *path, struct error *err)
{
    bool unsupported = errno == EPERM || errno == ENOTSUP || errno == ENOSYS;
    (void)fail_errno(err, "cannot make the %s %s", kind, path);
    return unsupported && fail_hint(err, "Some file systems, such as FAT and Windows shares, hold no links. "
                                         "Choose a folder on another one.");
}

static bool make_link(const struct destination *destination, const struct entry *entry, struct error *err)
{
    AUTO_FREE char *path = path_join(destination->folder, entry->path);
    if (entry->type == ENTRY_HARDLINK) {
        AUTO_FREE char *shared = path_join(destination->folder, entry->link);
        return link(shared, path) == 0 || fail_link("hard link", path, err);
    }
    struct timespec times[2];
    times_of(entry, times);
    if (symlink(entry->link, path) != 0)
        return fail_link("link", path, err);
    return attributes_set(utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0, path, err);
}

static bool make_links(struct unpacker *unpacker, struct destination *destination, struct error *err)
{
    (void)unpacker;
    const struct unpack_job *job = destination->job;
    FOR_EACH (entry, &job->artifact->entries) {
        if (*entry->link && is_wanted(job, entry) &&
            is_wanted(job, artifact_content_of(job->artifact, entry)) && !make_link(destination, entry, err))
            return false;
    }
    return true;
}

/* Backwards, so that a folder is closed after its content. */
static bool set_attributes(struct unpacker *unpacker, struct destination *destination, struct error *err)
{
    (void)unpacker;
    const entries *all = &destination->job->artifact->entries;
    for (size_t i = all->count; i-- > 0;) {
        if (!destination->unfinished[i])
            continue;
        const struct entry entry = entry_to_write(destination->job, i);
        AUTO_FREE char *path = path_join(destination->folder, entry.path);
        struct timespec times[2];
        times_of(&entry, times);
        if (!attributes_set(chmod(path, entry.mode) == 0 && utimensat(AT_FDCWD, path, times, 0) == 0, path,
                            err))
            return false;
    }
    return true;
}

typedef bool round_function(struct unpacker *unpacker, struct destination *destination, struct error *err);

static bool run_round(struct unpacker *unpacker, struct destination *destinations, size_t count,
                      round_function *round, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!round(unpacker, &destinations[i], err))
            return fail_while(err, "cannot unpack %s", destinations[i].job->artifact->name);
    return true;
}

bool unpack_artifacts(const struct bundle *bundle, const struct unpack_job *jobs, size_t count,
                      unsigned threads, bool checked, struct error *err)
{
    struct unpacker unpacker = {.bundle = bundle, .checked = checked};
    struct destination *destinations = arena_alloc(&unpacker.arena, count, sizeof(*destinations));
    for (size_t i = 0; i < count; i++)
        destinations[i].job = &jobs[i];
    progress_start(&unpacker.progress, "Unpacking", 0);

    bool done =
        run_round(&unpacker, destinations, count, prepare, err) &&
        pool_run(&(struct pool_work){unpacker.tasks.count, threads, &unpacker, unpack_block, NULL}, err) &&
        run_round(&unpacker, destinations, count, make_links, err) &&
        run_round(&unpacker, destinations, count, set_attributes, err);

    progress_clear(&unpacker.progress);
    for (size_t i = 0; i < COUNT_OF(unpacker.readers); i++)
        block_reader_free(&unpacker.readers[i]);
    arena_free(&unpacker.arena);
    return done;
}
