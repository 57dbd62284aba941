/* Getting the packages of channels that only the client can find: from the store, from the client's cache, or
 * by having the client download them. */
#include <stdio.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/conda/client.h"
#include "core/os/folder.h"
#include "core/path.h"
#include "core/pool.h"

struct download {
    struct conda_client client;
    struct arena *arena;
    pin_selection missing;
    strings archives;    /* files that may be the missing ones */
    struct value *infos; /* the client's `info` for each channel */
    bool trusted;        /* the client has just checked the archives against the channel's digests */
};

static const char *channel_of(const struct pin *pin)
{
    return value_text_or(pin->facts, "channel", "");
}

static bool holds(const char *path, struct pin *pin)
{
    AUTO_ERROR struct error unreadable = {0};
    struct digest found;
    uint64_t size = 0;
    if (!pin->pinned || !digest_of_file(path, &found, &size, &unreadable) ||
        !digest_equal(&found, &pin->sha256))
        return false;
    pin->size = size;
    return true;
}

static bool take_pin(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    const struct download *download = context;
    const struct store *store = &download->client.build->store;
    struct pin *pin = download->missing.items[item];
    FOR_EACH (archive, &download->archives) {
        if (!text_equal(path_name(*archive), path_name(pin->name)) ||
            !(pin->pinned ? holds(*archive, pin) : download->trusted))
            continue;
        struct digest added;
        if (!store_add_file(store, *archive, &added, err))
            return false;
        pin->sha256 = pin->pinned ? pin->sha256 : added;
        pin->pinned = true;
        break;
    }
    const char *stored = store_path(store, STORE_FILES, &pin->sha256);
    if (holds(stored, pin)) {
        store_mark_used(stored);
        pin->path = stored;
    }
    return true;
}

/* Leaves those missing that are neither in the store nor among the archives. */
static bool take_pins(struct download *download, struct error *err)
{
    const struct pool_work work = {download->missing.count, download->client.build->threads, download,
                                   take_pin, NULL};
    if (!pool_run(&work, err))
        return false;
    size_t left = 0;
    FOR_EACH (pin, &download->missing)
        if (!(*pin)->path)
            download->missing.items[left++] = *pin;
    download->missing.count = left;
    download->archives.count = 0;
    return true;
}

static bool note_archive(void *context, struct walk_item *item, struct error *err)
{
    (void)err;
    struct download *download = context;
    AUTO_FREE char *info = path_join(item->path, "info");
    item->skip = S_ISDIR(item->status.st_mode) && folder_exists(info); /* an unpacked package */
    if (S_ISREG(item->status.st_mode))
        vector_push(download->arena, &download->archives, arena_copy(download->arena, item->path));
    return true;
}

static bool ask_about_channels(struct download *download, struct error *err)
{
    FOR_EACH (pin, &download->missing) {
        struct value *info = NULL;
        if (value_get(download->infos, channel_of(*pin)))
            continue;
        if (!conda_client_info(&download->client, channel_of(*pin), &info, err))
            return false;
        value_set(download->arena, download->infos, channel_of(*pin), info);
    }
    return true;
}

static bool take_from_users_cache(struct download *download, struct error *err)
{
    const struct value *info = value_first(download->infos);
    const struct value *folders =
        value_get(info, conda_client_is_conda(info) ? "pkgs_dirs" : "package cache");
    FOR_EACH_VALUE (folder, folders) {
        AUTO_ERROR struct error unreadable = {0};
        if (folder->text && !folder_walk(folder->text, note_archive, download, &unreadable))
            continue; /* it only saves a download */
    }
    return take_pins(download, err);
}

/* The variable's channel comes before those of the user's settings. */
static const char *url_of(const struct download *download, const struct pin *pin)
{
    AUTO_FREE char *platform = path_folder(pin->name);
    FOR_EACH_VALUE (folder, value_get(value_get(download->infos, channel_of(pin)), "channels"))
        if (folder->text && text_equal(path_name(folder->text), platform))
            return arena_format(download->arena, "%s/%s%s%s", folder->text, path_name(pin->name),
                                pin->md5 ? "#" : "", pin->md5 ? pin->md5 : "");
    return "";
}

/* By URL, which needs neither the channels' lists nor the solver. Not for conda, which would also install
 * them here and run their scripts. */
