/* Removing what an install made below the prefix. */
#ifndef STUB_STATE_REMOVAL_H
#define STUB_STATE_REMOVAL_H

#include "stub/state/state.h"

/* Both lists are sorted by path. */
struct removal {
    rows edited;    /* changed since the install wrote it. That is the user's work, and stays */
    rows removable; /* only in a dry run; a folder goes only if it is empty by then */
};

MUST_CHECK bool removal_run(struct state *state, unsigned threads, bool dry_run, struct removal *removal,
                            struct error *err);

#endif
