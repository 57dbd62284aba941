/* The recipe's limits, beyond those of any YAML file. They bound the time of the checks that follow. */
#include <string.h>

#include "bundler/manifest/manifest.h"

enum {
    MAX_COUNT = 1000,
    /* Linux takes 128 KiB in one argument or variable, with the variable's name. */
    MAX_TEXT_SIZE = 127 << 10
};

static bool check_count(const struct manifest *manifest, const struct value *owner, const char *key,
                        const char *what, struct error *err)
{
    const struct value *items = value_get(owner, key);
    return value_count(items) <= MAX_COUNT ||
           manifest_refuse(manifest, items, err, "more than the limit of %d %s", MAX_COUNT, what);
}

static bool check_texts(const struct manifest *manifest, const struct value *value, struct error *err)
{
    if (value->text && strlen(value->text) > MAX_TEXT_SIZE)
        return manifest_refuse(manifest, value, err,
                               "this text is longer than the limit of %d KiB. Move it into a file.",
                               MAX_TEXT_SIZE >> 10);
    FOR_EACH_VALUE (item, value)
        if (!check_texts(manifest, item, err))
            return false;
    return true;
}

bool manifest_check_limits(const struct manifest *manifest, struct error *err)
{
    const struct value *recipe = manifest->recipe;
    FOR_EACH_VALUE (step, value_get(recipe, "steps"))
        if (!check_count(manifest, step, "env", "variables", err))
            return false;
    return check_count(manifest, recipe, "steps", "steps", err) &&
           check_count(manifest, recipe, "options", "options", err) &&
           check_count(manifest, recipe, "env", "variables", err) &&
           check_count(manifest, recipe, "pass_env", "variables", err) &&
           check_count(manifest, value_get(recipe, "requires"), "checks", "checks", err) &&
           check_texts(manifest, recipe, err);
}
