#include "bundler/fetch/download.h"

#include <stdio.h>

#include "bundler/fetch/transfer.h"
#include "core/os/system.h"
#include "core/progress.h"

struct tally {
    uint64_t done, total;
    size_t without_size;
};

struct queue {
    struct transfer_context context;
    VECTOR(struct transfer) transfers;
    size_t next;                      /* those from here on have not begun */
    VECTOR(struct transfer *) active; /* begun and not over */
    unsigned open; /* partial files; each stands for a connection, also while it waits to retry */
    struct tally inactive;
    bool said_waiting;
    struct progress progress;
};

/* A transfer that waits for another build holds nothing, so two builds cannot wait for each other. */
static bool claim(struct queue *queue, struct transfer *transfer)
{
    struct transfer_context *context = &queue->context;
    struct job *job = transfer->job;
    if (!partial_open(&transfer->partial, context->store, &job->key, job->pin, context->err))
        return false;
    if (transfer->partial.fd < 0) {
        if (queue->open == 0 && !queue->said_waiting) {
            progress_clear(&queue->progress);
            fputs("Waiting for another airpack that is downloading the same file\n", stderr);
            queue->said_waiting = true;
        }
        return true;
    }
    queue->open++;
    /* Another build may have brought it since the store was searched. */
    return !job->pin->pinned ||
           job_take_from_store(job, context->store, context->arena, &job->key, context->err);
}

static bool advance(struct queue *queue, struct transfer *transfer, bool *over)
{
    struct job *job = transfer->job;
    if (!job->done && transfer->partial.fd < 0) {
        if (queue->open >= queue->context.client.connections)
            return true;
        if (!claim(queue, transfer))
            return false;
        if (transfer->partial.fd < 0)
            return true;
    }
    struct mirror *mirror = job->done || job->problem ? NULL : mirrors_choose(&queue->context.mirrors, job);
    *over = !mirror;
    if (*over) {
        partial_close(&transfer->partial);
        queue->open--;
    } else if (system_seconds() >= mirror->not_before) {
        transfer_start(transfer, mirror);
    }
    return true;
}

/* Counts this run's bytes only, which keeps the rate true. */
static void add_to_tally(struct tally *tally, const struct transfer *transfer)
{
    uint64_t size = transfer->job->downloaded ? transfer->total : transfer->partial.content.size;
    tally->done += size - transfer->partial.inherited;
    tally->total += MAX_OF(transfer->total, size) - transfer->partial.inherited;
    tally->without_size += !transfer->total && !transfer->job->downloaded;
}

/* The total is left open until every size is known. */
static void show_progress(struct queue *queue)
{
    struct tally tally = queue->inactive;
    FOR_EACH (transfer, &queue->active)
        add_to_tally(&tally, *transfer);
    progress_set(&queue->progress, tally.done, tally.without_size ? 0 : tally.total);
}

static bool begin_next(struct queue *queue)
{
    if (queue->next == queue->transfers.count || queue->open >= queue->context.client.connections)
        return false;
    struct transfer *transfer = &queue->transfers.items[queue->next++];
    queue->inactive.total -= transfer->total;
    queue->inactive.without_size -= !transfer->total;
    vector_push(queue->context.arena, &queue->active, transfer);
    return true;
}

static bool advance_all(struct queue *queue)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->active.count || begin_next(queue); i++) {
        struct transfer *transfer = queue->active.items[i];
        bool over = false;
        if (!transfer->running && !advance(queue, transfer, &over))
            return false;
        if (!over)
            queue->active.items[kept++] = transfer;
        else if (transfer->job->downloaded)
            add_to_tally(&queue->inactive, transfer);
    }
    queue->active.count = kept;
    return true;
}

static bool run(struct queue *queue)
{
    while (advance_all(queue)) {
        if (!queue->active.count)
            return true;
        if (!client_work(&queue->context.client, queue->context.err) || queue->context.failed)
            return false;
        show_progress(queue);
    }
    return false;
}

bool download_all(const struct fetcher *fetcher, struct arena *arena, struct job *const *jobs, size_t count,
                  struct error *err)
{
    struct queue queue = {.context = {.arena = arena, .store = fetcher->store, .err = err}};
    if (!client_open(&queue.context.client, arena, err))
        return false;
    queue.context.mirrors =
        (struct mirrors){.arena = arena, .retry_seconds = queue.context.client.retry_seconds};
    for (size_t i = 0; i < count; i++) {
        job_find_mirrors(jobs[i], fetcher, arena);
        vector_push(
            arena, &queue.transfers,
            (struct transfer){
                .context = &queue.context, .job = jobs[i], .partial.fd = -1, .total = jobs[i]->pin->size});
        add_to_tally(&queue.inactive, &queue.transfers.items[i]);
    }

    progress_start(&queue.progress, "Downloading", 0);
    bool succeeded = run(&queue);
    progress_clear(&queue.progress);
    client_close(&queue.context.client);
    FOR_EACH (transfer, &queue.transfers)
        partial_close(&transfer->partial);
    if (succeeded)
        return true;
    error_add_context(err, "cannot download into the store");
    return fail_hint(err, "Make room (see `airpack cache`), or name another folder with --cache DIR. "
                          "What has arrived is kept.");
}
