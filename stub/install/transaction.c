#include "stub/install/transaction.h"

#include <string.h>

#include "core/format/unpack.h"
#include "stub/install/environment.h"
#include "stub/install/preflight.h"
#include "stub/scratch.h"
#include "stub/ui.h"

enum {
    TRIAL_SECONDS = 600
};

static bool will_be_run(const struct install *install, const struct item *item, const char *script)
{
    for (size_t i = install->first_step; i < install->steps.count; i++) {
        const struct step *step = &install->steps.items[i];
        const char *run = value_text_or(step->recipe, "run", "");
        const char *path =
            arena_format(install->arena, "%s/%s", item->into ? item->into : item->artifact->name, script);
        if (strstr(run, path) || (text_equal(value_text(step->recipe, "in"), item->artifact->name) &&
                                  (strstr(run, arena_format(install->arena, "sh %s", script)) ||
                                   strstr(run, arena_format(install->arena, "./%s", script)))))
            return true;
    }
    return false;
}

/* The lists are enough for a trial; the packages stay in the bundle. */
static bool run_trial(const struct install *install, const struct artifact *artifact, const char *folder,
                      struct text *output, struct error *err)
{
    struct session *session = install->session;
    bool *skip = arena_alloc(install->arena, artifact->entries.count, sizeof(*skip));
    FOR_EACH (entry, &artifact->entries)
        skip[entry - artifact->entries.items] = text_starts_with(entry->path, "packages/");
    if (!unpack_artifacts(&session->bundle, &(struct unpack_job){artifact, folder, "repo", skip}, 1, 1, true,
                          err))
        return false;
    struct value *variables = environment_for(install, NULL);
    value_set_text(install->arena, variables, "TMPDIR", folder);
    value_set_text(install->arena, variables, "HOME", folder);
    const char *script =
        arena_format(install->arena, "%s/repo/%s", folder, value_text(artifact->facts, "transaction"));
    const struct command command = {(const char *[]){"/bin/sh", script, "--dry-run", NULL},
                                    environment_as_array(install->arena, variables), folder};
    int status = process_capture(&command, TRIAL_SECONDS, output);
    while (output->size && output->data[output->size - 1] == '\n')
        output->data[--output->size] = '\0';
    return status == 0 ||
           fail(err, "%s", status < 0 ? "the package manager gave no answer" : text_string(output));
}

static void judge_changes(struct install *install, const char *name, const char *output)
{
    struct arena *arena = install->arena;
    const struct command_line *line = &install->session->line;
    strings lines = strings_split(arena, output, "\n"), changes = {0}, grave = {0};
    FOR_EACH (change, &lines) {
        bool needs_consent = text_starts_with(*change, "! ");
        if (needs_consent)
            vector_push(arena, &grave, *change + 2);
        if (needs_consent || text_starts_with(*change, "upgrade "))
            vector_push(arena, &changes, *change + (needs_consent ? 2 : 0));
    }
    if (changes.count)
        preflight_warn(install, "A bundle that is built with this host's --inventory keeps what it can.",
                       arena_format(arena, "%s changes %zu installed package%s:\n           %s", name,
                                    changes.count, text_plural(changes.count),
                                    strings_join(arena, &changes, "\n           ")));
    if (!grave.count || flags_has(line, "allow-upgrade"))
        return;
    const char *list = strings_join(arena, &grave, "\n");
    if (ui_can_ask() && !flags_has(line, "accept") && !flags_has(line, "quiet"))
        install->upgrades_to_ask =
            arena_format(arena, "%s%s\n", install->upgrades_to_ask ? install->upgrades_to_ask : "", list);
    else
        preflight_add(install, NULL, "Add --allow-upgrade, or build the bundle with this host's --inventory.",
                      "The packages of %s need changes that reach every program on this host:\n%s", name,
                      list);
}

void transaction_preflight(struct install *install)
{
    FOR_EACH (item, &install->items) {
        const struct artifact *artifact = item->artifact;
        const char *script = value_text(artifact->facts, "transaction"), *folder = NULL;
        if (!script || !will_be_run(install, item, script))
            continue;
        AUTO_ERROR struct error err = {0};
        AUTO_TEXT struct text output = {0};
        if (scratch_make(install->session, false, &folder, &err) &&
            run_trial(install, artifact, folder, &output, &err))
            judge_changes(install, artifact->name, text_string(&output));
        else
            preflight_add(
                install, NULL,
                strstr(err.text, "only root")
                    ? "Run as root, or have the administrator install them."
                    : "Save the output of --inventory here, and build the bundle with --inventory FILE.",
                "The packages of %s cannot be installed.\n%s", artifact->name, err.text);
        scratch_remove(folder);
    }
}

bool transaction_get_consent(const struct install *install, struct error *err)
{
    if (!install->upgrades_to_ask)
        return true;
    ui_answer("These changes reach every program on this host:\n%s", install->upgrades_to_ask);
    if (!ui_ask("Make them?", false))
        return fail(
            err, "not installed. A bundle that is built with this host's --inventory may do without them.");
    value_set(install->arena, install->session->line.flags, "allow-upgrade", value_new_list(install->arena));
    return true;
}
