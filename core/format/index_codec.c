/* The index as bytes. Stored, it passes through zstd a piece at a time, so that it is never held twice. */
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/format/bytes.h"
#include "core/format/index.h"

enum {
    SMALLEST_ENTRY = 13,
    BLOCK_RECORD_SIZE = 11 + DIGEST_SIZE,
    LARGEST_RECORD = 16 << 10, /* well above any valid entry */
    PIECE_SIZE = 256 << 10,
    INDEX_LEVEL = 3
};

struct encoder {
    struct text *plain;
    /* Only for the stored form: */
    ZSTD_CCtx *zstd;
    struct text *stored;
    uint64_t plain_size;
    size_t result; /* of zstd */
};

struct decoder {
    struct byte_reader reader;
    bool skip_entries;
    /* Only for the stored form: */
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer stored;
    unsigned char *window;
    size_t window_size, packed; /* plain bytes that have yet to enter the window */
    size_t result;              /* of zstd */
    char *texts;                /* where the next path or link goes */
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

static void compress_piece(struct encoder *encoder, ZSTD_EndDirective end)
{
    struct text *plain = encoder->plain;
    if (!encoder->zstd || (plain->size < PIECE_SIZE && end != ZSTD_e_end))
        return;
    ZSTD_inBuffer in = {plain->data, plain->size, 0};
    for (bool more = true; more && !ZSTD_isError(encoder->result);) {
        char bytes[32 << 10];
        ZSTD_outBuffer out = {bytes, sizeof bytes, 0};
        encoder->result = ZSTD_compressStream2(encoder->zstd, &out, &in, end);
        text_add_bytes(encoder->stored, bytes, out.pos);
        more = end == ZSTD_e_end ? encoder->result != 0 : in.pos < in.size;
    }
    encoder->plain_size += plain->size;
    plain->size = 0;
}

static void encode(const struct index *index, struct encoder *encoder)
{
    struct text *out = encoder->plain;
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
        FOR_EACH (entry, &artifact->entries) {
            encode_entry(entry, out);
            compress_piece(encoder, ZSTD_e_continue);
        }
        for (size_t i = 0; i < artifact->block_count; i++)
            encode_block(&index->blocks.items[artifact->first_block + i], out);
    }
}

void index_encode(const struct index *index, struct text *out)
{
    encode(index, &(struct encoder){.plain = out});
}

bool index_store(const struct index *index, struct text *stored, uint64_t *plain_size, struct error *err)
{
    AUTO_TEXT struct text piece = {0};
    struct encoder encoder = {.plain = &piece, .zstd = memory_required(ZSTD_createCCtx()), .stored = stored};
    encoder.result = ZSTD_CCtx_setParameter(encoder.zstd, ZSTD_c_compressionLevel, INDEX_LEVEL);
    encode(index, &encoder);
    compress_piece(&encoder, ZSTD_e_end);
    ZSTD_freeCCtx(encoder.zstd);
    *plain_size = encoder.plain_size;
    if (ZSTD_isError(encoder.result))
        return fail(err, "cannot compress the index: %s", ZSTD_getErrorName(encoder.result));
    return MAX_OF(*plain_size, stored->size) <= INDEX_MAX_SIZE ||
           fail(err, "the index would be larger than the limit of %d MiB", INDEX_MAX_SIZE >> 20);
}

/* Runs zstd until `out` is full, or it gets no further. */
static void decompress(struct decoder *decoder, ZSTD_outBuffer *out)
{
    for (size_t before = SIZE_MAX; out->pos < out->size && out->pos + decoder->stored.pos != before &&
                                   decoder->result && !ZSTD_isError(decoder->result);) {
        before = out->pos + decoder->stored.pos;
        decoder->result = ZSTD_decompressStream(decoder->zstd, out, &decoder->stored);
    }
}

/* Gives the reader `size` bytes, if there are that many. What it gave out before is lost. */
static struct byte_reader *provide(struct decoder *decoder, uint64_t size)
{
    struct byte_reader *reader = &decoder->reader;
    if (reader->left >= size || !decoder->packed || reader->overrun)
        return reader;
    if (reader->left)
        memmove(decoder->window, reader->at, reader->left);
    size_t wanted = MIN_OF(MAX_OF(size, PIECE_SIZE), reader->left + decoder->packed);
    if (wanted > decoder->window_size)
        decoder->window = memory_resize(decoder->window, decoder->window_size = wanted, 1);
    ZSTD_outBuffer out = {decoder->window, wanted, reader->left};
    decompress(decoder, &out);
    decoder->packed -= out.pos - reader->left;
    *reader = (struct byte_reader){decoder->window, out.pos, out.pos < wanted};
    return reader;
}

