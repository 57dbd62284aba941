/* The settings that the libraries share across the process. */
#ifndef BUNDLER_LIBRARIES_H
#define BUNDLER_LIBRARIES_H

#include "core/error.h"

/* Call it first, before any thread or library call. */
MUST_CHECK bool libraries_start(struct error *err);

#endif
