/* Updates and repairs: blocks that are found, by digest, in other bundles. */
#ifndef CORE_FORMAT_BASE_H
#define CORE_FORMAT_BASE_H

#include "core/format/bundle.h"

/* Lets `bundle` take blocks and its program from the bundles at `paths`, which may be split, damaged or
 * updates themselves. Call it once. Fails, naming the right base, where a block is left with no place. */
MUST_CHECK bool base_attach(struct bundle *bundle, const strings *paths, struct error *err);

/* Marks the blocks of `wanted` that `had` lacks; of identical ones, the first. */
void base_mark_lacking(const blocks *wanted, const blocks *had, bool *lacking);

/* How a note names a bundle: {file, name, version, id}. */
struct value *base_identify(struct arena *arena, const struct bundle *bundle);
/* "x.run (example 1.0, id 0123456789ab)" */
const char *base_title(struct arena *arena, const struct value *identity);
/* A sentence on what an update holds and needs. */
const char *base_describe_need(struct arena *arena, const struct bundle *update);

/* Whether `path` leads to one of the files of the bundle or its bases. */
bool base_reads_file(const struct bundle *bundle, const char *path);

#endif
