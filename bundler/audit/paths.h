/* A step that names a file which the bundle lacks would fail only on the target. */
#ifndef BUNDLER_AUDIT_PATHS_H
#define BUNDLER_AUDIT_PATHS_H

#include "core/format/index.h"

/* Warns on standard error of each such path below $ARTIFACTS. It cannot refuse: a step may make the file. */
void paths_audit(const struct index *index);

#endif
