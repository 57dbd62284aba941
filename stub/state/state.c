#include "stub/state/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/os/system.h"
#include "core/path.h"
#include "stub/host/disk.h"
#include "stub/host/facts.h"
#include "stub/host/process.h"

#define LOCK_NAME STATE_FOLDER "/.lock" /* no bundle's name starts with a dot */

enum {
    READ_SIZE = 1 << 20
};

const char *state_path(const struct state *state, const char *name)
{
    return arena_format(state->arena, "%s/%s", state->folder, name);
}

const char *state_log(const struct state *state, const char *step)
{
    char *name = arena_format(state->arena, "%.200s.log", step);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return arena_format(state->arena, "%s/logs/%s", state->folder, name);
}

static const char *in_prefix(const struct state *state, const char *name)
{
    AUTO_FREE char *path = path_join(state->prefix, name);
    return arena_copy(state->arena, path);
}

struct value *state_map(struct state *state, const char *key)
{
    return value_ensure_map(state->arena, state->facts, key);
}

static bool fail_busy(const struct state *state, const char *holder, struct error *err)
{
    error_set(err, STATUS_ERROR, "another installer is at work in %s%s", state->prefix, holder);
    if (file_exists(state_path(state, "logs")))
        error_add_hint(err, "Its logs are in %s.", state_path(state, "logs"));
    return fail_hint(err, "Wait for it to end, or stop it; then run this command again.");
}

/* The lock names its holder, except while the keeper of a killed run clears up: that is worth waiting for. */
static bool take_lock(struct state *state, struct error *err)
{
    const char *path = in_prefix(state, LOCK_NAME);
    if (!file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0644, &state->lock, err))
        return false;
    for (double start = system_seconds(); !disk_try_lock(state->lock); process_sleep(0.01)) {
        char holder[128] = {0};
        bool named = pread(state->lock, holder, sizeof holder - 1, 0) > 0;
        if (system_seconds() - start > (named ? 0.5 : 30))
            return fail_busy(state, arena_format(state->arena, " (%s)", named ? holder : "still ending"),
                             err);
    }
    struct stat status;
    if (fstat(state->lock, &status) != 0 || status.st_nlink == 0) /* it was uninstalling */
        return fail_busy(state, "", err);
    /* A full disk must not stand in the way of --uninstall, so the name may be missing. */
    if (ftruncate(state->lock, 0) == 0)
        dprintf(state->lock, "process %d on %s", (int)getpid(), host_name(state->arena));
    return true;
}

