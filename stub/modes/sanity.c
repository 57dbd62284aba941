/* --sanity: the installed files against their digests, and the steps' checks again. */
#include <stdlib.h>

#include "core/os/folder.h"
#include "stub/host/isolate.h"
#include "stub/install/environment.h"
#include "stub/install/preflight.h"
#include "stub/modes/modes.h"
#include "stub/state/inspection.h"
#include "stub/ui.h"

enum {
    FAULTS_SHOWN = 20,
    CHECK_SECONDS = 24 * 3600
};

enum finding {
    FOUND_SOUND,
    FOUND_MISSING,
    FOUND_CHANGED
};

static uint8_t compare(const void *context, struct beneath *prefix, const struct row *row)
{
    (void)context;
    struct stat status;
    if (!beneath_stat(prefix, row->path, &status))
        return FOUND_MISSING;
    return beneath_holds(prefix, row->path, &status, &row->content) ? FOUND_SOUND : FOUND_CHANGED;
}

static bool check_files(struct install *install, size_t *fault_count, struct text *report, struct error *err)
{
    struct inspection inspection = {.inspect = compare, .threads = install->session->threads};
    if (!inspection_run(&install->state, &inspection, err))
        return false;
    const rows installed = inspection.installed;
    const uint8_t *findings = inspection.findings;
    for (size_t i = 0; i < installed.count; i++) {
        if (findings[i] == FOUND_SOUND)
            continue;
        const char *fault = findings[i] == FOUND_MISSING ? "missing" : "changed";
        struct value *event = ui_event(install->arena, fault);
        value_set_text(install->arena, event, "path", installed.items[i]->path);
        ui_emit(event);
        if (++*fault_count <= FAULTS_SHOWN)
            text_addf(report, "\n  %s: %s", fault, installed.items[i]->path);
    }
    if (*fault_count > FAULTS_SHOWN)
        text_addf(report, "\n  and %zu more; --json lists all", *fault_count - FAULTS_SHOWN);
    ui_say("Files: %zu checked, %zu missing or changed", installed.count, *fault_count);
    return true;
}

static bool run_check(struct install *install, const struct step *step, struct text *report)
{
    struct command command = environment_script(install, environment_for(install, step), step->name,
                                                value_text(step->recipe, "check"), install->prefix);
    AUTO_TEXT struct text output = {0};
    int code = process_capture(&command, CHECK_SECONDS, &output);
    ui_say("Check of %s: %s", step->name, code ? "failed" : "passed");
    struct value *event = ui_event(install->arena, "check");
    value_set_text(install->arena, event, "step", step->name);
    value_set_boolean(install->arena, event, "passed", code == 0);
    ui_emit(event);
    if (code == 0)
        return true;
    text_addf(report, "\n  the check of step %s ended with exit code %d", step->name, code);
    strings lines = strings_split(install->arena, text_string(&output), "\r\n");
    for (size_t i = lines.count - MIN_OF(lines.count, 10); i < lines.count; i++)
        text_addf(report, "\n    | %.300s", lines.items[i]);
    return false;
}

/* The checks get a HOME and a TMPDIR of their own, which need not be in the prefix: any user may check it. */
static bool make_scratch(struct install *install, struct error *err)
{
    const char *const places[] = {flags_text(&install->session->line, "tmpdir"), getenv("TMPDIR"), "/var/tmp",
                                  getenv("HOME"), "/tmp"};
    for (size_t i = 0; !install->work && i < COUNT_OF(places); i++) {
        if (places[i] && disk_runs_programs(places[i]))
            install->work = mkdtemp(arena_format(install->arena, "%s/airpack-XXXXXX",
                                                 session_absolute(install->session, places[i])));
    }
    if (!install->work)
        return fail(err, "found no folder for the checks to work in. Name one with --tmpdir DIR");
    return folder_make(session_join(install->session, install->work, "home"), err) &&
           folder_make(session_join(install->session, install->work, "tmp"), err);
}

static bool run_checks(struct install *install, size_t *failures, struct text *report, struct error *err)
{
    install->jobs = preflight_jobs(install);
    FOR_EACH (step, &install->steps) {
        if (!value_text(step->recipe, "check"))
            continue;
        if (!make_scratch(install, err))
            return false;
        *failures += !run_check(install, step, report);
    }
    return !install->work || folder_remove_tree(install->work, err);
}

bool mode_sanity(struct session *session, struct error *err)
{
    AUTO_INSTALL struct install install = {0};
    if ((flags_has(&session->line, "isolate") && !isolate_network(err)) ||
        !install_open(&install, session, false, err) || !install_require_finished(&install, err))
        return false;

    AUTO_TEXT struct text report = {0};
    size_t faults = 0, failures = 0;
    if (!check_files(&install, &faults, &report, err) || !run_checks(&install, &failures, &report, err))
        return false;
    if (faults || failures) {
        error_set(err, faults ? STATUS_DAMAGED : STATUS_STEP_FAILED, "%s in %s is not as it was installed:%s",
                  session->title, install.prefix, report.data);
        if (faults)
            error_add_hint(err, "For a file that was only unpacked, the .run file's -x --target DIR gives a "
                                "copy to put back.");
        return fail_hint(err, "To make everything anew, uninstall it and install it again.");
    }
    ui_say("%s in %s is sound.", session->title, install.prefix);
    return true;
}
