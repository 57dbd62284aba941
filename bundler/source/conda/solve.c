/* From the manifest's packages to pins, in the order in which the client would link them. */
#include <stdio.h>
#include <string.h>

#include "bundler/fetch/route.h"
#include "bundler/fetch/url.h"
#include "bundler/source/conda/client.h"
#include "bundler/source/purl.h"
#include "core/os/folder.h"
#include "core/path.h"

static const char *without_final_slash(struct arena *arena, const char *channel)
{
    return arena_copy_bytes(arena, channel, strlen(channel) - text_ends_with(channel, "/"));
}

static const char *address_of(const struct build *build, const char *channel)
{
    if (!strstr(channel, "://"))
        return channel;
    const char *folder = arena_format(build->arena, "%s/", without_final_slash(build->arena, channel));
    return without_final_slash(build->arena, route_url(&build->fetcher, build->arena, folder));
}

/* For comparing: clients spell a URL their own way. */
static const char *place_of(struct arena *arena, const char *url)
{
    return arena_format(arena, "%s%s", url_origin(arena, url),
                        url_unescaped(arena, url_split(arena, url).path));
}

/* Those under `channels`, and those of packages such as bioconda::samtools or bioconda/noarch::x. */
static strings named_channels(struct arena *arena, const struct value *spec)
{
    strings names = {0};
    FOR_EACH_VALUE (channel, value_get(spec, "channels"))
        vector_push(arena, &names, without_final_slash(arena, channel->text));
    FOR_EACH_VALUE (package, value_get(spec, "packages")) {
        const char *end = strstr(package->text, "::");
        if (!end)
            continue;
        char *name = arena_copy_bytes(arena, package->text, (size_t)(end - package->text));
        char *last = strrchr(name, '/');
        if (last && (text_equal(last, "/noarch") || text_starts_with(last, "/linux-")))
            *last = 0;
        vector_push(arena, &names, name);
    }
    return names;
}

/* The manifest's spelling of the channel at that URL, which the client calls `label`; or NULL. */
static const char *channel_at(const struct build *build, const strings *named, const char *url,
                              const char *label)
{
    struct arena *arena = build->arena;
    const char *name = NULL;
    FOR_EACH (channel, named) {
        if (strstr(*channel, "://")) {
            if (text_equal(place_of(arena, address_of(build, *channel)), place_of(arena, url)))
                return *channel;
        } else if (text_equal(label, *channel) ||
                   text_ends_with(url_split(arena, url).path, arena_format(arena, "/%s", *channel))) {
            name = *channel;
        }
    }
    return name;
}

/* A name may stand for several channels, as "defaults" does for pkgs/main and others. Gives the places of
 * their platform folders. The client lists the user's own channels after ours, so a mark ends ours. */
static bool expand_channels(const struct conda_client *client, const strings *named, strings *places,
                            struct error *err)
{
    static const char mark[] = "file:///airpack-end-of-channels";
    struct arena *arena = client->build->arena;
    strings names = {0};
    struct value *info = NULL;
    FOR_EACH (channel, named)
        if (!strstr(*channel, "://"))
            vector_push(arena, &names, *channel);
    vector_push(arena, &names, mark);
    if (!conda_client_info(client, strings_join(arena, &names, ","), &info, err))
        return false;
    FOR_EACH_VALUE (folder, value_get(info, "channels")) {
        if (!folder->text || text_starts_with(folder->text, mark))
            break;
        vector_push(arena, places, place_of(arena, folder->text));
    }
    return true;
}

