#include "bundler/source/bazel/workspace.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/bazel/starlark.h"
#include "core/path.h"

struct script {
    const char *path;
    char *source;
    struct starlark_file scanned;
};

struct workspace {
    struct arena *arena;
    VECTOR(struct script) scripts; /* sorted, as the tree is */
    const struct script *current;
    bazel_downloads *downloads;
};

static int by_path(const void *path, const void *script)
{
    return strcmp(path, ((const struct script *)script)->path);
}

/* "//pkg:file.bzl", "@any//pkg:file.bzl" or ":file.bzl". Another repository's file is simply not found. */
static const struct value *load_globals(void *context, const char *label)
{
    const struct workspace *workspace = context;
    const char *root = strstr(label, "//");
    AUTO_FREE char *folder = path_folder(workspace->current->path);
    AUTO_FREE char *path = root ? text_format("./%s", root + 2) : text_format("%s/%s", folder, label);
    if (strchr(path, ':'))
        *strchr(path, ':') = '/';
    path_tidy(path);
    const struct script *script =
        bsearch(path, workspace->scripts.items, workspace->scripts.count, sizeof(*script), by_path);
    return script ? script->scanned.globals : NULL;
}

static struct bazel_download *add_download(struct workspace *workspace, const struct starlark_call *call,
                                           const char *obstacle)
{
    vector_push(workspace->arena, workspace->downloads,
                (struct bazel_download){
                    .repository = value_text(call->arguments, "name"),
                    .place = arena_format(workspace->arena, "%s:%u", workspace->current->path, call->line),
                    .obstacle = obstacle});
    return &workspace->downloads->items[workspace->downloads->count - 1];
}

static void add_urls(struct arena *arena, struct bazel_download *download, const struct value *urls)
{
    if (urls && urls->kind == VALUE_TEXT && !url_problem(urls->text))
        strings_add_once(arena, &download->urls, urls->text);
    FOR_EACH_VALUE (url, urls)
        add_urls(arena, download, url);
}

/* Hex, or "sha256-" and base64 as in `integrity`. */
static bool read_digest(const char *text, struct digest *digest)
{
    enum {
        BASE64_LENGTH = 44
    };
    static const char scheme[] = "sha256-";
    unsigned char bytes[DIGEST_SIZE + 1];
    if (!text_starts_with(text, scheme))
        return digest_from_hex(text, digest);
    text += strlen(scheme);
    if (strlen(text) != BASE64_LENGTH ||
        EVP_DecodeBlock(bytes, (const unsigned char *)text, BASE64_LENGTH) < 0)
        return false;
    memcpy(digest->bytes, bytes, DIGEST_SIZE);
    return true;
}

/* `digest` is NULL where the rule gives none. */
static void add_file(struct workspace *workspace, const struct starlark_call *call, const char *digest,
                     const struct value *urls)
{
    struct bazel_download *download = add_download(workspace, call, NULL);
    add_urls(workspace->arena, download, urls);
    if (!digest || !*digest)
        download->obstacle = "it has no sha256, so Bazel always downloads it";
    else if (!read_digest(digest, &download->sha256))
        download->obstacle = "its sha256 cannot be read without running Bazel";
}

/* The pairs url and sha256, urls and sha256, jar_urls and jar_sha256, and so on. */
static void add_named_file(struct workspace *workspace, const struct starlark_call *call,
                           const struct value *urls)
{
    const char *key = urls->key;
    size_t stem = strlen(key) - (text_ends_with(key, "s") ? strlen("urls") : strlen("url"));
    const char *digest =
        value_text(call->arguments, arena_format(workspace->arena, "%.*ssha256", (int)stem, key));
    if (!stem && (!digest || !*digest))
        digest = value_text(call->arguments, "integrity");
    /* Rules that download nothing have attributes such as base_url too. */
    bool is_download =
        digest || text_equal(key, "urls") || text_equal(key, "jar_urls") ||
        (text_equal(key, "url") && (strstr(call->function, "http") || strstr(call->function, "maybe")));
    if (is_download && (urls->kind != VALUE_LIST || urls->first))
        add_file(workspace, call, digest, urls);
}

static bool is_for_another_system(const char *key)
{
    return strstr(key, "macos") || strstr(key, "windows") || strstr(key, "darwin");
}

