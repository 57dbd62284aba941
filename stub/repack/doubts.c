/* What would make a repacked bundle differ from the install, unseen by the ledger. */
#include "core/os/folder.h"
#include "stub/install/implied.h"
#include "stub/repack/repack.h"
#include "stub/ui.h"

bool repack_check_undisturbed(const struct repack *repack, struct error *err)
{
    FOR_EACH (file, &repack->built.files) {
        struct stat status;
        if (file->entry.size &&
            (lstat(file->source, &status) != 0 || disk_changed_at(&status) >= repack->began))
            return fail(err, "%s changed while it was being packed. Stop what uses it, and try again",
                        file->source);
    }
    return true;
}

struct search {
    const struct repack *repack;
    strings found;
};

static bool was_written_by_build(const struct repack *repack, uint64_t time)
{
    const struct value *facts = repack->install.state.facts;
    FOR_EACH (step, &repack->install.steps) {
        if (!repack_runs_on_each_host(repack, step) &&
            time >= value_number(value_get(facts, "started"), step->name) &&
            time <= value_number(value_get(facts, "ended"), step->name))
            return true;
    }
    return false;
}

static bool note_unclaimed(void *context, struct walk_item *item, struct error *err)
{
    (void)err;
    struct search *search = context;
    struct row scratch;
    bool folder = S_ISDIR(item->status.st_mode);
    item->skip = !ledger_takes_path(item->relative) || (folder && !disk_can_enter(item->path));
    if (!folder && !row_is_installed(implied_find_path(&search->repack->install, item->relative, &scratch)) &&
        was_written_by_build(search->repack, disk_changed_at(&item->status)))
        vector_push(search->repack->arena, &search->found, arena_copy(search->repack->arena, item->relative));
    return true;
}

static void add_doubted(struct search *search)
{
    const struct install *install = &search->repack->install;
    AUTO_BENEATH struct beneath prefix = {.root = install->prefix};
    FOR_EACH (each, &install->state.ledger->rows) {
        const struct row *row = *each;
        const struct step *step = row->owner == OWNER_USER ? install_find_step(install, row->maker) : NULL;
        struct stat status;
        if (step && !repack_runs_on_each_host(search->repack, step) &&
            beneath_stat(&prefix, row->path, &status) && disk_changed_at(&status) < row->since)
            vector_push(search->repack->arena, &search->found, row->path);
    }
}

bool repack_check_unclaimed(const struct repack *repack, struct error *err)
{
    const struct install *install = &repack->install;
    struct search search = {.repack = repack};
    if (value_is_true(install->state.facts, "shared") && repack_has_build_steps(repack) &&
        !folder_walk(install->prefix, note_unclaimed, &search, err))
        return false;
    const char *why = "the prefix held other files before, and they are not in the step's `creates`";
    if (!search.found.count) {
        add_doubted(&search);
        why = "they are older than the install, have another owner, or came after the installer was killed";
    }
    if (!search.found.count)
        return true;
    error_set(err, STATUS_ERROR,
              "it is not known whose these are in %s. They appeared while a step ran, but %s:%s",
              install->prefix, why, ui_some_of(repack->arena, &search.found));
    return fail_hint(err, "If they are yours, touch them and try again. Otherwise install into an empty "
                          "folder, and repack that.");
}
