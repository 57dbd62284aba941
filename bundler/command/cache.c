#include <inttypes.h>
#include <stdio.h>

#include "bundler/command/command.h"
#include "bundler/store.h"

enum {
    DEFAULT_DAYS = 30,
    MOST_DAYS = 36500
};

static bool show(const struct store *store, struct error *err)
{
    static const char *const contents[STORE_SHELF_COUNT] = {
        [STORE_FILES] = "downloads, and files added by hand",
        [STORE_PACKED] = "compressed artifacts",
        [STORE_MEMOS] = "remembered digests",
        [STORE_PARTIAL] = "unfinished downloads",
    };
    uint64_t bytes = 0;
    for (enum store_shelf shelf = 0; shelf < STORE_SHELF_COUNT; shelf++) {
        struct store_tally tally = {0};
        if (!store_measure(store, shelf, &tally, err))
            return false;
        printf("%-8s %7" PRIu64 " %10s  %s\n", store_shelf_name(shelf), tally.count,
               text_of_size(tally.bytes).text, contents[shelf]);
        bytes += tally.bytes;
    }
    printf("%s in %s\n", text_of_size(bytes).text, store->root);
    return true;
}

static bool add(const struct store *store, const struct command_line *line, struct error *err)
{
    for (size_t i = 1; i < line->operands.count; i++) {
        const char *path = line->operands.items[i];
        struct digest sha256;
        if (!store_add_file(store, path, &sha256, err))
            return fail_while(err, "cannot add to the store");
        printf("%s  %s\n", digest_hex(&sha256).text, path);
    }
    return true;
}

static bool prune(struct store *store, const struct command_line *line, struct error *err)
{
    unsigned days = flags_has(line, "all") ? 0 : DEFAULT_DAYS;
    struct store_tally removed = {0};
    if (!flags_number(line, "days", 0, MOST_DAYS, &days, err) || !store_prune(store, days, &removed, err))
        return false;
    printf("Removed %" PRIu64 " %s (%s) from %s.\n", removed.count, removed.count == 1 ? "entry" : "entries",
           text_of_size(removed.bytes).text, store->root);
    return true;
}

static bool check_usage(const struct command_line *line, const char *action, struct error *err)
{
    bool all = flags_has(line, "all"), days = flags_has(line, "days"), adds = text_equal(action, "add");
    if (!adds && !text_equal(action, "show") && !text_equal(action, "prune"))
        return fail(err, "unknown action \"%s\". `airpack cache` takes show, add or prune.", action);
    if (adds != (line->operands.count > 1))
        return fail(err, "`airpack cache %s` %s", action,
                    adds ? "needs a file" : "takes no further argument");
    if ((all || days) && !text_equal(action, "prune"))
        return fail(err, "--all and --days belong to `airpack cache prune`");
    return !(all && days) || fail(err, "give either --all or --days");
}

static bool run(struct arena *arena, const struct command_line *line, struct error *err)
{
    const char *action = line->operands.count ? line->operands.items[0] : "show";
    struct store store;
    if (!check_usage(line, action, err) || !store_open(&store, arena, flags_text(line, "cache"), err))
        return false;
    bool done;
    if (text_equal(action, "add"))
        done = add(&store, line, err);
    else if (text_equal(action, "prune"))
        done = prune(&store, line, err);
    else
        done = show(&store, err);
    store_close(&store);
    return done;
}

static const struct flag flags[] = {
    {"days", 0, "N", "prune what no build has used for N days (default: 30)", NULL},
    {"all", 0, NULL, "prune everything, files added by hand too", NULL},
    FLAG_CACHE,
    FLAG_HELP,
    {0},
};

const struct command command_cache = {
    .name = "cache",
    .operands = "[show | add FILE... | prune]",
    .most_operands = SIZE_MAX,
    .summary = "Show the store of downloads, add files to it, or prune it.",
    .details =
        "`add` takes files that you fetched by hand; a pinned artifact then finds them by their SHA-256.",
    .flags = flags,
    .run = run,
};
