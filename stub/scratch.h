/* A private folder outside the prefix, for the time of some checks. There is one at most. */
#ifndef STUB_SCRATCH_H
#define STUB_SCRATCH_H

#include "stub/session.h"

/* Holds interruptions until scratch_remove, so that signals_die can remove it. Sets *folder, to NULL on
 * failure. */
MUST_CHECK bool scratch_make(const struct session *session, bool for_programs, const char **folder,
                             struct error *err);
void scratch_remove(const char *folder); /* takes NULL; warns on failure */

#endif
