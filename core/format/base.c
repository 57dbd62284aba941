#include "core/format/base.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/path.h"

/* Blocks by digest. */
struct catalogue {
    const blocks *all;
    const struct block **sorted;
};

static int compare_blocks(const void *first, const void *second)
{
    const struct block *a = *(const struct block *const *)first;
    const struct block *b = *(const struct block *const *)second;
    int order = memcmp(a->digest.bytes, b->digest.bytes, DIGEST_SIZE);
    return order ? order : (a > b) - (a < b);
}

static struct catalogue catalogue_of(struct arena *arena, const blocks *all)
{
    const struct block **sorted =
        (const struct block **)arena_alloc(arena, all->count, sizeof(struct block *));
    for (size_t i = 0; i < all->count; i++)
        sorted[i] = &all->items[i];
    qsort((void *)sorted, all->count, sizeof(struct block *), compare_blocks);
    return (struct catalogue){all, sorted};
}

/* The number of the first block with that digest, or SIZE_MAX. */
static size_t catalogue_find(const struct catalogue *catalogue, const struct digest *digest)
{
    size_t low = 0;
    for (size_t high = catalogue->all->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memcmp(catalogue->sorted[middle]->digest.bytes, digest->bytes, DIGEST_SIZE) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < catalogue->all->count && digest_equal(&catalogue->sorted[low]->digest, digest);
    return found ? (size_t)(catalogue->sorted[low] - catalogue->all->items) : SIZE_MAX;
}

void base_mark_lacking(const blocks *wanted, const blocks *had, bool *lacking)
{
    AUTO_ARENA struct arena arena = {0};
    struct catalogue own = catalogue_of(&arena, wanted);
    struct catalogue other = catalogue_of(&arena, had);
    for (size_t i = 0; i < wanted->count; i++) {
        const struct digest *digest = &wanted->items[i].digest;
        lacking[i] = catalogue_find(&other, digest) == SIZE_MAX && catalogue_find(&own, digest) == i;
    }
}

/* Puts the places of `source` in front of those in `pool`, at the first of each set of identical blocks. */
static void pool_places(struct arena *arena, const struct catalogue *catalogue, const struct bundle *source,
                        struct block_place **pool)
{
    for (size_t i = source->index.blocks.count; i-- > 0;) {
        size_t number = catalogue_find(catalogue, &source->index.blocks.items[i].digest);
        if (number == SIZE_MAX)
            continue;
        struct block_place **end = &pool[number];
        for (const struct block_place *place = source->places[i]; place; place = place->next) {
            struct block_place *copy = arena_alloc(arena, 1, sizeof(*copy));
            *copy = (struct block_place){place->file, place->offset, *end};
            *end = copy;
            end = &copy->next;
        }
    }
}

/* Returns how many blocks have no place. */
static size_t pool_all_places(struct bundle *bundle)
{
    struct arena *arena = &bundle->arena;
    const blocks *all = &bundle->index.blocks;
    struct catalogue catalogue = catalogue_of(arena, all);
    struct block_place **pool =
        (struct block_place **)arena_alloc(arena, all->count, sizeof(struct block_place *));
    for (size_t i = bundle->bases.count; i-- > 0;)
        pool_places(arena, &catalogue, bundle->bases.items[i], pool);
    pool_places(arena, &catalogue, bundle, pool);
    size_t missing = 0;
    for (size_t i = 0; i < all->count; i++) {
        bundle->places[i] = pool[catalogue_find(&catalogue, &all->items[i].digest)];
        missing += !bundle->places[i];
    }
    return missing;
}

static bool has_intact_block(const struct bundle *bundle)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_FREE char *stored = memory_resize(NULL, BLOCK_MAX_SIZE, 1);
    for (size_t i = 0; i < bundle->index.blocks.count; i++)
        if (bundle_read_block(bundle, i, stored, &ignored))
            return true;
    return false;
}

