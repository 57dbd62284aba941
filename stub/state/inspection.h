/* Going through installed files on all cores. */
#ifndef STUB_STATE_INSPECTION_H
#define STUB_STATE_INSPECTION_H

#include "stub/state/state.h"

/* Returns a finding of the caller's own. Runs in several threads at once. */
typedef uint8_t inspector(const void *context, struct beneath *prefix, const struct row *row);

struct inspection {
    inspector *inspect;
    const void *context;
    unsigned threads;
    /* Filled in: */
    rows installed;    /* sorted by path */
    uint8_t *findings; /* for each */
};

/* Each thread takes a run of neighbouring rows and goes through it backwards, so a folder mostly comes after
 * its content. */
MUST_CHECK bool inspection_run(struct state *state, struct inspection *inspection, struct error *err);

#endif
