/* One wanted file, and what has been tried to get it. */
#ifndef BUNDLER_FETCH_JOB_H
#define BUNDLER_FETCH_JOB_H

#include "bundler/fetch/fetch.h"

/* One mirror of one file. */
struct mirror {
    const char *url; /* as really asked, with credentials */
    const char *origin;
    const char *problem; /* of the last try; NULL if there was none */
    unsigned tries;
    unsigned strikes; /* failures since it last brought the file further */
    uint64_t reach;   /* how far that was */
    double not_before;
    bool given_up, served_wrong_bytes, lacks_ranges;
};

struct job {
    struct pin *pin;
    struct digest key;         /* the same for twins: jobs that want the same file */
    struct job *first_twin;    /* it may be this one */
    struct job *twin_in_round; /* of the first: the one whose turn it is, or NULL */
    VECTOR(struct mirror) mirrors;
    const char *problem; /* one that no download can mend */
    bool done, tried, damaged, downloaded, newly_pinned;
};

typedef VECTOR(struct job) job_list;

struct job job_for(struct pin *pin);
void job_find_mirrors(struct job *job, const struct fetcher *fetcher, struct arena *arena);
/* Whether the way that its bytes take must be protected, since nothing else vouches for them. */
bool job_is_guarded(const struct job *job);
/* Hashes the store's entry for `sha256`, and ends the job if that is its file. Safe among threads. */
MUST_CHECK bool job_take_from_store(struct job *job, const struct store *store, struct arena *arena,
                                    const struct digest *sha256, struct error *err);
void job_succeed(struct job *job, const char *path, const struct digest *sha256, uint64_t size);

#endif
