/* Refuses a variable where it has no value: the mistake would show only on the target, if at all. */
#include <ctype.h>
#include <string.h>

#include "bundler/manifest/manifest.h"
#include "bundler/manifest/mentions.h"

static bool mentions(const char *text, const char *variable)
{
    AUTO_ARENA struct arena arena = {0};
    strings paths = {0};
    if (text)
        mentions_below(&arena, text, variable, &paths);
    return paths.count > 0;
}

/* "folder:$NAME" stands for a list. */
static const char *without_own_name(struct arena *arena, const struct value *variable)
{
    const char *last = strrchr(variable->text, ':');
    bool is_list = text_equal(last, arena_format(arena, ":$%s", variable->key)) ||
                   text_equal(last, arena_format(arena, ":${%s}", variable->key));
    return is_list ? arena_copy_bytes(arena, variable->text, (size_t)(last - variable->text))
                   : variable->text;
}

/* The manifest's `env` also goes into the activate script, so it knows nothing that only a step has. */
static bool check_environment(struct arena *arena, const struct manifest *manifest, struct error *err)
{
    const struct value *env = value_get(manifest->recipe, "env");
    strings names = strings_split(arena, "ARTIFACTS HOME TMPDIR JOBS PATH USER LOGNAME", " "), known = {0};
    FOR_EACH_VALUE (variable, env)
        vector_push(arena, &names, variable->key);
    FOR_EACH_VALUE (name, value_get(manifest->recipe, "pass_env"))
        vector_push(arena, &names, name->text);
    FOR_EACH_VALUE (variable, env) {
        strings folders = value_strings(arena, variable);
        const char *text =
            variable->text ? without_own_name(arena, variable) : strings_join(arena, &folders, ":");
        FOR_EACH (name, &names)
            if (mentions(text, *name) && !strings_contain(&known, *name))
                return manifest_refuse(
                    manifest, variable, err, "env.%s: $%s has no value here. %s", variable->key, *name,
                    text_equal(*name, variable->key)
                        ? "To put folders in front of it, give a list: [bin]"
                        : "Use $PREFIX, $OPT_NAME or a text set above, or move it to a step's `env`.");
        if (text == variable->text)
            vector_push(arena, &known, variable->key);
    }
    return true;
}

static strings option_variables(struct arena *arena, const struct manifest *manifest)
{
    strings names = {0};
    FOR_EACH_VALUE (option, value_get(manifest->recipe, "options")) {
        char *name = arena_format(arena, "OPT_%s", option->key);
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        vector_push(arena, &names, name);
    }
    return names;
}

/* A slip in an option's variable would be empty in silence. `value` is a text, or lists and maps of them. */
static bool check_option_names(struct arena *arena, const struct manifest *manifest, const strings *known,
                               const struct value *value, struct error *err)
{
    strings names = {0};
    mentions_of_unset(arena, value->text ? value->text : "", "OPT_", &names);
    FOR_EACH (name, &names)
        if (!strings_contain(known, *name))
            return manifest_refuse(
                manifest, value, err,
                "no option sets $%s. The options give: %s. If something else sets it, write ${%s-}.", *name,
                known->count ? strings_join(arena, known, ", ") : "nothing", *name);
    FOR_EACH_VALUE (item, value)
        if (!check_option_names(arena, manifest, known, item, err))
            return false;
    return true;
}

/* Mistakes in a value of `env`, the manifest's or a step's. */
static bool check_folders(const struct manifest *manifest, const struct value *env, struct error *err)
{
    FOR_EACH_VALUE (variable, env) {
        const char *text = variable->text;
        if (text && text_equal(variable->key, "PATH") && !mentions(text, "PATH") && !strstr(text, "/usr/bin"))
            return manifest_refuse(
                manifest, variable, err,
                "env.PATH: a text replaces the variable, so that no command of the host would "
                "be found. To put folders in front of it, give a list: [bin]");
        FOR_EACH_VALUE (folder, variable)
            if (*folder->text == '~')
                return manifest_refuse(
                    manifest, folder, err,
                    "env.%s: ~ has no meaning here. A folder is absolute, or below the prefix.",
                    variable->key);
    }
    return true;
}

bool manifest_check_variables(struct arena *arena, const struct manifest *manifest, struct error *err)
{
    strings options = option_variables(arena, manifest);
    const char *const parts[] = {"requires", "steps", "env"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct value *part = value_get(manifest->recipe, parts[i]);
        if (part && !check_option_names(arena, manifest, &options, part, err))
            return false;
    }
    FOR_EACH_VALUE (step, value_get(manifest->recipe, "steps"))
        if (!check_folders(manifest, value_get(step, "env"), err))
            return false;
    FOR_EACH_VALUE (check, value_get(value_get(manifest->recipe, "requires"), "checks"))
        if (mentions(value_text(check, "run"), "ARTIFACTS"))
            return manifest_refuse(manifest, check, err,
                                   "this check reads $ARTIFACTS, but runs before anything is unpacked. "
                                   "Make it the first step.");
    FOR_EACH_VALUE (step, value_get(manifest->recipe, "steps"))
        if (mentions(value_text(step, "check"), "ARTIFACTS"))
            return manifest_refuse(
                manifest, value_get(step, "check"), err,
                "the check of step %s reads $ARTIFACTS, which is gone when --sanity runs it. "
                "Give the artifact an `into`, or move the test to `run`.",
                value_text(step, "name"));
    return check_environment(arena, manifest, err) &&
           check_folders(manifest, value_get(manifest->recipe, "env"), err);
}
