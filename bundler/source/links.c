#include "bundler/source/links.h"

#include <stdlib.h>

#include "core/os/file.h"
#include "core/path.h"

/* Resolves ".." by the letter. */
static const char *follow(struct arena *arena, const char *from, const char *path)
{
    strings names = strings_split(arena, arena_format(arena, "%s/%s", from, path), "/"), kept = {0};
    FOR_EACH (name, &names) {
        if (text_equal(*name, ".."))
            kept.count -= kept.count > 0;
        else if (!text_equal(*name, "."))
            vector_push(arena, &kept, *name);
    }
    return strings_join(arena, &kept, "/");
}

static const char *place_on_target(struct arena *arena, const struct source *source)
{
    const char *into = value_text(source->entry, "into");
    return follow(arena, into ? "$PREFIX" : "$ARTIFACTS", into ? into : source->name);
}

static bool stays_in_bundle(const struct build *build, const struct source *source, const struct entry *link)
{
    AUTO_ARENA struct arena arena = {0};
    const char *own = place_on_target(&arena, source);
    const char *target = follow(&arena, own, arena_format(&arena, "%s/../%s", link->path, link->link));
    if (path_is_within(target, own))
        return true;
    FOR_EACH (other, &build->sources)
        if (path_is_within(target, place_on_target(&arena, *other)))
            return true;
    return false;
}

static bool lies_in(const char *real, const char *folder)
{
    AUTO_FREE char *top = file_real_path(folder);
    return top && !text_equal(top, "/") && path_is_within(real, top);
}

bool links_check(const struct build *build, const struct source *source, struct error *err)
{
    const struct local *local = source->local;
    FOR_EACH (file, &local->tree.files) {
        if (file->entry.type != ENTRY_SYMLINK)
            continue;
        bool is_absolute = *file->entry.link == '/';
        if (!is_absolute && stays_in_bundle(build, source, &file->entry))
            continue;
        AUTO_FREE char *path = path_join(local->path, file->entry.path);
        AUTO_FREE char *real = file_real_path(path);
        if (real && (!is_absolute || lies_in(real, local->path) || lies_in(real, build->manifest.folder)))
            return fail(
                err,
                "the link %s leads to %s, which will not be there on the target.\n"
                "Put a copy in its place, or make it a relative link to a file that the bundle carries.",
                path, file->entry.link);
    }
    return true;
}
