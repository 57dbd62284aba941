#include "stub/state/inspection.h"

#include "core/pool.h"

enum {
    /* Long runs stay in their folders, but a few large files must still be shared out. */
    FEWEST_RUNS = 500,
    LONGEST_RUN = 512
};

struct runs {
    const struct inspection *inspection;
    size_t length;
    struct beneath prefixes[POOL_MAX_THREADS];
};

static bool inspect_run(void *context, size_t number, unsigned worker, struct error *err)
{
    (void)err;
    struct runs *runs = context;
    const struct inspection *inspection = runs->inspection;
    size_t start = number * runs->length;
    for (size_t i = MIN_OF(start + runs->length, inspection->installed.count); i-- > start;)
        inspection->findings[i] =
            inspection->inspect(inspection->context, &runs->prefixes[worker], inspection->installed.items[i]);
    return true;
}

bool inspection_run(struct state *state, struct inspection *inspection, struct error *err)
{
    if (!state_catch_up(state, err))
        return false;
    inspection->installed = ledger_installed(state->arena, state->ledger);
    size_t count = inspection->installed.count;
    inspection->findings = arena_alloc(state->arena, count, 1);
    struct runs runs = {.inspection = inspection, .length = MIN_OF(count / FEWEST_RUNS + 1, LONGEST_RUN)};
    for (size_t i = 0; i < POOL_MAX_THREADS; i++)
        runs.prefixes[i].root = state->prefix;
    const struct pool_work work = {(count + runs.length - 1) / runs.length, inspection->threads, &runs,
                                   inspect_run, NULL};
    bool ran = pool_run(&work, err);
    for (size_t i = 0; i < POOL_MAX_THREADS; i++)
        beneath_close(&runs.prefixes[i]);
    return ran;
}
