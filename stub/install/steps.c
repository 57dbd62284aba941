#include "stub/install/steps.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/os/system.h"
#include "stub/host/signals.h"
#include "stub/install/diagnose.h"
#include "stub/install/environment.h"
#include "stub/install/work.h"
#include "stub/repack/builder.h"
#include "stub/state/survey.h"
#include "stub/ui.h"

enum {
    PLAIN_LINE_SECONDS = 60,
    LONG_STEP_SECONDS = 10
};

/* One go at one step. */
struct attempt {
    struct install *install;
    const struct step *step;
    const char *label; /* "[2/5] python" */
    struct log log;
    double started;
    uint64_t work_since;
    strings changed; /* see survey_after */
    int exit_code;
    const char *failure; /* what went wrong, or NULL */
};

static struct value *event_of(const struct attempt *attempt, const char *name)
{
    const struct install *install = attempt->install;
    struct value *event = ui_event(install->arena, name);
    value_set_text(install->arena, event, "step", attempt->step->name);
    value_set_number(install->arena, event, "number", (uint64_t)(attempt->step - install->steps.items) + 1);
    value_set_number(install->arena, event, "count", install->steps.count);
    value_set_number(install->arena, event, "seconds", (uint64_t)(system_seconds() - attempt->started));
    value_set_text(install->arena, event, "log", attempt->log.path);
    return event;
}

static void show_progress(const struct attempt *attempt, double *next_plain_line)
{
    AUTO_ARENA struct arena arena = {0};
    unsigned elapsed = (unsigned)(system_seconds() - attempt->started);
    strings lines = log_last_lines(&arena, &attempt->log, 1);
    const char *line = arena_format(&arena, "%s  %u:%02u:%02u  %s", attempt->label, elapsed / 3600,
                                    elapsed / 60 % 60, elapsed % 60, lines.count ? lines.items[0] : "");
    if (ui_status(line) || elapsed < *next_plain_line)
        return;
    *next_plain_line = elapsed + PLAIN_LINE_SECONDS;
    ui_say("%s", line);
    struct value *event = event_of(attempt, "step_progress");
    value_set_text(attempt->install->arena, event, "line", lines.count ? lines.items[0] : "");
    ui_emit(event);
}

static bool survey_until_now(struct attempt *attempt, struct error *err)
{
    struct state *state = &attempt->install->state;
    uint64_t now;
    return disk_now(state->folder, &now, err) && survey_after(state, now, now, &attempt->changed, err);
}

static bool survey_from_now(const struct attempt *attempt, struct error *err)
{
    return survey_before(&attempt->install->state, attempt->step->name,
                         value_get(attempt->step->recipe, "creates"), err);
}

/* Ctrl-Z. The step rests too, so that what a user does meanwhile is not taken for its work. */
static bool suspend(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    family_pause(install->keeper.family, true);
    if (!survey_until_now(attempt, err) || !state_save(&install->state, false, err))
        return false;
    signals_suspend();
    if (!survey_from_now(attempt, err))
        return false;
    family_pause(install->keeper.family, false);
    return true;
}

/* The script writes straight to its log, so that it depends on neither this process nor the terminal. */
static bool run_script(struct attempt *attempt, const char *key, const char *folder, struct error *err)
{
    struct install *install = attempt->install;
    const char *script = value_text(attempt->step->recipe, key);
    if (!script)
        return true;
    struct value *variables = environment_for(install, attempt->step);
    value_set_text(
        install->arena, variables, FAMILY_VARIABLE,
        arena_format(install->arena, "%s:%s", install->keeper.family->run, install->keeper.family->step));
    struct command command = environment_script(install, variables, attempt->step->name, script, folder);
    pid_t pid;
    if (!process_start(&command, attempt->log.fd, &pid, err))
        return false;
    install->keeper.family->session = pid;

    int status = 0;
    double next_plain_line = PLAIN_LINE_SECONDS;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        show_progress(attempt, &next_plain_line);
        if ((install->session->interruption = signals_wait(0.25)))
            return true;
        if (signals_suspension_is_due() && !suspend(attempt, err))
            return false;
    }
    attempt->exit_code = process_exit_code(status);
    const char *whose = text_equal(key, "run") ? "" : " in its check";
    if (WIFSIGNALED(status))
        attempt->failure = arena_format(install->arena, "signal %d (%s)%s", WTERMSIG(status),
                                        strsignal(WTERMSIG(status)), whose);
    else if (attempt->exit_code)
        attempt->failure = arena_format(install->arena, "exit code %d%s", attempt->exit_code, whose);
    return true;
}

