/* The stored form of the installed state: records that are only ever appended. docs/installing.md gives the
 * layout. Nothing here touches the disk. */
#ifndef STUB_STATE_JOURNAL_H
#define STUB_STATE_JOURNAL_H

#include "stub/state/ledger.h"

/* Takes over rows as they are read, so that the ledger need not hold them. */
struct row_sieve {
    bool (*take)(struct row_sieve *sieve, const struct row *row); /* only for paths that the ledger lacks */
    void (*confirm)(struct row_sieve *sieve, uint64_t since);     /* as ledger_confirm */
    size_t count;                                                 /* of the paths that it holds */
};

/* Starts as {0}, or with one of its first two members. */
struct journal {
    bool skip_rows;
    struct row_sieve *sieve;
    struct value *facts; /* a map in the ledger's arena; NULL until one was recorded */
    struct ledger ledger;
    size_t size;      /* of the whole records; a crash may have left part of another */
    size_t row_count; /* stored, with those that later ones replaced */
};

/* Goes on with `bytes`, which start at the journal's `size`, as far as they hold whole records. One that is
 * cut short or altered is no error. */
MUST_CHECK bool journal_parse(const void *bytes, size_t size, struct journal *journal, struct error *err);

void journal_add_start(struct text *out);
void journal_add_facts(struct text *out, const struct value *facts);
void journal_add_confirmation(struct text *out, uint64_t since);
/* One record of unsaved rows, from number `*next` on, which count as saved then. Returns how many. */
size_t journal_add_rows(struct text *out, struct ledger *ledger, size_t *next);

#endif
