/* One run of `airpack build` or `lock`: resolve, fetch, arrange, pack, write. */
#ifndef BUNDLER_BUILD_BUILD_H
#define BUNDLER_BUILD_BUILD_H

#include "bundler/fetch/fetch.h"
#include "bundler/source/source.h"
#include "core/flags.h"
#include "core/os/file.h"

typedef VECTOR(struct source *) source_list;

/* Starts as {0}. */
struct build {
    struct arena *arena;
    const struct command_line *line;
    struct manifest manifest;
    struct store store;
    struct fetcher fetcher;
    unsigned threads, level;
    bool locked;
    const char *output_path, *lock_path;
    struct value *old_lock;    /* NULL if there is none */
    struct value *former_urls; /* for each URL, the `url` artifacts that only the old lock has */
    source_list sources;
};

#define AUTO_BUILD __attribute__((cleanup(build_close)))

/* Reads the flags, the manifest that is the first operand, and its lock. */
MUST_CHECK bool build_open(struct build *build, struct arena *arena, const struct command_line *line,
                           struct error *err);
void build_close(struct build *build);
struct source *build_find_source(const struct build *build, const char *name);

/* Each of these brings sources to a stage, through the stages before it, and passes over those that are
 * there. So a kind can call them from `resolve` to read another artifact. */
MUST_CHECK bool build_resolve(struct build *build, const source_list *sources, struct error *err);
MUST_CHECK bool build_fetch(struct build *build, const source_list *sources, struct error *err);
MUST_CHECK bool build_arrange(struct build *build, const source_list *sources, struct error *err);

/* The lock that the pinned sources make. With --locked, fails where it differs from the old one. */
MUST_CHECK bool build_make_lock(struct build *build, struct value **lock, struct error *err);
/* Writes it for output_commit. Leaves `output` unopened where the lock on disk says the same. */
MUST_CHECK bool build_stage_lock(const struct build *build, const struct value *lock, struct output *output,
                                 struct error *err);

/* All of `airpack build`. */
MUST_CHECK bool build_bundle(struct build *build, struct error *err);

#endif
