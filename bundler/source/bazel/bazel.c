/* `bazel`: the downloads of another artifact's workspace, laid out as Bazel's repository cache. */
#include <fnmatch.h>
#include <string.h>

#include "bundler/build/build.h"
#include "bundler/fetch/url.h"
#include "bundler/source/bazel/workspace.h"
#include "core/path.h"

static const struct field extra_fields[] = {
    {"url", &shape_urls, "its URL, or a list of mirrors", true},
    {"sha256", &shape_sha256, "Bazel's cache finds a file by it", true},
    {0},
};

static const struct shape extra_shape = {
    .kind = SHAPE_TABLE, .item = &(const struct shape){.kind = SHAPE_FIELDS, .fields = extra_fields}};

static const struct field bazel_fields[] = {
    {"workspace", &shape_name, "the artifact that has the WORKSPACE", false},
    {"only", &shape_texts, "take only these repositories", false},
    {"exclude", &shape_texts, "leave these repositories out; * matches any text", false},
    {"extra", &extra_shape, "downloads that the workspace does not show, or further URLs for one", false},
    {"mirrors", &shape_urls, "URL prefixes under which any download's host and path may be found", false},
    {0},
};

static bool check_bazel(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                        struct error *err)
{
    (void)arena;
    const struct value *spec = value_get(entry, "bazel");
    const char *workspace = value_text(spec, "workspace");
    if (workspace ? !value_get(manifest->artifacts, workspace)
                  : value_get(spec, "only") || !value_get(spec, "extra"))
        return manifest_refuse(manifest, spec, err,
                               "artifact %s: `workspace` must name the artifact that has the WORKSPACE file",
                               entry->key);
    FOR_EACH_VALUE (extra, value_get(spec, "extra"))
        if (!index_name_is_valid(extra->key + (*extra->key == '_')))
            return manifest_refuse(manifest, extra, err, "artifact %s: \"%s\" is no repository name",
                                   entry->key, extra->key);
    return true;
}

static source_list workspace_of(const struct build *build, const struct source *source)
{
    source_list list = {0};
    const char *name = value_text(source->spec, "workspace");
    if (name)
        vector_push(build->arena, &list, build_find_source(build, name));
    return list;
}

static bool read_workspace(struct build *build, const struct source *source, bazel_downloads *declared,
                           struct error *err)
{
    source_list list = workspace_of(build, source);
    return build_arrange(build, &list, err) &&
           (!list.count || bazel_scan_workspace(build->arena, &list.items[0]->tree, declared, err) ||
            fail_while(err, "cannot read the workspace in artifact %s", list.items[0]->name));
}

/* The lock hides a URL's query, and only the workspace can give it back. */
static bool recall_queries(struct build *build, const struct source *source, struct error *err)
{
    bool is_needed = false;
    FOR_EACH_VALUE (file, value_get(source->locked, "files"))
        FOR_EACH_VALUE (url, value_get(file, "urls"))
            is_needed |= url_hides_query(url->text);
    bazel_downloads declared = {0};
    if (is_needed && !read_workspace(build, source, &declared, err))
        return false;
    FOR_EACH (download, &declared)
        FOR_EACH (url, &download->urls)
            if (strchr(*url, '?'))
                fetch_remember_url(&build->fetcher, *url);
    return true;
}

static bool add_workspace_to_request(struct build *build, struct source *source, struct error *err)
{
    source_list list = workspace_of(build, source);
    if (!list.count)
        return true;
    if (!build_resolve(build, &list, err))
        return false;
    struct hasher hasher;
    hasher_start(&hasher);
    FOR_EACH (pin, &list.items[0]->pins) {
        if (!pin->pinned && !build_fetch(build, &list, err))
            return false;
        hasher_add(&hasher, &pin->sha256, sizeof(pin->sha256));
    }
    struct digest digest = hasher_finish(&hasher);
    value_set_text(build->arena, source->request, "workspace_digest", digest_hex(&digest).text);
    return recall_queries(build, source, err);
}

struct choice {
    struct arena *arena;
    struct source *source;
    bazel_downloads declared;
    struct value *by_repository; /* maps from each declared digest to its place */
    struct value *by_digest;     /* numbers of the source's pins */
    struct value *only;          /* as a set; or NULL */
    struct text problems;
};

static bool is_wanted(const struct choice *choice, const char *repository)
{
    FOR_EACH_VALUE (pattern, value_get(choice->source->spec, "exclude"))
        if (fnmatch(pattern->text, repository, 0) == 0)
            return false;
    return !choice->only || value_get(choice->only, repository);
}

static struct pin *pin_of(const struct choice *choice, const struct bazel_download *download)
{
    struct phrase hex = digest_hex(&download->sha256);
    return value_get(choice->by_digest, hex.text)
               ? &choice->source->pins.items[value_number(choice->by_digest, hex.text)]
               : NULL;
}

/* The cache has one file for each digest, whoever declares it. */
static void add_pin(struct choice *choice, const struct bazel_download *download)
{
    struct arena *arena = choice->arena;
    struct pin *pin = pin_of(choice, download);
    if (!pin) {
        struct phrase hex = digest_hex(&download->sha256);
        const char *file = download->urls.count ? url_file_name(arena, download->urls.items[0]) : "";
        const char *name = arena_format(arena, "%s/%s", download->repository, file);
        value_set_number(arena, choice->by_digest, hex.text, choice->source->pins.count);
        pin = source_add_pin(choice->source, path_problem(name) ? hex.text : name);
        pin->pinned = true;
        pin->sha256 = download->sha256;
    }
    FOR_EACH (url, &download->urls)
        strings_add_once(arena, &pin->urls, *url);
}

