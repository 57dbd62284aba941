/* Putting the state right after a run that was cut off. */
#ifndef STUB_STATE_RECOVERY_H
#define STUB_STATE_RECOVERY_H

#include "stub/state/state.h"

/* Ends that run's processes, if `may_kill`, and does the survey that it owes. It goes by the file `pulse`, so
 * save the state before a keeper touches that again. */
MUST_CHECK bool recovery_run(struct state *state, bool may_kill, struct error *err);
/* The same, for the keeper, which knows that nothing has happened since. Saves the state. */
void recovery_run_at_once(const struct state *old);

#endif
