/* What is installed of one bundle in one prefix: $PREFIX/.airpack/NAME. docs/installing.md lists the facts.
 */
#ifndef STUB_STATE_STATE_H
#define STUB_STATE_STATE_H

#include "stub/state/journal.h"

#define STATE_INSTALLER "installer" /* the bundle without its blocks */

struct state {
    struct arena *arena;
    const char *prefix, *folder;
    struct value *facts; /* an empty map where nothing is installed */
    struct ledger *ledger;
    bool exists;
    bool behind;   /* the journal has rows that the ledger lacks */
    bool rebooted; /* since the unpacked files were last known to be whole */
    int lock, fd;
    struct journal journal;
    uint64_t found_size; /* of the journal's file */
};

/* Reads the facts, but no rows yet. Writes nothing. With `to_change` it takes the prefix's lock, if there is
 * one yet. Always call state_close.
 */
MUST_CHECK bool state_load(struct state *state, struct arena *arena, const char *prefix, const char *name,
                           bool to_change, struct error *err);
void state_close(struct state *state);
/* Brings all of the journal's rows into the ledger. Pointers to its rows do not outlast this. */
MUST_CHECK bool state_catch_up(struct state *state, struct error *err);
/* Right after state_load: the same, but for the rows that `sieve` takes. The ledger has the last word on a
 * path that both know. */
MUST_CHECK bool state_sift_rows(struct state *state, struct row_sieve *sieve, struct error *err);

/* Makes the prefix and the state's folder, and takes the lock. The rest below needs this first. */
MUST_CHECK bool state_begin(struct state *state, struct error *err);
/* Appends the unsaved rows and the facts. With `durable` they are on the disk on return. */
MUST_CHECK bool state_save(struct state *state, bool durable, struct error *err);
/* Appends another ledger's rows and empties it, so that an install need not hold a row for every file. */
MUST_CHECK bool state_save_batch(struct state *state, struct ledger *batch, struct error *err);
/* Records that all rows that were being unpacked are complete, as far as this boot goes. */
MUST_CHECK bool state_confirm_unpacked(struct state *state, struct error *err);
/* Removes the state, and the folders that the install made for it where they are empty. */
MUST_CHECK bool state_remove(struct state *state, struct error *err);

const char *state_path(const struct state *state, const char *name);
const char *state_log(const struct state *state, const char *step);
/* A map among the facts, made if absent. */
struct value *state_map(struct state *state, const char *key);

#endif
