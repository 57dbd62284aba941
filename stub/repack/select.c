/* Which paths travel, and where their content comes from. A file that is still as it was unpacked keeps its
 * place in the bundle's blocks, so only what steps wrote has to be read and compressed. */
#include <stdlib.h>
#include <string.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "stub/install/implied.h"
#include "stub/repack/repack.h"
#include "stub/state/bytecode.h"
#include "stub/ui.h"

/* A path that has other names. */
struct linked {
    dev_t device;
    ino_t inode;
    size_t file; /* in `built` */
};

struct selection {
    struct repack *repack;
    const struct install *install;
    struct beneath prefix;
    VECTOR(struct linked) linked;
    strings faults, mixed, special;
};

static bool is_each_host(const struct selection *selection, const char *step)
{
    return repack_runs_on_each_host(selection->repack, install_find_step(selection->install, step));
}

/* The step during which the path last changed. */
static const struct step *last_writer(const struct install *install, const struct row *row)
{
    FOR_EACH (step, &install->steps) {
        if (row->since <= value_number(value_get(install->state.facts, "ended"), step->name) + 1)
            return step;
    }
    return NULL;
}

/* Whether the path's present state is the work of steps that every host runs for itself. */
static bool is_redone(const struct selection *selection, const struct row *row)
{
    const char *first = row->owner == OWNER_STEP ? row->maker : row->editor;
    if (!is_each_host(selection, first))
        return false;
    const struct step *last = last_writer(selection->install, row);
    return row->gone || row->content.type == ENTRY_FOLDER || !last ||
           last < install_find_step(selection->install, first) || is_each_host(selection, last->name);
}

/* False, with the fault noted, unless the path is as the install left it. */
static bool is_sound(struct selection *selection, const struct row *row, struct stat *status)
{
    const char *fault = NULL;
    if (!beneath_stat(&selection->prefix, row->path, status))
        fault = "missing";
    else if (disk_changed_at(status) >= row->since &&
             !beneath_holds(&selection->prefix, row->path, status, &row->content))
        fault = "changed";
    /* Python rewrites its caches as it is used, and makes them again where they are missing. */
    if (fault && !bytecode_is_cache(row->path) && !text_equal(path_name(row->path), "__pycache__"))
        vector_push(selection->repack->arena, &selection->faults,
                    arena_format(selection->repack->arena, "%s: %s", fault, row->path));
    return !fault;
}

static struct entry with_status(struct entry entry, const struct stat *status)
{
    entry.mode = status->st_mode & 0777;
    entry.mtime = status->st_mtime;
    return entry;
}

/* Rows name the place where a file really lies, which differs behind a user's link to a folder. */
static struct row *row_of(const struct install *install, const struct item *item, size_t number,
                          const char *path, struct row *scratch)
{
    struct row *row = implied_find(install, item, &item->artifact->entries.items[number], path, scratch);
    if (row)
        return row;
    AUTO_FREE char *whole = path_join(install->prefix, path);
    AUTO_FREE char *folder = path_folder(whole);
    AUTO_FREE char *root = file_real_path(install->prefix);
    AUTO_FREE char *real_folder = file_real_path(folder);
    if (!root || !real_folder || !path_is_within(real_folder, root))
        return NULL;
    AUTO_FREE char *real = path_join(real_folder, path_name(path));
    const char *below = real + strlen(root);
    row = implied_find_path(install, below + (*below == '/'), scratch);
    return row ? implied_keep(install, row) : NULL;
}

static bool has_special_bits(const struct stat *status)
{
    return S_ISREG(status->st_mode) && (status->st_mode & (S_ISUID | S_ISGID));
}

/* Unpacking makes such a folder without an entry, and then only `built`, which comes first, can set its mode.
 */
static bool leads_to_artifact(const struct install *install, const char *folder)
{
    FOR_EACH (item, &install->items) {
        if (item->into && path_is_within(item->into, folder))
            return true;
    }
    return false;
}

