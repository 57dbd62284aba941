/* Writing artifacts to disk, on all cores. */
#ifndef CORE_FORMAT_UNPACK_H
#define CORE_FORMAT_UNPACK_H

#include "core/format/bundle.h"

struct unpack_job {
    const struct artifact *artifact;
    const char *root; /* made if missing; nothing is written outside it, whatever links lie in it */
    const char *into; /* the artifact's folder below the root; "" for the root itself */
    const bool *skip; /* optional, for each entry: leave it out. Blocks that nothing needs are not read. */
};

/* Never overwrites: a file or link that is in the way is an error. A folder that exists is used, and keeps
 * its mode and time. A hard link whose file is skipped becomes a copy. Every block is checked before use
 * (STATUS_DAMAGED). Shows progress, does not wait for the disk, and after a failure leaves what it wrote,
 * perhaps incomplete. `checked` tells that check_bundle has just passed, so that zstd's own checksum is
 * enough for a compressed block. */
MUST_CHECK bool unpack_artifacts(const struct bundle *bundle, const struct unpack_job *jobs, size_t count,
                                 unsigned threads, bool checked, struct error *err);

#endif
