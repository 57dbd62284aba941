#include "stub/install/preflight.h"

#include <inttypes.h>
#include <string.h>

#include "core/os/system.h"
#include "stub/conda/conda.h"
#include "stub/host/facts.h"
#include "stub/host/isolate.h"
#include "stub/install/environment.h"
#include "stub/install/transaction.h"
#include "stub/install/work.h"
#include "stub/licenses.h"
#include "stub/repack/builder.h"
#include "stub/ui.h"

enum {
    DEFAULT_MEMORY_PER_JOB = 512 << 20
};

void preflight_add(struct install *install, const struct value *requirement, const char *fix,
                   const char *format, ...)
{
    AUTO_TEXT struct text what = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&what, format, arguments);
    va_end(arguments);
    const char *when = value_text(requirement, "when");
    if (when)
        fix = arena_format(install->arena, "%s\nOr choose otherwise with --set: this is needed only when %s.",
                           fix, when);
    vector_push(install->arena, &install->problems,
                (struct problem){arena_copy(install->arena, text_string(&what)), fix,
                                 value_is_true(requirement, "warn")});
}

void preflight_warn(struct install *install, const char *fix, const char *what)
{
    vector_push(install->arena, &install->problems, (struct problem){what, fix, true});
}

const struct value *preflight_requirements(const struct install *install, const char *kind)
{
    struct value *list = value_new_list(install->arena);
    FOR_EACH_VALUE (requirement, value_get(value_get(install->recipe, "requires"), kind)) {
        if (install_applies(install, requirement))
            value_append(list, value_copy(install->arena, requirement));
    }
    return list;
}

const char *preflight_lack_of_room(const struct install *install, const struct disk *disk, struct room needed)
{
    if (needed.bytes > disk->free.bytes)
        return arena_format(install->arena, "has %s free, but %s is needed",
                            text_of_size(disk->free.bytes).text, text_of_size(needed.bytes).text);
    if (needed.files > disk->free.files)
        return arena_format(install->arena,
                            "can take %" PRIu64 " more files (inodes), but %" PRIu64 " are needed",
                            disk->free.files, needed.files);
    return NULL;
}

