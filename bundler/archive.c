#include "bundler/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "core/os/file.h"
#include "core/path.h"

enum {
    BUFFER_SIZE = 256 << 10
};

/* The range of a file that libarchive reads. */
struct input {
    const struct archive_request *request;
    int fd;
    uint64_t size, position;
    char buffer[BUFFER_SIZE];
};

struct unpacking {
    const struct archive_request *request;
    struct archive *archive;
    struct tree *tree;
    const char *spool_path;
    int spool_fd;
    uint64_t spool_size;
    const char *stripped; /* the folders that `strip` drops */
    size_t kept;
    char buffer[BUFFER_SIZE];
};

static la_ssize_t read_input(struct archive *archive, void *context, const void **bytes)
{
    struct input *input = context;
    AUTO_ERROR struct error err = {0};
    size_t size = MIN_OF(input->size - input->position, BUFFER_SIZE);
    if (!file_read_at(input->fd, input->request->path, input->buffer, size,
                      input->request->offset + input->position, &err)) {
        archive_set_error(archive, EIO, "%s", err.text);
        return -1;
    }
    input->position += size;
    *bytes = input->buffer;
    return (la_ssize_t)size;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct input *input = context;
    uint64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? input->position : input->size;
    if (base + (uint64_t)offset > input->size)
        return ARCHIVE_FATAL;
    input->position = base + (uint64_t)offset;
    return (la_int64_t)input->position;
}

static bool refuse_archive(struct archive *archive, struct error *err)
{
    const char *cause = archive_error_string(archive);
    memory_check_errno(); /* libarchive often reports that as damage */
    return fail(err, "it is damaged, or no tar or zip archive (%s)", cause ? cause : "no cause given");
}

/* Sets *path to what is left after stripping: "" if nothing is. */
static bool strip_path(struct unpacking *unpacking, const char *name, char *copy, const char **path,
                       struct error *err)
{
    path_tidy(copy);
    const char *problem = *copy ? path_problem(copy) : NULL;
    if (problem)
        return fail(err, "the path %.300s is refused: %s", name, problem);
    *path = copy;
    for (uint64_t i = 0; i < unpacking->request->strip && **path; i++) {
        *path += strcspn(*path, "/");
        *path += **path == '/';
    }
    /* macOS adds this folder to every zip file. */
    if (*path != copy && text_starts_with(copy, "__MACOSX/"))
        *path = "";
    if (!**path || *path == copy)
        return true;
    size_t length = (size_t)(*path - copy);
    if (!unpacking->stripped)
        unpacking->stripped = arena_copy_bytes(unpacking->tree->arena, copy, length);
    if (strncmp(unpacking->stripped, copy, length) != 0)
        return fail(err,
                    "strip would mix the folders %s and %.*s. Lower it; a leading \"./\" does not count.",
                    unpacking->stripped, (int)length, copy);
    return true;
}

static bool spool_content(struct unpacking *unpacking, struct tree_file *file, struct error *err)
{
    file->source = unpacking->spool_path;
    file->source_offset = unpacking->spool_size;
    file->temporary = true;
    for (la_ssize_t count = 1;
         count && file->entry.size + unpacking->tree->size <= INDEX_MAX_UNPACKED_SIZE;) {
        count = archive_read_data(unpacking->archive, unpacking->buffer, BUFFER_SIZE);
        if (count < 0)
            return refuse_archive(unpacking->archive, err);
        if (!file_write(unpacking->spool_fd, unpacking->spool_path, unpacking->buffer, (size_t)count, err))
            return false;
        unpacking->spool_size += (uint64_t)count;
        file->entry.size += (uint64_t)count;
    }
    return true;
}