static const char *host_and_path(const char *url)
{
    static const char *const mirror_hosts[] = {"mirror.bazel.build/", "bazel-mirror.storage.googleapis.com/",
                                               "mirror.tensorflow.org/",
                                               "storage.googleapis.com/mirror.tensorflow.org/"};
    const char *rest = strstr(url, "://") + strlen("://");
    for (size_t i = 0; i < COUNT_OF(mirror_hosts); i++)
        if (text_starts_with(rest, mirror_hosts[i]))
            return rest + strlen(mirror_hosts[i]);
    return rest;
}

static void add_mirrors(struct arena *arena, const struct value *prefixes, struct pin *pin)
{
    size_t own_count = pin->urls.count;
    FOR_EACH_VALUE (prefix, prefixes) {
        for (size_t i = 0; i < own_count; i++) {
            /* Public, so that one server's credentials do not go to another. */
            const char *rest = host_and_path(url_public(arena, pin->urls.items[i]));
            if (*rest != '/' && !strchr(rest, '?') && !text_starts_with(pin->urls.items[i], prefix->text))
                strings_add_once(arena, &pin->urls, url_below(arena, prefix->text, rest));
        }
    }
}

static void add_extra(struct choice *choice, const struct value *extra)
{
    struct bazel_download download = {.repository = extra->key,
                                      .urls = value_strings(choice->arena, value_get(extra, "url"))};
    if (digest_from_hex(value_text(extra, "sha256"), &download.sha256))
        add_pin(choice, &download);
    const struct value *declared = value_get(choice->by_repository, extra->key);
    struct phrase hex = digest_hex(&download.sha256);
    if (value_first(declared) && !value_get(declared, hex.text))
        text_addf(&choice->problems, "\n  %s: `extra` pins %s, but %s wants %s", extra->key, hex.text,
                  declared->last->text, declared->last->key);
}

static void read_only(struct choice *choice, const struct value *only)
{
    strings names = {0};
    FOR_EACH_VALUE (repository, choice->by_repository)
        vector_push(choice->arena, &names, repository->key);
    vector_push(choice->arena, &names, NULL);
    choice->only = only ? value_new_map(choice->arena) : NULL;
    FOR_EACH_VALUE (name, only) {
        value_set_boolean(choice->arena, choice->only, name->text, true);
        if (value_get(choice->by_repository, name->text))
            continue;
        text_addf(&choice->problems, "\n  %s: `only` names it, but the workspace does not declare it",
                  name->text);
        if (choice->declared.count)
            text_addf(&choice->problems, " (the nearest is %s)", text_nearest(name->text, names.items));
    }
}

static void add_declared(struct choice *choice, const struct bazel_download *download)
{
    if (!download->obstacle)
        add_pin(choice, download);
    else if (!value_get(value_get(choice->source->spec, "extra"), download->repository))
        text_addf(&choice->problems, "\n  %s (%s): %s", download->repository, download->place,
                  download->obstacle);
    else if (choice->only) /* which promises that the tree's own rule is served */
        text_addf(&choice->problems,
                  "\n  %s (%s): %s. If `extra` stands in for that rule, take it out of `only`",
                  download->repository, download->place, download->obstacle);
}

static void choose(struct choice *choice)
{
    struct arena *arena = choice->arena;
    const struct value *spec = choice->source->spec;
    FOR_EACH (download, &choice->declared) {
        struct value *digests = value_ensure_map(arena, choice->by_repository, download->repository);
        if (!download->obstacle)
            value_set_text(arena, digests, digest_hex(&download->sha256).text, download->place);
    }
    read_only(choice, value_get(spec, "only"));
    FOR_EACH_VALUE (extra, value_get(spec, "extra"))
        add_extra(choice, extra);
    FOR_EACH (download, &choice->declared)
        if (is_wanted(choice, download->repository))
            add_declared(choice, download);
    FOR_EACH (pin, &choice->source->pins)
        add_mirrors(arena, value_get(spec, "mirrors"), pin);
    FOR_EACH (download, &choice->declared) {
        const struct pin *pin = download->obstacle ? NULL : pin_of(choice, download);
        if (pin && !pin->urls.count)
            text_addf(&choice->problems, "\n  %s (%s): its URLs cannot be read without running Bazel",
                      download->repository, download->place);
    }
}

static bool resolve_bazel(struct build *build, struct source *source, struct error *err)
{
    struct choice choice = {.arena = build->arena,
                            .source = source,
                            .by_repository = value_new_map(build->arena),
                            .by_digest = value_new_map(build->arena)};
    if (!read_workspace(build, source, &choice.declared, err))
        return false;
    choose(&choice);
    AUTO_TEXT struct text problems = choice.problems;
    return !problems.size ||
           fail(err,
                "these downloads could not be served offline:%s\n"
                "Put one that the build does not need under `exclude`. For the others, pin an archive under "
                "`extra`, and where the rule has no sha256 or is a git rule, have a step declare it as an "
                "http_archive with that sha256.",
                problems.data);
}

static bool arrange_bazel(const struct build *build, struct source *source, struct error *err)
{
    FOR_EACH (pin, &source->pins) {
        const char *path =
            arena_format(build->arena, "content_addressable/sha256/%s/file", digest_hex(&pin->sha256).text);
        if (!source_place_pin(source, pin, path, false, err))
            return false;
    }
    return true;
}

const struct source_kind source_kind_bazel = {
    .name = "bazel",
    .help = "the downloads of a Bazel workspace, as a repository cache",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = bazel_fields},
    .check = check_bazel,
    .extend_request = add_workspace_to_request,
    .resolve = resolve_bazel,
    .arrange = arrange_bazel,
};
