/* Deciding what happens to each path. Nothing here writes. */
#include "stub/install/placement.h"

#include <stdlib.h>
#include <string.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "stub/install/implied.h"
#include "stub/state/bytecode.h"
#include "stub/state/crash.h"
#include "stub/state/neighbours.h"

const struct entry placement_plain_folder = {.type = ENTRY_FOLDER, .mode = 0755, .path = "", .link = ""};

enum verdict {
    KEEP,
    WRITE,
    REPLACE,
    CONFLICT
};

/* One path that an artifact brings. */
struct wanted {
    const char *path;
    const struct entry *entry; /* never a hard link */
    struct content content;
    uint64_t origin;
};

static struct wanted wanted_of(const struct item *item, const struct entry *entry, const char *path)
{
    struct row row = implied_row(item, entry, path);
    return (struct wanted){path, artifact_content_of(item->artifact, entry), row.content, row.origin};
}

/* Whether the path is still the install's to remove. */
static bool is_ours(const struct install *install, struct beneath *prefix, const struct row *row,
                    const struct stat *status, int64_t mtime)
{
    return row_is_installed(row) &&
           ((row_is_unconfirmed(row) && !S_ISDIR(status->st_mode)) || bytecode_is_cache(row->path) ||
            beneath_holds(prefix, row->path, status, &row->content) ||
            (row->owner == OWNER_ARTIFACT &&
             crash_lost_write(&install->state,
                              (struct differing_file){prefix, row->path, status, mtime, row->since, 0})));
}

/* For a path that this very entry was unpacked to before. */
static enum verdict judge_unchanged(const struct install *install, struct beneath *prefix,
                                    const struct wanted *wanted, const struct row *row,
                                    const struct stat *status)
{
    if (*row->editor)
        return KEEP;
    if (!status)
        return WRITE;
    bool other_time = wanted->content.type == ENTRY_FILE && status->st_mtime != wanted->entry->mtime;
    if (!other_time && !install->state.rebooted)
        return KEEP;
    const struct differing_file file = {prefix, row->path, status, wanted->entry->mtime, row->since, 0};
    if (!beneath_holds(prefix, row->path, status, &row->content))
        return crash_lost_write(&install->state, file) ? REPLACE : KEEP;
    /* Python's caches go by a source's time, so a new version's times matter. */
    return other_time && !install_is_same_bundle(install) ? REPLACE : KEEP;
}

static enum verdict judge(const struct install *install, struct beneath *prefix, const struct wanted *wanted,
                          const struct row *row, const struct stat *status)
{
    bool folder = wanted->content.type == ENTRY_FOLDER;
    if (status && folder && S_ISDIR(status->st_mode))
        return KEEP;
    bool unchanged = row && row->owner == OWNER_ARTIFACT && row->since && row->origin == wanted->origin &&
                     !(*row->editor && install_step_is_undone(install, row->editor));
    if (unchanged && (!folder || !status || *row->editor))
        return judge_unchanged(install, prefix, wanted, row, status);
    if (!status)
        return WRITE;
    if (is_ours(install, prefix, row, status, wanted->entry->mtime))
        return REPLACE;
    return beneath_holds(prefix, wanted->path, status, &wanted->content) ? KEEP : CONFLICT;
}

static void add_removal(struct install *install, struct row *row, const struct stat *status)
{
    vector_push(install->arena, &install->placement.removals, row);
    if (status && S_ISREG(status->st_mode))
        install->placement.freed += (uint64_t)status->st_size;
}

static void add_conflict(struct install *install, const struct wanted *wanted, const struct row *row,
                         const struct stat *status)
{
    const char *why = wanted->content.type == ENTRY_FOLDER && S_ISLNK(status->st_mode)
                          ? "a link to no folder of the prefix"
                      : row_is_installed(row) ? "changed since it was installed"
                                              : "not from this bundle";
    vector_push(install->arena, &install->placement.conflicts,
                arena_format(install->arena, "%s (%s)",
                             session_join(install->session, install->prefix, wanted->path), why));
}

char *placement_path(const struct install *install, const char *folder, const char *below)
{
    char *path = path_join(folder, below);
    FOR_EACH (alias, &install->placement.aliases) {
        size_t length = strlen(alias->link);
        if (path_is_within(path, alias->link) && path[length]) {
            AUTO_FREE char *through_link = path;
            path = path_join(alias->folder, through_link + length + 1);
        }
    }
    return path;
}

