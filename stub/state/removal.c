/* All cores remove what goes easily. One then sees to the rest: folders, and what needs a change of mode. */
#include "stub/state/removal.h"

#include "stub/host/disk.h"
#include "stub/state/bytecode.h"
#include "stub/state/inspection.h"
#include "stub/state/neighbours.h"

enum finding {
    FOUND_NOT_OURS,
    FOUND_EDITED,
    FOUND_REMOVABLE,
    FOUND_REMOVED
};

struct remover {
    neighbours others;
    uint64_t began;
    bool dry_run;
};

/* Spares the hashing. Any change moves a file's ctime, and a write makes its mtime the same, which shows even
 * where the clock was set back. */
static bool is_as_unpacked(const struct remover *remover, const struct row *row, const struct stat *status)
{
    uint64_t changed = disk_changed_at(status);
    return row->owner == OWNER_ARTIFACT && row->content.type == ENTRY_FILE && S_ISREG(status->st_mode) &&
           !row->missed && changed >= remover->began && changed + 1 < row->since &&
           status->st_mtime < status->st_ctime && !status->st_mtim.tv_nsec;
}

static uint8_t try_to_remove(const void *context, struct beneath *prefix, const struct row *row)
{
    const struct remover *remover = context;
    struct stat status;
    if (!beneath_stat(prefix, row->path, &status) || neighbours_bring(&remover->others, row->path))
        return FOUND_NOT_OURS;
    if (!is_as_unpacked(remover, row, &status) && !row_is_unconfirmed(row) && !bytecode_is_cache(row->path) &&
        !beneath_holds(prefix, row->path, &status, &row->content))
        return FOUND_EDITED;
    return !remover->dry_run && beneath_try_remove(prefix, row->path, &status) ? FOUND_REMOVED
                                                                               : FOUND_REMOVABLE;
}

static bool remove_rest(const struct state *state, const struct inspection *inspection, struct error *err)
{
    AUTO_BENEATH struct beneath prefix = {.root = state->prefix};
    for (size_t i = inspection->installed.count; i-- > 0;) {
        const char *path = inspection->installed.items[i]->path;
        if (inspection->findings[i] == FOUND_REMOVABLE || inspection->findings[i] == FOUND_REMOVED)
            bytecode_remove(&prefix, path, NULL, NULL);
        if (inspection->findings[i] == FOUND_REMOVABLE && !beneath_remove(&prefix, path, err))
            return false;
    }
    return true;
}

bool removal_run(struct state *state, unsigned threads, bool dry_run, struct removal *removal,
                 struct error *err)
{
    AUTO_NEIGHBOURS neighbours others = neighbours_open(state);
    const struct remover remover = {others, value_number(state->facts, "began"), dry_run};
    struct inspection inspection = {.inspect = try_to_remove, .context = &remover, .threads = threads};
    if (!inspection_run(state, &inspection, err))
        return false;
    *removal = (struct removal){0};
    for (size_t i = 0; i < inspection.installed.count; i++) {
        if (inspection.findings[i] == FOUND_EDITED)
            vector_push(state->arena, &removal->edited, inspection.installed.items[i]);
        else if (dry_run && inspection.findings[i] == FOUND_REMOVABLE)
            vector_push(state->arena, &removal->removable, inspection.installed.items[i]);
    }
    return dry_run || remove_rest(state, &inspection, err);
}
