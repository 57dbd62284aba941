/* The store: downloads and packed artifacts, kept by digest. It is a cache: anything in it may be deleted
 * or damaged. Entries appear by rename, so builds can share it and be killed. */
#ifndef BUNDLER_STORE_H
#define BUNDLER_STORE_H

#include "core/digest.h"
#include "core/memory.h"

enum store_shelf {
    STORE_FILES,   /* downloads, by their SHA-256 */
    STORE_PACKED,  /* packed artifacts, by what went into them */
    STORE_MEMOS,   /* digests of local files, by their sizes, times and inodes */
    STORE_PARTIAL, /* downloads under way */
    STORE_SHELF_COUNT
};

struct store {
    struct arena *arena;
    const char *root;
    int lock_fd; /* shared among builds; pruning needs it alone */
    const char *scratch;
    int scratch_fd; /* its lock tells other runs that the scratch folder is in use */
};

/* `root` NULL means $AIRPACK_CACHE, else $XDG_CACHE_HOME/airpack, else ~/.cache/airpack. */
MUST_CHECK bool store_open(struct store *store, struct arena *arena, const char *root, struct error *err);
void store_close(struct store *store); /* removes the scratch folder; takes a store that is {0} */

/* Where an entry is or would be. Its folder exists. */
const char *store_path(const struct store *store, enum store_shelf shelf, const struct digest *key);
/* Notes that an entry was used, for pruning. The entry itself, times included, stays as it is. */
void store_mark_used(const char *path);

/* A new path in this run's scratch folder, which is on the store's file system and closed to other users.
 * What a killed run left there is removed by a later one. Safe among threads. */
const char *store_scratch_path(const struct store *store, const char *purpose);

/* Opens `path`, made if need be, and locks it. *fd is -1 where another holds the lock. The holder may
 * rename or remove the file before closing it. */
MUST_CHECK bool store_claim(const char *path, int *fd, struct error *err);

struct store_tally {
    uint64_t count, bytes;
};

const char *store_shelf_name(enum store_shelf shelf);
MUST_CHECK bool store_measure(const struct store *store, enum store_shelf shelf, struct store_tally *tally,
                              struct error *err);
/* Removes the entries that were not used for `days`; with 0, all. Refuses while a build uses the store. */
MUST_CHECK bool store_prune(struct store *store, unsigned days, struct store_tally *removed,
                            struct error *err);
/* Copies a file to STORE_FILES. */
MUST_CHECK bool store_add_file(const struct store *store, const char *path, struct digest *sha256,
                               struct error *err);

#endif
