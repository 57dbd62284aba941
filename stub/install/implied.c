#include "stub/install/implied.h"

#include <string.h>

#include "core/path.h"

/* Beside an item's times, and 0 for an entry that implies no row. */
#define UNCONFIRMED UINT64_MAX

struct sifting {
    struct row_sieve sieve;
    struct install *install;
    /* Of the last row, since rows mostly come in the entries' order: */
    const struct item *item;
    size_t next_entry;
};

struct row implied_row(const struct item *item, const struct entry *entry, const char *path)
{
    struct row row = {.path = path,
                      .maker = item->artifact->name,
                      .editor = "",
                      .owner = OWNER_ARTIFACT,
                      .content = content_of_entry(item->artifact, entry)};
    entry = artifact_content_of(item->artifact, entry);
    for (size_t i = 0; i < sizeof row.origin; i++)
        row.origin = row.origin << 8 | row.content.digest.bytes[i];
    row.origin ^= (uint64_t)entry->type << 16 | entry->mode;
    return row;
}

/* The entry that names `path` below the prefix, or NULL. Number `guess` is tried first. */
static const struct entry *entry_at(const struct item *item, const char *path, size_t guess)
{
    if (!item || !item->implied || !path_is_within(path, item->into))
        return NULL;
    path += strlen(item->into);
    path += *path == '/';
    const entries *all = &item->artifact->entries;
    return guess < all->count && text_equal(all->items[guess].path, path)
               ? &all->items[guess]
               : artifact_find_entry(item->artifact, path);
}

static bool take(struct row_sieve *sieve, const struct row *row)
{
    struct sifting *sifting = (struct sifting *)sieve;
    if (row->owner != OWNER_ARTIFACT || *row->editor || row->gone || row->missed)
        return false;
    if (!sifting->item || !text_equal(sifting->item->artifact->name, row->maker))
        sifting->item = install_find_item(sifting->install, row->maker);
    const struct item *item = sifting->item;
    const struct entry *entry = entry_at(item, row->path, sifting->next_entry);
    if (!entry)
        return false;
    size_t number = (size_t)(entry - item->artifact->entries.items);
    sifting->next_entry = number + 1;
    struct row expected = implied_row(item, entry, row->path);
    if (row->origin != expected.origin || !content_equal(&row->content, &expected.content))
        return false;
    sieve->count += !item->implied[number];
    item->implied[number] = row->since ? row->since : UNCONFIRMED;
    return true;
}

static void confirm(struct row_sieve *sieve, uint64_t since)
{
    FOR_EACH (item, &((struct sifting *)sieve)->install->items) {
        for (size_t i = 0; item->implied && i < item->artifact->entries.count; i++) {
            if (item->implied[i] == UNCONFIRMED)
                item->implied[i] = since ? since : UNCONFIRMED;
        }
    }
}

/* Recovery looks for them in the ledger. */
static void keep_unconfirmed(const struct install *install, const struct item *item)
{
    FOR_EACH (entry, &item->artifact->entries) {
        if (item->implied[entry - item->artifact->entries.items] != UNCONFIRMED)
            continue;
        AUTO_FREE char *path = path_join(item->into, entry->path);
        struct row row = implied_row(item, entry, path);
        if (!ledger_knows(install->state.ledger, path))
            implied_keep(install, &row);
    }
}

bool implied_load(struct install *install, struct error *err)
{
    struct sifting sifting = {{take, confirm, 0}, install, NULL, 0};
    FOR_EACH (item, &install->items) {
        if (item->into && install->state.exists)
            item->implied = arena_alloc(install->arena, item->artifact->entries.count, sizeof *item->implied);
    }
    if (!state_sift_rows(&install->state, &sifting.sieve, err))
        return false;
    FOR_EACH (item, &install->items) {
        if (item->implied)
            keep_unconfirmed(install, item);
    }
    return true;
}

struct row *implied_find(const struct install *install, const struct item *item, const struct entry *entry,
                         const char *path, struct row *scratch)
{
    uint64_t since = item->implied ? item->implied[entry - item->artifact->entries.items] : 0;
    if (!since || ledger_knows(install->state.ledger, path))
        return ledger_find(install->state.ledger, path);
    *scratch = implied_row(item, entry, path);
    scratch->since = since;
    return scratch;
}

struct row *implied_find_path(const struct install *install, const char *path, struct row *scratch)
{
    FOR_EACH (item, &install->items) {
        const struct entry *entry = entry_at(item, path, SIZE_MAX);
        struct row *row = entry ? implied_find(install, item, entry, path, scratch) : NULL;
        if (row)
            return row;
    }
    return ledger_find(install->state.ledger, path);
}

struct row *implied_keep(const struct install *install, const struct row *row)
{
    struct row *kept = ledger_find(install->state.ledger, row->path);
    if (!kept) {
        kept = ledger_put(install->state.ledger, *row);
        kept->unsaved = false;
    }
    return kept;
}
