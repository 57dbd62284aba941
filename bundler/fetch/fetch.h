/* Getting pinned files into the store. */
#ifndef BUNDLER_FETCH_FETCH_H
#define BUNDLER_FETCH_FETCH_H

#include "bundler/pin.h"
#include "bundler/store.h"

struct fetcher {
    struct arena *arena;
    struct store *store;
    bool offline;          /* use only the store */
    strings mirrors;       /* "FROM=TO" */
    struct value *secrets; /* those of the manifest's URLs; or NULL */
    unsigned threads;
};

/* Checks a --mirror rule and adds it. */
MUST_CHECK bool fetch_add_mirror(struct fetcher *fetcher, const char *rule, struct error *err);
/* The lock holds no credentials: a URL from it gets those of a manifest URL with the same scheme, host and
 * port, and a hidden query gets its text back. */
void fetch_remember_url(struct fetcher *fetcher, const char *url);

/* Brings each pin's file into the store, in parallel, and sets its path, size, sha256 and pinned. A file
 * that is there already is hashed first. Says on standard error what it downloaded and what it pinned. It
 * tries all, and then fails with one report of every missing file. */
MUST_CHECK bool fetch_pins(struct fetcher *fetcher, struct pin *const *wanted, size_t count,
                           struct error *err);

/* Asks for each URL of each pin without downloading it, prints the answers, and fails if a pin has no
 * working URL. */
MUST_CHECK bool fetch_probe(struct fetcher *fetcher, struct pin *const *wanted, size_t count,
                            struct error *err);

#endif
