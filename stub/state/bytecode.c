#include "stub/state/bytecode.h"

#include <string.h>

#include "core/os/folder.h"
#include "core/path.h"

#define CACHE_FOLDER "__pycache__"

bool bytecode_is_cache(const char *path)
{
    return text_ends_with(path, ".pyc") && strstr(path, CACHE_FOLDER "/");
}

void bytecode_remove(struct beneath *prefix, const char *source,
                     bool (*is_spared)(const void *context, const char *path), const void *context)
{
    if (!text_ends_with(source, ".py"))
        return;
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error ignored = {0};
    strings caches = {0}, names = {0};
    vector_push(&arena, &caches, arena_format(&arena, "%sc", source));
    vector_push(&arena, &caches, arena_format(&arena, "%so", source));

    const char *name = path_name(source), *stem = arena_copy_bytes(&arena, name, strlen(name) - strlen("py"));
    const char *folder = arena_format(&arena, "%.*s" CACHE_FOLDER, (int)(name - source), source);
    struct stat status;
    if (beneath_stat(prefix, folder, &status) && S_ISDIR(status.st_mode) &&
        folder_list(&arena, arena_format(&arena, "%s/%s", prefix->root, folder), &names, &ignored)) {
        FOR_EACH (each, &names) {
            if (text_starts_with(*each, stem) && text_ends_with(*each, ".pyc"))
                vector_push(&arena, &caches, arena_format(&arena, "%s/%s", folder, *each));
        }
        vector_push(&arena, &caches, folder);
    }
    FOR_EACH (cache, &caches) {
        if (!(is_spared && is_spared(context, *cache)) && !beneath_remove(prefix, *cache, &ignored))
            return;
    }
}