static bool went_well(const struct attempt *attempt)
{
    return !attempt->failure && !attempt->install->session->interruption;
}

static bool run_and_check(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    const struct item *item = install_find_item(install, value_text(attempt->step->recipe, "in"));
    if (!run_script(attempt, "run",
                    item ? install_item_folder(install, item)
                         : session_join(install->session, install->work, "artifacts"),
                    err))
        return false;
    FOR_EACH_VALUE (created, value_get(attempt->step->recipe, "creates")) {
        const char *path =
            session_join(install->session, install->prefix, created->text ? created->text : "");
        if (went_well(attempt) && access(path, F_OK) != 0)
            attempt->failure = arena_format(install->arena, "it did not create %s", path);
    }
    /* A check starts in the prefix, as it must for --sanity, when the trees are gone. */
    return !went_well(attempt) || run_script(attempt, "check", install->prefix, err);
}

static bool open_log(struct attempt *attempt, struct error *err)
{
    struct state *state = &attempt->install->state;
    attempt->log.path = state_log(state, attempt->step->name);
    if (!folder_make(state_path(state, "logs"), err) ||
        !file_open(attempt->log.path, O_RDWR | O_CREAT | O_APPEND, 0644, &attempt->log.fd, err))
        return false;
    char date[64];
    time_t now = time(NULL);
    struct tm parts;
    strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %z", localtime_r(&now, &parts));
    AUTO_FREE char *heading =
        text_format("==== %s, step %s, %s\n", attempt->install->session->title, attempt->step->name, date);
    if (!file_write(attempt->log.fd, attempt->log.path, heading, strlen(heading), err))
        return false;
    attempt->log.start = (uint64_t)lseek(attempt->log.fd, 0, SEEK_END);
    return true;
}

static bool begin(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    const struct step *step = attempt->step;
    FOR_EACH_VALUE (change, value_get(step->recipe, "changes")) {
        if (change->text)
            value_set_text(install->arena, state_map(&install->state, "changes"), change->text, step->name);
    }
    builder_note_step(install, step);
    if (!open_log(attempt, err) || !survey_from_now(attempt, err))
        return false;
    attempt->work_since = value_number(value_get(install->state.facts, "running"), "since");
    family_set_step(install->keeper.family, step->name, attempt->log.path);
    ui_emit(event_of(attempt, "step_start"));
    if (!ui_status(attempt->label))
        ui_say("%s ...", attempt->label);
    return disk_of(install->arena, install->work).device == disk_of(install->arena, install->prefix).device ||
           disk_next_tick(install->work, &attempt->work_since, err);
}

/* Flushing a few files one by one spares a short step the wait for all that was unpacked. Where the step may
 * have written what no survey saw, only flushing everything will do. */
static bool flush_output(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    strings *changed = &attempt->changed;
    if (changed->count > SURVEY_FEW_CHANGES || value_is_true(install->state.facts, "shared") ||
        value_first(value_get(attempt->step->recipe, "changes")) ||
        system_seconds() - attempt->started > LONG_STEP_SECONDS) {
        ui_status(arena_format(install->arena, "%s  waiting for the disk", attempt->label));
        disk_flush_everything();
        return true;
    }
    vector_push(install->arena, changed, install->prefix);
    return disk_flush(changed, err);
}

