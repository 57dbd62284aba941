#include "bundler/source/git/repository.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/route.h"
#include "bundler/fetch/url.h"
#include "core/os/file.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    ID_LENGTH = 40,
    SHORTEST_ID = 7
};

bool git_url_is_path(const char *url)
{
    return url[strcspn(url, ":/")] != ':';
}

const char *git_url_problem(const char *url)
{
    for (const char *at = url; *at; at++)
        if ((unsigned char)*at < ' ')
            return "it holds a line break or another control character";
    if (url_has_scheme(url, "https") || url_has_scheme(url, "http") || url_has_scheme(url, "file"))
        return url_problem(url);
    AUTO_ARENA struct arena arena = {0};
    if (strchr(url_split(&arena, url).login, ':'))
        return "only an https or http URL can hold a password";
    if (url_has_scheme(url, "ssh") || url_has_scheme(url, "git") ||
        (*url && !strstr(url, "://") && !strstr(url, "::")))
        return NULL;
    return "it is no https, http, ssh, git or file URL, no user@host:path, and no local path";
}

static size_t id_length(const char *text)
{
    return text[strspn(text, "0123456789abcdefABCDEF")] ? 0 : strlen(text);
}

bool git_is_commit_id(const char *text)
{
    return id_length(text) == ID_LENGTH;
}

/* git quotes URLs, and not always without their credentials. */
static const char *said_by(struct arena *arena, const struct process *process)
{
    strings lines = strings_split(arena, text_string(&process->errors), "\r\n");
    return url_public_within(arena, strings_join(arena, &lines, "\n  "));
}

bool git_run(const struct git_repository *repository, const char *const *arguments, struct process *process,
             struct error *err)
{
    struct arena *arena = repository->arena;
    strings argv =
        strings_split(arena, "git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false", " ");
    for (const char *const *argument = arguments; *argument; argument++)
        vector_push(arena, &argv, *argument);
    vector_push(arena, &argv, NULL);
    process->argv = argv.items;
    process->env = repository->environment;
    if (!process_run(process, err))
        return err->os_error == ENOENT ? fail_hint(err, "Install git on this host.") : false;
    return process->status == 0 ||
           fail(err, "git %s failed for %s:\n  %s", *arguments, repository->shown, said_by(arena, process));
}

static bool run_quietly(const struct git_repository *repository, const char *const *arguments,
                        struct error *err)
{
    AUTO_PROCESS struct process process = {0};
    return git_run(repository, arguments, &process, err);
}

static void set_environment(struct git_repository *repository, bool unprotected_too)
{
    static const char *const fixed[] = {"GIT_WORK_TREE",
                                        "GIT_COMMON_DIR",
                                        "GIT_OBJECT_DIRECTORY",
                                        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                        "GIT_NAMESPACE",
                                        "GIT_SHALLOW_FILE",
                                        "GIT_CONFIG",
                                        "GIT_TRACE",
                                        "GIT_TRACE_CURL",
                                        "GIT_CURL_VERBOSE",
                                        "GIT_DEFAULT_HASH=sha1",
                                        "GIT_NO_REPLACE_OBJECTS=1",
                                        "GIT_TERMINAL_PROMPT=0"};
    _Static_assert(COUNT_OF(fixed) + 3 < COUNT_OF(repository->environment), "room for three more, and NULL");
    struct arena *arena = repository->arena;
    const char **next = repository->environment, *authorities = getenv("CURL_CA_BUNDLE");
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        *next++ = fixed[i];
    *next++ = arena_format(arena, "GIT_DIR=%s", repository->folder);
    /* This holds for redirects and for url.*.insteadOf too. */
    *next++ = arena_format(arena, "GIT_ALLOW_PROTOCOL=https:ssh:file%s", unprotected_too ? ":http:git" : "");
    if (authorities && *authorities && !getenv("GIT_SSL_CAINFO"))
        *next = arena_format(arena, "GIT_SSL_CAINFO=%s", authorities);
}