static const char *keep_text(struct decoder *decoder, const char *text)
{
    if (!decoder->zstd)
        return text;
    if (!*text)
        return "";
    size_t size = strlen(text) + 1;
    decoder->texts += size;
    return memcpy(decoder->texts - size, text, size);
}

static entries decode_entries(struct arena *arena, struct decoder *decoder, size_t count)
{
    size_t kept = decoder->skip_entries ? 0 : count;
    entries files = {arena_alloc(arena, kept, sizeof(struct entry)), kept, kept};
    for (size_t i = 0; i < count; i++) {
        struct entry entry = {0};
        decode_entry(provide(decoder, LARGEST_RECORD), &entry);
        if (!kept)
            continue;
        entry.path = keep_text(decoder, entry.path);
        entry.link = keep_text(decoder, entry.link);
        files.items[i] = entry;
    }
    return files;
}

static bool decode_artifact(struct arena *arena, struct decoder *decoder, struct value *facts,
                            size_t *entries_left, struct index *index, struct error *err)
{
    struct byte_reader *reader = provide(decoder, LARGEST_RECORD);
    size_t entry_count = bytes_take_number(reader, 4);
    size_t block_count = bytes_take_number(reader, 4);
    if (entry_count > *entries_left || block_count > INDEX_MAX_BLOCKS - index->blocks.count ||
        index->artifacts.count == INDEX_MAX_ARTIFACTS)
        return fail(err, "it is past the limit of %d artifacts, %d files or %d blocks", INDEX_MAX_ARTIFACTS,
                    INDEX_MAX_ENTRIES, INDEX_MAX_BLOCKS);
    if (entry_count * SMALLEST_ENTRY + block_count * BLOCK_RECORD_SIZE > reader->left + decoder->packed)
        return fail(err, "it ends too soon");
    *entries_left -= entry_count;

    entries files = decode_entries(arena, decoder, entry_count);
    vector_push(arena, &index->artifacts,
                (struct artifact){facts->key, facts, files, index->blocks.count, block_count});
    for (size_t i = 0; i < block_count; i++)
        vector_push(arena, &index->blocks, decode_block(provide(decoder, BLOCK_RECORD_SIZE)));
    return true;
}

static bool decode(struct arena *arena, struct decoder *decoder, struct index *index, struct error *err)
{
    uint64_t root_size = bytes_take_number(provide(decoder, 8), 8);
    const void *root_bytes = bytes_take(provide(decoder, root_size), root_size);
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
        if (!decode_artifact(arena, decoder, facts, &entries_left, index, err))
            return false;
    if (decoder->reader.overrun || decoder->reader.left || decoder->packed)
        return fail(err, "its length does not fit its content");
    return index_validate(index, err);
}

bool index_decode(struct arena *arena, const void *bytes, size_t size, struct index *index, struct error *err)
{
    return decode(arena, &(struct decoder){.reader = {bytes, size, false}}, index, err);
}

bool index_load(struct arena *arena, const void *stored, size_t stored_size, size_t plain_size, char **texts,
                struct index *index, struct error *err)
{
    struct decoder decoder = {.skip_entries = !texts,
                              .zstd = memory_required(ZSTD_createDCtx()),
                              .stored = {stored, stored_size, 0},
                              .packed = plain_size,
                              .result = 1};
    if (texts) /* pages that no text reaches cost nothing */
        decoder.texts = *texts = arena_resize(arena, NULL, plain_size);
    bool decoded = decode(arena, &decoder, index, err);
    ZSTD_outBuffer excess = {(char[1]){0}, 1, 0};
    if (decoded)
        decompress(&decoder, &excess);
    ZSTD_freeDCtx(decoder.zstd);
    memory_free_variable(&decoder.window);
    if (ZSTD_getErrorCode(decoder.result) == ZSTD_error_memory_allocation)
        memory_required(NULL);
    if (ZSTD_isError(decoder.result) ||
        (decoded && (excess.pos || decoder.result || decoder.stored.pos != stored_size)))
        return fail(err, "it cannot be decompressed");
    return decoded;
}