/* Whether the entry stays. Marks the row as seen if there is no more to do for it. */
static bool settle_entry(struct selection *selection, const struct artifact *artifact, struct entry *entry,
                         struct row *row)
{
    const char *path = entry->path;
    *entry = *artifact_content_of(artifact, entry);
    entry->path = path;
    /* With no row, the same file was there before the install. */
    if (!row || row->owner == OWNER_USER || is_redone(selection, row)) {
        if (row)
            row->seen = true;
        return true;
    }
    struct content original = content_of_entry(artifact, entry);
    struct stat status;
    if (row->gone || !content_equal(&original, &row->content))
        return false;
    if (!is_sound(selection, row, &status)) {
        row->seen = true;
        return false;
    }
    if (S_ISREG(status.st_mode) && (status.st_nlink > 1 || has_special_bits(&status)))
        return false;
    row->seen |= !S_ISDIR(status.st_mode) || !leads_to_artifact(selection->install, row->path);
    *entry = with_status(*entry, &status);
    return true;
}

static void keep_parents(const struct artifact *artifact, bool *kept)
{
    for (size_t i = artifact->entries.count; i-- > 0;) {
        AUTO_FREE char *folder = kept[i] ? path_folder(artifact->entries.items[i].path) : NULL;
        const struct entry *parent = folder ? artifact_find_entry(artifact, folder) : NULL;
        if (parent)
            kept[parent - artifact->entries.items] = true;
    }
}

static struct remnant select_remnant(struct selection *selection, const struct item *item)
{
    const struct install *install = selection->install;
    const struct artifact *artifact =
        index_find_artifact(&install->session->bundle.index, item->artifact->name);
    struct entry *all = artifact->entries.items;
    AUTO_FREE bool *kept = memory_alloc(artifact->entries.count, sizeof *kept);
    bool lost_a_folder = false;
    for (size_t i = 0; i < artifact->entries.count; i++) {
        AUTO_FREE char *path = path_join(item->into, all[i].path);
        struct row scratch, *row = row_of(install, item, i, path, &scratch);
        kept[i] = settle_entry(selection, artifact, &all[i], row);
        lost_a_folder |= !kept[i] && all[i].type == ENTRY_FOLDER;
        if (row && !row->seen)
            implied_keep(install, row);
    }
    if (lost_a_folder)
        keep_parents(artifact, kept);
    size_t count = 0;
    for (size_t i = 0; i < artifact->entries.count; i++) {
        if (kept[i])
            all[count++] = all[i];
    }
    return (struct remnant){item, artifact, {all, count, 0}};
}

static bool add_built(struct selection *selection, const struct row *row, struct error *err)
{
    struct repack *repack = selection->repack;
    struct stat status;
    if (row->content.type != CONTENT_OTHER && !is_sound(selection, row, &status))
        return true;
    if (row->content.type == CONTENT_OTHER || has_special_bits(&status))
        vector_push(repack->arena, &selection->special, row->path);
    if (row->content.type == CONTENT_OTHER)
        return true;
    if (is_each_host(selection, row->owner == OWNER_STEP ? row->maker : row->editor))
        vector_push(repack->arena, &selection->mixed, row->path);

    struct tree_file file = {
        .entry = with_status((struct entry){.path = row->path, .type = row->content.type}, &status),
        .source = session_join(selection->install->session, selection->install->prefix, row->path),
        .temporary = true}; /* so that every block lands in the pack file */
    if (S_ISREG(status.st_mode))
        file.entry.size = (uint64_t)status.st_size;
    if (S_ISREG(status.st_mode) && status.st_nlink > 1)
        vector_push(repack->arena, &selection->linked,
                    (struct linked){status.st_dev, status.st_ino, repack->built.files.count});
    return (!S_ISLNK(status.st_mode) ||
            folder_read_link(repack->arena, file.source, &file.entry.link, err)) &&
           tree_add(&repack->built, &file, err);
}

static int compare_linked(const void *first, const void *second)
{
    const struct linked *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return (a->file > b->file) - (a->file < b->file);
}