static bool record(struct attempt *attempt, bool done, struct error *err)
{
    struct install *install = attempt->install;
    if (!survey_until_now(attempt, err))
        return false;
    work_survey(install, attempt->step, attempt->work_since, &attempt->changed);
    if (done && !flush_output(attempt, err))
        return false;
    if (done)
        value_set_text(install->arena, state_map(&install->state, "steps"), attempt->step->name,
                       attempt->step->identity.text);
    return state_save(&install->state, done, err);
}

static bool fail_attempt(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    struct session *session = install->session;
    value_set_text(install->arena, session->result, "step", attempt->step->name);
    value_set_text(install->arena, session->result, "log", attempt->log.path);
    const char *which = arena_format(install->arena, "step %zu of %zu (%s)",
                                     (size_t)(attempt->step - install->steps.items) + 1, install->steps.count,
                                     attempt->step->name);
    struct phrase elapsed = text_of_duration(system_seconds() - attempt->started);
    if (session->interruption)
        return fail(err, "interrupted in %s, after %s. The work so far is kept.", which, elapsed.text);

    struct cause cause = diagnose_cause(install, &attempt->log, attempt->exit_code);
    struct value *event = event_of(attempt, "step_failed");
    value_set_number(install->arena, event, "exit_code", (uint64_t)attempt->exit_code);
    if (cause.name)
        value_set_text(install->arena, event, "cause", cause.name);
    ui_emit(event);

    if (cause.flag)
        vector_push(install->arena, &session->arguments, cause.flag);
    ui_say("%s: failed\n", attempt->label);
    strings lines = log_last_lines(install->arena, &attempt->log, 15);
    error_set(err, STATUS_STEP_FAILED, "%s failed after %s: %s.", which, elapsed.text, attempt->failure);
    if (lines.count)
        error_add_hint(err, "\nIts last lines:\n  | %s", strings_join(install->arena, &lines, "\n  | "));
    if (cause.name)
        error_add_hint(err, "\n%s", cause.advice);
    return fail_hint(err, "\nFull log:    %s\nWork folder: %s (kept)", attempt->log.path, install->work);
}

static bool run_step(struct attempt *attempt, struct error *err)
{
    struct install *install = attempt->install;
    if (!begin(attempt, err))
        return false;
    signals_hold(true);
    bool ran = run_and_check(attempt, err), done = ran && went_well(attempt);
    if (!done) {
        ui_status(arena_format(install->arena, "%s  ending its processes", attempt->label));
        family_end(install->keeper.family);
    }
    family_set_step(install->keeper.family, NULL, NULL);
    signals_hold(false);
    if (!done) {
        /* On a full disk this fails too; the next run makes up for it. */
        AUTO_ERROR struct error secondary = {0};
        bool recorded = record(attempt, false, &secondary);
        (void)recorded;
        return ran && fail_attempt(attempt, err);
    }
    if (!record(attempt, true, err))
        return false;
    ui_say("%s: done in %s", attempt->label, text_of_duration(system_seconds() - attempt->started).text);
    ui_emit(event_of(attempt, "step_done"));
    return true;
}

bool steps_run(struct install *install, struct error *err)
{
    if (!install_has_steps_left(install))
        return true;
    value_set_text(install->arena, install->state.facts, "run", work_unique_name(install->arena));
    family_set_run(install->keeper.family, value_text(install->state.facts, "run"), install->work);
    bool well = true;
    for (size_t i = install->first_step; well && i < install->steps.count; i++) {
        struct attempt attempt = {
            .install = install, .step = &install->steps.items[i], .log.fd = -1, .started = system_seconds()};
        attempt.label =
            arena_format(install->arena, "[%zu/%zu] %s", i + 1, install->steps.count, attempt.step->name);
        signals_defer_suspension(true);
        well = run_step(&attempt, err);
        signals_defer_suspension(false);
        file_close_variable(&attempt.log.fd);
    }
    family_end(install->keeper.family);
    return well;
}
