#include "bundler/fetch/job.h"

#include "bundler/fetch/content.h"
#include "bundler/fetch/route.h"
#include "bundler/fetch/url.h"
#include "core/os/file.h"

/* By the whole URL: another login or query can mean another file. */
static struct digest key_of_unpinned(const struct pin *pin)
{
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add_number(&hasher, pin->allow_http);
    hasher_add_string(&hasher, pin->sha512);
    FOR_EACH (url, &pin->urls)
        hasher_add_string(&hasher, *url);
    return hasher_finish(&hasher);
}

struct job job_for(struct pin *pin)
{
    return (struct job){.pin = pin, .key = pin->pinned ? pin->sha256 : key_of_unpinned(pin)};
}

static bool has_mirror(const struct job *job, const char *url)
{
    FOR_EACH (mirror, &job->mirrors)
        if (text_equal(mirror->url, url))
            return true;
    return false;
}

void job_find_mirrors(struct job *job, const struct fetcher *fetcher, struct arena *arena)
{
    FOR_EACH (listed, &job->pin->urls) {
        const char *url = route_url(fetcher, arena, *listed);
        if (!has_mirror(job, url))
            vector_push(arena, &job->mirrors, (struct mirror){.url = url, .origin = url_origin(arena, url)});
    }
}

bool job_is_guarded(const struct job *job)
{
    return !content_is_fixed(job->pin) && !job->pin->allow_http;
}

void job_succeed(struct job *job, const char *path, const struct digest *sha256, uint64_t size)
{
    struct pin *pin = job->pin;
    job->done = true;
    job->newly_pinned = !content_is_fixed(pin);
    pin->path = path;
    pin->sha256 = *sha256;
    pin->size = size;
    pin->pinned = true;
}

/* A damaged entry is left for the download to replace: removing it could hit another build's fresh copy. */
bool job_take_from_store(struct job *job, const struct store *store, struct arena *arena,
                         const struct digest *sha256, struct error *err)
{
    const char *path = store_path(store, STORE_FILES, sha256);
    if (!file_exists(path))
        return true;
    AUTO_CONTENT struct content content = {0};
    if (!content_start(&content, job->pin, err))
        return false;

    AUTO_ERROR struct error unreadable = {0};
    AUTO_CLOSE int fd = -1;
    uint64_t size = 0;
    struct digest found = {0};
    const char *problem = NULL;
    if (file_open_regular(path, &fd, &size, &unreadable) &&
        content_add_file(&content, fd, path, size, &unreadable))
        problem = content_finish(&content, arena, &found);
    if (!digest_equal(&found, sha256)) {
        job->damaged = true;
    } else if (problem) {
        job->problem = problem;
    } else {
        store_mark_used(path);
        job_succeed(job, path, sha256, size);
    }
    return true;
}
