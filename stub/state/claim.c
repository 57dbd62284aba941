#include "stub/state/claim.h"

#include <stdlib.h>
#include <string.h>

#include "core/path.h"
#include "stub/host/disk.h"

static int compare_marks(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

struct claim claim_of(struct arena *arena, const struct state *state, const struct value *running)
{
    struct claim claim = {.state = state,
                          .since = value_number(running, "since"),
                          .user = (uid_t)value_number(running, "user")};
    struct stat status;
    claim.state_owner = stat(state->folder, &status) == 0 ? status.st_uid : claim.user;
    FOR_EACH_VALUE (created, value_get(running, "creates")) {
        char *path = arena_copy(arena, created->text ? created->text : "..");
        path_tidy(path);
        vector_push(arena, &claim.creates, path);
    }
    FOR_EACH (row, &state->ledger->rows) {
        if ((*row)->owner == OWNER_USER)
            vector_push(arena, &claim.marks, (*row)->origin);
    }
    if (claim.marks.count)
        qsort(claim.marks.items, claim.marks.count, sizeof(uint64_t), compare_marks);
    return claim;
}

static bool leads_to_declared(const struct claim *claim, const char *path)
{
    FOR_EACH (created, &claim->creates) {
        if (path_is_within(*created, path))
            return true;
    }
    return false;
}

bool claim_declares(const struct claim *claim, const char *path)
{
    FOR_EACH (created, &claim->creates) {
        if (path_is_within(path, *created))
            return true;
    }
    return leads_to_declared(claim, path);
}

static bool lies_in_installed_folder(const struct claim *claim, const char *path)
{
    AUTO_FREE char *parent = path_folder(path);
    return row_is_installed(ledger_find(claim->state->ledger, parent));
}

bool claim_covers(const struct claim *claim, const char *path)
{
    return claim_declares(claim, path) || (!value_is_true(claim->state->facts, "shared") &&
                                           (!strchr(path, '/') || lies_in_installed_folder(claim, path)));
}

/* The time tells a file from a later one that got its inode. */
uint64_t claim_mark(const struct stat *status)
{
    return (uint64_t)status->st_ino * UINT64_C(0x9e3779b97f4a7c15) ^ disk_nanoseconds(status->st_mtim);
}

static bool was_the_users(const struct claim *claim, const struct stat *status)
{
    uint64_t mark = claim_mark(status);
    return claim->marks.count &&
           bsearch(&mark, claim->marks.items, claim->marks.count, sizeof mark, compare_marks);
}

static bool has_name_changed_between(const struct walk_item *folder, uint64_t from, uint64_t to)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error ignored = {0};
    strings names = {0};
    if (!S_ISDIR(folder->status.st_mode) || !folder_list(&arena, folder->path, &names, &ignored))
        return false;
    FOR_EACH (name, &names) {
        AUTO_FREE char *path = path_join(folder->path, *name);
        struct stat status;
        if (lstat(path, &status) == 0 && disk_changed_at(&status) >= from && disk_changed_at(&status) <= to)
            return true;
    }
    return false;
}

/* A folder takes the time of its newest name, which may be a user's; the older ones show who made it. */
static bool was_made_in_time(const struct claim *claim, const struct walk_item *item)
{
    uint64_t changed = disk_changed_at(&item->status);
    bool moved_here = changed != disk_nanoseconds(item->status.st_mtim);
    return changed <= claim->until ||
           (!moved_here && has_name_changed_between(item, claim->since, claim->until));
}

/* Where there are no birth times, a folder that was moved here still shows the times of its content. */
static bool is_older_than_install(const struct claim *claim, const struct walk_item *item)
{
    /* The clock may have been set back since the install began. */
    uint64_t began = MIN_OF(value_number(claim->state->facts, "began"), claim->since);
    uint64_t born = disk_born_at(item->path);
    return MIN_OF(born, disk_changed_at(&item->status)) < began ||
           (born == UINT64_MAX && began && has_name_changed_between(item, 0, began - 1));
}

/* Root's steps make files of any owner, as tar does. They are the step's where that owner could not have
 * written, and in a folder of the install that has the same owner. */
static bool is_another_users(const struct claim *claim, const struct walk_item *item)
{
    uid_t owner = item->status.st_uid;
    if (owner == claim->user || owner == claim->state_owner || leads_to_declared(claim, item->relative))
        return false;
    AUTO_FREE char *parent = path_folder(item->path);
    struct stat folder;
    if (stat(parent, &folder) != 0)
        return true;
    if (folder.st_uid == owner)
        return !lies_in_installed_folder(claim, item->relative);
    return claim->user != 0 || (folder.st_mode & (S_IWGRP | S_IWOTH));
}

enum claimant claim_judge(const struct claim *claim, const struct walk_item *item)
{
    if (was_the_users(claim, &item->status))
        return CLAIMANT_USER;
    if (!was_made_in_time(claim, item))
        return disk_changed_at(&item->status) <= claim->perhaps_until ? CLAIMANT_UNKNOWN : CLAIMANT_USER;
    return is_older_than_install(claim, item) || is_another_users(claim, item) ? CLAIMANT_UNKNOWN
                                                                               : CLAIMANT_STEP;
}
