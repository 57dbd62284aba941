/* Whose is a path that appeared during a step? Nothing records who wrote a file, so this goes by signs. */
#ifndef STUB_STATE_CLAIM_H
#define STUB_STATE_CLAIM_H

#include "core/os/folder.h"
#include "stub/state/state.h"

/* What the running step may claim. */
struct claim {
    const struct state *state;
    strings creates;
    uint64_t since, until;   /* when it ran, by the disk's clock */
    uint64_t perhaps_until;  /* what it left running may have written until then */
    uid_t user, state_owner; /* they differ where a file server maps users */
    VECTOR(uint64_t) marks;  /* of the user's paths, sorted */
};

enum claimant {
    CLAIMANT_STEP,
    CLAIMANT_USER,
    CLAIMANT_UNKNOWN, /* it is kept like the user's, but --repack does not go on without it */
};

/* `running` is the state's fact of that name. The caller sets the ends. */
struct claim claim_of(struct arena *arena, const struct state *state, const struct value *running);
/* Whether the path lies in, or leads to, one of the step's `creates`. */
bool claim_declares(const struct claim *claim, const char *path);
/* Whether a new path lies where the step has a claim at all. */
bool claim_covers(const struct claim *claim, const char *path);
/* Stays the same when a path is renamed. A user's row has it as its origin. */
uint64_t claim_mark(const struct stat *status);
/* For a new path that is covered. */
enum claimant claim_judge(const struct claim *claim, const struct walk_item *item);

#endif
