/* --uninstall. It goes by the prefix's own record, whichever version of the bundle runs it. */
#include <time.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "stub/install/work.h"
#include "stub/modes/modes.h"
#include "stub/state/bytecode.h"
#include "stub/state/inspection.h"
#include "stub/state/neighbours.h"
#include "stub/state/recovery.h"
#include "stub/ui.h"

enum {
    KEPT_SHOWN = 10
};

/* Adds to `edited` what was changed since the install wrote it. That is the user's work, and stays. */
static bool remove_rows(struct state *state, const rows *installed, unsigned threads, strings *edited,
                        struct error *err)
{
    time_t began = time(NULL);
    uint8_t *findings = NULL;
    if (!inspection_run(state, installed, threads, &findings, err))
        return false;
    AUTO_BENEATH struct beneath prefix = {.root = state->prefix};
    AUTO_NEIGHBOURS neighbours others = neighbours_open(state);
    for (size_t i = installed->count; i-- > 0;) {
        const struct row *row = installed->items[i];
        struct stat status;
        if (!beneath_stat(&prefix, row->path, &status) || neighbours_bring(&others, row->path))
            continue;
        bool sound = findings[i] == FOUND_SOUND && status.st_ctime < began; /* else it is hashed again */
        if (!sound && !row_is_unconfirmed(row) && !bytecode_is_cache(row->path) &&
            !beneath_holds(&prefix, row->path, &status, &row->content)) {
            vector_push(state->arena, edited, row->path);
            continue;
        }
        bytecode_remove(&prefix, row->path, NULL);
        if (!beneath_remove(&prefix, row->path, err))
            return false;
    }
    return true;
}

static bool note_kept(void *context, struct walk_item *item, struct error *err)
{
    size_t *count = context;
    if (S_ISDIR(item->status.st_mode))
        return true;
    if (++*count == 1)
        ui_say("Kept, as the install did not make them or they were changed since:");
    ui_say("  %s", *count > KEPT_SHOWN ? "..." : item->path);
    return *count <= KEPT_SHOWN || fail(err, "enough");
}

static void tell_what_stays(const struct session *session, const struct state *state, const strings *edited)
{
    AUTO_ERROR struct error ignored = {0};
    size_t count = 0;
    if (value_is_true(state->facts, "shared")) {
        FOR_EACH (path, edited)
            ui_say("Kept, as it was changed since the install: %s",
                   session_join(session, state->prefix, *path));
        if (value_get(state->facts, "stepped"))
            ui_say("The prefix held other files before, so what steps made without declaring it stays.");
    } else if (file_exists(state->prefix) && folder_walk(state->prefix, note_kept, &count, &ignored) &&
               !count) {
        ui_say("Kept the folder %s.", state->prefix);
    }
    value_set(session->arena, session->result, "edited", value_from_strings(session->arena, edited));

    struct value *list =
        value_set(session->arena, session->result, "changes", value_new_list(session->arena));
    FOR_EACH_VALUE (change, value_get(state->facts, "changes")) {
        if (!value_first(list))
            ui_answer("These changes outside the prefix were left as they are:");
        ui_answer("  %s (step %s)", change->key, change->text ? change->text : "");
        value_append(list, value_new_text(session->arena, change->key));
    }
}

static bool uninstall(struct session *session, struct state *state, struct error *err)
{
    bool dry_run = flags_has(&session->line, "dry-run");
    if (!state->exists)
        return fail(err, "%s is not installed in %s. Name its folder with --prefix DIR", session->name,
                    state->prefix);
    if (!dry_run && disk_of(session->arena, state->folder).write_error)
        return fail(err, "cannot change %s. Run this as the user who installed it", state->prefix);
    if (!recovery_run(state, !dry_run, err))
        return false;
    rows installed = ledger_installed(session->arena, state->ledger);
    if (dry_run) {
        FOR_EACH (row, &installed)
            ui_answer("%s", session_join(session, state->prefix, (*row)->path));
        ui_say("These would be removed, unless you have changed them or added to them. Nothing was changed.");
        return true;
    }
    const char *question = arena_format(session->arena, "Remove %s from %s?", session->name, state->prefix);
    if (!flags_has(&session->line, "accept") && ui_can_ask() && !ui_ask(question, false))
        return fail(err, "nothing was removed, as you wished");

    /* Should this be cut short, the next install must not trust what is left. A full disk is no obstacle. */
    session_note_change(session);
    AUTO_ERROR struct error ignored = {0};
    value_set(session->arena, state->facts, "finished", NULL);
    value_set(session->arena, state->facts, "steps", NULL);
    value_set(session->arena, state->facts, "trees", NULL);
    bool noted = state_begin(state, &ignored) && state_save(state, false, &ignored);
    (void)noted;

    const char *work = work_recorded(state);
    strings edited = {0};
    if ((work && !folder_remove_tree(work, err)) ||
        !remove_rows(state, &installed, session->threads, &edited, err) || !state_remove(state, err))
        return false;
    ui_say("Removed %s from %s.", session->name, state->prefix);
    tell_what_stays(session, state, &edited);
    return true;
}

bool mode_uninstall(struct session *session, struct error *err)
{
    struct state state;
    bool done = state_load(&state, session->arena, session_prefix(session), session->name,
                           !flags_has(&session->line, "dry-run"), err);
    value_set_text(session->arena, session->result, "prefix", state.prefix);
    done = done && uninstall(session, &state, err);
    state_close(&state);
    return done;
}
