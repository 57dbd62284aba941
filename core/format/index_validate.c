/* The rules that make an index safe to unpack. */
#include <string.h>

#include "core/format/index.h"
#include "core/path.h"

static const char *block_problem(const struct block *block, const struct block *before)
{
    if (!block->plain_size || block->plain_size > BLOCK_MAX_SIZE || !block->stored_size ||
        block->stored_size > block->plain_size)
        return "its size is out of bounds";
    if (block->method > BLOCK_ZSTD ||
        (block->method == BLOCK_STORED && block->stored_size != block->plain_size))
        return "its method is unknown";
    unsigned part_before = before ? before->part : 0;
    if (block->part < part_before || block->part > part_before + 1 || block->part > INDEX_MAX_PARTS)
        return "its part number is out of order";
    return NULL;
}

static bool has_folder_as_parent(const struct artifact *artifact, const struct entry *entry)
{
    size_t length = (size_t)(path_name(entry->path) - entry->path);
    const struct entry *before = entry == artifact->entries.items ? NULL : entry - 1;
    /* The entry before has passed, so a parent that it lies in needs no search. */
    if (!length || (before && strncmp(before->path, entry->path, length) == 0))
        return true;
    AUTO_FREE char *folder = path_folder(entry->path);
    const struct entry *parent = artifact_find_entry(artifact, folder);
    return parent && parent->type == ENTRY_FOLDER;
}

static const char *entry_problem(const struct artifact *artifact, const struct entry *entry,
                                 uint64_t data_size)
{
    const char *problem = path_problem(entry->path);
    if (problem)
        return problem;
    if (entry != artifact->entries.items && strcmp(entry[-1].path, entry->path) >= 0)
        return "it is out of order";
    if (!has_folder_as_parent(artifact, entry))
        return "it does not lie in a folder";
    if (entry->mode > 0777)
        return "its mode has special bits";
    const struct entry *content = artifact_content_of(artifact, entry);
    switch (entry->type) {
    case ENTRY_FILE:
        return entry->size > data_size || entry->offset > data_size - entry->size
                   ? "it lies outside the blocks"
                   : NULL;
    case ENTRY_FOLDER:
        return NULL;
    case ENTRY_SYMLINK:
        return !*entry->link || strlen(entry->link) > 4095 ? "its target is empty or too long" : NULL;
    case ENTRY_HARDLINK:
        return !content || content->type != ENTRY_FILE ? "it is a hard link to no file of the artifact"
                                                       : NULL;
    default:
        return "its type is unknown";
    }
}

static bool validate_artifact(const struct index *index, const struct artifact *artifact,
                              uint64_t *total_size, struct error *err)
{
    const char *into = value_text(artifact->facts, "into");
    if (!index_name_is_valid(artifact->name))
        return fail(err, "its name is not valid");
    if (into && !text_equal(into, ".") && path_problem(into))
        return fail(err, "it cannot go into %s: %s", into, path_problem(into));

    uint64_t data_size = 0;
    for (size_t i = artifact->first_block; i < artifact->first_block + artifact->block_count; i++) {
        const struct block *block = &index->blocks.items[i];
        const char *problem = block_problem(block, i ? block - 1 : NULL);
        if (problem)
            return fail(err, "block %zu: %s", i, problem);
        data_size += block->plain_size;
    }
    FOR_EACH (entry, &artifact->entries) {
        const char *problem = entry_problem(artifact, entry, data_size);
        if (problem)
            return fail(err, "%.200s: %s", entry->path, problem);
        *total_size += entry->size;
        if (*total_size > INDEX_MAX_UNPACKED_SIZE)
            return fail(err, "the bundle unpacks to more than the limit of 1 TiB");
    }
    return true;
}

static bool validate_names_differ(const struct index *index, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    strings names = {0};
    FOR_EACH (artifact, &index->artifacts)
        vector_push(&arena, &names, artifact->name);
    strings_sort(&names);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            return fail(err, "artifact %s: its name stands twice", names.items[i]);
    return true;
}

bool index_validate(const struct index *index, struct error *err)
{
    if (!index_name_is_valid(value_text_or(index->recipe, "name", "")))
        return fail(err, "the bundle has no valid name");
    uint64_t total_size = 0;
    size_t entry_count = 0;
    FOR_EACH (artifact, &index->artifacts)
        entry_count += artifact->entries.count;
    if (index->artifacts.count > INDEX_MAX_ARTIFACTS || entry_count > INDEX_MAX_ENTRIES ||
        index->blocks.count > INDEX_MAX_BLOCKS)
        return fail(err, "the bundle is past the limit of %d artifacts, %d files or %d blocks",
                    INDEX_MAX_ARTIFACTS, INDEX_MAX_ENTRIES, INDEX_MAX_BLOCKS);
    FOR_EACH (artifact, &index->artifacts)
        if (!validate_artifact(index, artifact, &total_size, err))
            return fail_while(err, "artifact %.100s", artifact->name);
    return validate_names_differ(index, err);
}