static bool download_by_url(struct download *download, struct error *err)
{
    AUTO_TEXT struct text list = {0};
    text_add(&list, "@EXPLICIT\n");
    FOR_EACH (pin, &download->missing)
        text_addf(&list, "%s\n", url_of(download, *pin));
    const char *path = arena_format(download->arena, "%s/wanted.txt", download->client.packages);
    strings arguments = strings_split(download->arena, "--download-only --file", " ");
    vector_push(download->arena, &arguments, path);
    return file_replace(path, list.data, list.size, 0600, err) &&
           conda_client_create(&download->client, &arguments, NULL, err);
}

/* "linux-64/a-b-1.0-h1_0.conda" becomes "a-b=1.0=h1_0". */
static const char *exact_spec(struct arena *arena, const struct pin *pin)
{
    const char *file = path_name(pin->name);
    char *spec = arena_copy_bytes(
        arena, file, strlen(file) - strlen(text_ends_with(file, ".conda") ? ".conda" : ".tar.bz2"));
    for (int i = 0; i < 2 && strchr(spec, '-'); i++)
        *strrchr(spec, '-') = '=';
    return spec;
}

/* Also for a channel whose address has a login or token, which `info` does not tell. One channel at a time,
 * since for CHANNEL::NAME mamba 1 asks the public server, whatever its settings say. */
static bool download_by_name(struct download *download, struct error *err)
{
    struct arena *arena = download->arena;
    FOR_EACH_VALUE (info, download->infos) {
        strings arguments =
            strings_split(arena, "--download-only --no-deps --override-channels --channel", " ");
        vector_push(arena, &arguments, info->key);
        size_t before = arguments.count;
        FOR_EACH (pin, &download->missing)
            if (text_equal(channel_of(*pin), info->key))
                vector_push(arena, &arguments, exact_spec(arena, *pin));
        if (arguments.count > before && !conda_client_create(&download->client, &arguments, NULL, err))
            return false;
    }
    return true;
}

static bool take_from_channels(struct download *download, struct error *err)
{
    const char *packages = store_scratch_path(&download->client.build->store, "packages");
    AUTO_ERROR struct error by_url = {0};
    fprintf(stderr, "Downloading %zu conda package%s\n", download->missing.count,
            text_plural(download->missing.count));
    download->client.packages = packages;
    download->trusted = true;
    return folder_make(packages, err) &&
           ((!conda_client_is_conda(value_first(download->infos)) && download_by_url(download, &by_url)) ||
            download_by_name(download, err)) &&
           folder_walk(packages, note_archive, download, err) && take_pins(download, err) &&
           folder_remove_tree(packages, err);
}

static const char *names_of_missing(const struct download *download)
{
    strings names = {0};
    FOR_EACH (pin, &download->missing)
        vector_push(download->arena, &names,
                    arena_format(download->arena, "%s/%s", channel_of(*pin), (*pin)->name));
    return strings_join(download->arena, &names, "\n  ");
}

/* The lock's words go into a list of URLs and onto a command line. */
static bool is_sound(const struct pin *pin)
{
    return *channel_of(pin) && *channel_of(pin) != '-' && !strpbrk(channel_of(pin), " \t\r\n,") &&
           !strpbrk(pin->name, " \t\r\n#") &&
           (text_ends_with(pin->name, ".conda") || text_ends_with(pin->name, ".tar.bz2"));
}

bool conda_download(struct build *build, struct source *source, struct error *err)
{
    struct download download = {
        {.build = build, .source = source}, build->arena, .infos = value_new_map(build->arena)};
    FOR_EACH (pin, &source->pins) {
        if (!is_sound(pin))
            return fail(err, "%s is no conda package of a channel. Solve anew with `airpack lock --update`.",
                        pin->name);
        if (!pin->urls.count)
            vector_push(build->arena, &download.missing, pin);
    }
    if (!take_pins(&download, err))
        return false;
    if (!download.missing.count)
        return true;
    if (build->fetcher.offline)
        return fail(err, "--offline: the store lacks\n  %s", names_of_missing(&download));
    if (!ask_about_channels(&download, err) || !take_from_users_cache(&download, err) ||
        (download.missing.count && !take_from_channels(&download, err)))
        return false;
    return !download.missing.count ||
           fail(err,
                "the channel does not serve these files with their pinned SHA-256:\n  %s\nIf you trust the "
                "change, solve anew with `airpack lock --update`.",
                names_of_missing(&download));
}
