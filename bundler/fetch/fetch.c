#include "bundler/fetch/fetch.h"

#include "bundler/fetch/download.h"
#include "bundler/fetch/report.h"
#include "core/os/system.h"
#include "core/pool.h"

struct batch {
    const struct fetcher *fetcher;
    struct arena *arena;
    job_list jobs;
};

typedef VECTOR(struct job *) job_selection;

static bool search_one(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    struct batch *batch = context;
    struct job *job = &batch->jobs.items[item];
    if (job->done || job->problem || !job->pin->pinned)
        return true;
    struct digest sha256 = job->pin->sha256;
    return job_take_from_store(job, batch->fetcher->store, batch->arena, &sha256, err);
}

static bool search_store(struct batch *batch, struct error *err)
{
    struct pool_work work = {
        .count = batch->jobs.count,
        .threads = batch->fetcher->threads ? batch->fetcher->threads : pool_default_threads(),
        .context = batch,
        .run = search_one,
    };
    return pool_run(&work, err);
}

static void note_twins(struct batch *batch)
{
    struct value *firsts = value_new_map(batch->arena);
    FOR_EACH (job, &batch->jobs) {
        struct phrase key = digest_hex(&job->key);
        if (!value_get(firsts, key.text))
            value_set_number(batch->arena, firsts, key.text, (uint64_t)(job - batch->jobs.items));
        job->first_twin = &batch->jobs.items[value_number(firsts, key.text)];
    }
}

/* Of the jobs that want one file, one goes first. The others then find it in the store, or try their URLs. */
static job_selection next_round(struct batch *batch)
{
    job_selection round = {0};
    FOR_EACH (job, &batch->jobs) {
        if (job == job->first_twin)
            job->twin_in_round = NULL;
        if (job->done || job->tried || job->problem || job->first_twin->twin_in_round)
            continue;
        job->tried = true;
        job->first_twin->twin_in_round = job;
        vector_push(batch->arena, &round, job);
    }
    return round;
}

/* An unpinned URL that is wanted twice gives both the same bytes, even if the server's file changes. */
static bool share_unpinned(struct batch *batch, struct error *err)
{
    FOR_EACH (job, &batch->jobs) {
        const struct job *tried = job->done || job->pin->pinned ? NULL : job->first_twin->twin_in_round;
        if (tried && tried->done &&
            !job_take_from_store(job, batch->fetcher->store, batch->arena, &tried->pin->sha256, err))
            return false;
    }
    return true;
}

static bool gather(struct batch *batch, struct error *err)
{
    while (search_store(batch, err)) {
        job_selection round = next_round(batch);
        if (round.count == 0 || batch->fetcher->offline)
            return true;
        if (!download_all(batch->fetcher, batch->arena, round.items, round.count, err) ||
            !share_unpinned(batch, err))
            return false;
    }
    return false;
}

bool fetch_pins(struct fetcher *fetcher, struct pin *const *wanted, size_t count, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct batch batch = {.fetcher = fetcher, .arena = &arena};
    for (size_t i = 0; i < count; i++)
        vector_push(&arena, &batch.jobs, job_for(wanted[i]));
    note_twins(&batch);
    double started = system_seconds();
    if (!gather(&batch, err))
        return false;
    report_fetched(&arena, &batch.jobs, system_seconds() - started);
    return report_missing(fetcher, &arena, &batch.jobs, err);
}
