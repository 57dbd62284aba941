/* A source package's metadata holds what setup.py gave on its author's Python. This finds what it gives on
 * the target's, without running it. */
#ifndef BUNDLER_SOURCE_PIP_SETUP_PY_H
#define BUNDLER_SOURCE_PIP_SETUP_PY_H

#include "bundler/source/pip/metadata.h"

/* Changes `needs`; or where it cannot tell, sets `needs_unknown` and adds to `doubtful`. */
void pip_setup_py_adjust(struct arena *arena, const char *text, const struct pip_version *python,
                         struct pip_metadata *metadata);
/* Adds what setup_requires may hold. Returns false if a part of it is computed. */
bool pip_setup_py_build_needs(struct arena *arena, const char *text, const struct pip_version *python,
                              strings *needs);

#endif
