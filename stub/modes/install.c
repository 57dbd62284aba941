/* Installing, going on with an install, upgrading one, and --dry-run: one path, which does what is left. */
#include <unistd.h>

#include "core/format/check.h"
#include "core/format/unpack.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/os/system.h"
#include "core/path.h"
#include "stub/conda/conda.h"
#include "stub/host/signals.h"
#include "stub/install/activate.h"
#include "stub/install/placement.h"
#include "stub/install/plan.h"
#include "stub/install/preflight.h"
#include "stub/install/steps.h"
#include "stub/install/transaction.h"
#include "stub/install/work.h"
#include "stub/licenses.h"
#include "stub/modes/modes.h"
#include "stub/state/recovery.h"
#include "stub/ui.h"

#define GO_ON "To go on:    %s"

/* All that no longer holds is struck from the state in one record, before any of it is touched. */
static bool record_plan(struct install *install, struct error *err)
{
    struct arena *arena = install->arena;
    struct value *facts = install->state.facts, *done = value_new_map(arena);
    placement_note_plan(install);
    work_note_plan(install);
    for (size_t i = 0; i < install->first_step; i++)
        value_set_text(arena, done, install->steps.items[i].name, install->steps.items[i].identity.text);
    value_set(arena, facts, "steps", done);
    value_set(arena, facts, "finished", NULL);
    value_set_text(arena, facts, "name", install->session->name);
    value_set(arena, facts, "version", value_copy(arena, value_get(install->recipe, "version")));
    value_set_text(arena, facts, "bundle", digest_hex(&install->session->bundle.header.index_digest).text);
    value_set_text(arena, facts, "prefix", install->prefix);
    value_set(arena, facts, "options", value_copy(arena, install->settings));
    value_set(arena, facts, "chosen", value_copy(arena, install->chosen));
    value_set(arena, facts, "work", install->work ? value_new_text(arena, install->work) : NULL);
    FOR_EACH_VALUE (license, install->licenses)
        value_set_text(arena, state_map(&install->state, "licenses"), license->key,
                       value_text_or(license, "name", ""));
    return state_save(&install->state, install->state.exists, err);
}

/* The start of the bundle, up to its blocks, runs as it is. */
static bool keep_installer(const struct install *install, struct error *err)
{
    const struct bundle *bundle = &install->session->bundle;
    const char *path = state_path(&install->state, STATE_INSTALLER);
    AUTO_OUTPUT struct output output = {0};
    return output_open(&output, path, 0755, err) && bundle_write_start(bundle, output.fd, path, err) &&
           output_commit(&output, false, err);
}

static bool unpack(struct install *install, struct error *err)
{
    struct session *session = install->session;
    VECTOR(struct unpack_job) jobs = {0};
    FOR_EACH (item, &install->items) {
        if (item->unpack)
            vector_push(install->arena, &jobs,
                        (struct unpack_job){item->artifact,
                                            item->into ? install->prefix
                                                       : session_join(session, install->work, "artifacts"),
                                            item->into ? item->into : item->artifact->name, item->skip});
    }
    double started = system_seconds();
    if (!placement_apply(install, err) || !work_prepare(install, err))
        return false;
    if (jobs.count &&
        !unpack_artifacts(&session->bundle, jobs.items, jobs.count, session->threads, true, err))
        return false;
    if (!conda_relocate(install, err) || !placement_finish(install, err) ||
        !work_note_unpacked(install, err) || !state_confirm_unpacked(&install->state, err))
        return false;
    if (jobs.count) {
        ui_say("Unpacked in %s", text_of_duration(system_seconds() - started).text);
        ui_emit(ui_event(install->arena, "unpacked"));
    }
    return true;
}

/* Steps need a row for every file, so with many files there should not also be an entry for each. */
static void forget_entries(void *context)
{
    struct install *install = context;
    struct bundle *bundle = &install->session->bundle;
    bundle_forget_entries(bundle);
    bundle_forget_tables(bundle);
    FOR_EACH (item, &install->items) {
        arena_release(item->implied);
        item->implied = NULL;
        if (item->artifact->entries.count) /* a conda environment's copy */
            item->artifact = index_find_artifact(&bundle->index, item->artifact->name);
    }
}

static void clear_up(void *context)
{
    const struct install *install = context;
    recovery_run_at_once(&install->state);
}

