#include "bundler/fetch/report.h"

#include <stdio.h>

#include "bundler/fetch/url.h"

enum {
    LINES_OF_A_KIND = 5
};

const char *report_name(struct arena *arena, const struct pin *pin)
{
    return pin->artifact ? arena_format(arena, "%s: %s", pin->artifact, pin->name) : pin->name;
}

static void print_some(const strings *lines, const char *more)
{
    AUTO_TEXT struct text out = {0};
    for (size_t i = 0; i < MIN_OF(lines->count, (size_t)LINES_OF_A_KIND); i++) {
        text_add_printable(&out, lines->items[i]);
        text_add(&out, "\n");
    }
    if (lines->count > LINES_OF_A_KIND)
        text_addf(&out, "  and %zu more %s\n", lines->count - LINES_OF_A_KIND, more);
    fputs(text_string(&out), stderr);
}

void report_fetched(struct arena *arena, const job_list *jobs, double seconds)
{
    strings warnings = {0}, pinned = {0};
    size_t count = 0;
    uint64_t bytes = 0;
    FOR_EACH (job, jobs) {
        const struct pin *pin = job->pin;
        if (!job->done || pin->is_page)
            continue;
        count += job->downloaded;
        bytes += job->downloaded ? pin->size : 0;
        if (job->damaged && job->downloaded)
            vector_push(arena, &warnings,
                        arena_format(arena, "%s was damaged in the store, and was fetched again",
                                     report_name(arena, pin)));
        FOR_EACH (mirror, &job->mirrors)
            if (mirror->served_wrong_bytes)
                vector_push(arena, &warnings,
                            arena_format(arena, "Passed over %s: %s", url_public(arena, mirror->url),
                                         mirror->problem));
        if (job->newly_pinned)
            vector_push(arena, &pinned,
                        arena_format(arena, "%s is pinned at first download: sha256 %s",
                                     report_name(arena, pin), digest_hex(&pin->sha256).text));
    }
    print_some(&warnings, "like these");
    if (count > 0)
        fprintf(stderr, "Downloaded %zu file%s (%s) in %s\n", count, text_plural(count),
                text_of_size(bytes).text, text_of_duration(seconds).text);
    print_some(&pinned, "pinned at first download");
}

static void describe_job(struct text *out, const struct fetcher *fetcher, struct arena *arena,
                         const struct job *job)
{
    const struct pin *pin = job->pin;
    text_addf(out, "\n  %s (%s%s)", report_name(arena, pin), pin->pinned ? "sha256 " : "not pinned",
              pin->pinned ? digest_hex(&pin->sha256).text : "");
    if (job->problem) {
        text_addf(out, "\n    the store has it, but it is refused: %s", job->problem);
        return;
    }
    if (job->damaged)
        text_add(out, "\n    the store's copy is damaged");
    if (fetcher->offline)
        FOR_EACH (url, &pin->urls)
            text_addf(out, "\n    %s: not tried", url_public(arena, *url));
    FOR_EACH (mirror, &job->mirrors) {
        text_addf(out, "\n    %s: %s", url_public(arena, mirror->url), mirror->problem);
        if (mirror->tries > 1)
            text_addf(out, " (%u tries)", mirror->tries);
    }
    if (pin->urls.count == 0)
        text_add(out, "\n    it has no URL");
}

/* A repository that is down must not bury the other artifacts: past its first files, only names are given.
 * An artifact's jobs stand together; returns the first of the next one. */
static size_t describe_artifact(struct text *out, const struct fetcher *fetcher, struct arena *arena,
                                const job_list *jobs, size_t at)
{
    const char *artifact = jobs->items[at].pin->artifact;
    strings others = {0};
    for (size_t described = 0; at < jobs->count && text_equal(jobs->items[at].pin->artifact, artifact);
         at++) {
        const struct job *job = &jobs->items[at];
        if (job->done)
            continue;
        if (described++ < LINES_OF_A_KIND)
            describe_job(out, fetcher, arena, job);
        else
            vector_push(arena, &others, job->pin->name);
    }
    if (others.count > 0)
        text_addf(out, "\n  and %zu more: %s", others.count, strings_join(arena, &others, ", "));
    return at;
}

static void add_hints(const struct fetcher *fetcher, bool any_pinned, bool any_unpinned, struct error *err)
{
    AUTO_TEXT struct text root = {0};
    text_add_shell_word(&root, fetcher->store->root);
    if (fetcher->offline)
        error_add_hint(err, "Without --offline, airpack tries to download what is missing.");
    error_add_hint(
        err, "To supply a file by hand, fetch it yourself (with a browser, if it needs a login), and run:");
    error_add_hint(err, "  airpack cache add --cache %s FILE", text_string(&root));
    if (any_pinned)
        error_add_hint(err, "The next build finds a pinned file there by its sha256.");
    if (any_unpinned)
        error_add_hint(err,
                       "For a file that is not pinned, give the artifact the `sha256:` that this prints, "
                       "or replace its `url:` with `path: FILE`.");
    error_add_hint(err, "To use another server or a folder: --mirror FROM=TO, such as "
                        "--mirror https://example.org/=file:///srv/files/");
}

bool report_missing(const struct fetcher *fetcher, struct arena *arena, const job_list *jobs,
                    struct error *err)
{
    AUTO_TEXT struct text details = {0};
    size_t missing = 0, pinned = 0;
    FOR_EACH (job, jobs) {
        missing += !job->done;
        pinned += !job->done && job->pin->pinned;
    }
    if (missing == 0)
        return true;
    for (size_t at = 0; at < jobs->count;)
        at = describe_artifact(&details, fetcher, arena, jobs, at);
    error_set(err, STATUS_ERROR, "cannot get %zu file%s%s:%s", missing, text_plural(missing),
              fetcher->offline ? " from the store alone (--offline)" : "", text_string(&details));
    add_hints(fetcher, pinned > 0, pinned < missing, err);
    return false;
}
