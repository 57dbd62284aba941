/* The caches that Python writes beside a program when it is used. They are nobody's work, and would outlive
 * their source: Python tells versions apart only by size and time, and Python 2 runs a cache on its own. */
#ifndef STUB_STATE_BYTECODE_H
#define STUB_STATE_BYTECODE_H

#include "stub/host/beneath.h"

bool bytecode_is_cache(const char *path);
/* Removes the caches of `source`, if that is a Python file. `is_spared` may be NULL.
 * A cache that cannot be removed, as one of another user, stays too. */
void bytecode_remove(struct beneath *prefix, const char *source,
                     bool (*is_spared)(const void *context, const char *path), const void *context);

#endif
