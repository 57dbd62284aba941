/* Finding out what a step did below the prefix, by looking before and after it. claim.h tells whose a new
 * path is. */
#ifndef STUB_STATE_SURVEY_H
#define STUB_STATE_SURVEY_H

#include "stub/state/state.h"

enum {
    SURVEY_FEW_CHANGES = 200
};

/* Notes what the user has added or edited, and records the step as running. Saves the state. */
MUST_CHECK bool survey_before(struct state *state, const char *step, const struct value *creates,
                              struct error *err);
/* Gives the running step what changed up to the disk's time `until`; what is new up to `perhaps_until` is in
 * doubt. Writes nothing. The files and folders are added to `changed` while it holds no more than
 * SURVEY_FEW_CHANGES. */
MUST_CHECK bool survey_after(struct state *state, uint64_t until, uint64_t perhaps_until, strings *changed,
                             struct error *err);

#endif