static bool carry_out(struct install *install, bool keep_work, struct error *err)
{
    struct state *state = &install->state;
    install->keeper = (struct keeper){.shed = forget_entries, .clear_up = clear_up, .context = install};
    if (!state_begin(state, err) || (state->exists && !state_save(state, false, err)) ||
        !keeper_start(&install->keeper, state->lock, state_path(state, "pulse"), err))
        return false;
    if (!text_equal(work_recorded(state), install->work) && !work_remove(install, err))
        return false;
    if (!record_plan(install, err) || !keep_installer(install, err) || !unpack(install, err))
        return false;
    forget_entries(install);
    if (!steps_run(install, err) || !activate_write(install, err))
        return false;
    AUTO_ERROR struct error leftover = {0};
    if (!keep_work && !work_remove(install, &leftover))
        ui_warn("the work folder is no longer needed, but: %s", leftover.text);
    value_set_text(install->arena, state->facts, "finished", install_identity(install).text);
    return state_save(state, false, err);
}

static void say_how_to_use(const struct install *install)
{
    const struct session *session = install->session;
    const char *activate = value_text(install->state.facts, "activate"),
               *module = value_text(install->state.facts, "module");
    if (activate) {
        activate = session_join(session, install->prefix, activate);
        ui_say("  Use it:     . %s", session_quote(session, activate));
        value_set_text(install->arena, session->result, "activate", activate);
    }
    if (module) {
        AUTO_FREE char *folder = path_folder(session_join(session, install->prefix, module));
        ui_say("  or:         module use %s; module load %s", session_quote(session, folder),
               path_name(module));
    }
    ui_say("  Check it:   %s", install_kept_command(install, "--sanity"));
    ui_say("  Remove it:  %s", install_kept_command(install, "--uninstall"));
    if (work_recorded(&install->state))
        ui_say("  The work folder is kept: %s", work_recorded(&install->state));
}

/* After a reboot, notes that the files were found whole, and renews the few that are not hashed. */
static bool say_already_installed(struct install *install, struct error *err)
{
    if (install->state.rebooted && install->state.lock >= 0 && !carry_out(install, true, err))
        return false;
    ui_say("%s is already installed in %s. There is nothing to do.", install->session->title,
           install->prefix);
    say_how_to_use(install);
    return true;
}

static bool get_consent(const struct install *install, struct error *err)
{
    if (!licenses_accept(install->session, install->licenses, err) || !transaction_get_consent(install, err))
        return false;
    if (flags_has(&install->session->line, "accept") || flags_has(&install->session->line, "quiet") ||
        !ui_can_ask())
        return true;
    return ui_ask(arena_format(install->arena, "Install into %s?", install->prefix), true) ||
           fail(err, "not installed, as you wished. --help shows how to choose another folder or options.");
}

bool mode_install(struct session *session, struct error *err)
{
    AUTO_INSTALL struct install install = {0};
    bool dry_run = flags_has(&session->line, "dry-run");
    umask(022);
    signals_outlast_terminal();
    if (!check_frame(&session->bundle, session->threads, err))
        return false;
    if (!install_open(&install, session, !dry_run, err))
        return false;
    bool finished = text_equal(value_text(install.state.facts, "finished"), install_identity(&install).text);
    if ((!finished || install.state.rebooted) && !plan_make(&install, err))
        return false;
    if (finished && !plan_writes_files(&install))
        return say_already_installed(&install, err);

    if (!check_bundle(&session->bundle, session->threads, err))
        return false;
    preflight_run(&install);
    plan_show(&install);
    if (!preflight_report(&install, err))
        return false;
    if (dry_run) {
        ui_say("This host is ready. Nothing was changed.");
        value_set_boolean(install.arena, session->result, "would_change", true);
        return true;
    }
    if (!get_consent(&install, err))
        return false;

    signals_guard(arena_format(install.arena, "\nInterrupted. The work so far is kept.\n" GO_ON "\n",
                               session_command(session)));
    session_note_change(session);
    double started = system_seconds();
    if (!carry_out(&install, flags_has(&session->line, "keep"), err))
        return fail_hint(err, GO_ON, session_command(session));
    ui_say("\nInstalled %s in %s (%s).", session->title, install.prefix,
           text_of_duration(system_seconds() - started).text);
    say_how_to_use(&install);
    return true;
}
