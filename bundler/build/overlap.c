#include "bundler/build/overlap.h"

#include <stdlib.h>
#include <string.h>

#include "core/condition.h"
#include "core/path.h"

/* A path in the prefix that an artifact needs. */
struct claim {
    const char *path;
    const struct artifact *artifact;
    bool is_folder;
};

typedef VECTOR(struct claim) claims;

static const char *folder_of(const struct artifact *artifact)
{
    const char *into = value_text(artifact->facts, "into");
    return text_equal(into, ".") ? "" : into;
}

static bool exclude_each_other(const struct artifact *a, const struct artifact *b)
{
    AUTO_ARENA struct arena arena = {0};
    condition first = {0};
    condition second = {0};
    if (!condition_parse(&arena, value_text_or(a->facts, "when", ""), &first) ||
        !condition_parse(&arena, value_text_or(b->facts, "when", ""), &second))
        return false;
    FOR_EACH (one, &first)
        FOR_EACH (other, &second)
            if (text_equal(one->option, other->option) &&
                (text_equal(one->value, other->value) ? one->negated != other->negated
                                                      : !one->negated && !other->negated))
                return true;
    return false;
}

static bool check_installer_names(const struct artifact *artifact, struct error *err)
{
    static const char *const names[] = {".airpack", "activate"};
    const char *folder = folder_of(artifact);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*folder ? path_is_within(folder, names[i]) : artifact_find_entry(artifact, names[i]) != NULL)
            return fail(err,
                        "artifact %s would write %s in the prefix, which the installer needs for itself. "
                        "Give it another `into`.",
                        artifact->name, names[i]);
    return true;
}

static void add_claims(struct arena *arena, const struct artifact *artifact, claims *all)
{
    const char *folder = folder_of(artifact);
    for (size_t length = 1; length <= strlen(folder); length++)
        if (!folder[length] || folder[length] == '/')
            vector_push(arena, all, (struct claim){arena_copy_bytes(arena, folder, length), artifact, true});
    FOR_EACH (entry, &artifact->entries) {
        const char *path = *folder ? arena_format(arena, "%s/%s", folder, entry->path) : entry->path;
        vector_push(arena, all, (struct claim){path, artifact, entry->type == ENTRY_FOLDER});
    }
}

/* Of one path, those that are no folder come first. */
static int compare_claims(const void *first, const void *second)
{
    const struct claim *a = first;
    const struct claim *b = second;
    int order = strcmp(a->path, b->path);
    order = order ? order : a->is_folder - b->is_folder;
    return order ? order : (a->artifact > b->artifact) - (a->artifact < b->artifact);
}

static bool check_claims(const claims *sorted, struct error *err)
{
    const struct claim *end = sorted->items + sorted->count;
    FOR_EACH (claim, sorted)
        for (const struct claim *other = claim + 1;
             !claim->is_folder && other < end && text_equal(other->path, claim->path); other++)
            if (!exclude_each_other(claim->artifact, other->artifact))
                return fail(err,
                            "artifacts %s and %s would both write %s in the prefix. Give one of them another "
                            "`into`.",
                            claim->artifact->name, other->artifact->name, claim->path);
    return true;
}

bool overlap_check(const struct index *index, struct error *err)
{
    size_t in_prefix = 0;
    FOR_EACH (artifact, &index->artifacts) {
        if (folder_of(artifact) && !check_installer_names(artifact, err))
            return false;
        in_prefix += folder_of(artifact) != NULL;
    }
    AUTO_ARENA struct arena arena = {0};
    claims all = {0};
    FOR_EACH (artifact, &index->artifacts)
        if (folder_of(artifact) && in_prefix > 1)
            add_claims(&arena, artifact, &all);
    if (!all.count)
        return true;
    qsort(all.items, all.count, sizeof(struct claim), compare_claims);
    return check_claims(&all, err);
}