static void join_hard_links(struct selection *selection)
{
    struct tree_file *files = selection->repack->built.files.items;
    if (selection->linked.count)
        qsort(selection->linked.items, selection->linked.count, sizeof(struct linked), compare_linked);
    const struct linked *first = NULL;
    FOR_EACH (name, &selection->linked) {
        if (!first || first->device != name->device || first->inode != name->inode) {
            first = name;
            continue;
        }
        struct entry *entry = &files[name->file].entry;
        entry->type = ENTRY_HARDLINK;
        entry->link = files[first->file].entry.path;
        entry->size = 0;
    }
}

/* Gives the folders that paths imply their real modes. */
static void complete_folders(struct selection *selection)
{
    FOR_EACH (file, &selection->repack->built.files) {
        struct stat status;
        if (!file->source && file->entry.type == ENTRY_FOLDER &&
            beneath_stat(&selection->prefix, file->entry.path, &status))
            file->entry = with_status(file->entry, &status);
    }
}

/* A fault of the disk, or a power cut, changes a file and not its times. */
static bool hash_built(struct selection *selection, struct error *err)
{
    struct repack *repack = selection->repack;
    struct tree *built = &repack->built;
    if (!tree_hash(&built, 1, selection->install->session->threads, err))
        return false;
    FOR_EACH (file, &built->files) {
        const struct row *row = ledger_find(selection->install->state.ledger, file->entry.path);
        if (file->entry.type == ENTRY_FILE && !digest_equal(&file->entry.digest, &row->content.digest))
            vector_push(repack->arena, &selection->faults,
                        arena_format(repack->arena, "changed: %s", row->path));
    }
    return true;
}

static bool select_built(struct selection *selection, struct error *err)
{
    struct repack *repack = selection->repack;
    rows installed = ledger_installed(repack->arena, selection->install->state.ledger);
    FOR_EACH (row, &installed) {
        if (!(*row)->seen && (*row)->owner != OWNER_INSTALLER && !is_redone(selection, *row) &&
            !add_built(selection, *row, err))
            return false;
    }
    join_hard_links(selection);
    if (!tree_finish(&repack->built, err))
        return false;
    complete_folders(selection);
    return hash_built(selection, err);
}

static bool report(const struct selection *selection, struct error *err)
{
    const struct repack *repack = selection->repack;
    if (selection->faults.count) {
        error_set(err, STATUS_DAMAGED, "%s in %s is not as it was installed, so it is not repacked:%s",
                  selection->install->session->title, selection->install->prefix,
                  ui_some_of(repack->arena, &selection->faults));
        return fail_hint(err, "Put these back as they were, or uninstall it and install it again.");
    }
    if (selection->mixed.count)
        ui_warn_with_fix(
            arena_format(
                repack->arena,
                "A step for each host wrote these, and a later step changed them. They travel as they "
                "are now, and the first step runs again over them:%s",
                ui_some_of(repack->arena, &selection->mixed)),
            "Try the bundle on one host first.");
    if (selection->special.count)
        ui_warn_with_fix(
            arena_format(repack->arena,
                         "A bundle holds no set-user-ID or set-group-ID bits, pipes, sockets or devices:%s",
                         ui_some_of(repack->arena, &selection->special)),
            "Make them in a step for each host: --each-host STEP.");
    return true;
}

bool repack_select(struct repack *repack, struct error *err)
{
    struct selection selection = {
        .repack = repack, .install = &repack->install, .prefix.root = repack->install.prefix};
    repack->built = (struct tree){.arena = repack->arena};
    FOR_EACH (item, &repack->install.items) {
        if (!item->into)
            continue;
        struct remnant remnant = select_remnant(&selection, item);
        vector_push(repack->arena, &repack->remnants, remnant);
        arena_release(item->implied);
        item->implied = NULL;
    }
    bool selected = select_built(&selection, err);
    beneath_close(&selection.prefix);
    return selected && report(&selection, err);
}
