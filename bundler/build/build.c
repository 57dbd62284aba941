/* The build's settings, and its lock. */
#include "bundler/build/build.h"

#include <stdlib.h>
#include <string.h>

#include "bundler/lock.h"
#include "core/os/folder.h"
#include "core/pack/pack.h"
#include "core/path.h"

static bool read_flags(struct build *build, struct error *err)
{
    const struct command_line *line = build->line;
    build->level = PACK_DEFAULT_LEVEL;
    build->locked = flags_has(line, "locked");
    if (!flags_threads(line, &build->threads, err) ||
        !flags_number(line, "level", 0, PACK_MAX_LEVEL, &build->level, err))
        return false;
    build->fetcher = (struct fetcher){.arena = build->arena,
                                      .store = &build->store,
                                      .offline = flags_has(line, "offline"),
                                      .threads = build->threads};
    FOR_EACH_VALUE (rule, value_get(line->flags, "mirror"))
        if (!fetch_add_mirror(&build->fetcher, rule->text, err))
            return false;
    return true;
}

static bool choose_paths(struct build *build, struct error *err)
{
    const struct manifest *manifest = &build->manifest;
    const char *lock_name = arena_format(build->arena, "%s.lock", manifest->name);
    /* A shipped stack's folder belongs to the system. */
    build->lock_path = manifest->shipped ? lock_name : manifest_local_path(build->arena, manifest, lock_name);

    const char *name = arena_format(build->arena, "%s.run", manifest->name);
    const char *given = flags_text(build->line, "output");
    AUTO_FREE char *in_folder = path_join(given ? given : "", name);
    build->output_path = given && !folder_exists(given) ? given : arena_copy(build->arena, in_folder);
    AUTO_FREE char *folder = path_folder(build->output_path);
    if (!folder_exists(folder))
        return fail(err, "cannot write %s: there is no folder %s", build->output_path, folder);
    if (text_ends_with(build->output_path, ".lock") || manifest_has_ending(build->output_path))
        return fail(err, "-o %s would write the bundle under the name of a manifest or lock. End it in .run.",
                    build->output_path);
    return true;
}

/* `airpack lock --update [NAME...]` */
static bool forget_pins(struct build *build, struct error *err)
{
    const strings *operands = &build->line->operands;
    struct value *locked = value_get(build->old_lock, "artifacts");
    if (!flags_has(build->line, "update"))
        return operands->count == 1 || fail(err, "artifact names go with --update");
    for (size_t i = 1; i < operands->count; i++)
        if (!value_get(build->manifest.artifacts, operands->items[i]))
            return fail(err, "%s has no artifact \"%s\"", build->manifest.path, operands->items[i]);
    for (size_t i = 1; locked && i < operands->count; i++)
        value_set(build->arena, locked, operands->items[i], NULL);
    if (operands->count == 1)
        build->old_lock = NULL;
    return true;
}

bool build_open(struct build *build, struct arena *arena, const struct command_line *line, struct error *err)
{
    build->arena = arena;
    build->line = line;
    if (!read_flags(build, err) || !manifest_load(arena, line->operands.items[0], &build->manifest, err) ||
        !choose_paths(build, err) || !lock_read(arena, build->lock_path, &build->old_lock, err) ||
        !forget_pins(build, err))
        return false;
    if (build->locked && !build->old_lock)
        return fail(err, "--locked: there is no %s. Make it with `airpack lock`.", build->lock_path);

    FOR_EACH_VALUE (entry, build->manifest.artifacts) {
        const struct source_kind *kind = source_kind_of(entry);
        const struct value *locked = value_get(value_get(build->old_lock, "artifacts"), entry->key);
        struct source *source = arena_alloc(arena, 1, sizeof(*source));
        *source =
            (struct source){.name = entry->key,
                            .kind = kind,
                            .entry = entry,
                            .spec = value_get(entry, kind->name),
                            .locked = text_equal(value_text(locked, "kind"), kind->name) ? locked : NULL,
                            .resolved = value_new_map(arena),
                            .tree.arena = arena,
                            .facts = value_new_map(arena)};
        vector_push(arena, &build->sources, source);
    }
    return store_open(&build->store, arena, flags_text(line, "cache"), err);
}

void build_close(struct build *build)
{
    store_close(&build->store);
}

struct source *build_find_source(const struct build *build, const char *name)
{
    FOR_EACH (source, &build->sources)
        if (text_equal((*source)->name, name))
            return *source;
    return NULL;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(struct source *const *)first)->name, (*(struct source *const *)second)->name);
}

bool build_make_lock(struct build *build, struct value **lock, struct error *err)
{
    /* Sorted, so that moving an artifact within the manifest is no difference. */
    source_list sorted = {0};
    FOR_EACH (source, &build->sources)
        vector_push(build->arena, &sorted, *source);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof(struct source *), compare_names);
    *lock = lock_new(build->arena);
    FOR_EACH (source, &sorted)
        value_add(value_get(*lock, "artifacts"), (*source)->name, lock_entry_of(build->arena, *source));

    AUTO_TEXT struct text differences = {0};
    if (build->locked)
        lock_compare(build->old_lock, *lock, &differences);
    return !differences.size ||
           fail(err,
                "--locked: the manifest and %s differ:%s\nBring the lock up to date with `airpack lock`.",
                build->lock_path, differences.data);
}

bool build_stage_lock(const struct build *build, const struct value *lock, struct output *output,
                      struct error *err)
{
    if (build->locked || value_equal(build->old_lock, lock))
        return true;
    AUTO_TEXT struct text json = {0};
    value_to_json(lock, true, &json);
    text_add(&json, "\n");
    return output_open(output, build->lock_path, 0666, err) &&
           file_write(output->fd, output->path, json.data, json.size, err) && output_flush(output, err);
}
