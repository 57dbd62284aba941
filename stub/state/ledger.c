#include "stub/state/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "core/path.h"

enum {
    /* Allocated one by one, rows and paths would take a third more. */
    ROWS_IN_A_SLAB = 1024,
    TEXT_SLAB_SIZE = 64 << 10
};

void ledger_free(struct ledger *ledger)
{
    free(ledger->slots);
    arena_free(&ledger->arena);
    *ledger = (struct ledger){0};
}

static uint32_t hash_of(const char *path)
{
    uint64_t hash = 0;
    for (size_t at = 0, length = strlen(path); at < length; at += sizeof hash) {
        uint64_t word = 0;
        if (length - at >= sizeof word)
            memcpy(&word, path + at, sizeof word);
        else
            memcpy(&word, path + at, length - at);
        hash = (hash ^ (hash >> 29) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (uint32_t)((hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* The path's slot, or the empty one that it would take. A NULL path matches none. */
static struct ledger_slot *slot_of(const struct ledger *ledger, uint32_t hash, const char *path)
{
    for (size_t i = hash;; i++) {
        struct ledger_slot *slot = &ledger->slots[i & (ledger->slot_count - 1)];
        if (!slot->number ||
            (slot->hash == hash && text_equal(ledger->rows.items[slot->number - 1]->path, path)))
            return slot;
    }
}

static void grow(struct ledger *ledger)
{
    AUTO_FREE struct ledger_slot *old = ledger->slots;
    size_t old_count = ledger->slot_count;
    ledger->slot_count = MAX_OF(old_count * 2, 64);
    ledger->slots = memory_alloc(ledger->slot_count, sizeof *ledger->slots);
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].number)
            *slot_of(ledger, old[i].hash, NULL) = old[i];
    }
}

static struct row *find_any(const struct ledger *ledger, const char *path)
{
    uint32_t number = ledger->slots ? slot_of(ledger, hash_of(path), path)->number : 0;
    return number ? ledger->rows.items[number - 1] : NULL;
}

struct row *ledger_find(const struct ledger *ledger, const char *path)
{
    struct row *row = find_any(ledger, path);
    return row && row->owner != OWNER_NONE ? row : NULL;
}

bool ledger_knows(const struct ledger *ledger, const char *path)
{
    return find_any(ledger, path) != NULL;
}

static const char *copy_text(struct ledger *ledger, const char *path)
{
    size_t size = strlen(path) + 1;
    if (size > ledger->text_room) {
        ledger->text_room = MAX_OF(size, TEXT_SLAB_SIZE);
        ledger->text_slab = arena_alloc(&ledger->arena, ledger->text_room, 1);
    }
    ledger->text_room -= size;
    return memcpy(ledger->text_slab + ledger->text_room, path, size);
}

/* Rows come in runs of one maker, so the last few names are all that is worth sharing. */
static const char *copy_name(struct ledger *ledger, const char *name)
{
    if (!name || !*name)
        return "";
    for (size_t i = 0; i < COUNT_OF(ledger->names); i++) {
        if (text_equal(ledger->names[i], name))
            return ledger->names[i];
    }
    return ledger->names[ledger->name_count++ % COUNT_OF(ledger->names)] = copy_text(ledger, name);
}

struct row *ledger_put(struct ledger *ledger, struct row row)
{
    if (ledger->rows.count * 2 >= ledger->slot_count)
        grow(ledger);
    uint32_t hash = hash_of(row.path);
    struct ledger_slot *slot = slot_of(ledger, hash, row.path);
    if (!slot->number) {
        size_t count = ledger->rows.count;
        struct row *fresh = count % ROWS_IN_A_SLAB ? ledger->rows.items[count - 1] + 1
                                                   : arena_alloc(&ledger->arena, ROWS_IN_A_SLAB, sizeof row);
        fresh->path = copy_text(ledger, row.path);
        vector_push(&ledger->arena, &ledger->rows, fresh);
        *slot = (struct ledger_slot){hash, (uint32_t)count + 1};
    }
    struct row *place = ledger->rows.items[slot->number - 1];
    row.path = place->path;
    row.maker = copy_name(ledger, row.maker);
    row.editor = copy_name(ledger, row.editor);
    row.unsaved = true;
    *place = row;
    return place;
}

void ledger_forget(struct row *row)
{
    row->owner = OWNER_NONE;
    row->unsaved = true;
}

bool row_is_unconfirmed(const struct row *row)
{
    return row->owner == OWNER_ARTIFACT && !row->since;
}

void ledger_confirm(struct ledger *ledger, uint64_t since)
{
    FOR_EACH (row, &ledger->rows) {
        if (row_is_unconfirmed(*row))
            (*row)->since = since;
    }
}

bool row_is_installed(const struct row *row)
{
    return row && row->owner != OWNER_NONE && row->owner != OWNER_USER && !row->gone;
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp((*(struct row *const *)a)->path, (*(struct row *const *)b)->path);
}

rows ledger_installed(struct arena *arena, const struct ledger *ledger)
{
    rows installed = {0};
    FOR_EACH (row, &ledger->rows) {
        if (row_is_installed(*row))
            vector_push(arena, &installed, *row);
    }
    if (installed.count)
        qsort(installed.items, installed.count, sizeof *installed.items, compare_rows);
    return installed;
}

bool ledger_takes_path(const char *path)
{
    return !path_problem(path) && !path_is_within(path, STATE_FOLDER);
}