static bool add_alias(struct install *install, const char *link)
{
    AUTO_FREE char *root = file_real_path(install->prefix);
    AUTO_FREE char *folder = file_real_path(session_join(install->session, install->prefix, link));
    if (!root || !folder || !path_is_within(folder, root) || !folder_exists(folder))
        return false;
    const char *below = folder + strlen(root);
    vector_push(install->arena, &install->placement.aliases,
                (struct alias){arena_copy(install->arena, link),
                               arena_copy(install->arena, below + (*below == '/'))});
    return true;
}

static bool plan_path(struct install *install, struct beneath *prefix, const struct wanted *wanted,
                      struct row *row)
{
    struct stat found;
    const struct stat *status = beneath_stat(prefix, wanted->path, &found) ? &found : NULL;
    enum verdict verdict = judge(install, prefix, wanted, row, status);
    if (status && verdict == CONFLICT &&
        !(wanted->content.type == ENTRY_FOLDER && add_alias(install, wanted->path)))
        add_conflict(install, wanted, row, status);
    if (row)
        row->seen = true;

    if (verdict == KEEP && status && S_ISDIR(status->st_mode) && row && row->owner == OWNER_ARTIFACT &&
        (!row->since || row->origin != wanted->origin || !(wanted->entry->mode & S_IWUSR)))
        vector_push(install->arena, &install->placement.folders,
                    (struct folder_mode){arena_copy(install->arena, row->path), wanted->entry->mode});
    if (verdict != WRITE && verdict != REPLACE)
        return false;
    if (row) {
        install_redo_from(install, row->owner == OWNER_STEP ? row->maker : row->editor);
        add_removal(install, implied_keep(install, row), status);
    }
    room_add_file(&install->placement.room, wanted->entry->size);
    return true;
}

strings placement_folders_to(struct arena *arena, const char *into)
{
    strings folders = {0};
    for (size_t end = 1; *into && into[end - 1]; end++) {
        if (into[end] == '/' || !into[end])
            vector_push(arena, &folders, arena_copy_bytes(arena, into, end));
    }
    return folders;
}

static bool plan_entry(struct install *install, struct beneath *prefix, const struct item *item,
                       const struct entry *entry)
{
    AUTO_FREE char *named = path_join(item->into, entry->path);
    AUTO_FREE char *real = install->placement.aliases.count ? placement_path(install, "", named) : NULL;
    struct row scratch, *row = implied_find(install, item, entry, named, &scratch);
    struct wanted wanted = wanted_of(item, entry, real ? real : named);
    if (real && !text_equal(real, named)) {
        if (row) /* from before there was a link */
            implied_keep(install, row);
        row = implied_find_path(install, real, &scratch);
    }
    if (!row && !ledger_takes_path(wanted.path))
        vector_push(install->arena, &install->placement.conflicts,
                    arena_format(install->arena, "%s (too long)", wanted.path));
    return plan_path(install, prefix, &wanted, row);
}

static void plan_item(struct install *install, struct beneath *prefix, struct item *item)
{
    item->unpack = false;
    strings folders = placement_folders_to(install->arena, item->into);
    FOR_EACH (folder, &folders) {
        AUTO_FREE char *path = placement_path(install, "", *folder);
        struct wanted wanted = wanted_of(item, &placement_plain_folder, path);
        struct row scratch;
        item->unpack |= plan_path(install, prefix, &wanted, implied_find_path(install, path, &scratch));
    }
    FOR_EACH (entry, &item->artifact->entries) {
        bool write = plan_entry(install, prefix, item, entry);
        item->skip[entry - item->artifact->entries.items] = !write;
        item->unpack |= write;
    }
}

void placement_plan(struct install *install)
{
    AUTO_BENEATH struct beneath prefix = {.root = install->prefix};
    install->placement = (struct placement){0};
    FOR_EACH (row, &install->state.ledger->rows)
        (*row)->seen = false;
    FOR_EACH (item, &install->items) {
        if (item->into)
            plan_item(install, &prefix, item);
    }
    AUTO_NEIGHBOURS neighbours others = neighbours_open(&install->state);
    /* What no artifact brings any more, and what steps made that are gone. */
    FOR_EACH (each, &install->state.ledger->rows) {
        struct row *row = *each;
        struct stat status;
        if (row->seen || !(row->owner == OWNER_ARTIFACT ||
                           (row->owner == OWNER_STEP && !install_find_step(install, row->maker))))
            continue;
        if (!beneath_stat(&prefix, row->path, &status))
            add_removal(install, row, NULL);
        else if (is_ours(install, &prefix, row, &status, -1) && !neighbours_bring(&others, row->path))
            add_removal(install, row, &status);
    }
}
