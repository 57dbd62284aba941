/* An index that decodes can be described, and comes out the same when it is stored and read again. Read in
 * pieces through zstd, as from a bundle, the same bytes get the same verdict. */
#include <string.h>
#include <zstd.h>

#include "bundler/audit/describe.h"
#include "tests/fuzz/fuzz.h"

static bool load(struct arena *arena, const uint8_t *data, size_t size, bool with_entries,
                 struct index *index)
{
    AUTO_ERROR struct error err = {0};
    AUTO_FREE char *stored = memory_alloc(ZSTD_compressBound(size), 1);
    size_t stored_size = ZSTD_compress(stored, ZSTD_compressBound(size), data, size, 1);
    char *texts = NULL;
    REQUIRE(!ZSTD_isError(stored_size));
    return index_load(arena, stored, stored_size, size, with_entries ? &texts : NULL, index, &err);
}

static void require_same(const struct text *encoded, const struct index *index)
{
    AUTO_TEXT struct text other = {0};
    index_encode(index, &other);
    REQUIRE(encoded->size == other.size && memcmp(encoded->data, other.data, other.size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ERROR struct error err = {0};
    AUTO_BUNDLE struct bundle bundle = {0};
    struct index loaded, outline;
    bool valid = index_decode(&bundle.arena, data, size, &bundle.index, &err);
    REQUIRE(load(&bundle.arena, data, size, true, &loaded) == valid);
    REQUIRE(load(&bundle.arena, data, size, false, &outline) || !valid);
    if (!valid)
        return 0;
    AUTO_TEXT struct text shown = {0};
    bundle.files = &(struct bundle_file){.path = "b.run", .fd = -1};
    bundle.file_count = 1;
    bundle.note = value_new_map(&bundle.arena);
    const struct value *description = describe_bundle(&bundle.arena, &bundle, true);
    describe_as_text(&bundle.arena, &bundle, description, &shown);
    value_to_json(description, true, &shown);
    bundle.file_count = 0;

    AUTO_TEXT struct text first = {0};
    struct index again;
    index_encode(&bundle.index, &first);
    REQUIRE(index_decode(&bundle.arena, first.data, first.size, &again, &err));
    require_same(&first, &again);
    require_same(&first, &loaded);
    return 0;
}