static bool was_rebooted(const struct state *state)
{
    AUTO_TEXT struct text recorded = {0};
    AUTO_ERROR struct error ignored = {0};
    return !file_read_all(state_path(state, "boot"), 256, &recorded, &ignored) ||
           !text_equal(text_string(&recorded), host_boot_id(state->arena));
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The first `size` bytes, a piece at a time. */
static bool parse_file(struct journal *journal, int fd, const char *path, uint64_t size, struct error *err)
{
    for (uint64_t piece = READ_SIZE;;) {
        size_t start = journal->size, length = MIN_OF(piece, size - start);
        AUTO_FREE char *bytes = memory_resize(NULL, length, 1);
        if (!file_read_at(fd, path, bytes, length, start, err))
            return false;
        if (!journal_parse(bytes, length, journal, err)) {
            error_add_hint(err, "To do without it, remove that file and install again. All that is in the "
                                "prefix then counts as yours.");
            return fail_while(err, "cannot use the record of the install, %s", path);
        }
        if (start + length == size)
            return true;
        if (journal->size == start) /* a long record, or the damaged end */
            piece *= 2;
    }
}

static bool read_facts(struct state *state, struct error *err)
{
    const char *path = state_path(state, "journal");
    AUTO_CLOSE int fd = -1;
    state->journal.skip_rows = true;
    return !file_exists(path) || (file_open_regular(path, &fd, &state->found_size, err) &&
                                  parse_file(&state->journal, fd, path, state->found_size, err));
}

static bool read_rows(struct state *state, struct row_sieve *sieve, struct error *err)
{
    const char *path = state_path(state, "journal");
    AUTO_CLOSE int fd = -1;
    size_t size = state->journal.size;
    ledger_free(state->ledger);
    state->journal = (struct journal){.sieve = sieve};
    if (!file_open(path, O_RDONLY, 0, &fd, err) || !parse_file(&state->journal, fd, path, size, err))
        return false;
    state->journal.sieve = NULL;
    state->behind = sieve && sieve->count;
    return (state->journal.size == size && state->journal.facts) || fail_busy(state, "", err);
}

static bool is_bloated(const struct state *state, size_t sifted)
{
    size_t live = sifted;
    FOR_EACH (row, &state->ledger->rows)
        live += (*row)->owner != OWNER_NONE;
    return state->journal.row_count > 2 * live + 100;
}

bool state_sift_rows(struct state *state, struct row_sieve *sieve, struct error *err)
{
    /* The survey that a killed run owes needs every row, and so does compacting. */
    bool may_sift = !value_get(state->facts, "running");
    return !state->behind || (read_rows(state, may_sift ? sieve : NULL, err) &&
                              (!is_bloated(state, sieve->count) || state_catch_up(state, err)));
}

bool state_load(struct state *state, struct arena *arena, const char *prefix, const char *name,
                bool to_change, struct error *err)
{
    *state = (struct state){.arena = arena, .prefix = prefix, .lock = -1, .fd = -1};
    state->ledger = &state->journal.ledger;
    if (!index_name_is_valid(name))
        return fail(err, "the bundle's name is not valid");
    state->folder = arena_format(arena, "%s/%s", in_prefix(state, STATE_FOLDER), name);
    if (to_change && access(in_prefix(state, LOCK_NAME), W_OK) == 0 && !take_lock(state, err))
        return false;

    if (!read_facts(state, err))
        return false;
    state->behind = state->exists = state->journal.facts != NULL;
    state->facts = state->exists ? value_copy(arena, state->journal.facts) : value_new_map(arena);
    /* Another way to the same folder is no reason to build again. */
    const char *recorded = value_text(state->facts, "prefix");
    if (recorded && is_same_folder(recorded, prefix)) {
        state->prefix = recorded;
        state->folder = arena_format(arena, "%s/%s", in_prefix(state, STATE_FOLDER), name);
    }
    state->rebooted = state->exists && was_rebooted(state);
    return true;
}

void state_close(struct state *state)
{
    if (!state->arena)
        return;
    file_close_variable(&state->fd);
    file_close_variable(&state->lock);
    ledger_free(&state->journal.ledger);
}

static bool holds_other_files(const struct state *state)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error ignored = {0};
    strings names = {0};
    if (!folder_list(&arena, state->prefix, &names, &ignored))
        return true;
    FOR_EACH (name, &names) {
        if (!text_equal(*name, STATE_FOLDER) && !text_equal(*name, "lost+found"))
            return true;
    }
    return false;
}

/* Writes `bytes` at the journal's end, and empties it. */
static bool append(struct state *state, struct text *bytes, struct error *err)
{
    bool written = file_write_at(state->fd, state_path(state, "journal"), text_string(bytes), bytes->size,
                                 state->journal.size, err);
    if (written)
        state->journal.size += bytes->size;
    text_free(bytes);
    return written;
}

static bool append_rows(struct state *state, struct ledger *ledger, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    for (size_t next = 0; journal_add_rows(&bytes, ledger, &next);) {
        if (!append(state, &bytes, err))
            return false;
    }
    return true;
}

bool state_save(struct state *state, bool durable, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    if (!state->journal.size)
        journal_add_start(&bytes);
    journal_add_facts(&bytes, state->facts);
    /* Rows come first where there is a journal: facts that call a step done vouch for its rows. */
    if ((state->journal.size && !append_rows(state, state->ledger, err)) || !append(state, &bytes, err) ||
        !append_rows(state, state->ledger, err))
        return false;
    return !durable || fsync(state->fd) == 0 ||
           fail_errno(err, "cannot write %s", state_path(state, "journal"));
}

