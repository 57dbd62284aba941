/* Carrying out the placement, before and after unpacking. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/path.h"
#include "stub/conda/conda.h"
#include "stub/install/implied.h"
#include "stub/install/placement.h"
#include "stub/state/bytecode.h"

enum {
    ROWS_AT_ONCE = 2000
};

void placement_note_plan(struct install *install)
{
    FOR_EACH (row, &install->placement.removals) {
        if (*(*row)->editor) {
            (*row)->origin = 0;
            (*row)->unsaved = true;
        }
    }
}

static int children_first(const void *a, const void *b)
{
    return strcmp((*(struct row *const *)b)->path, (*(struct row *const *)a)->path);
}

static bool is_installed(const void *install, const char *path)
{
    struct row scratch;
    return row_is_installed(implied_find_path(install, path, &scratch));
}

static bool remove_old(struct install *install, struct error *err)
{
    AUTO_BENEATH struct beneath prefix = {.root = install->prefix};
    rows *removals = &install->placement.removals;
    if (removals->count)
        qsort(removals->items, removals->count, sizeof *removals->items, children_first);
    FOR_EACH (row, removals) {
        struct stat status;
        bytecode_remove(&prefix, (*row)->path, is_installed, install);
        if (!beneath_remove(&prefix, (*row)->path, err))
            return false;
        if (!beneath_stat(&prefix, (*row)->path, &status))
            ledger_forget(*row);
        else if ((*row)->seen)
            return fail(err,
                        "%s/%s must give way to a file, but holds files that are not from this bundle. Move "
                        "them away",
                        install->prefix, (*row)->path);
    }
    return true;
}

static bool record(struct install *install, struct ledger *batch, const struct item *item,
                   const struct entry *entry, const char *path, struct error *err)
{
    ledger_put(batch, implied_row(item, entry, path));
    return batch->rows.count < ROWS_AT_ONCE || state_save_batch(&install->state, batch, err);
}

static bool record_item(struct install *install, const struct item *item, struct error *err)
{
    AUTO_BENEATH struct beneath prefix = {.root = install->prefix};
    struct ledger batch = {0}; /* saving frees it, even on failure */
    strings folders = placement_folders_to(install->arena, item->into);
    FOR_EACH (folder, &folders) {
        AUTO_FREE char *path = placement_path(install, "", *folder);
        struct stat status;
        if (!beneath_stat(&prefix, path, &status) &&
            !record(install, &batch, item, &placement_plain_folder, path, err))
            return false;
    }
    FOR_EACH (entry, &item->artifact->entries) {
        AUTO_FREE char *path = placement_path(install, item->into, entry->path);
        if (!item->skip[entry - item->artifact->entries.items] &&
            !record(install, &batch, item, entry, path, err))
            return false;
    }
    return state_save_batch(&install->state, &batch, err);
}

struct row placement_row(const struct install *install, const struct item *item, const struct entry *entry)
{
    AUTO_FREE char *path = placement_path(install, item->into, entry->path);
    return implied_row(item, entry, arena_copy(install->arena, path));
}

static bool set_folder_modes(const struct install *install, mode_t extra, struct error *err)
{
    AUTO_BENEATH struct beneath prefix = {.root = install->prefix};
    FOR_EACH (folder, &install->placement.folders) {
        if (!beneath_set_folder_mode(&prefix, folder->path, folder->mode | extra, err))
            return false;
    }
    return true;
}

bool placement_apply(struct install *install, struct error *err)
{
    if (!remove_old(install, err) || !state_save(&install->state, false, err))
        return false;
    FOR_EACH (item, &install->items) {
        if (item->into && item->unpack && !record_item(install, item, err))
            return false;
    }
    /* The one wait for the disk: were this record lost in a crash, our files would pass for the user's. */
    return state_save(&install->state, true, err) &&
           (!install->placement.room.files || set_folder_modes(install, S_IRWXU, err));
}

/* A step that builds in the prefix finds its earlier output there. With the bundle's times, a changed source
 * would look older than that to make. All get one time, so that none seems newer than another. */
static bool renew_sources(const struct install *install, const struct item *item, struct error *err)
{
    uint64_t now;
    if (!disk_next_tick(install->state.folder, &now, err))
        return false;
    const struct timespec time = {(time_t)(now / 1000000000), (long)(now % 1000000000)};
    FOR_EACH (entry, &item->artifact->entries) {
        if (item->skip[entry - item->artifact->entries.items] || entry->type != ENTRY_FILE)
            continue;
        AUTO_FREE char *below = placement_path(install, item->into, entry->path);
        AUTO_FREE char *path = path_join(install->prefix, below);
        if (utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) != 0)
            return fail_errno(err, "cannot set the time of %s", path);
    }
    return true;
}

bool placement_finish(struct install *install, struct error *err)
{
    FOR_EACH (step, &install->steps) {
        const struct item *item = install_find_item(install, value_text(step->recipe, "in"));
        /* A conda environment holds no sources, and its packed .pyc files go by the times. */
        if (item && item->into && item->unpack && !conda_facts(item, "relocate") &&
            value_get(install->state.facts, "stepped") && !renew_sources(install, item, err))
            return false;
    }
    return set_folder_modes(install, 0, err);
}