static bool add_content(struct unpacking *unpacking, struct archive_entry *member, struct tree_file *file,
                        struct error *err)
{
    switch (archive_entry_filetype(member)) {
    case AE_IFDIR:
        file->entry.type = ENTRY_FOLDER;
        return true;
    case AE_IFLNK:
        file->entry.type = ENTRY_SYMLINK;
        file->entry.link = archive_entry_symlink(member);
        return (file->entry.link && *file->entry.link) ||
               fail(err, "the link %s has no target", file->entry.path);
    case AE_IFREG:
        file->entry.type = ENTRY_FILE;
        if ((uint64_t)archive_entry_size(member) > INDEX_MAX_UNPACKED_SIZE - unpacking->tree->size)
            return fail(err, "it unpacks to more than the limit of 1 TiB");
        return spool_content(unpacking, file, err);
    default:
        return fail(err, "%s is a device, pipe or socket, which no bundle can hold", file->entry.path);
    }
}

/* Zip files from Windows have no modes, and libarchive makes up ones that let others write. */
static uint16_t mode_of(struct archive *archive, struct archive_entry *member)
{
    bool is_zip = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    return archive_entry_perm(member) & (is_zip ? 0755 : 0777);
}

static bool add_member(struct unpacking *unpacking, struct archive_entry *member, struct error *err)
{
    const char *name = archive_entry_pathname(member);
    const char *shared = archive_entry_hardlink(member);
    if (!name)
        return fail(err, "a name in it is marked as UTF-8 but is not");
    AUTO_FREE char *path_copy = text_format("%s", name);
    AUTO_FREE char *shared_copy = text_format("%s", shared ? shared : "");
    struct tree_file file = {.entry = {.mode = mode_of(unpacking->archive, member),
                                       .mtime = archive_entry_mtime(member),
                                       .type = ENTRY_HARDLINK}};
    if (!strip_path(unpacking, name, path_copy, &file.entry.path, err))
        return false;
    if (!*file.entry.path || (unpacking->request->wants && !unpacking->request->wants(file.entry.path)))
        return true;
    unpacking->kept++;
    return (shared ? strip_path(unpacking, shared, shared_copy, &file.entry.link, err)
                   : add_content(unpacking, member, &file, err)) &&
           tree_add(unpacking->tree, &file, err);
}

static bool add_members(struct unpacking *unpacking, struct input *input, struct error *err)
{
    struct archive *archive = unpacking->archive;
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    /* Only a zip file's directory, at its end, has modes and links, and proves that nothing is missing. */
    archive_read_support_format_zip_seekable(archive);
    archive_read_set_read_callback(archive, read_input);
    archive_read_set_seek_callback(archive, seek_input);
    if (archive_read_set_callback_data(archive, input) != ARCHIVE_OK ||
        archive_read_open1(archive) != ARCHIVE_OK)
        return refuse_archive(archive, err);
    for (size_t count = 0;; count++) {
        struct archive_entry *member = NULL;
        int result = archive_read_next_header(archive, &member);
        if (result == ARCHIVE_EOF && count && !unpacking->kept && unpacking->request->strip)
            return fail(err, "nothing is left of it after strip. Lower that.");
        if (result == ARCHIVE_EOF)
            return true;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return refuse_archive(archive, err);
        if (!add_member(unpacking, member, err))
            return false;
    }
}

bool archive_unpack(const struct store *store, const struct archive_request *request, struct tree *tree,
                    struct error *err)
{
    AUTO_FREE struct input *input = memory_alloc(1, sizeof(*input));
    AUTO_FREE struct unpacking *unpacking = memory_alloc(1, sizeof(*unpacking));
    AUTO_CLOSE int fd = -1;
    AUTO_CLOSE int spool_fd = -1;
    const char *spool_path = store_scratch_path(store, "unpacked");
    if (!file_open_regular(request->path, &fd, &input->size, err) ||
        !file_open(spool_path, O_WRONLY | O_CREAT | O_EXCL, 0600, &spool_fd, err))
        return false;
    input->request = request;
    input->fd = fd;
    input->size = request->size ? request->size : input->size;
    unpacking->request = request;
    unpacking->archive = memory_required(archive_read_new());
    unpacking->tree = tree;
    unpacking->spool_path = spool_path;
    unpacking->spool_fd = spool_fd;
    bool done = add_members(unpacking, input, err) && file_close(&spool_fd, spool_path, err);
    archive_read_free(unpacking->archive);
    return done || fail_while(err, "cannot unpack %s", request->name);
}
