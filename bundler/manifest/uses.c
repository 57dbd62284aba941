/* Which artifacts each step reads. A step runs again when one of them changes, so a forgotten `uses` would
 * leave a stale result. */
#include <string.h>

#include "bundler/manifest/manifest.h"
#include "bundler/manifest/mentions.h"
#include "core/path.h"

enum {
    MAX_USES = 1000 * 1000
};

struct completion {
    struct arena *arena;
    const struct manifest *manifest;
    struct value *steps;
    size_t added;
};

/* The first text that does not sort before `text`; "" if there is none. */
static const char *first_from(const strings *sorted, const char *text)
{
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(sorted->items[middle], text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < sorted->count ? sorted->items[low] : "";
}

static bool has(const strings *sorted, const char *text)
{
    return text_equal(first_from(sorted, text), text);
}

/* Whether one of the paths is the folder, lies below it, or lies above it. */
static bool leads_to(const strings *sorted, const char *folder)
{
    if (!folder || !sorted->count)
        return false;
    char path[PATH_MAX_LENGTH + 2];
    size_t length = strnlen(folder, PATH_MAX_LENGTH);
    memcpy(path, folder, length);
    memcpy(path + length, "/", 2);
    bool found = text_starts_with(first_from(sorted, path), path);
    for (char *slash; !found && (slash = strrchr(path, '/'));) {
        *slash = '\0';
        found = has(sorted, path);
    }
    return found;
}

static void add_declared(struct arena *arena, const struct value *step, strings *names)
{
    if (value_get(step, "in"))
        vector_push(arena, names, value_text(step, "in"));
    FOR_EACH_VALUE (name, value_get(step, "uses"))
        vector_push(arena, names, name->text);
}

static bool add_use(struct completion *job, struct value *step, const struct value *artifact,
                    struct error *err)
{
    value_append(value_ensure_list(job->arena, step, "uses"), value_new_text(job->arena, artifact->key));
    return ++job->added <= MAX_USES ||
           manifest_refuse(
               job->manifest, step, err,
               "more than the limit of %d uses of an artifact by a step. Name each artifact in the "
               "`uses` of the step that reads it.",
               MAX_USES);
}

/* What a step's texts spell out. */
struct reach {
    strings in_work, in_prefix;
};

/* `value` is a text, or lists and maps of them. */
static void add_mentions(struct arena *arena, const struct value *value, struct reach *reach)
{
    FOR_EACH_VALUE (item, value)
        add_mentions(arena, item, reach);
    if (!value || !value->text)
        return;
    mentions_below(arena, value->text, "ARTIFACTS", &reach->in_work);
    mentions_below(arena, value->text, "PREFIX", &reach->in_prefix);
}

static void add_environment(struct arena *arena, const struct value *env, struct reach *reach)
{
    add_mentions(arena, env, reach);
    FOR_EACH_VALUE (variable, env)
        FOR_EACH_VALUE (folder, variable) {
            char *path = arena_copy(arena, folder->text);
            path_tidy(path);
            vector_push(arena, &reach->in_prefix, path);
        }
}

static bool add_mentioned(struct completion *job, struct value *step, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct reach reach = {0};
    strings declared = {0}, relative = {0};
    add_declared(&arena, step, &declared);
    add_mentions(&arena, value_get(step, "run"), &reach);
    add_mentions(&arena, value_get(step, "check"), &reach);
    add_environment(&arena, value_get(step, "env"), &reach);
    mentions_of_neighbours(&arena, value_text(step, "run"), value_get(step, "in") != NULL, &relative);
    strings *const lists[] = {&declared, &relative, &reach.in_work, &reach.in_prefix};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_sort(lists[i]);

    FOR_EACH_VALUE (artifact, job->manifest->artifacts) {
        const char *into = value_text(artifact, "into");
        bool in_work = leads_to(&reach.in_work, artifact->key);
        if (into && in_work)
            return manifest_refuse(job->manifest, value_get(step, "run"), err,
                                   "step %s reads $ARTIFACTS/%s, but that artifact goes to $PREFIX/%s",
                                   value_text(step, "name"), artifact->key, into);
        bool read = into ? leads_to(&reach.in_prefix, into) : in_work || leads_to(&relative, artifact->key);
        if (read && !has(&declared, artifact->key) && !add_use(job, step, artifact, err))
            return false;
    }
    return true;
}

/* Any step may read an artifact that none declares: through PATH, say, or a script that it calls. */
static bool share_undeclared(struct completion *job, const strings *only_within, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    strings declared = {0};
    FOR_EACH_VALUE (step, job->steps)
        add_declared(&arena, step, &declared);
    strings_sort(&declared);
    FOR_EACH_VALUE (artifact, job->manifest->artifacts) {
        bool shared = !has(&declared, artifact->key) &&
                      (!only_within || leads_to(only_within, value_text(artifact, "into")));
        for (struct value *step = job->steps->first; shared && step; step = step->next)
            if (!add_use(job, step, artifact, err))
                return false;
    }
    return true;
}

bool manifest_complete_uses(struct arena *arena, struct manifest *manifest, struct error *err)
{
    struct completion job = {arena, manifest, value_get(manifest->recipe, "steps"), 0};
    if (!job.steps)
        return true;
    struct reach of_every_step = {0};
    add_environment(arena, value_get(manifest->recipe, "env"), &of_every_step);
    FOR_EACH_VALUE (artifact, manifest->artifacts)
        if (value_get(artifact, "conda")) /* the installer puts it on PATH */
            vector_push(arena, &of_every_step.in_prefix, value_text_or(artifact, "into", ""));
    strings_sort(&of_every_step.in_prefix);
    if (!share_undeclared(&job, &of_every_step.in_prefix, err))
        return false;
    for (struct value *step = job.steps->first; step; step = step->next)
        if (!add_mentioned(&job, step, err))
            return false;
    return share_undeclared(&job, NULL, err);
}
