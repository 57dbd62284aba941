/* Turning a finished install into a bundle. docs/many-hosts.md says what travels, and why. */
#ifndef STUB_REPACK_REPACK_H
#define STUB_REPACK_REPACK_H

#include "core/pack/tree.h"
#include "stub/install/install.h"

/* What is left of one of the bundle's artifacts. */
struct remnant {
    const struct item *item;
    const struct artifact *artifact; /* as the bundle has it; a conda item has other digests */
    entries entries; /* they take the place of the artifact's own, and still point into its blocks */
};

struct repack {
    struct install install;
    struct arena *arena;
    uint64_t began;    /* by the disk's clock */
    struct tree built; /* what must be read from the prefix */
    VECTOR(struct remnant) remnants;
};

/* By the manifest or by --each-host. False for NULL. */
bool repack_runs_on_each_host(const struct repack *repack, const struct step *step);
bool repack_has_build_steps(const struct repack *repack);

/* Fills `built` and `remnants`, and spoils the bundle's entries for that. Fails with STATUS_DAMAGED if files
 * differ from what the install left. */
MUST_CHECK bool repack_select(struct repack *repack, struct error *err);
/* Fails if a file of `built` has changed since it was selected. */
MUST_CHECK bool repack_check_undisturbed(const struct repack *repack, struct error *err);
/* Fails where steps seem to have made what the ledger lacks. */
MUST_CHECK bool repack_check_unclaimed(const struct repack *repack, struct error *err);

/* The new bundle's recipe. Warns of what the other hosts will lack. */
struct value *repack_recipe(const struct repack *repack);
struct value *repack_requirements(const struct repack *repack, const struct value *steps);

MUST_CHECK bool repack_write(struct repack *repack, const char *path, unsigned level, uint64_t split_size,
                             struct error *err);

#endif
