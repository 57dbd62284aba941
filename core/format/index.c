/* Building the index and looking things up in it. */
#include "core/format/index.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void index_add_artifact(struct arena *arena, struct index *index, const char *name, struct value *facts,
                        entries files, const struct block *first_block, size_t block_count)
{
    vector_push(arena, &index->artifacts,
                (struct artifact){name, facts, files, index->blocks.count, block_count});
    for (size_t i = 0; i < block_count; i++)
        vector_push(arena, &index->blocks, first_block[i]);
}

const struct artifact *index_find_artifact(const struct index *index, const char *name)
{
    FOR_EACH (artifact, &index->artifacts)
        if (text_equal(artifact->name, name))
            return artifact;
    return NULL;
}

const struct artifact *index_artifact_of_block(const struct index *index, size_t block)
{
    size_t low = 0;
    for (size_t high = index->artifacts.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct artifact *artifact = &index->artifacts.items[middle];
        if (block < artifact->first_block + artifact->block_count)
            high = middle;
        else
            low = middle + 1;
    }
    return low < index->artifacts.count ? &index->artifacts.items[low] : NULL;
}

bool index_name_is_valid(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
    size_t length = strspn(name, allowed);
    return isalnum((unsigned char)*name) && !name[length] && length <= 100;
}

static int compare_path_to_entry(const void *path, const void *entry)
{
    return strcmp(path, ((const struct entry *)entry)->path);
}

const struct entry *artifact_find_entry(const struct artifact *artifact, const char *path)
{
    if (!artifact->entries.count)
        return NULL;
    return bsearch(path, artifact->entries.items, artifact->entries.count, sizeof(struct entry),
                   compare_path_to_entry);
}

const struct entry *artifact_content_of(const struct artifact *artifact, const struct entry *entry)
{
    return entry->type == ENTRY_HARDLINK ? artifact_find_entry(artifact, entry->link) : entry;
}

uint64_t artifact_size(const struct artifact *artifact)
{
    uint64_t size = 0;
    FOR_EACH (entry, &artifact->entries)
        size += entry->size;
    return size;
}

uint64_t artifact_stored_size(const struct index *index, const struct artifact *artifact)
{
    uint64_t size = 0;
    for (size_t i = 0; i < artifact->block_count; i++)
        size += index->blocks.items[artifact->first_block + i].stored_size;
    return size;
}

void entry_hash(const struct entry *entry, struct hasher *hasher)
{
    hasher_add_string(hasher, entry->path);
    hasher_add_string(hasher, entry->link);
    hasher_add_number(hasher, (uint64_t)entry->type << 16 | entry->mode);
    hasher_add(hasher, entry->digest.bytes, DIGEST_SIZE);
}

struct digest artifact_digest(const struct artifact *artifact)
{
    struct hasher hasher;
    hasher_start(&hasher);
    FOR_EACH (entry, &artifact->entries)
        entry_hash(entry, &hasher);
    return hasher_finish(&hasher);
}
