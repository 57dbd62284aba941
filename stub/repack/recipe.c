/* The recipe of a repacked bundle. */
#include "core/version.h"
#include "stub/host/facts.h"
#include "stub/repack/builder.h"
#include "stub/repack/repack.h"
#include "stub/ui.h"

/* Without what the install adds for conda environments, since each host's install adds that again. */
static const struct value *as_written(const struct repack *repack, const struct step *step)
{
    FOR_EACH_VALUE (written, value_get(repack->install.session->recipe, "steps")) {
        if (text_equal(value_text(written, "name"), step->name))
            return written;
    }
    return step->recipe;
}

/* Of a step that has done its work, only the check is left. */
static struct value *steps_of(const struct repack *repack)
{
    static const char *const of_check[] = {"check", "env"};
    struct arena *arena = repack->arena;
    struct value *steps = value_new_list(arena);
    FOR_EACH (step, &repack->install.steps) {
        const struct value *written = as_written(repack, step);
        struct value *copy = NULL;
        if (repack_runs_on_each_host(repack, step)) {
            copy = value_append(steps, value_copy(arena, written));
            value_set(arena, copy, "when", NULL);
        } else if (value_get(written, "check")) {
            copy = value_append(steps, value_new_map(arena));
            value_set_text(arena, copy, "name", step->name);
            for (size_t i = 0; i < COUNT_OF(of_check); i++)
                value_set(arena, copy, of_check[i], value_copy(arena, value_get(written, of_check[i])));
        }
    }
    return steps;
}

static void freeze_options(const struct repack *repack, struct value *options)
{
    for (struct value *option = options ? options->first : NULL; option; option = option->next) {
        const char *setting = value_text(repack->install.settings, option->key);
        value_set_text(repack->arena, option, "default", setting);
        value_append(value_set(repack->arena, option, "choices", value_new_list(repack->arena)),
                     value_new_text(repack->arena, setting));
    }
}

static void raise_glibc(const struct repack *repack, struct value *recipe)
{
    const char *glibc = value_text(value_get(repack->install.state.facts, "builder"), "glibc");
    if (!glibc)
        glibc = host_glibc(repack->arena);
    struct value *target = value_ensure_map(repack->arena, recipe, "target");
    if (glibc && version_compare(glibc, value_text_or(target, "glibc", "0")) > 0)
        value_set_text(repack->arena, target, "glibc", glibc);
}

/* Some builds pick instructions for their CPU and do not say so. Hence a warning even without a sign. */
static struct value *cpu_of(const struct repack *repack)
{
    const struct install *install = &repack->install;
    const char *choice = flags_text(&install->session->line, "cpu");
    const char *reason = choice ? "It was repacked with --cpu same." : NULL;
    if (text_equal(choice, "any") || !repack_has_build_steps(repack))
        return NULL;
    FOR_EACH (step, &install->steps) {
        if (!reason && !repack_runs_on_each_host(repack, step) && builder_step_was_native(install, step))
            reason =
                arena_format(repack->arena, "The step %s ran with -march=native or the like.", step->name);
    }
    struct value *cpu = value_new_map(repack->arena);
    value_set(repack->arena, cpu, "features",
              value_copy(repack->arena, value_get(value_get(install->state.facts, "builder"), "cpu")));
    value_set_text(repack->arena, cpu, "reason",
                   reason ? reason
                          : "Nothing shows that the build used them, unless programs end with "
                            "\"Illegal instruction\".");
    value_set_boolean(repack->arena, cpu, "warn", !reason);
    return cpu;
}

/* Heard now, and again in each host's preflight. */
static void add_warning(const struct repack *repack, struct value *warnings, const char *step,
                        const char *what)
{
    const char *fix =
        arena_format(repack->arena, "If every host needs that, repack with --each-host %s.", step);
    ui_warn_with_fix(what, fix);
    struct value *warning = value_append(warnings, value_new_map(repack->arena));
    value_set_text(repack->arena, warning, "what", what);
    value_set_text(repack->arena, warning, "fix", fix);
    value_set_boolean(repack->arena, warning, "warn", true);
}

static void warn_of_trees(const struct repack *repack, const struct step *step, struct value *warnings)
{
    const struct install *install = &repack->install;
    FOR_EACH (item, &install->items) {
        const struct step *writer = install_find_step(
            install, value_text(value_get(value_get(install->state.facts, "trees"), item->artifact->name),
                                "changed_by"));
        if (writer && writer < step && !repack_runs_on_each_host(repack, writer) &&
            step_uses(step, item->artifact->name))
            add_warning(repack, warnings, writer->name,
                        arena_format(repack->arena,
                                     "The step %s gets the tree %s without what the step %s wrote in it.",
                                     step->name, item->artifact->name, writer->name));
    }
}

static struct value *warnings_of(const struct repack *repack)
{
    struct value *warnings = value_new_list(repack->arena);
    FOR_EACH (step, &repack->install.steps) {
        strings changes = value_strings(repack->arena, value_get(step->recipe, "changes"));
        if (repack_runs_on_each_host(repack, step))
            warn_of_trees(repack, step, warnings);
        else if (changes.count)
            add_warning(repack, warnings, step->name,
                        arena_format(repack->arena,
                                     "The step %s is not each_host, so only the first host has its changes "
                                     "outside the prefix: %s.",
                                     step->name, strings_join(repack->arena, &changes, "; ")));
    }
    return warnings;
}

struct value *repack_recipe(const struct repack *repack)
{
    struct arena *arena = repack->arena;
    struct value *recipe = value_copy(arena, repack->install.session->recipe);
    value_set_text(arena, recipe, "prefix", repack->install.prefix);
    freeze_options(repack, value_get(recipe, "options"));
    raise_glibc(repack, recipe);
    const struct value *steps = value_set(arena, recipe, "steps", steps_of(repack));
    value_set(arena, recipe, "requires", repack_requirements(repack, steps));
    struct value *repacked = value_set(arena, recipe, "repacked", value_new_map(arena));
    value_set(arena, repacked, "cpu", cpu_of(repack));
    value_set(arena, repacked, "warnings", warnings_of(repack));
    return recipe;
}
