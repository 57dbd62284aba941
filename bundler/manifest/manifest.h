/* The manifest, read and checked. docs/manifest.md describes it. */
#ifndef BUNDLER_MANIFEST_MANIFEST_H
#define BUNDLER_MANIFEST_MANIFEST_H

#include "bundler/manifest/shape.h"

struct manifest {
    const char *path;
    const char *folder; /* relative paths start here */
    const char *name;
    bool shipped;         /* one of airpack's own stacks, found by name */
    struct value *recipe; /* all but the artifacts, in normal form */
    struct value *artifacts;
};

/* `argument` is a file, or the name of a shipped stack. Checks all that can be checked with no network. */
MUST_CHECK bool manifest_load(struct arena *arena, const char *argument, struct manifest *manifest,
                              struct error *err);
/* The part of that which touches nothing but the file, or nothing but the bytes. */
MUST_CHECK bool manifest_read(struct arena *arena, const char *path, struct manifest *manifest,
                              struct error *err);
MUST_CHECK bool manifest_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                               struct manifest *manifest, struct error *err);
const struct shape *manifest_shape(struct arena *arena);
bool manifest_has_ending(const char *path); /* .yaml or .yml */

/* A path as the manifest gives it, made usable from the current folder. */
const char *manifest_local_path(struct arena *arena, const struct manifest *manifest, const char *path);

/* For `return manifest_refuse(manifest, value, err, "...", ...)`: an error at that value's line. */
#define manifest_refuse(manifest, value, err, ...)                                                           \
    (error_set(err, STATUS_ERROR, __VA_ARGS__), fail_while(err, "%s:%u", (manifest)->path, (value)->line))

/* Parts of manifest_parse and manifest_load. */
MUST_CHECK bool manifest_check_limits(const struct manifest *manifest, struct error *err);
MUST_CHECK bool manifest_check_references(struct arena *arena, const struct manifest *manifest,
                                          struct error *err);
MUST_CHECK bool manifest_check_variables(struct arena *arena, const struct manifest *manifest,
                                         struct error *err);
MUST_CHECK bool manifest_complete_uses(struct arena *arena, struct manifest *manifest, struct error *err);
MUST_CHECK bool manifest_check_scripts(const struct manifest *manifest, struct error *err);

/* The CPU type of a recipe's `target`. Unless given, it is this host's, for which the stub is built. */
const char *manifest_target_arch(struct arena *arena, const struct value *target);

#endif