static bool open_base(struct bundle *bundle, const char *path, struct error *err)
{
    struct bundle *base = arena_alloc(&bundle->arena, 1, sizeof(*base));
    vector_push(&bundle->arena, &bundle->bases, base);
    if (bundle_open_without_entries(base, path, err)) {
        bundle_forget_tables(base);
        return true;
    }
    /* A copy that has lost both indexes may still have its blocks, where our own index puts them. */
    AUTO_ERROR struct error ignored = {0};
    bundle_close(base);
    return err->status == STATUS_DAMAGED && bundle_open_as(base, path, bundle, &ignored) &&
           has_intact_block(base);
}

static const struct value *needed_base(const struct bundle *update)
{
    return value_get(value_get(update->note, "update"), "base");
}

bool base_attach(struct bundle *bundle, const strings *paths, struct error *err)
{
    struct arena *arena = &bundle->arena;
    const char *own_path = bundle->files->path;
    const char *needed = base_title(arena, needed_base(bundle));
    FOR_EACH (path, paths) {
        if (open_base(bundle, *path, err))
            continue;
        if (header_is_update(&bundle->header))
            error_add_hint(err, "The base of %s is %s.", own_path, needed);
        return fail_while(err, "--base");
    }
    size_t missing = pool_all_places(bundle);
    if (!missing)
        return true;
    if (!paths->count)
        return fail(err, "%s %s Name that file with --base FILE.", own_path,
                    base_describe_need(arena, bundle));

    strings given = {0};
    FOR_EACH (base, &bundle->bases)
        vector_push(arena, &given, base_title(arena, base_identify(arena, *base)));
    return fail_as(
        err, STATUS_DAMAGED,
        "wrong base: %s needs %s, but was given %s, which lacks %zu of its blocks.\n"
        "--info shows a file's identity. If the right base is an update, give its own base as well.",
        own_path, needed, strings_join(arena, &given, " and "), missing);
}

struct value *base_identify(struct arena *arena, const struct bundle *bundle)
{
    struct value *identity = value_new_map(arena);
    value_set_text(arena, identity, "file", path_name(bundle->files->path));
    value_set(arena, identity, "name", value_copy(arena, value_get(bundle->index.recipe, "name")));
    value_set(arena, identity, "version", value_copy(arena, value_get(bundle->index.recipe, "version")));
    value_set_text(arena, identity, "id", digest_hex(&bundle->header.index_digest).text);
    return identity;
}

const char *base_title(struct arena *arena, const struct value *identity)
{
    const char *version = value_text(identity, "version");
    AUTO_TEXT struct text title = {0};
    text_add_printable(&title,
                       arena_format(arena, "%s (%s%s%s, id %.12s)", value_text_or(identity, "file", "?"),
                                    value_text_or(identity, "name", "?"), version ? " " : "",
                                    version ? version : "", value_text_or(identity, "id", "?")));
    return arena_copy(arena, title.data);
}

/* Whether an update holds blocks that mend a copy of its own bundle. */
static bool is_repair(const struct bundle *update)
{
    return text_equal(value_text(needed_base(update), "id"), digest_hex(&update->header.index_digest).text);
}

const char *base_describe_need(struct arena *arena, const struct bundle *update)
{
    size_t count = update->index.blocks.count;
    size_t held = 0;
    for (size_t i = 0; i < count; i++)
        held += update->layout.parts[i] != LAYOUT_ABSENT;
    bool repair = is_repair(update);
    return arena_format(arena, "is %s: it holds %zu of %zu block%s, and needs %s%s for the rest.",
                        repair ? "a repair" : "an update", held, count, text_plural(count),
                        repair ? "the damaged copy of " : "", base_title(arena, needed_base(update)));
}

static bool has_file(const struct bundle *bundle, const struct stat *wanted)
{
    for (size_t i = 0; i < bundle->file_count; i++) {
        struct stat status;
        if (stat(bundle->files[i].path, &status) == 0 && status.st_dev == wanted->st_dev &&
            status.st_ino == wanted->st_ino)
            return true;
    }
    return false;
}

bool base_reads_file(const struct bundle *bundle, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    FOR_EACH (base, &bundle->bases)
        if (has_file(*base, &status))
            return true;
    return has_file(bundle, &status);
}
