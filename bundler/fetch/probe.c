/* `airpack check --online`. It asks for the first bytes, not for the head alone: signed URLs refuse HEAD,
 * and only the bytes show a login page. */
#include <stdio.h>

#include "bundler/fetch/content.h"
#include "bundler/fetch/mirrors.h"
#include "bundler/fetch/report.h"
#include "bundler/fetch/url.h"
#include "core/os/system.h"

struct probe {
    struct mirrors *mirrors;
    const struct job *job;
    struct job alone; /* with this one mirror, so that each mirror is asked and retried for itself */
    struct request request;
    const char *wrong_file;
    bool running, works;
};

typedef VECTOR(struct probe) probe_list;

static bool receive(struct request *request, const void *bytes, size_t size)
{
    struct probe *probe = request->context;
    probe->wrong_file =
        content_early_problem(probe->job->pin, probe->mirrors->arena, bytes, size, request->reply.total);
    return false;
}

static void finish(struct request *request)
{
    struct probe *probe = request->context;
    struct mirror *mirror = probe->alone.mirrors.items;
    probe->running = false;
    mirrors_note(probe->mirrors, mirror, request, 0);
    if (request->outcome == REQUEST_BAD_RANGE) {
        mirror->lacks_ranges = true;
        mirrors_strike(mirror, request->problem);
    } else if (!request->problem) {
        mirror->problem = probe->wrong_file;
        mirror->given_up = true;
        probe->works = !probe->wrong_file;
    }
}

static void start(struct client *client, struct probe *probe, const struct mirror *mirror)
{
    bool ranged = !mirror->lacks_ranges &&
                  (url_has_scheme(mirror->url, "https") || url_has_scheme(mirror->url, "http"));
    probe->running = true;
    probe->request = (struct request){
        .url = mirror->url,
        .range = ranged ? "0-1023" : NULL,
        .guarded = job_is_guarded(probe->job),
        .context = probe,
        .receive = receive,
        .finish = finish,
    };
    client_start(client, &probe->request);
}

/* Only as many are under way as there are connections, those that wait to retry included. */
static bool ask_all(struct client *client, const probe_list *probes, struct error *err)
{
    struct probe *active[CLIENT_MAX_CONNECTIONS];
    for (size_t next = 0, count = 0; count || next < probes->count;) {
        while (count < client->connections && next < probes->count)
            active[count++] = &probes->items[next++];
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            struct probe *probe = active[i];
            const struct mirror *mirror =
                probe->running ? NULL : mirrors_choose(probe->mirrors, &probe->alone);
            if (mirror && system_seconds() >= mirror->not_before)
                start(client, probe, mirror);
            if (mirror || probe->running)
                active[kept++] = probe;
        }
        if (kept == count && !client_work(client, err))
            return false;
        count = kept;
    }
    return true;
}

/* Those of one job, from *next on. Returns whether any of its URLs works. */
static bool print_answers(struct arena *arena, const struct job *job, const probe_list *probes, size_t *next)
{
    AUTO_TEXT struct text lines = {0}, printable = {0};
    bool works = false;
    text_addf(&lines, "%s\n", report_name(arena, job->pin));
    while (*next < probes->count && probes->items[*next].job == job) {
        const struct probe *probe = &probes->items[(*next)++];
        const struct mirror *mirror = probe->alone.mirrors.items;
        text_addf(&lines, "  %-6s %s", probe->works ? "ok" : "FAILED", url_public(arena, mirror->url));
        if (!probe->works)
            text_addf(&lines, ": %s", mirror->problem);
        else if (probe->request.reply.total)
            text_addf(&lines, " (%s)", text_of_size(probe->request.reply.total).text);
        text_add(&lines, "\n");
        works |= probe->works;
    }
    text_add_printable(&printable, text_string(&lines));
    fputs(text_string(&printable), stdout);
    return works;
}

bool fetch_probe(struct fetcher *fetcher, struct pin *const *wanted, size_t count, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_CLIENT struct client client = {0};
    if (!client_open(&client, &arena, err))
        return false;
    struct mirrors mirrors = {.arena = &arena, .retry_seconds = client.retry_seconds};
    struct job *jobs = arena_alloc(&arena, count, sizeof *jobs);
    probe_list probes = {0};
    for (size_t i = 0; i < count; i++) {
        jobs[i] = job_for(wanted[i]);
        job_find_mirrors(&jobs[i], fetcher, &arena);
        FOR_EACH (mirror, &jobs[i].mirrors)
            vector_push(&arena, &probes,
                        (struct probe){.mirrors = &mirrors,
                                       .job = &jobs[i],
                                       .alone.mirrors = {.items = mirror, .count = 1}});
    }
    if (!ask_all(&client, &probes, err))
        return false;

    strings lost = {0};
    for (size_t i = 0, next = 0; i < count; i++)
        if (!print_answers(&arena, &jobs[i], &probes, &next))
            vector_push(&arena, &lost, report_name(&arena, wanted[i]));
    if (lost.count == 0)
        return true;
    error_set(err, STATUS_ERROR, "no working URL for %zu file%s:\n  %s", lost.count, text_plural(lost.count),
              strings_join(&arena, &lost, "\n  "));
    return fail_hint(
        err, "Add a mirror to its `url:` list, or fetch it by hand and run `airpack cache add FILE`.");
}
