/* Choosing packages, with libsolv. */
#ifndef BUNDLER_SOURCE_PACKAGES_SOLVE_H
#define BUNDLER_SOURCE_PACKAGES_SOLVE_H

#include "bundler/source/packages/packages.h"

#define AUTO_QUEUE __attribute__((cleanup(queue_free)))

/* Adds to `chosen` what the artifact's packages need on a host that has `installed`, a list from an
 * inventory, and to `wants` a line for each request: EXACT_NAME INSTALLED_NAME [RELATION VERSION]. The first
 * is "-" where the host has the package. `installed` may be NULL. */
MUST_CHECK bool solve_requests(const struct resolver *resolver, const struct value *installed, Queue *chosen,
                               struct value *wants, struct error *err);

/* Adds the packages that an older host may have and that must be upgraded in step with the chosen, and all
 * that those need. */
void solve_add_companions(Pool *pool, Queue *chosen);

#endif
