/* --uninstall. It goes by the prefix's own record, whichever version of the bundle runs it. */
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "stub/install/work.h"
#include "stub/modes/modes.h"
#include "stub/state/recovery.h"
#include "stub/state/removal.h"
#include "stub/ui.h"

enum {
    KEPT_SHOWN = 10
};

static bool note_kept(void *context, struct walk_item *item, struct error *err)
{
    size_t *count = context;
    item->skip = text_equal(item->relative, STATE_FOLDER) ||
                 (S_ISDIR(item->status.st_mode) && !disk_can_enter(item->path));
    if (S_ISDIR(item->status.st_mode))
        return true;
    if (++*count == 1)
        ui_say("Kept, as the install did not make them or they were changed since:");
    ui_say("  %s", *count > KEPT_SHOWN ? "..." : item->path);
    return *count <= KEPT_SHOWN || fail(err, "enough");
}

static void tell_what_stays(const struct session *session, const struct state *state, const rows *edited)
{
    AUTO_ERROR struct error ignored = {0};
    size_t count = 0;
    if (value_is_true(state->facts, "shared")) {
        FOR_EACH (row, edited)
            ui_say("Kept, as it was changed since the install: %s",
                   session_join(session, state->prefix, (*row)->path));
        FOR_EACH (row, &state->ledger->rows) {
            if ((*row)->owner == OWNER_USER && *(*row)->maker)
                ui_say("Kept, as the step %s may not have made it: %s", (*row)->maker,
                       session_join(session, state->prefix, (*row)->path));
        }
        if (value_get(state->facts, "stepped"))
            ui_say("The prefix held other files before, so what steps made without declaring it stays.");
    } else if (file_exists(state->prefix) && folder_walk(state->prefix, note_kept, &count, &ignored) &&
               !count) {
        ui_say("Kept the folder %s.", state->prefix);
    }
    struct value *paths =
        value_set(session->arena, session->result, "edited", value_new_list(session->arena));
    FOR_EACH (row, edited)
        value_append(paths, value_new_text(session->arena, (*row)->path));
    struct value *list =
        value_set(session->arena, session->result, "changes", value_new_list(session->arena));
    FOR_EACH_VALUE (change, value_get(state->facts, "changes")) {
        if (!value_first(list))
            ui_answer("These changes outside the prefix were left as they are:");
        ui_answer("  %s (step %s)", change->key, change->text ? change->text : "");
        value_append(list, value_new_text(session->arena, change->key));
    }
}

static bool show_plan(const struct session *session, struct state *state, struct error *err)
{
    struct removal removal;
    if (!removal_run(state, session->threads, true, &removal, err))
        return false;
    FOR_EACH (row, &removal.removable) {
        AUTO_FREE char *path = path_join(state->prefix, (*row)->path);
        ui_answer("%s", path);
    }
    ui_say("These would be removed; a folder only if nothing else is in it. Nothing was changed.");
    FOR_EACH (row, &removal.edited)
        ui_say("Would stay, as it was changed since the install: %s", (*row)->path);
    return true;
}

static bool get_consent(const struct session *session, const struct state *state)
{
    if (flags_has(&session->line, "accept") || !ui_can_ask())
        return true;
    size_t count = 0;
    FOR_EACH (row, &state->ledger->rows)
        count += (*row)->owner == OWNER_STEP && (*row)->content.type != ENTRY_FOLDER;
    if (count)
        ui_answer("What appeared there while a step ran counts as the step's: %zu file%s. --dry-run lists "
                  "all that goes.",
                  count, text_plural(count));
    return ui_ask(arena_format(session->arena, "Remove %s from %s?", session->name, state->prefix), false);
}

static bool uninstall(struct session *session, struct state *state, struct error *err)
{
    bool dry_run = flags_has(&session->line, "dry-run");
    if (!state->exists)
        return fail(err, "%s is not installed in %s. Name its folder with --prefix DIR", session->name,
                    state->prefix);
    if (!dry_run && disk_of(session->arena, state->folder).write_error)
        return fail(err, "cannot change %s. Run this as the user who installed it", state->prefix);
    if (!state_catch_up(state, err) || !recovery_run(state, !dry_run, err))
        return false;
    if (dry_run)
        return show_plan(session, state, err);
    if (!get_consent(session, state))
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
    struct removal removal;
    if ((work && !folder_remove_tree(work, err)) ||
        !removal_run(state, session->threads, false, &removal, err) || !state_remove(state, err))
        return false;
    ui_say("Removed %s from %s.", session->name, state->prefix);
    tell_what_stays(session, state, &removal.edited);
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
