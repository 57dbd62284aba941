/* The index as bytes. */
#include "core/format/bytes.h"
#include "core/format/index.h"

enum {
    SMALLEST_ENTRY = 13,
    BLOCK_RECORD_SIZE = 11 + DIGEST_SIZE
};

static bool has_link(const struct entry *entry)
{
    return entry->type == ENTRY_SYMLINK || entry->type == ENTRY_HARDLINK;
}

static void encode_entry(const struct entry *entry, struct text *out)
{
    bytes_put_number(out, entry->type, 1);
    bytes_put_number(out, entry->mode, 2);
    bytes_put_number(out, (uint64_t)entry->mtime, 8);
    bytes_put_string(out, entry->path);
    if (has_link(entry))
        bytes_put_string(out, entry->link);
    if (entry->type == ENTRY_FILE) {
        bytes_put_number(out, entry->size, 8);
        bytes_put_number(out, entry->offset, 8);
        bytes_put_digest(out, &entry->digest);
    }
}

static void decode_entry(struct byte_reader *reader, struct entry *entry)
{
    entry->type = (uint8_t)bytes_take_number(reader, 1);
    entry->mode = (uint16_t)bytes_take_number(reader, 2);
    entry->mtime = (int64_t)bytes_take_number(reader, 8);
    entry->path = bytes_take_string(reader);
    entry->link = has_link(entry) ? bytes_take_string(reader) : "";
    if (entry->type == ENTRY_FILE) {
        entry->size = bytes_take_number(reader, 8);
        entry->offset = bytes_take_number(reader, 8);
        entry->digest = bytes_take_digest(reader);
    }
}

static void encode_block(const struct block *block, struct text *out)
{
    bytes_put_number(out, block->method, 1);
    bytes_put_number(out, block->part, 2);
    bytes_put_number(out, block->stored_size, 4);
    bytes_put_number(out, block->plain_size, 4);
    bytes_put_digest(out, &block->digest);
}

static struct block decode_block(struct byte_reader *reader)
{
    struct block block = {0};
    block.method = (uint8_t)bytes_take_number(reader, 1);
    block.part = (uint16_t)bytes_take_number(reader, 2);
    block.stored_size = (uint32_t)bytes_take_number(reader, 4);
    block.plain_size = (uint32_t)bytes_take_number(reader, 4);
    block.digest = bytes_take_digest(reader);
    return block;
}

void index_encode(const struct index *index, struct text *out)
{
    AUTO_ARENA struct arena arena = {0};
    struct value *root = value_new_map(&arena);
    value_set(&arena, root, "recipe", value_copy(&arena, index->recipe));
    value_set(&arena, root, "provenance", value_copy(&arena, index->provenance));
    struct value *all_facts = value_set(&arena, root, "artifacts", value_new_map(&arena));
    FOR_EACH (artifact, &index->artifacts)
        value_add(all_facts, artifact->name, value_copy(&arena, artifact->facts));
    AUTO_TEXT struct text encoded = {0};
    value_encode(root, &encoded);
    bytes_put_number(out, encoded.size, 8);
    text_add_bytes(out, encoded.data, encoded.size);

    FOR_EACH (artifact, &index->artifacts) {
        bytes_put_number(out, artifact->entries.count, 4);
        bytes_put_number(out, artifact->block_count, 4);
        FOR_EACH (entry, &artifact->entries)
            encode_entry(entry, out);
        for (size_t i = 0; i < artifact->block_count; i++)
            encode_block(&index->blocks.items[artifact->first_block + i], out);
    }
}

static bool decode_artifact(struct arena *arena, struct byte_reader *reader, struct value *facts,
                            size_t *entries_left, struct index *index, struct error *err)
{
    size_t entry_count = bytes_take_number(reader, 4);
    size_t block_count = bytes_take_number(reader, 4);
    if (entry_count > *entries_left || block_count > INDEX_MAX_BLOCKS - index->blocks.count ||
        index->artifacts.count == INDEX_MAX_ARTIFACTS)
        return fail(err, "it is past the limit of %d artifacts, %d files or %d blocks", INDEX_MAX_ARTIFACTS,
                    INDEX_MAX_ENTRIES, INDEX_MAX_BLOCKS);
    if (entry_count * SMALLEST_ENTRY + block_count * BLOCK_RECORD_SIZE > reader->left)
        return fail(err, "it ends too soon");
    *entries_left -= entry_count;

    entries files = {arena_alloc(arena, entry_count, sizeof(struct entry)), entry_count, entry_count};
    FOR_EACH (entry, &files)
        decode_entry(reader, entry);
    vector_push(arena, &index->artifacts,
                (struct artifact){facts->key, facts, files, index->blocks.count, block_count});
    for (size_t i = 0; i < block_count; i++)
        vector_push(arena, &index->blocks, decode_block(reader));
    return true;
}

bool index_decode(struct arena *arena, const void *bytes, size_t size, struct index *index, struct error *err)
{
    struct byte_reader reader = {bytes, size, false};
    uint64_t root_size = bytes_take_number(&reader, 8);
    const void *root_bytes = bytes_take(&reader, root_size);
    struct value *root = NULL;
    if (!root_bytes)
        return fail(err, "it ends too soon");
    if (!value_decode(arena, root_bytes, root_size, &root, err))
        return false;
    *index = (struct index){.recipe = value_get(root, "recipe"), .provenance = value_get(root, "provenance")};
    const struct value *all_facts = value_get(root, "artifacts");
    if (!all_facts || all_facts->kind != VALUE_MAP)
        return fail(err, "it has no table of artifacts");

    size_t entries_left = INDEX_MAX_ENTRIES;
    for (struct value *facts = all_facts->first; facts; facts = facts->next)
        if (!decode_artifact(arena, &reader, facts, &entries_left, index, err))
            return false;
    if (reader.overrun || reader.left)
        return fail(err, "its length does not fit its content");
    return index_validate(index, err);
}