bool preflight_path_is_plain(const char *path)
{
    return !path[strspn(path, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._+-")];
}

unsigned preflight_jobs(const struct install *install)
{
    AUTO_ERROR struct error ignored = {0};
    unsigned given = 0;
    if (flags_number(&install->session->line, "jobs", 1, UINT_MAX, &given, &ignored) && given)
        return given;
    uint64_t per_job = 0, available = host_memory_available();
    FOR_EACH_VALUE (requirement, preflight_requirements(install, "memory_per_job"))
        per_job = MAX_OF(per_job, value_number(requirement, "size"));
    uint64_t fit = available ? available / (per_job ? per_job : DEFAULT_MEMORY_PER_JOB) : UINT_MAX;
    return (unsigned)MAX_OF(1, MIN_OF(fit, system_cores()));
}

static bool needs_plain_paths(struct install *install)
{
    bool needed = false;
    FOR_EACH_VALUE (requirement, preflight_requirements(install, "plain_paths")) {
        if (!value_is_true(requirement, "needed"))
            continue;
        if (!needed && !preflight_path_is_plain(install->prefix))
            preflight_add(install, requirement, "Choose a --prefix of letters, digits and . _ + - only.",
                          "This bundle's programs cannot bear the spaces or other signs in %s.",
                          install->prefix);
        needed = needed || !value_is_true(requirement, "warn");
    }
    return needed;
}

static void check_prefix(struct install *install, struct room needed)
{
    struct disk disk = disk_of(install->arena, install->state.folder),
                top = disk_of(install->arena, install->prefix);
    const char *lack = preflight_lack_of_room(install, &top, needed);
    if (top.dangles)
        preflight_add(install, NULL,
                      "Mount or make what it leads to, or choose another folder with --prefix DIR.",
                      "%s is a link to a folder that is not there.", top.folder);
    else if (top.write_error || disk.write_error)
        preflight_add(install, NULL,
                      "Choose another folder with --prefix DIR, or run as a user who may write there.",
                      "Cannot write in %s: %s.", top.write_error ? top.folder : disk.folder,
                      strerror(top.write_error ? top.write_error : disk.write_error));
    if (lack)
        preflight_add(install, NULL, "Make room, or choose another folder with --prefix DIR.",
                      "The disk of %s %s.", install->prefix, lack);

    bool searched = false;
    FOR_EACH_VALUE (variable, environment_of_bundle(install))
        searched = searched || !variable->text;
    if (searched && strchr(install->prefix, ':'))
        preflight_add(install, NULL, "Choose a --prefix without a colon.",
                      "A colon, as in %s, cannot stand in a search path such as PATH.", install->prefix);
    if (searched && !disk.write_error && !disk_runs_programs(disk.folder))
        preflight_warn(
            install, "Choose another folder with --prefix DIR.",
            arena_format(install->arena, "Programs cannot run from %s (noexec).", install->prefix));
}

/* What the steps add is known only as a whole, so once they have begun it can no longer be demanded. It still
 * steers the choice of a new work folder. */
static void check_folders(struct install *install)
{
    struct room prefix_room = install->placement.room;
    prefix_room.bytes -= MIN_OF(prefix_room.bytes, install->placement.freed);
    bool begun = install->first_step > 0 || (install->work && value_get(install->state.facts, "stepped"));
    uint64_t prefix_wish = 0, work_wish = 0;
    FOR_EACH_VALUE (requirement,
                    install_has_steps_left(install) ? preflight_requirements(install, "disk") : NULL) {
        bool demand = !begun && !value_is_true(requirement, "warn");
        *(demand ? &prefix_room.bytes : &prefix_wish) += begun ? 0 : value_number(requirement, "prefix");
        *(demand ? &install->work_room.bytes : &work_wish) +=
            begun && install->work ? 0 : value_number(requirement, "work");
    }
    check_prefix(install, prefix_room);
    struct disk disk = disk_of(install->arena, install->prefix);
    const char *lack =
        preflight_lack_of_room(install, &disk, (struct room){prefix_room.bytes + prefix_wish, 0});
    if (lack && prefix_room.bytes <= disk.free.bytes)
        preflight_warn(install, "Make room, or choose another folder with --prefix DIR.",
                       arena_format(install->arena, "The disk of %s %s.", install->prefix, lack));
    bool plain = needs_plain_paths(install);
    if (install_has_steps_left(install))
        work_choose(install, prefix_room, work_wish, plain);
}

static void check_conflicts(struct install *install)
{
    size_t count = install->placement.conflicts.count;
    if (count)
        preflight_add(install, NULL,
                      "Nothing is ever overwritten. Move them away, or choose another --prefix.",
                      "%zu file%s in the way:%s", count, count == 1 ? " is" : "s are",
                      ui_some_of(install->arena, &install->placement.conflicts));
}

static void check_flags(struct install *install)
{
    const struct session *session = install->session;
    AUTO_ERROR struct error err = {0};
    if (flags_has(&session->line, "isolate") && !isolate_network(&err))
        preflight_add(install, NULL, "Run as root, or on a host that allows user namespaces.",
                      "--isolate %s.", err.text);
    if (!flags_has(&session->line, "dry-run") && !licenses_can_be_accepted(session, install->licenses, &err))
        preflight_add(install, NULL, "Read it with --licenses, then add --accept.",
                      "A licence must be accepted (%s), and there is no terminal to ask on.",
                      licenses_names(install->arena, install->licenses));
}

void preflight_run(struct install *install)
{
    install->jobs = preflight_jobs(install);
    check_flags(install);
    builder_preflight(install);
    preflight_host(install);
    preflight_commands(install);
    transaction_preflight(install);
    check_folders(install);
    check_conflicts(install);
    conda_preflight(install);
}

static void add_indented(struct text *out, const char *text, const char *indent)
{
    for (; *text; text++) {
        text_add_bytes(out, text, 1);
        if (*text == '\n')
            text_add(out, indent);
    }
}

bool preflight_report(const struct install *install, struct error *err)
{
    AUTO_TEXT struct text list = {0};
    size_t count = 0;
    FOR_EACH (problem, &install->problems) {
        if (problem->warning) {
            ui_warn_with_fix(problem->what, problem->fix);
            continue;
        }
        ui_emit_problem("problem", problem->what, problem->fix);
        text_addf(&list, "\n%3zu. ", ++count);
        add_indented(&list, problem->what, "       ");
        text_add(&list, "\n     Fix: ");
        add_indented(&list, problem->fix, "          ");
        text_add(&list, "\n");
    }
    return !count ||
           fail_as(err, STATUS_UNMET, "%zu problem%s in the way of installing %s:\n%s\nNothing was changed.",
                   count, count == 1 ? " stands" : "s stand", install->session->title, list.data);
}
