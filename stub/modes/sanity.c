/* --sanity: the installed files against their digests, and the steps' checks again. */
#include <errno.h>
#include <unistd.h>

#include "core/os/folder.h"
#include "core/path.h"
#include "stub/host/isolate.h"
#include "stub/install/environment.h"
#include "stub/install/preflight.h"
#include "stub/modes/modes.h"
#include "stub/scratch.h"
#include "stub/state/bytecode.h"
#include "stub/state/inspection.h"
#include "stub/ui.h"

enum {
    FAULTS_SHOWN = 20,
    CHECK_SECONDS = 24 * 3600
};

enum finding {
    FOUND_SOUND,
    FOUND_MISSING,
    FOUND_CHANGED,
    FOUND_FORBIDDEN,
    FOUND_NEW_CACHE,
    FINDING_COUNT
};

struct verdict {
    size_t found[FINDING_COUNT], faults, failed_checks;
    struct text report;
};

static uint8_t compare(const void *context, struct beneath *prefix, const struct row *row)
{
    (void)context;
    struct stat status;
    bool there = beneath_stat(prefix, row->path, &status);
    if (there && beneath_holds(prefix, row->path, &status, &row->content))
        return FOUND_SOUND;
    AUTO_FREE char *path = path_join(prefix->root, row->path);
    if ((!there || S_ISREG(status.st_mode)) && access(path, R_OK) != 0 && errno == EACCES)
        return FOUND_FORBIDDEN;
    if (bytecode_is_cache(row->path) && (!there || disk_changed_at(&status) >= row->since))
        return FOUND_NEW_CACHE;
    return there ? FOUND_CHANGED : FOUND_MISSING;
}

static bool check_files(struct install *install, struct verdict *verdict, struct error *err)
{
    struct inspection inspection = {.inspect = compare, .threads = install->session->threads};
    if (!inspection_run(&install->state, &inspection, err))
        return false;
    for (size_t i = 0; i < inspection.installed.count; i++) {
        enum finding finding = inspection.findings[i];
        verdict->found[finding]++;
        if (finding != FOUND_MISSING && finding != FOUND_CHANGED)
            continue;
        const char *fault = finding == FOUND_MISSING ? "missing" : "changed",
                   *path = inspection.installed.items[i]->path;
        struct value *event = ui_event(install->arena, fault);
        value_set_text(install->arena, event, "path", path);
        ui_emit(event);
        if (++verdict->faults <= FAULTS_SHOWN)
            text_addf(&verdict->report, "\n  %s: %s", fault, path);
    }
    if (verdict->faults > FAULTS_SHOWN)
        text_addf(&verdict->report, "\n  and %zu more; --json lists all", verdict->faults - FAULTS_SHOWN);
    ui_say("Files: %zu checked, %zu missing or changed",
           inspection.installed.count - verdict->found[FOUND_FORBIDDEN], verdict->faults);
    if (verdict->found[FOUND_NEW_CACHE])
        ui_say("Python's caches that were rewritten or removed, as happens in use: %zu",
               verdict->found[FOUND_NEW_CACHE]);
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
    return scratch_make(install->session, true, &install->work, err) &&
           folder_make(session_join(install->session, install->work, "home"), err) &&
           folder_make(session_join(install->session, install->work, "tmp"), err);
}

static bool run_checks(struct install *install, struct verdict *verdict, struct error *err)
{
    install->jobs = preflight_jobs(install);
    bool ready = true;
    FOR_EACH (step, &install->steps) {
        if (value_text(step->recipe, "check") && ready &&
            (ready = install->work || make_scratch(install, err)))
            verdict->failed_checks += !run_check(install, step, &verdict->report);
    }
    scratch_remove(install->work);
    return ready;
}

static bool conclude(const struct install *install, const struct verdict *verdict, struct error *err)
{
    const char *title = install->session->title;
    size_t forbidden = verdict->found[FOUND_FORBIDDEN];
    if (verdict->faults || verdict->failed_checks) {
        error_set(err, verdict->faults ? STATUS_DAMAGED : STATUS_STEP_FAILED,
                  "%s in %s is not as it was installed:%s", title, install->prefix, verdict->report.data);
        if (verdict->faults)
            error_add_hint(err, "For a file that was only unpacked, the .run file's -x --target DIR gives a "
                                "copy to put back.");
        return fail_hint(err, "To make everything anew, uninstall it and install it again.");
    }
    if (forbidden)
        return fail(err,
                    "you may not read %zu file%s of %s; the rest is sound. Run this as the user who "
                    "installed it, or as root",
                    forbidden, text_plural(forbidden), title);
    ui_say("%s in %s is sound.", title, install->prefix);
    return true;
}

bool mode_sanity(struct session *session, struct error *err)
{
    AUTO_INSTALL struct install install = {0};
    if ((flags_has(&session->line, "isolate") && !isolate_network(err)) ||
        !install_open(&install, session, false, err) || !install_require_finished(&install, err))
        return false;
    struct verdict verdict = {0};
    bool sound = check_files(&install, &verdict, err) && run_checks(&install, &verdict, err) &&
                 conclude(&install, &verdict, err);
    text_free(&verdict.report);
    return sound;
}
