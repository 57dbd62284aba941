#include "bundler/source/packages/repository.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <solv/solv_xfopen.h>
#include <string.h>
#include <unistd.h>

#include "bundler/fetch/url.h"

enum {
    PIECE_SIZE = 128 << 10,
    PIPE_SIZE = 1 << 20
};

Repo *repository_create(const struct resolver *resolver, const strings *mirrors)
{
    Repo *repo = repo_create(resolver->pool, url_public(resolver->arena, mirrors->items[0]));
    strings *kept = arena_alloc(resolver->arena, 1, sizeof(*kept));
    *kept = *mirrors;
    repo->appdata = kept;
    repo->subpriority = -repo->repoid; /* of equal packages, the first repository's */
    return repo;
}

bool repository_is_unprotected(const Repo *repo)
{
    FOR_EACH (mirror, (const strings *)repo->appdata)
        if (url_is_unprotected(*mirror))
            return true;
    return false;
}

void repository_add_urls(struct arena *arena, const Repo *repo, const char *path, struct pin *pin)
{
    while (text_starts_with(path, "./") || *path == '/')
        path++;
    FOR_EACH (mirror, (const strings *)repo->appdata)
        vector_push(arena, &pin->urls, url_below(arena, *mirror, url_escaped(arena, path, "/")));
}

struct pin repository_pin(const struct resolver *resolver, const Repo *repo, const char *path)
{
    struct pin pin = {.artifact = resolver->source->name,
                      .name = arena_copy(resolver->arena, path),
                      .is_page = true, /* not worth a line of its own */
                      .allow_http = value_is_true(resolver->source->entry, "allow_http")};
    repository_add_urls(resolver->arena, repo, path, &pin);
    return pin;
}

void repository_expect_digest(struct arena *arena, struct pin *pin, Id type, const char *hex)
{
    if (type == REPOKEY_TYPE_SHA256)
        pin->pinned = digest_from_hex(hex, &pin->sha256);
    else if (type == REPOKEY_TYPE_SHA512)
        pin->sha512 = arena_copy(arena, hex);
    else if (type == REPOKEY_TYPE_SHA1)
        pin->sha1 = arena_copy(arena, hex);
    else if (type == REPOKEY_TYPE_MD5)
        pin->md5 = arena_copy(arena, hex);
}

bool repository_fetch(const struct resolver *resolver, struct pin *pin, struct error *err)
{
    return fetch_pins(&resolver->build->fetcher, &pin, 1, err);
}

bool repository_fetch_signed(const struct resolver *resolver, struct pin *pin, struct error *err)
{
    pin->allow_http = true;
    return repository_fetch(resolver, pin, err);
}

struct decompression {
    FILE *from;
    int to;
    bool whole;
};

static void *decompress(void *context)
{
    struct decompression *work = context;
    AUTO_ERROR struct error ignored = {0};
    AUTO_FREE char *buffer = memory_resize(NULL, PIECE_SIZE, 1);
    work->whole = true;
    for (size_t size = PIECE_SIZE; work->whole && size == PIECE_SIZE;) {
        size = fread(buffer, 1, PIECE_SIZE, work->from);
        work->whole = !ferror(work->from) && file_write(work->to, "a pipe", buffer, size, &ignored);
    }
    file_close_variable(&work->to);
    return NULL;
}

/* Decompressing takes longer than parsing, so it gets a thread of its own. */
static bool parse_beside(struct decompression *work, Repo *repo, repository_reader *reader, int flags,
                         struct error *err)
{
    int ends[2];
    pthread_t thread;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot make a pipe");
    (void)fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);
    FILE *plain = memory_required(fdopen(ends[0], "r"));
    work->to = ends[1];
    errno = pthread_create(&thread, NULL, decompress, work);
    bool parsed = !errno || fail_errno(err, "cannot start a thread");
    if (parsed) {
        parsed = reader(repo, plain, flags) == 0 || fail(err, "it is damaged: %s", pool_errstr(repo->pool));
        while (!feof(plain) && !ferror(plain))
            (void)getc(plain); /* the thread must not write to a closed pipe */
        pthread_join(thread, NULL);
    } else {
        file_close_variable(&work->to);
    }
    (void)fclose(plain);
    return parsed;
}

bool repository_read(Repo *repo, const struct pin *pin, repository_reader *reader, int flags,
                     struct error *err)
{
    AUTO_CLOSE int fd = -1;
    if (!file_open(pin->path, O_RDONLY, 0, &fd, err))
        return false;
    struct decompression work = {.from = solv_xfopen_fd(pin->name, fd, "r")};
    if (!work.from)
        return fail(err, "cannot read %s: this host's libsolv does not know its compression", pin->name);
    fd = -1;
    bool parsed = parse_beside(&work, repo, reader, flags, err), whole = fclose(work.from) == 0 && work.whole;
    return (parsed && (whole || fail(err, "it is damaged: it cannot be decompressed"))) ||
           fail_while(err, "%s", pin->name);
}