static void add_quoted(struct text *settings, const char *before, const char *text, const char *after)
{
    text_addf(settings, "%s\"", before);
    for (const char *at = text; *at; at++)
        text_addf(settings, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    text_addf(settings, "\"%s\n", after);
}

static bool write_private(const struct git_repository *repository, const char *name, const char *content,
                          struct error *err)
{
    return file_replace(arena_format(repository->arena, "%s/%s", repository->folder, name), content,
                        strlen(content), 0600, err);
}

/* git puts a URL on the command line of git-remote-https, where other users can read it. So the login comes
 * from a credential helper, for this server alone. Without a password, the user's own helpers are asked. */
static bool write_remote(const struct git_repository *repository, const char *url, const char *user,
                         const char *password, struct error *err)
{
    AUTO_TEXT struct text settings = {0};
    text_add(&settings, "[core]\nrepositoryformatversion = 0\nbare = true\n"
                        "[http]\nlowSpeedLimit = 1\nlowSpeedTime = 300\n");
    add_quoted(&settings, "[remote \"airpack\"]\nurl = ", url, "");
    if (user) {
        add_quoted(&settings, "[credential ", url_origin(repository->arena, url), "]");
        add_quoted(&settings, "username = ", user, "");
    }
    if (password)
        add_quoted(&settings, "helper =\nhelper = ", "!cat \"$GIT_DIR/login\" #", "");
    return write_private(repository, "config", settings.data, err) &&
           (!password ||
            write_private(repository, "login",
                          arena_format(repository->arena, "username=%s\npassword=%s\n", user, password),
                          err));
}

static bool set_remote(const struct git_repository *repository, const char *url, struct error *err)
{
    struct arena *arena = repository->arena;
    struct url_parts parts = url_split(arena, url);
    if (!*parts.login || !(url_has_scheme(url, "https") || url_has_scheme(url, "http")))
        return write_remote(repository, url, NULL, NULL, err);
    char *rest = arena_copy_bytes(arena, parts.login, strlen(parts.login) - strlen("@"));
    const char *user = url_unescaped(arena, strsep(&rest, ":"));
    const char *password = url_unescaped(arena, rest ? rest : "");
    if (strpbrk(user, "\r\n") || strpbrk(password, "\r\n"))
        return fail(err, "the login for %s holds a line break", repository->shown);
    parts.login = "";
    url = url_join(arena, &parts);
    /* As git does, take a lone word for a token first, and then for a user's name. */
    AUTO_ERROR struct error refused = {0};
    return write_remote(repository, url, user, password, err) &&
           (rest || run_quietly(repository, WORDS("ls-remote", "airpack", "HEAD"), &refused) ||
            write_remote(repository, url, user, NULL, err));
}

bool git_open(struct git_repository *repository, const struct fetcher *fetcher, const char *url, bool vouched,
              struct error *err)
{
    struct arena *arena = fetcher->arena;
    const char *asked = strstr(url, "://") ? route_url(fetcher, arena, url) : url;
    *repository = (struct git_repository){.arena = arena,
                                          .url = url,
                                          .shown = strstr(asked, "://") ? url_public(arena, asked) : asked,
                                          .folder = store_scratch_path(fetcher->store, "git")};
    if (git_url_problem(asked))
        return fail(err, "its URL is refused: %s", git_url_problem(asked));
    bool is_plain = url_has_scheme(asked, "http") || url_has_scheme(asked, "git");
    if (is_plain && !vouched && url_is_unprotected(arena_format(arena, "http%s", strstr(asked, "://"))))
        return fail(err,
                    "%s is refused: anyone on the way could alter a tag or branch over plain http or git://. "
                    "Give the full commit id as `ref`, use https or ssh, or set `allow_http: true`.",
                    repository->shown);
    set_environment(repository, vouched || is_plain);
    return run_quietly(repository, WORDS("init", "--quiet", "--bare", "--template="), err) &&
           set_remote(repository, asked, err);
}

static const char *id_of(struct arena *arena, const strings *lines, const char *name)
{
    FOR_EACH (line, lines)
        if (strlen(*line) > ID_LENGTH && text_equal(*line + ID_LENGTH + 1, name))
            return arena_copy_bytes(arena, *line, ID_LENGTH);
    return NULL;
}

/* Sets *name to the full name of a tag or branch, or to NULL where there is none. */
static bool find_ref(const struct git_repository *repository, const char *ref, const char **name,
                     struct error *err)
{
    struct arena *arena = repository->arena;
    bool is_full = text_starts_with(ref, "refs/") || text_equal(ref, "HEAD");
    const char *tag = is_full ? ref : arena_format(arena, "refs/tags/%s", ref);
    const char *branch = is_full ? ref : arena_format(arena, "refs/heads/%s", ref);
    const char *peeled = arena_format(arena, "%s^{}", tag);
    AUTO_PROCESS struct process process = {0};
    if (!git_run(repository, WORDS("ls-remote", "airpack", tag, peeled, branch), &process, err))
        return false;
    strings lines = strings_split(arena, text_string(&process.output), "\n");
    const char *of_tag = id_of(arena, &lines, id_of(arena, &lines, peeled) ? peeled : tag);
    const char *of_branch = id_of(arena, &lines, branch);
    if (!is_full && of_tag && of_branch && !text_equal(of_tag, of_branch))
        return fail(err, "%s has both a tag and a branch \"%s\". Write %s or %s.", repository->shown, ref,
                    tag, branch);
    *name = of_tag ? tag : of_branch ? branch : NULL;
    return true;
}

static bool fetch(const struct git_repository *repository, const char *source, const char *destination,
                  bool shallow, struct error *err)
{
    const char *refspec = arena_format(repository->arena, "+%s:%s", source, destination);
    return run_quietly(repository,
                       WORDS("fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                             shallow ? "--depth=1" : "--update-shallow", "airpack", refspec),
                       err);
}

bool git_fetch(const struct git_repository *repository, const char *ref, const char **commit,
               struct error *err)
{
    struct arena *arena = repository->arena;
    const char *name = git_is_commit_id(ref) ? ref : NULL, *wanted = "refs/wanted";
    if (!name && !find_ref(repository, ref, &name, err))
        return false;
    if (!name && id_length(ref) < SHORTEST_ID)
        return fail(err, "%s has no tag or branch \"%s\"", repository->shown, ref);
    /* Plain web servers give no shallow fetch, and older ones no commit by its id. */
    if (!name || !fetch(repository, name, wanted, true, err)) {
        bool by_id = !name || git_is_commit_id(ref);
        if (!fetch(repository, by_id ? "refs/*" : name, by_id ? "refs/all/*" : wanted, false, err))
            return false;
        wanted = by_id ? ref : wanted;
    }
    AUTO_PROCESS struct process process = {0};
    if (!git_run(repository, WORDS("rev-parse", "--verify", arena_format(arena, "%s^{commit}", wanted)),
                 &process, err) ||
        process.output.size <= ID_LENGTH)
        return fail(err, "%s has no commit \"%s\"", repository->shown, ref);
    *commit = arena_copy_bytes(arena, process.output.data, ID_LENGTH);
    return true;
}
