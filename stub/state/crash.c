#include "stub/state/crash.h"

#include "stub/host/disk.h"

bool crash_lost_write(const struct state *state, struct differing_file file)
{
    uint64_t changed = disk_changed_at(file.status);
    if (!state->rebooted || changed < value_number(state->facts, "began") || S_ISDIR(file.status->st_mode))
        return false;
    /* The bundle's mtime alone proves nothing: cp -p of another of its files leaves the same. */
    return changed < file.since || (changed > file.stepped && file.status->st_mtime == file.mtime &&
                                    beneath_starts_blank(file.root, file.path));
}