/* `expanded` starts empty, and keeps the client's answer for the next package. */
static bool find_channel(const struct conda_client *client, const struct value *record, strings *expanded,
                         const char **channel, struct error *err)
{
    struct arena *arena = client->build->arena;
    const char *name = value_text_or(record, "name", "a package");
    AUTO_FREE char *folder = path_folder(value_text_or(record, "url", ""));
    AUTO_FREE char *base = path_folder(folder);
    if (!strstr(base, "://"))
        return fail(err, "the conda client gave no URL for %s", name);
    strings named = named_channels(arena, client->source->spec);
    *channel = channel_at(client->build, &named, base, value_text_or(record, "channel", ""));
    if (*channel)
        return true;
    if (!expanded->count && !expand_channels(client, &named, expanded, err))
        return false;
    const char *path = url_split(arena, url_public(arena, base)).path;
    *channel = path + (*path == '/');
    return strings_contain(expanded, place_of(arena, folder)) ||
           fail(
               err,
               "the conda client chose %s from %s, a channel that the manifest does not name. micromamba and "
               "mamba add every channel of their setting mirrored_channels. Build with "
               "MAMBA_MIRRORED_CHANNELS='{}' in the environment, or add that channel to `channels`.",
               name, url_public(arena, base));
}

static bool add_pin(const struct build *build, struct source *source, const struct value *record,
                    const char *channel, struct error *err)
{
    struct arena *arena = build->arena;
    const char *url = value_text_or(record, "url", "");
    const char *name = value_text_or(record, "name", "a package");
    AUTO_FREE char *folder = path_folder(url);
    AUTO_FREE char *base = path_folder(folder);
    struct pin *pin =
        source_add_pin(source, arena_format(arena, "%s/%s", path_name(folder), url_file_name(arena, url)));
    pin->pinned = digest_from_hex(value_text(record, "sha256"), &pin->sha256);
    pin->md5 = pin->pinned ? NULL : value_text(record, "md5");
    pin->size = value_number(record, "size");
    if (url_is_unprotected(url) && !pin->allow_http)
        return fail(
            err,
            "the channel %s is read over plain http, where others can alter its digests. Use https, or "
            "add \"allow_http: true\" to the artifact.",
            url_public(arena, base));
    if (strstr(channel, "://"))
        vector_push(arena, &pin->urls,
                    arena_format(arena, "%s/%s/%s", channel, path_name(folder), path_name(url)));
    pin->facts = value_new_map(arena);
    value_set_text(arena, pin->facts, "channel", pin->urls.count ? url_public(arena, channel) : channel);
    purl_set(arena, pin, "conda", name, value_text_or(record, "version", ""),
             (const char *[]){"build", value_text(record, "build"), "subdir", path_name(folder), NULL});
    if (*value_text_or(record, "license", ""))
        value_set_text(arena, pin->facts, "license", value_text(record, "license"));
    return true;
}

/* conda gives a package's URL and digests only among what it would fetch. */
static const struct value *full_record(const struct value *actions, const struct value *linked)
{
    FOR_EACH_VALUE (fetched, value_get(actions, "FETCH"))
        if (text_equal(value_text(fetched, "name"), value_text(linked, "name")))
            return fetched;
    return linked;
}

bool conda_solve(struct build *build, struct source *source, struct error *err)
{
    struct arena *arena = build->arena;
    if (build->fetcher.offline)
        return fail(err, "--offline: %s does not have these conda packages. Run `airpack lock` online first.",
                    build->lock_path);
    /* With an empty cache the channels' lists are fresh, and every package is one to fetch. */
    struct conda_client client = {build, source, .packages = store_scratch_path(&build->store, "packages")};
    strings channels = {0}, arguments = strings_split(arena, "--dry-run", " ");
    FOR_EACH_VALUE (channel, value_get(source->spec, "channels"))
        vector_push(arena, &channels, address_of(build, channel->text));
    if (!conda_client_pass_request(&client, &channels, &arguments, err))
        return false;
    fprintf(stderr, "Solving %s\n", source->name);
    struct value *answer = NULL;
    if (!folder_make(client.packages, err) || !conda_client_create(&client, &arguments, &answer, err))
        return false;
    const struct value *actions = value_get(answer, "actions");
    strings expanded = {0};
    FOR_EACH_VALUE (linked, value_get(actions, "LINK")) {
        const struct value *record = full_record(actions, linked);
        const char *channel = NULL;
        if (!find_channel(&client, record, &expanded, &channel, err) ||
            !add_pin(build, source, record, channel, err))
            return false;
    }
    return source->pins.count || fail(err, "the conda client chose no package");
}
