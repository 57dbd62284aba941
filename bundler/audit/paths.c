#include "bundler/audit/paths.h"

#include <stdio.h>
#include <string.h>

#include "bundler/manifest/mentions.h"
#include "core/path.h"

/* A path below $ARTIFACTS, cut at its first name that is not there. */
struct gap {
    const struct artifact *artifact; /* NULL where the artifact itself is missing */
    const char *folder;              /* within the artifact */
    const char *name;
};

static bool find_gap(struct arena *arena, const struct index *index, const char *path, struct gap *gap)
{
    strings names = strings_split(arena, path, "/");
    *gap = (struct gap){.folder = ""};
    FOR_EACH (name, &names) {
        gap->name = *name;
        if (strpbrk(*name, "$*?[{}\\,") || text_equal(*name, ".."))
            return false;
        if (!gap->artifact) {
            gap->artifact = index_find_artifact(index, *name);
            if (!gap->artifact)
                return true;
            continue;
        }
        AUTO_FREE char *inner = path_join(gap->folder, *name);
        const struct entry *entry = artifact_find_entry(gap->artifact, inner);
        if (!entry || entry->type != ENTRY_FOLDER)
            return !entry;
        gap->folder = entry->path;
    }
    return false;
}

/* By the word before it, or by the command that it belongs to. */
static bool command_writes(struct arena *arena, const char *command, const char *name)
{
    strings words = strings_split(arena, command, " \t\"'");
    strings makers = strings_split(arena, "mkdir touch tee", " ");
    strings copiers = strings_split(arena, "cp mv ln install", " ");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i], *before = words.items[i - 1];
        if (strstr(word, name) && (*word == '>' || text_ends_with(before, ">") || text_equal(before, "-o") ||
                                   strings_contain(&makers, words.items[0]) ||
                                   (i == words.count - 1 && strings_contain(&copiers, words.items[0]))))
            return true;
    }
    return false;
}

/* Whether a step up to `last` builds in that artifact, or seems to write that name. */
static bool may_be_made(const struct index *index, const struct value *last, const struct gap *gap)
{
    AUTO_ARENA struct arena arena = {0};
    for (const struct value *step = value_first(value_get(index->recipe, "steps")); step != last->next;
         step = step->next) {
        if (gap->artifact && text_equal(value_text(step, "in"), gap->artifact->name))
            return true;
        strings commands = strings_split(&arena, value_text(step, "run"), "\n;&|(");
        FOR_EACH (command, &commands)
            if (strstr(*command, gap->name) && command_writes(&arena, *command, gap->name))
                return true;
    }
    return false;
}

static const char *nearest_to(struct arena *arena, const struct index *index, const struct gap *gap)
{
    strings names = {0};
    if (!gap->artifact) {
        FOR_EACH (artifact, &index->artifacts)
            vector_push(arena, &names, artifact->name);
    } else {
        FOR_EACH (entry, &gap->artifact->entries) {
            AUTO_FREE char *folder = path_folder(entry->path);
            if (text_equal(folder, *gap->folder ? gap->folder : "."))
                vector_push(arena, &names, path_name(entry->path));
        }
    }
    vector_push(arena, &names, NULL);
    return text_nearest(gap->name, names.items);
}

static void warn(struct arena *arena, const struct index *index, const struct value *step, const char *path,
                 const struct gap *gap)
{
    const char *nearest = nearest_to(arena, index, gap);
    AUTO_TEXT struct text line = {0};
    text_add_printable(&line, arena_format(arena,
                                           "Warning: step %s names $ARTIFACTS/%s, which the bundle lacks. "
                                           "Unless a step makes it, the install will fail.",
                                           value_text(step, "name"), path));
    if (nearest)
        text_add_printable(&line,
                           arena_format(arena, "\n  The nearest to \"%s\" is %s\"%s\".", gap->name,
                                        gap->artifact ? "" : "the artifact, and so the folder, ", nearest));
    fprintf(stderr, "%s\n", line.data);
}

void paths_audit(const struct index *index)
{
    enum {
        MOST_PATHS = 1000,
        MOST_WARNINGS = 10
    };
    AUTO_ARENA struct arena arena = {0};
    strings seen = {0};
    unsigned warnings = 0;
    FOR_EACH_VALUE (step, value_get(index->recipe, "steps")) {
        strings paths = {0};
        mentions_below(&arena, value_text(step, "run"), "ARTIFACTS", &paths);
        FOR_EACH (path, &paths) {
            struct gap gap;
            if (warnings == MOST_WARNINGS || seen.count == MOST_PATHS)
                return;
            if (strings_add_once(&arena, &seen, *path) && find_gap(&arena, index, *path, &gap) &&
                !may_be_made(index, step, &gap)) {
                warn(&arena, index, step, *path, &gap);
                warnings++;
            }
        }
    }
}
