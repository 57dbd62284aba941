#include <stdio.h>

#include "bundler/build/build.h"
#include "bundler/command/command.h"

/* A repository that cannot be read must not hide what is wrong with the other URLs. */
static bool probe_urls(struct arena *arena, const struct command_line *line, struct error *err)
{
    AUTO_BUILD struct build build = {0};
    if (!build_open(&build, arena, line, err))
        return false;
    AUTO_TEXT struct text unresolved = {0};
    VECTOR(struct pin *) wanted = {0};
    FOR_EACH (source, &build.sources) {
        if (!build_resolve(&build, &(source_list){source, 1, 0}, err))
            text_addf(&unresolved, "\n%s", err->text);
        FOR_EACH (pin, &(*source)->pins)
            if (pin->urls.count)
                vector_push(arena, &wanted, pin);
    }
    if (!fetch_probe(&build.fetcher, wanted.items, wanted.count, err))
        return unresolved.size ? fail_hint(err, "%s", unresolved.data + 1) : false;
    return !unresolved.size || fail(err, "%s", unresolved.data + 1);
}

static bool run(struct arena *arena, const struct command_line *line, struct error *err)
{
    struct manifest manifest;
    if (!manifest_load(arena, line->operands.items[0], &manifest, err))
        return false;
    size_t artifacts = value_count(manifest.artifacts);
    size_t steps = value_count(value_get(manifest.recipe, "steps"));
    printf("%s is valid: %zu artifact%s, %zu step%s.\n", manifest.path, artifacts, text_plural(artifacts),
           steps, text_plural(steps));
    return !flags_has(line, "online") || probe_urls(arena, line, err);
}

static const struct flag flags[] = {
    {"online", 0, NULL, "also ask every URL and mirror for its file, without downloading it", NULL},
    FLAG_MIRROR,
    FLAG_CACHE,
    FLAG_HELP,
    {0},
};

const struct command command_check = {
    .name = "check",
    .operands = "MANIFEST",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Validate a manifest, with no network unless --online is given.",
    .flags = flags,
    .run = run,
};