bool state_save_batch(struct state *state, struct ledger *batch, struct error *err)
{
    state->behind |= batch->rows.count > 0;
    bool saved = append_rows(state, batch, err);
    ledger_free(batch);
    return saved;
}

bool state_catch_up(struct state *state, struct error *err)
{
    return !state->behind || (append_rows(state, state->ledger, err) && read_rows(state, NULL, err));
}

/* Keeps the journal in proportion to the install, however many upgrades it sees. */
static bool compact(struct state *state, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    journal_add_start(&bytes);
    FOR_EACH (row, &state->ledger->rows)
        (*row)->unsaved = (*row)->owner != OWNER_NONE;
    for (size_t next = 0; journal_add_rows(&bytes, state->ledger, &next);) {
    }
    journal_add_facts(&bytes, state->journal.facts);
    state->journal.size = bytes.size;
    return file_replace(state_path(state, "journal"), bytes.data, bytes.size, 0644, err);
}

static bool open_journal(struct state *state, struct error *err)
{
    const char *path = state_path(state, "journal");
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size != state->found_size)
        return fail_busy(state, "", err);
    if (!state->exists)
        state->journal.size = 0;
    else if (!state->behind && is_bloated(state, 0) && !compact(state, err))
        return false;
    return file_open(path, O_WRONLY | O_CREAT | O_NOFOLLOW, 0644, &state->fd, err) &&
           (ftruncate(state->fd, (off_t)state->journal.size) == 0 ||
            fail_errno(err, "cannot write %s", path));
}

static bool note_boot(const struct state *state, struct error *err)
{
    const char *boot = host_boot_id(state->arena), *path = state_path(state, "boot");
    AUTO_CLOSE int fd = -1;
    return file_remove(path, err) && file_open(path, O_WRONLY | O_CREAT | O_EXCL, 0644, &fd, err) &&
           (!boot || file_write(fd, path, boot, strlen(boot), err)) && file_close(&fd, path, err);
}

bool state_begin(struct state *state, struct error *err)
{
    const char *existing = disk_of(state->arena, state->prefix).folder;
    if (!folder_make(state->folder, err) || (state->lock < 0 && !take_lock(state, err)))
        return false;
    if (!state->exists) {
        value_set_boolean(state->arena, state->facts, "shared", holds_other_files(state));
        value_set_text(state->arena, state->facts, "found", existing);
        uint64_t now;
        if (!disk_now(state->folder, &now, err))
            return false;
        value_set_number(state->arena, state->facts, "began", now);
    }
    return open_journal(state, err) && (state->exists || note_boot(state, err));
}

bool state_confirm_unpacked(struct state *state, struct error *err)
{
    uint64_t now;
    if (!disk_now(state->folder, &now, err))
        return false;
    AUTO_TEXT struct text bytes = {0};
    journal_add_confirmation(&bytes, now + 1);
    ledger_confirm(state->ledger, now + 1);
    return append(state, &bytes, err) && state_save(state, false, err) && note_boot(state, err);
}

bool state_remove(struct state *state, struct error *err)
{
    file_close_variable(&state->fd);
    if (!folder_remove_tree(state->folder, err) || !file_remove(in_prefix(state, LOCK_NAME), err))
        return false;
    file_close_variable(&state->lock); /* NFS keeps a name for a removed file while it is open */
    const char *found = value_text_or(state->facts, "found", state->prefix);
    if (!path_is_within(state->prefix, found) && !text_equal(found, "/"))
        found = state->prefix;
    const char *folder = in_prefix(state, STATE_FOLDER);
    while (!text_equal(folder, found) && rmdir(folder) == 0) {
        AUTO_FREE char *above = path_folder(folder);
        folder = arena_copy(state->arena, above);
    }
    return true;
}
