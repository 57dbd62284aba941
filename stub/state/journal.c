#include "stub/state/journal.h"

#include <string.h>

#include "core/format/bytes.h"

#define JOURNAL_NAME "airpack journal "
#define JOURNAL_START JOURNAL_NAME "1\n"

enum {
    CHECK_SIZE = 8,

    ROWS_RECORD_SIZE = 256 << 10,
};

enum row_flag {
    ROW_GONE = 1,
    ROW_MISSED = 2,
};

enum record_kind {
    RECORD_FACTS = 'F',
    RECORD_ROWS = 'R',
    RECORD_CONFIRMATION = 'C',
};

static bool parse_rows(struct byte_reader *record, struct journal *journal, struct error *err)
{
    while (record->left) {
        struct row row = {.owner = (uint8_t)bytes_take_number(record, 1)};
        row.content.type = (uint8_t)bytes_take_number(record, 1);
        uint64_t flags = bytes_take_number(record, 1);
        row.gone = flags & ROW_GONE;
        row.missed = flags & ROW_MISSED;
        row.origin = bytes_take_number(record, 8);
        row.since = bytes_take_number(record, 8);
        row.content.digest = bytes_take_digest(record);
        row.path = bytes_take_string(record);
        row.maker = bytes_take_string(record);
        row.editor = bytes_take_string(record);
        if (record->overrun || !ledger_takes_path(row.path) || !row.owner || !strchr("-uasi", row.owner))
            return fail(err, "a row is not valid");
        if (!journal->sieve || ledger_knows(&journal->ledger, row.path) ||
            !journal->sieve->take(journal->sieve, &row))
            ledger_put(&journal->ledger, row)->unsaved = false;
        journal->row_count++;
    }
    return true;
}

static bool is_kind(const struct value *value, enum value_kind kind)
{
    return value && value->kind == kind;
}

/* The installer adds to these without looking. */
static bool facts_are_sound(const struct value *facts)
{
    static const char *const maps[] = {"options",  "chosen",  "trees", "steps",  "changes",
                                       "licenses", "started", "ended", "builder"};
    if (!is_kind(facts, VALUE_MAP))
        return false;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const struct value *member = value_get(facts, maps[i]);
        if (member && member->kind != VALUE_MAP)
            return false;
    }
    FOR_EACH_VALUE (tree, value_get(facts, "trees")) {
        if (tree->kind != VALUE_MAP)
            return false;
    }
    return true;
}

/* Kinds that this version does not know are passed over. */
static bool parse_record(struct byte_reader *record, struct journal *journal, struct error *err)
{
    uint64_t kind = bytes_take_number(record, 1);
    if (kind == RECORD_ROWS)
        return journal->skip_rows || parse_rows(record, journal, err);
    if (kind == RECORD_CONFIRMATION) {
        uint64_t since = bytes_take_number(record, 8);
        ledger_confirm(&journal->ledger, since);
        if (journal->sieve)
            journal->sieve->confirm(journal->sieve, since);
    }
    if (kind != RECORD_FACTS)
        return true;
    return value_decode(&journal->ledger.arena, record->at, record->left, &journal->facts, err) &&
           (facts_are_sound(journal->facts) || fail(err, "its facts are not valid"));
}

static bool parse_start(struct byte_reader *rest, struct error *err)
{
    const char *text = bytes_take(rest, strlen(JOURNAL_START));
    if (!text || !*text) { /* a crash came before the first write reached the disk */
        rest->overrun = true;
        return true;
    }
    if (memcmp(text, JOURNAL_NAME, strlen(JOURNAL_NAME)) != 0)
        return fail(err, "it is not a journal");
    return memcmp(text, JOURNAL_START, strlen(JOURNAL_START)) == 0 ||
           fail(err, "a newer airpack wrote it; use the installer that lies beside it");
}

bool journal_parse(const void *bytes, size_t size, struct journal *journal, struct error *err)
{
    struct byte_reader rest = {bytes, size, false};
    size_t end = journal->size + size;
    if (!journal->size && !parse_start(&rest, err))
        return false;
    while (!rest.overrun) {
        journal->size = end - rest.left;
        uint64_t length = bytes_take_number(&rest, 8);
        const void *check = bytes_take(&rest, CHECK_SIZE);
        struct byte_reader record = {bytes_take(&rest, length), length, false};
        if (rest.overrun)
            return true;
        struct digest digest = digest_of(record.at, length);
        if (memcmp(digest.bytes, check, CHECK_SIZE) != 0)
            return true;
        if (!parse_record(&record, journal, err))
            return false;
    }
    return true;
}

void journal_add_start(struct text *out)
{
    text_add(out, JOURNAL_START);
}

static void add_record(struct text *out, const struct text *record)
{
    struct digest digest = digest_of(record->data, record->size);
    bytes_put_number(out, record->size, 8);
    text_add_bytes(out, digest.bytes, CHECK_SIZE);
    text_add_bytes(out, record->data, record->size);
}

void journal_add_facts(struct text *out, const struct value *facts)
{
    AUTO_TEXT struct text record = {0};
    text_addf(&record, "%c", RECORD_FACTS);
    value_encode(facts, &record);
    add_record(out, &record);
}

void journal_add_confirmation(struct text *out, uint64_t since)
{
    AUTO_TEXT struct text record = {0};
    text_addf(&record, "%c", RECORD_CONFIRMATION);
    bytes_put_number(&record, since, 8);
    add_record(out, &record);
}

size_t journal_add_rows(struct text *out, struct ledger *ledger, size_t *next)
{
    AUTO_TEXT struct text record = {0};
    text_addf(&record, "%c", RECORD_ROWS);
    size_t count = 0;
    for (; *next < ledger->rows.count && record.size < ROWS_RECORD_SIZE; ++*next) {
        struct row *row = ledger->rows.items[*next];
        if (!row->unsaved)
            continue;
        uint8_t flags = (row->gone ? ROW_GONE : 0) | (row->missed ? ROW_MISSED : 0);
        text_add_bytes(&record, (uint8_t[]){row->owner, row->content.type, flags}, 3);
        bytes_put_number(&record, row->origin, 8);
        bytes_put_number(&record, row->since, 8);
        bytes_put_digest(&record, &row->content.digest);
        bytes_put_string(&record, row->path);
        bytes_put_string(&record, row->maker);
        bytes_put_string(&record, row->editor);
        row->unsaved = false;
        count++;
    }
    if (count)
        add_record(out, &record);
    return count;
}
