/* Which requirements still hold where nothing is built. */
#include <ctype.h>
#include <string.h>

#include "core/path.h"
#include "core/version.h"
#include "stub/install/preflight.h"
#include "stub/repack/repack.h"

static bool is_in_word(char letter)
{
    return letter && (isalnum((unsigned char)letter) || strchr("_+-./$", letter));
}

static bool has_word(const char *script, const char *word)
{
    for (const char *at = script; *word && (at = strstr(at, word)); at++) {
        if ((at == script || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return true;
    }
    return false;
}

static bool scripts_use(const struct value *steps, const char *command)
{
    FOR_EACH_VALUE (step, steps) {
        if (has_word(value_text_or(step, "run", ""), command) ||
            has_word(value_text_or(step, "check", ""), command))
            return true;
    }
    return false;
}

/* Adds the names in the "#!" line of a program in a `bin` folder. */
static void add_interpreter(const struct repack *repack, const struct entry *entry, const char *into,
                            strings *names)
{
    if (!entry->size || !(entry->mode & S_IXUSR))
        return;
    AUTO_FREE char *folder = path_join(repack->install.prefix, into);
    AUTO_FREE char *path = path_join(folder, entry->path);
    AUTO_FREE char *parent = path_folder(path);
    AUTO_ERROR struct error ignored = {0};
    char start[128] = {0};
    if (!text_ends_with(parent, "bin") ||
        !tree_read_range(&(struct tree_file){.source = path}, 0, start, MIN_OF(sizeof start - 1, entry->size),
                         &ignored) ||
        !text_starts_with(start, "#!"))
        return;
    start[strcspn(start, "\n")] = '\0';
    strings words = strings_split(repack->arena, start + 2, " \t");
    FOR_EACH (word, &words)
        vector_push(repack->arena, names, path_name(*word));
}

static bool has_each_host_steps(const struct value *steps)
{
    FOR_EACH_VALUE (step, steps) {
        if (value_get(step, "run"))
            return true;
    }
    return false;
}

static bool is_still_needed(const struct repack *repack, const char *kind, const struct value *requirement,
                            const struct value *steps, const strings *interpreters)
{
    if (value_get(requirement, "each_host"))
        return value_is_true(requirement, "each_host");
    if (!repack_has_build_steps(repack))
        return true;
    if (text_equal(kind, "commands")) {
        const char *name = version_split(repack->arena, value_text_or(requirement, "name", "")).name;
        return scripts_use(steps, name) || strings_contain(interpreters, name);
    }
    if (text_equal(kind, "root"))
        return has_each_host_steps(steps);
    return !text_equal(kind, "memory") && !text_equal(kind, "disk");
}

struct value *repack_requirements(const struct repack *repack, const struct value *steps)
{
    struct arena *arena = repack->arena;
    strings interpreters = {0};
    FOR_EACH (file, &repack->built.files)
        add_interpreter(repack, &file->entry, "", &interpreters);
    FOR_EACH (remnant, &repack->remnants)
        FOR_EACH (entry, &remnant->entries)
            add_interpreter(repack, entry, remnant->item->into, &interpreters);

    struct value *all = value_new_map(arena);
    FOR_EACH_VALUE (kind, value_get(repack->install.recipe, "requires")) {
        struct value *kept = value_new_list(arena);
        FOR_EACH_VALUE (requirement, preflight_requirements(&repack->install, kind->key)) {
            if (!is_still_needed(repack, kind->key, requirement, steps, &interpreters))
                continue;
            struct value *copy = value_append(kept, value_copy(arena, requirement));
            /* A script does not tell whether it looks for a header or for a GPU. */
            if (text_equal(kind->key, "checks") && !value_get(copy, "each_host") &&
                repack_has_build_steps(repack))
                value_set_boolean(arena, copy, "warn", true);
            value_set(arena, copy, "when", NULL);
            value_set(arena, copy, "each_host", NULL);
        }
        if (value_first(kept))
            value_set(arena, all, kind->key, kept);
    }
    return all;
}
