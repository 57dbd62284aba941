/* -x: every artifact to DIR/NAME. Each is unpacked under a hidden name and then renamed, so a block is read
 * only once, and yet nothing incomplete or damaged ever bears a final name. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/format/check.h"
#include "core/format/unpack.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "stub/host/beneath.h"
#include "stub/host/disk.h"
#include "stub/licenses.h"
#include "stub/modes/modes.h"
#include "stub/ui.h"

struct extraction {
    struct session *session;
    const char *target, *hidden;
    VECTOR(struct unpack_job) jobs;
    struct room room;
    VECTOR(const struct artifact *) listed; /* in SHA256SUMS */
};

static bool fail_in_the_way(const char *folder, const char *path, struct error *err)
{
    error_set(err, STATUS_ERROR, "%s/%s exists and differs from the bundle's. Nothing was changed.", folder,
              path);
    return fail_hint(err, "Move it away, or choose another folder with --target DIR.");
}

/* What an earlier run extracted is skipped. */
static bool plan_artifact(struct extraction *extraction, const struct artifact *artifact, struct error *err)
{
    struct arena *arena = extraction->session->arena;
    AUTO_BENEATH struct beneath target = {.root = extraction->target};
    struct stat status;
    bool exists = beneath_stat(&target, artifact->name, &status), lacking = !exists;
    if (exists && !S_ISDIR(status.st_mode))
        return fail_in_the_way(extraction->target, artifact->name, err);
    bool *skip = arena_alloc(arena, artifact->entries.count + 1, sizeof *skip);
    FOR_EACH (entry, &artifact->entries) {
        AUTO_FREE char *path = exists ? text_format("%s/%s", artifact->name, entry->path) : NULL;
        if (!exists || !beneath_stat(&target, path, &status)) {
            room_add_file(&extraction->room, entry->size);
            lacking = true;
            continue;
        }
        struct content content = content_of_entry(artifact, entry);
        if (!beneath_holds(&target, path, &status, &content))
            return fail_in_the_way(extraction->target, path, err);
        skip[entry - artifact->entries.items] = entry->type != ENTRY_FOLDER;
    }
    if (lacking)
        vector_push(arena, &extraction->jobs,
                    (struct unpack_job){artifact, extraction->hidden, artifact->name, skip});
    return true;
}

/* As sha256sum writes it; nothing for what is not a file. */
static void add_sum(struct text *sums, const struct artifact *artifact, const struct entry *entry)
{
    const struct entry *content = artifact_content_of(artifact, entry);
    if (content->type != ENTRY_FILE)
        return;
    AUTO_FREE char *path = path_join(artifact->name, entry->path);
    digest_add_checksum_line(sums, &content->digest, path);
}

/* The length of the artifact's list, if `sums` starts with it; else 0. */
static size_t match_sums(const char *sums, const struct artifact *artifact)
{
    size_t matched = 0;
    FOR_EACH (entry, &artifact->entries) {
        AUTO_TEXT struct text line = {0};
        add_sum(&line, artifact, entry);
        if (!text_starts_with(sums + matched, text_string(&line)))
            return 0;
        matched += line.size;
    }
    return matched;
}

static bool write_sums(const struct extraction *extraction, struct error *err)
{
    AUTO_OUTPUT struct output output = {0};
    AUTO_TEXT struct text lines = {0};
    const char *path = session_join(extraction->session, extraction->target, "SHA256SUMS");
    if (!output_open(&output, path, 0644, err))
        return false;
    FOR_EACH (artifact, &extraction->listed) {
        FOR_EACH (entry, &(*artifact)->entries) {
            add_sum(&lines, *artifact, entry);
            if (lines.size < 1 << 20)
                continue;
            if (!file_write(output.fd, path, lines.data, lines.size, err))
                return false;
            lines.size = 0;
        }
    }
    return file_write(output.fd, path, text_string(&lines), lines.size, err) &&
           output_commit(&output, false, err);
}

/* A SHA256SUMS is ours if it is the lists of some of the artifacts, in order. Those stay in it. */
static bool plan_sums(struct extraction *extraction, struct error *err)
{
    const char *path = session_join(extraction->session, extraction->target, "SHA256SUMS");
    AUTO_TEXT struct text old = {0};
    if (file_exists(path) && !file_read_all(path, INDEX_MAX_SIZE, &old, err))
        return false;
    size_t matched = 0;
    FOR_EACH (artifact, &extraction->session->bundle.index.artifacts) {
        size_t listed = match_sums(text_string(&old) + matched, artifact);
        matched += listed;
        if (listed || only_includes(extraction->session, artifact))
            vector_push(extraction->session->arena, &extraction->listed, artifact);
    }
    return matched == old.size || fail_in_the_way(extraction->target, "SHA256SUMS", err);
}

