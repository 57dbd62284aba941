#include "bundler/audit/describe.h"

#include "bundler/embedded.h"

/* Sets one of our own keys. A member that the bundle has under that name stays in view. */
static struct value *set_own(struct arena *arena, struct value *map, const char *key, struct value *item)
{
    for (struct value *member = map->first; member; member = member->next)
        if (text_equal(member->key, key))
            member->key = arena_format(arena, "stated %s", key);
    value_reindex(map);
    return value_set(arena, map, key, item);
}

static struct value *copy_of_map(struct arena *arena, const struct value *map)
{
    struct value *copy = map && map->kind == VALUE_MAP ? value_copy(arena, map) : value_new_map(arena);
    copy->key = NULL;
    return copy;
}

static struct value *describe_files(struct arena *arena, const struct artifact *artifact)
{
    struct value *files = value_new_list(arena);
    FOR_EACH (entry, &artifact->entries) {
        struct value *file = value_append(files, value_new_map(arena));
        value_set_text(arena, file, "name", entry->path);
        value_set_text(arena, file, "type",
                       entry->type == ENTRY_FILE      ? "file"
                       : entry->type == ENTRY_FOLDER  ? "folder"
                       : entry->type == ENTRY_SYMLINK ? "symlink"
                                                      : "hard link");
        value_set_text(arena, file, "mode", arena_format(arena, "%04o", entry->mode));
        if (*entry->link)
            value_set_text(arena, file, "target", entry->link);
        if (entry->type != ENTRY_FILE)
            continue;
        value_set_number(arena, file, "size", entry->size);
        value_set_text(arena, file, "sha256", digest_hex(&entry->digest).text);
    }
    return files;
}

static struct value *describe_artifact(struct arena *arena, const struct index *index,
                                       const struct artifact *artifact, bool with_files)
{
    struct value *item = copy_of_map(arena, artifact->facts);
    set_own(arena, item, "name", value_new_text(arena, artifact->name));
    set_own(arena, item, "entries", value_new_number(arena, artifact->entries.count));
    set_own(arena, item, "size", value_new_number(arena, artifact_size(artifact)));
    set_own(arena, item, "stored_size", value_new_number(arena, artifact_stored_size(index, artifact)));
    if (with_files)
        set_own(arena, item, "files", describe_files(arena, artifact));
    return item;
}

/* The program is read, so that this speaks of its bytes and not of what the header claims. */
static struct value *describe_installer(struct arena *arena, const struct bundle *bundle)
{
    AUTO_ERROR struct error damaged = {0};
    struct program program;
    const struct program embedded = embedded_program();
    struct digest ours = program_digest(&embedded);
    bool intact = bundle_read_program(bundle, arena, &program, &damaged);
    struct value *installer = value_new_map(arena);
    value_set_text(arena, installer, "sha256", digest_hex(&bundle->header.program_digest).text);
    value_set_number(arena, installer, "size", LAUNCHER_SIZE + bundle->header.stub_size);
    value_set_boolean(arena, installer, "intact", intact);
    value_set_boolean(arena, installer, "same_as_this_airpack",
                      intact && digest_equal(&ours, &bundle->header.program_digest));
    return installer;
}

struct value *describe_bundle(struct arena *arena, const struct bundle *bundle, bool with_files)
{
    const struct index *index = &bundle->index;
    struct value *description = copy_of_map(arena, index->recipe);
    struct value *artifacts = set_own(arena, description, "artifacts", value_new_list(arena));
    FOR_EACH (artifact, &index->artifacts)
        value_append(artifacts, describe_artifact(arena, index, artifact, with_files));
    set_own(arena, description, "format", value_new_number(arena, bundle->header.version));
    set_own(arena, description, "id", value_new_text(arena, digest_hex(&bundle->header.index_digest).text));
    set_own(arena, description, "size", value_new_number(arena, bundle_size(bundle)));
    set_own(arena, description, "parts", value_new_number(arena, bundle->file_count - 1));
    set_own(arena, description, "provenance", value_copy(arena, index->provenance));
    set_own(arena, description, "installer", describe_installer(arena, bundle));
    if (bundle->note->text || bundle->note->first)
        set_own(arena, description, "note", value_copy(arena, bundle->note));
    return description;
}
