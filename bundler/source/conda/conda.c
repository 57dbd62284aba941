/* `conda`: an environment, solved by the user's client. docs/conda.md describes it. */
#include <ctype.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/conda/client.h"
#include "bundler/source/conda/environment.h"

static bool starts_like_a_name(const char *text)
{
    return isalnum((unsigned char)*text) || *text == '_';
}

/* Only in a whole URL can it be told from the rest, and kept out of lock and bundle. */
static bool has_secret(const char *channel)
{
    return text_starts_with(channel, "t/") || strchr(channel, '@') || strstr(channel, "/t/");
}

static const char *channel_problem(const char *channel)
{
    if (strpbrk(channel, " \t\r\n,"))
        return "a channel is one word. List several as [a, b], and write a space in a URL as %20";
    if (strstr(channel, "://"))
        return url_problem(channel);
    if (has_secret(channel))
        return "a channel with a login or token is given by its whole URL, from https:// on";
    return starts_like_a_name(channel)
               ? NULL
               : "a channel is a name such as conda-forge, or a URL. For a folder, write file:///PATH";
}

static const char *package_problem(const char *package)
{
    if (strstr(package, "://") || has_secret(package) || text_ends_with(package, ".conda") ||
        text_ends_with(package, ".tar.bz2"))
        return "a package is named as in python=3.6. Its channel's URL goes under `channels`";
    return starts_like_a_name(package) ? NULL : "a package is named as in python=3.6 or \"numpy<1.20\"";
}

static bool check_conda(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                        struct error *err)
{
    (void)arena;
    const struct value *spec = value_get(entry, "conda");
    if (!value_first(value_get(spec, "channels")) || !value_first(value_get(spec, "packages")))
        return manifest_refuse(manifest, spec, err, "artifact %s: name at least one channel and one package",
                               entry->key);
    return value_get(entry, "into") ||
           manifest_refuse(
               manifest, entry, err,
               "artifact %s: a conda environment is made for its final folder. Give that with `into`; "
               "\"into: .\" is the prefix itself.",
               entry->key);
}

static const struct shape channel = {.kind = SHAPE_TEXT, .problem = channel_problem};
static const struct shape package = {.kind = SHAPE_TEXT, .problem = package_problem};

static const struct field fields[] = {
    {"channels", &(const struct shape){.kind = SHAPE_LIST, .item = &channel},
     "names or URLs, the preferred first", true},
    {"packages", &(const struct shape){.kind = SHAPE_LIST, .item = &package}, "such as python=3.6", true},
    {"cuda", &shape_name, "the newest CUDA version that the target's driver serves; without it, no GPU",
     false},
    {0},
};

const struct source_kind source_kind_conda = {
    .name = "conda",
    .help = "a conda environment",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = fields},
    .check = check_conda,
    .resolve = conda_solve,
    .fetch = conda_download,
    .arrange = conda_arrange,
};
