#include "bundler/manifest/stacks.h"

#include <stdlib.h>
#include <string.h>

#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "core/text.h"

static const char ENDING[] = ".yaml";

/* Found from the program's own place, so that an installed tree can be moved. "" if there is none. */
static const char *stacks_folder(struct arena *arena)
{
    static const char *const places[] = {"../share/airpack/manifests", "manifests"};
    AUTO_FREE char *program = file_real_path("/proc/self/exe");
    for (size_t i = 0; program && i < COUNT_OF(places); i++) {
        AUTO_FREE char *home = path_folder(program);
        AUTO_FREE char *folder = file_real_path(arena_format(arena, "%s/%s", home, places[i]));
        if (folder)
            return arena_copy(arena, folder);
    }
    return "";
}

strings stacks_names(struct arena *arena)
{
    AUTO_ERROR struct error ignored = {0};
    strings files = {0};
    strings names = {0};
    if (!folder_list(arena, stacks_folder(arena), &files, &ignored))
        return names;
    FOR_EACH (file, &files)
        if (text_ends_with(*file, ENDING))
            vector_push(arena, &names, arena_copy_bytes(arena, *file, strlen(*file) - strlen(ENDING)));
    return names;
}

const char *stacks_path(struct arena *arena, const char *name)
{
    strings names = stacks_names(arena);
    return strings_contain(&names, name) ? arena_format(arena, "%s/%s%s", stacks_folder(arena), name, ENDING)
                                         : NULL;
}