static bool plan(struct extraction *extraction, struct error *err)
{
    struct session *session = extraction->session;
    struct value *licenses = value_new_map(session->arena);
    FOR_EACH (artifact, &session->bundle.index.artifacts) {
        if (!only_includes(session, artifact))
            continue;
        if (!plan_artifact(extraction, artifact, err))
            return false;
        licenses_add(session->arena, licenses, artifact, NULL);
    }
    struct disk disk = disk_of(session->arena, extraction->target);
    if (disk.write_error)
        return fail(err, "cannot write in %s: %s. Choose another folder with --target DIR", disk.folder,
                    strerror(disk.write_error));
    if (extraction->room.bytes > disk.free.bytes && !file_exists(extraction->hidden))
        return fail_as(
            err, STATUS_UNMET,
            "%s has %s free, but %s is needed. Make room, or choose another folder with --target DIR",
            disk.folder, text_of_size(disk.free.bytes).text, text_of_size(extraction->room.bytes).text);
    return plan_sums(extraction, err) && licenses_accept(session, licenses, err);
}

static bool move_if_missing(const struct extraction *extraction, const char *path, struct error *err)
{
    AUTO_FREE char *from = text_format("%s/%s", extraction->hidden, path);
    AUTO_FREE char *to = text_format("%s/%s", extraction->target, path);
    return file_exists(to) || file_rename(from, to, err);
}

static bool move_into_place(const struct extraction *extraction, const struct artifact *artifact,
                            struct error *err)
{
    if (!file_exists(session_join(extraction->session, extraction->target, artifact->name)))
        return move_if_missing(extraction, artifact->name, err);
    FOR_EACH (entry, &artifact->entries) {
        AUTO_FREE char *path = text_format("%s/%s", artifact->name, entry->path);
        if (!move_if_missing(extraction, path, err))
            return false;
    }
    return true;
}

static bool write_all(struct extraction *extraction, struct error *err)
{
    struct session *session = extraction->session;
    if (!folder_remove_tree(extraction->hidden, err) ||
        !unpack_artifacts(&session->bundle, extraction->jobs.items, extraction->jobs.count, session->threads,
                          false, err))
        return false;
    FOR_EACH (job, &extraction->jobs) {
        session_note_change(session);
        if (!move_into_place(extraction, job->artifact, err))
            return false;
    }
    return write_sums(extraction, err) && folder_remove_tree(extraction->hidden, err);
}

static bool extract(struct extraction *extraction, struct error *err)
{
    AUTO_CLOSE int folder = -1;
    bool existed = file_exists(extraction->target);
    if (!folder_make(extraction->target, err) || !file_open(extraction->target, O_RDONLY, 0, &folder, err))
        return false;
    if (!disk_try_lock(folder))
        return fail(err, "another installer is extracting to %s", extraction->target);
    if (write_all(extraction, err))
        return true;

    AUTO_ERROR struct error later = {0};
    if (folder_remove_tree(extraction->hidden, &later) && !existed)
        rmdir(extraction->target);
    return check_explain(&extraction->session->bundle, extraction->session->threads, err);
}

bool mode_extract(struct session *session, struct error *err)
{
    const char *target = flags_text(&session->line, "target");
    struct extraction extraction = {.session = session,
                                    .target = session_absolute(session, target ? target : session->name)};
    extraction.hidden = session_join(session, extraction.target, ".airpack-partial");
    value_set_text(session->arena, session->result, "target", extraction.target);

    /* With --only, what is intact can be saved from a damaged bundle. */
    bool salvage = flags_has(&session->line, "only");
    bool done = only_check(session, err) &&
                (salvage || check_frame(&session->bundle, session->threads, err)) && plan(&extraction, err) &&
                extract(&extraction, err);

    if (done && extraction.jobs.count)
        ui_say("Extracted %zu artifact%s (%s) to %s.", extraction.jobs.count,
               text_plural(extraction.jobs.count), text_of_size(extraction.room.bytes).text,
               extraction.target);
    else if (done)
        ui_say("Already extracted to %s.", extraction.target);
    return done;
}
