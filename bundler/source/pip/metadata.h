/* What a wheel or a source archive says of itself. None of its code runs. */
#ifndef BUNDLER_SOURCE_PIP_METADATA_H
#define BUNDLER_SOURCE_PIP_METADATA_H

#include "bundler/source/pip/version.h"
#include "bundler/store.h"
#include "core/value.h"

struct pip_metadata {
    const char *requires_python, *license; /* or NULL */
    strings needs;                         /* requirements, as written */
    strings extras;                        /* those that it declares, as written */
    bool needs_unknown;                    /* only its code can tell them */
    strings doubtful;                      /* then: packages that it may need beyond those */
    strings build_needs;                   /* of a source archive */
    bool names_backend, lacks_setup_py;
    bool build_needs_unsure; /* its setup.py computes further ones */
};

/* The texts of a source archive's files; NULL for one that it lacks. */
struct pip_source_files {
    const char *pkg_info, *egg_info, *requires_txt, *pyproject, *setup_py, *setup_cfg;
};

struct pip_metadata pip_metadata_of_source(struct arena *arena, const struct pip_source_files *files,
                                           const struct pip_version *python);

enum pip_container {
    PIP_METADATA_FILE,
    PIP_WHEEL,
    PIP_SOURCE_ARCHIVE
};

/* `name` is for errors. */
MUST_CHECK bool pip_metadata_read(struct arena *arena, const struct store *store, const char *path,
                                  const char *name, enum pip_container container,
                                  const struct pip_version *python, struct pip_metadata *metadata,
                                  struct error *err);

#endif