static bool asks_a_server(const struct starlark_call *call)
{
    static const char *const rules[] = {"maven_jar", "maven_install", "container_pull",
                                        "oci_pull",  "pip_import",    "pip_install",
                                        "pip_parse", "npm_install",   "yarn_install"};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_equal(call->function, rules[i]))
            return true;
    return text_equal(call->function, "go_repository") && !value_get(call->arguments, "urls");
}

static void add_downloads(struct workspace *workspace, const struct starlark_call *call)
{
    const struct value *arguments = call->arguments;
    if (value_get(arguments, "remote"))
        add_download(workspace, call, "it is a git rule, which Bazel never takes from its cache");
    else if (asks_a_server(call))
        add_download(workspace, call,
                     arena_format(workspace->arena, "it is a %s rule, which asks a server", call->function));
    FOR_EACH_VALUE (argument, arguments) {
        if (is_for_another_system(argument->key))
            continue;
        if (!text_starts_with(argument->key, "sha256_urls")) {
            if (text_ends_with(argument->key, "url") || text_ends_with(argument->key, "urls"))
                add_named_file(workspace, call, argument);
        } else if (argument->kind != VALUE_MAP) {
            add_file(workspace, call, "unknown", NULL);
        } else {
            FOR_EACH_VALUE (file, argument)
                add_file(workspace, call, *file->key ? file->key : "unknown", file);
        }
    }
}

/* A call whose name is computed is mostly a wrapper that passes its own arguments on. But the cache needs no
 * name: a download that can be read in full goes by that of its file. */
static void add_call(struct workspace *workspace, const struct starlark_call *call)
{
    bazel_downloads *all = workspace->downloads;
    size_t kept = all->count;
    add_downloads(workspace, call);
    if (value_get(call->arguments, "name")->kind == VALUE_TEXT)
        return;
    for (size_t i = kept; i < all->count; i++) {
        all->items[i].repository = workspace->current->path;
        if (!all->items[i].obstacle && all->items[i].urls.count)
            all->items[kept++] = all->items[i];
    }
    all->count = kept;
}

static bool is_top_file(const char *path)
{
    return text_equal(path, "WORKSPACE") || text_equal(path, "WORKSPACE.bazel");
}

/* With it, a WORKSPACE may be empty although the build downloads much. */
static bool note_modules(struct workspace *workspace, const struct tree_file *file, struct error *err)
{
    char *source = NULL;
    if (!tree_read(workspace->arena, file, STARLARK_MAX_SIZE, &source, err))
        return false;
    if (strstr(source, "bazel_dep"))
        vector_push(
            workspace->arena, workspace->downloads,
            (struct bazel_download){
                .repository = file->entry.path,
                .place = "Bzlmod",
                .obstacle =
                    "Bazel 7 and later ask a registry for its modules, unless given --noenable_bzlmod"});
    return true;
}

static bool read_scripts(struct workspace *workspace, const struct tree *tree, struct error *err)
{
    bool has_top_file = false;
    FOR_EACH (file, &tree->files) {
        struct script script = {.path = file->entry.path};
        if (file->entry.type == ENTRY_FILE && text_equal(script.path, "MODULE.bazel") &&
            !note_modules(workspace, file, err))
            return false;
        if (file->entry.type != ENTRY_FILE ||
            !(is_top_file(script.path) || text_ends_with(script.path, ".bzl")))
            continue;
        if (!tree_read(workspace->arena, file, STARLARK_MAX_SIZE, &script.source, err))
            return false;
        vector_push(workspace->arena, &workspace->scripts, script);
        has_top_file |= is_top_file(script.path);
    }
    return has_top_file ||
           fail(err, "it has no WORKSPACE file at its top. It may need \"unpack: true\" and \"strip: 1\".");
}

bool bazel_scan_workspace(struct arena *arena, const struct tree *tree, bazel_downloads *downloads,
                          struct error *err)
{
    /* Each round lets a constant travel through one more load(). */
    enum {
        ROUNDS = 3
    };
    struct workspace workspace = {.arena = arena, .downloads = downloads};
    if (!read_scripts(&workspace, tree, err))
        return false;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        FOR_EACH (script, &workspace.scripts) {
            workspace.current = script;
            if (!starlark_scan(arena, script->source, load_globals, &workspace, &script->scanned, err))
                return fail_while(err, "%s", script->path);
            for (size_t i = 0; round == ROUNDS && i < script->scanned.calls.count; i++)
                add_call(&workspace, &script->scanned.calls.items[i]);
        }
    }
    return true;
}
