/* The trees in the work folder. The state has, for each, the artifact's `digest`, `since` while it is there,
 * and the step that it was first `changed_by`. */
#include <errno.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "stub/install/work.h"
#include "stub/state/crash.h"
#include "stub/state/survey.h"

static struct value *record_of(const struct install *install, const struct item *item)
{
    return value_get(value_get(install->state.facts, "trees"), item->artifact->name);
}

static bool is_usable(const struct install *install, const struct item *item)
{
    const struct value *record = record_of(install, item);
    const char *changer = value_text(record, "changed_by");
    return install->work && value_number(record, "since") && !install->settings_changed &&
           text_equal(value_text(record, "digest"), digest_hex(&item->digest).text) &&
           !(changer && install_step_is_undone(install, changer)) &&
           folder_exists(install_item_folder(install, item));
}

static bool is_needed(const struct install *install, const struct item *item)
{
    for (size_t i = install->first_step; i < install->steps.count; i++) {
        if (step_uses(&install->steps.items[i], item->artifact->name))
            return true;
    }
    return false;
}

static bool was_lost(const struct install *install, const struct item *item, const struct entry *entry,
                     struct beneath *tree)
{
    uint64_t since = value_number(record_of(install, item), "since"),
             stepped = value_number(install->state.facts, "stepped");
    struct stat status;
    if (beneath_stat(tree, entry->path, &status)) {
        struct content content = content_of_entry(item->artifact, entry);
        int64_t mtime = artifact_content_of(item->artifact, entry)->mtime;
        return crash_lost_write(&install->state,
                                (struct differing_file){tree, entry->path, &status, mtime, since, stepped}) &&
               !beneath_holds(tree, entry->path, &status, &content);
    }
    /* A step that removed it has changed its folder. */
    AUTO_FREE char *parent = path_folder(entry->path);
    const struct entry *above = artifact_find_entry(item->artifact, parent);
    return stepped < since || (above && !item->skip[above - item->artifact->entries.items]) ||
           (beneath_stat(tree, parent, &status) && disk_changed_at(&status) < since);
}

static void plan_tree(struct install *install, struct item *item)
{
    bool usable = is_usable(install, item);
    const char *changer = value_text(record_of(install, item), "changed_by");
    /* An unchanged tree is cheap to have, and serves a step that uses it without saying so. */
    const struct step *by = install_find_step(install, changer);
    bool built = by && by < install->steps.items + install->first_step;
    item->afresh = !usable && install_has_steps_left(install) && (!built || is_needed(install, item));
    item->unpack = item->afresh;
    if (item->afresh && changer)
        install_redo_from(install, changer);

    AUTO_BENEATH struct beneath tree = {.root = usable ? install_item_folder(install, item) : NULL};
    FOR_EACH (entry, &item->artifact->entries) {
        bool write =
            item->afresh || (usable && install->state.rebooted && was_lost(install, item, entry, &tree));
        item->skip[entry - item->artifact->entries.items] = !write;
        item->unpack |= write;
        if (write)
            room_add_file(&install->work_room, entry->size);
    }
}

void work_plan(struct install *install)
{
    install->work_room = (struct room){0};
    FOR_EACH (item, &install->items) {
        if (!item->into)
            plan_tree(install, item);
    }
}

void work_note_plan(struct install *install)
{
    struct value *trees = value_new_map(install->arena);
    FOR_EACH (item, &install->items) {
        if (item->into || item->afresh || !record_of(install, item))
            continue;
        struct value *record = value_set(install->arena, trees, item->artifact->name,
                                         value_copy(install->arena, record_of(install, item)));
        if (item->unpack || !is_usable(install, item))
            value_set(install->arena, record, "since", NULL);
    }
    value_set(install->arena, install->state.facts, "trees", trees);
}

static bool clear_the_way(const struct install *install, const struct item *item, struct error *err)
{
    AUTO_BENEATH struct beneath tree = {.root = install_item_folder(install, item)};
    if (item->afresh)
        return folder_remove_tree(tree.root, err);
    FOR_EACH (entry, &item->artifact->entries) {
        if (!item->skip[entry - item->artifact->entries.items] && !beneath_remove(&tree, entry->path, err))
            return false;
    }
    return true;
}

bool work_prepare(struct install *install, struct error *err)
{
    if (!install->work)
        return true;
    AUTO_FREE char *place = path_folder(install->work);
    if (!folder_make(place, err))
        return false;
    if (mkdir(install->work, 0700) != 0 && !(errno == EEXIST && work_recorded(&install->state)))
        return fail_errno(err, "cannot make the work folder %s", install->work);
    static const char *const parts[] = {"artifacts", "home", "tmp"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!folder_make(session_join(install->session, install->work, parts[i]), err))
            return false;
    }
    FOR_EACH (item, &install->items) {
        if (!item->into && item->unpack && !clear_the_way(install, item, err))
            return false;
    }
    return true;
}

bool work_note_unpacked(struct install *install, struct error *err)
{
    uint64_t now = 0;
    FOR_EACH (item, &install->items) {
        if (item->into || !item->unpack)
            continue;
        if (!now && !disk_now(install->work, &now, err))
            return false;
        struct value *record =
            value_ensure_map(install->arena, state_map(&install->state, "trees"), item->artifact->name);
        value_set_text(install->arena, record, "digest", digest_hex(&item->digest).text);
        value_set_number(install->arena, record, "since", now + 1);
    }
    return true;
}

struct search {
    struct arena *arena;
    uint64_t since;
    strings *found;
    size_t most;
};

static bool collect(void *context, struct walk_item *item, struct error *err)
{
    struct search *search = context;
    if (disk_changed_at(&item->status) >= search->since &&
        (S_ISREG(item->status.st_mode) || S_ISDIR(item->status.st_mode)))
        vector_push(search->arena, search->found, arena_copy(search->arena, item->path));
    return search->found->count <= search->most || fail(err, "enough");
}

/* False if there are more than `most`, or if some cannot be seen. */
static bool find_changes(const struct install *install, const char *root, uint64_t since, strings *found,
                         size_t most)
{
    AUTO_ERROR struct error ignored = {0};
    struct search search = {install->arena, since, found, most};
    struct walk_item top = {.path = root};
    return lstat(root, &top.status) == 0 && collect(&search, &top, &ignored) &&
           folder_walk(root, collect, &search, &ignored);
}

void work_survey(struct install *install, const struct step *step, uint64_t since, strings *changed)
{
    FOR_EACH (item, &install->items) {
        struct value *record = item->into ? NULL : record_of(install, item);
        strings none = {0};
        if (value_number(record, "since") && !value_get(record, "changed_by") &&
            !find_changes(install, install_item_folder(install, item), value_number(record, "since"), &none,
                          0))
            value_set_text(install->arena, record, "changed_by", step->name);
    }
    if (find_changes(install, install->work, since, changed, SURVEY_FEW_CHANGES))
        return;
    while (changed->count <= SURVEY_FEW_CHANGES) /* too many to name */
        vector_push(install->arena, changed, install->work);
}

bool work_remove(struct install *install, struct error *err)
{
    const char *work = work_recorded(&install->state);
    if (!work)
        return true;
    for (struct value *tree = state_map(&install->state, "trees")->first; tree; tree = tree->next)
        value_set(install->arena, tree, "since", NULL);
    return state_save(&install->state, false, err) && folder_remove_tree(work, err);
}
