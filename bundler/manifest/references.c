/* Checks that the manifest's parts fit together. */
#include <strings.h>

#include "bundler/manifest/manifest.h"
#include "core/condition.h"

static const char *suggestion(struct arena *arena, const struct value *map, const char *typed)
{
    strings names = {0};
    FOR_EACH_VALUE (member, map)
        vector_push(arena, &names, member->key);
    if (!names.count)
        return "The manifest has none.";
    const char *all = strings_join(arena, &names, ", ");
    vector_push(arena, &names, NULL);
    const char *near = text_near(typed, names.items);
    return near ? arena_format(arena, "Did you mean \"%s\"?", near)
                : arena_format(arena, "There are: %.500s.", all);
}

static bool allows(const struct value *option, const char *value)
{
    const struct value *choices = value_get(option, "choices");
    return !choices || value_lists(choices, value);
}

static bool check_options(const struct manifest *manifest, struct error *err)
{
    const struct value *options = value_get(manifest->recipe, "options");
    FOR_EACH_VALUE (option, options) {
        if (!allows(option, value_text(option, "default")))
            return manifest_refuse(manifest, option, err, "the default of option %s is not among its choices",
                                   option->key);
        for (const struct value *other = option->next; other; other = other->next)
            if (strcasecmp(option->key, other->key) == 0)
                return manifest_refuse(manifest, other, err,
                                       "options %s and %s would share one OPT_ variable", option->key,
                                       other->key);
    }
    return true;
}

static condition condition_of(struct arena *arena, const struct value *owner)
{
    condition tests = {0};
    return condition_parse(arena, value_text_or(owner, "when", ""), &tests) ? tests : (condition){0};
}

static bool contradicts(const struct condition_test *test, const condition *tests)
{
    FOR_EACH (other, tests)
        if (!test->negated && text_equal(test->option, other->option) &&
            text_equal(test->value, other->value) == other->negated)
            return true;
    return false;
}

static bool check_conditions(struct arena *arena, const struct manifest *manifest, const struct value *owners,
                             struct error *err)
{
    const struct value *options = value_get(manifest->recipe, "options");
    FOR_EACH_VALUE (owner, owners) {
        condition tests = condition_of(arena, owner);
        FOR_EACH (test, &tests) {
            const struct value *option = value_get(options, test->option);
            if (!option)
                return manifest_refuse(manifest, value_get(owner, "when"), err,
                                       "when: there is no option \"%s\". %s", test->option,
                                       suggestion(arena, options, test->option));
            if (!allows(option, test->value))
                return manifest_refuse(manifest, value_get(owner, "when"), err,
                                       "when: \"%s\" is not among the choices of option %s", test->value,
                                       test->option);
            if (contradicts(test, &tests))
                return manifest_refuse(manifest, value_get(owner, "when"), err,
                                       "when: this can never hold, since a comma means \"and\". Rule out the "
                                       "other values of %s with != instead.",
                                       test->option);
        }
    }
    return true;
}

/* Whether some choice of options runs the step but leaves the artifact out. */
static bool may_lack(struct arena *arena, const struct value *options, const struct value *step,
                     const struct value *artifact)
{
    condition given = condition_of(arena, step);
    condition needed = condition_of(arena, artifact);
    FOR_EACH (need, &needed) {
        bool implied = false;
        bool two_choices = value_count(value_get(value_get(options, need->option), "choices")) == 2;
        FOR_EACH (test, &given) {
            bool same_value = text_equal(test->value, need->value);
            if (text_equal(test->option, need->option))
                implied |= test->negated == need->negated ? same_value
                                                          : !same_value && (need->negated || two_choices);
        }
        if (!implied)
            return true;
    }
    return false;
}

static bool check_artifact_name(struct arena *arena, const struct manifest *manifest,
                                const struct value *step, const struct value *name, struct error *err)
{
    return !name || value_get(manifest->artifacts, name->text) ||
           manifest_refuse(manifest, name, err, "step %s: there is no artifact \"%s\". %s",
                           value_text(step, "name"), name->text,
                           suggestion(arena, manifest->artifacts, name->text));
}

static bool check_step(struct arena *arena, const struct manifest *manifest, const struct value *step,
                       struct error *err)
{
    const char *name = value_text(step, "name");
    for (const struct value *other = step->next; other; other = other->next)
        if (text_equal(value_text(other, "name"), name))
            return manifest_refuse(manifest, other, err, "a step named %s stands on line %u already", name,
                                   step->line);
    const struct value *in = value_get(step, "in");
    if (!check_artifact_name(arena, manifest, step, in, err))
        return false;
    const struct value *home = in ? value_get(manifest->artifacts, in->text) : NULL;
    if (home && may_lack(arena, value_get(manifest->recipe, "options"), step, home))
        return manifest_refuse(
            manifest, in, err,
            "step %s starts in %s, which is there only when %s. Give the step that `when` too.", name,
            in->text, value_text(home, "when"));
    FOR_EACH_VALUE (used, value_get(step, "uses"))
        if (!check_artifact_name(arena, manifest, step, used, err))
            return false;
    return true;
}

bool manifest_check_references(struct arena *arena, const struct manifest *manifest, struct error *err)
{
    const struct value *steps = value_get(manifest->recipe, "steps");
    if (!check_options(manifest, err) || !check_conditions(arena, manifest, manifest->artifacts, err) ||
        !check_conditions(arena, manifest, steps, err))
        return false;
    FOR_EACH_VALUE (requirements, value_get(manifest->recipe, "requires"))
        if (!check_conditions(arena, manifest, requirements, err))
            return false;
    FOR_EACH_VALUE (step, steps)
        if (!check_step(arena, manifest, step, err))
            return false;
    return true;
}
