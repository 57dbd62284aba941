/* `git`: the tree of a tag, branch or commit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/build/build.h"
#include "bundler/source/git/snapshot.h"
#include "bundler/source/purl.h"

static const char *ref_problem(const char *ref)
{
    for (const char *at = ref; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("~^:?*[\\", *at))
            return "it is no name of a tag or branch, and no commit id";
    return NULL;
}

static const struct field git_fields[] = {
    {"url", &(const struct shape){.kind = SHAPE_TEXT, .problem = git_url_problem}, "the repository", true},
    {"ref", &(const struct shape){.kind = SHAPE_TEXT, .problem = ref_problem},
     "a tag, branch or commit; unless given, the default branch", false},
    {"submodules", &shape_boolean, "false leaves their folders empty", false},
    {"lfs_pointers", &shape_boolean, "true packs Git LFS pointers as they are", false},
    {0},
};

static bool find_url(struct build *build, const struct source *source, const char **url, struct error *err)
{
    *url = value_text(source->spec, "url");
    if (!git_url_is_path(*url))
        return true;
    const char *path = manifest_local_path(build->arena, &build->manifest, *url);
    AUTO_FREE char *real = file_real_path(path);
    if (!real)
        return fail_errno(err, "cannot read the repository %s", path);
    *url = arena_copy(build->arena, real);
    return true;
}

/* Puts the tree of `ref` into the store, and sets the pin's path, size and digest. */
static bool take_snapshot(struct build *build, const struct source *source, const char *ref,
                          const char **commit, struct pin *pin, struct error *err)
{
    const struct git_snapshot_request request = {
        .fetcher = &build->fetcher,
        .submodules = !text_equal(value_text(source->spec, "submodules"), "false"),
        .lfs_pointers = value_is_true(source->spec, "lfs_pointers")};
    const char *url = NULL, *path = store_scratch_path(&build->store, "snapshot");
    struct git_repository repository;
    if (build->fetcher.offline)
        return fail(err, "--offline: the lock or the store does not have %s. Build once without --offline.",
                    ref);
    if (!find_url(build, source, &url, err) ||
        !git_open(&repository, &build->fetcher, url, pin->allow_http || git_is_commit_id(ref), err) ||
        !git_fetch(&repository, ref, commit, err) ||
        !git_snapshot_write(&request, &repository, *commit, path, err) ||
        !digest_of_file(path, &pin->sha256, &pin->size, err))
        return false;
    pin->pinned = true;
    pin->path = store_path(&build->store, STORE_FILES, &pin->sha256);
    return file_rename(path, pin->path, err);
}

/* A branch must not move because another key of the request changed. */
static const char *locked_commit(const struct source *source)
{
    const struct value *before = value_get(value_get(source->locked, "request"), "git");
    const struct value *now = value_get(source->request, "git");
    const char *commit = value_text_or(value_get(source->locked, "resolved"), "commit", "");
    bool is_same = text_equal(value_text(before, "url"), value_text(now, "url")) &&
                   text_equal(value_text(before, "ref"), value_text(now, "ref"));
    return is_same && git_is_commit_id(commit) ? commit : NULL;
}

static bool resolve_git(struct build *build, struct source *source, struct error *err)
{
    struct arena *arena = build->arena;
    const char *ref = value_text_or(source->spec, "ref", "HEAD"), *commit = locked_commit(source);
    struct pin *pin = source_add_pin(source, ".");
    if (!take_snapshot(build, source, commit ? commit : ref, &commit, pin, err))
        return false;
    fprintf(stderr, "%s: %s is pinned to commit %s\n", source->name, ref, commit);
    value_set_text(arena, source->resolved, "commit", commit);
    pin->facts = value_new_map(arena);
    const char *url = value_text(value_get(source->request, "git"), "url");
    value_set_text(arena, pin->facts, "repository", url);
    value_set_text(arena, pin->facts, "commit", commit);
    const char *origin = strstr(url, "://") ? arena_format(arena, "git+%s@%s", url, commit) : NULL;
    purl_set(arena, pin, "generic", source->name, commit, (const char *[]){"vcs_url", origin, NULL});
    return true;
}

static bool fetch_git(struct build *build, struct source *source, struct error *err)
{
    const char *commit = value_text_or(source->resolved, "commit", "");
    struct pin *pin = source->pins.items;
    if (source->pins.count != 1 || !git_is_commit_id(commit))
        return fail(err, "the lock is damaged. Run `airpack lock --update`.");
    if (pin->path)
        return true;
    struct fetcher store_only = build->fetcher;
    store_only.offline = true;
    if (fetch_pins(&store_only, &pin, 1, err))
        return true;
    error_clear(err);
    const struct digest locked = pin->sha256;
    if (!take_snapshot(build, source, commit, &commit, pin, err))
        return fail_while(err, "cannot get the locked commit");
    return digest_equal(&locked, &pin->sha256) ||
           fail(err, "the tree of commit %s has the SHA-256 %s, but the lock says %s", commit,
                digest_hex(&pin->sha256).text, digest_hex(&locked).text);
}

static bool arrange_git(const struct build *build, struct source *source, struct error *err)
{
    (void)build;
    return git_snapshot_read(source->pins.items[0].path, &source->tree, err);
}

const struct source_kind source_kind_git = {
    .name = "git",
    .help = "the tree of a tag, branch or commit",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = git_fields},
    .resolve = resolve_git,
    .fetch = fetch_git,
    .arrange = arrange_git,
};
