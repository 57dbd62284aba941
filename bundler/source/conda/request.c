/* Telling the client the packages, and the channels, whose URLs may hold a login or token. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bundler/fetch/url.h"
#include "bundler/source/conda/client.h"
#include "core/os/folder.h"
#include "core/path.h"

/* Our folder takes the place of the user's own CONDARC, which is a file or a folder of them. */
static bool link_users_settings(struct arena *arena, const char *folder, struct error *err)
{
    const char *given = getenv("CONDARC");
    AUTO_FREE char *real = given ? file_real_path(given) : NULL;
    strings names = {0};
    if (!real)
        return true;
    bool is_folder = folder_exists(real);
    if (!is_folder)
        vector_push(arena, &names, path_name(given));
    else if (!folder_list(arena, real, &names, err))
        return false;
    FOR_EACH (name, &names) {
        AUTO_FREE char *target = path_join(real, is_folder ? *name : "");
        AUTO_FREE char *link = path_join(folder, *name);
        if (symlink(target, link) != 0)
            return fail_errno(err, "cannot make the link %s", link);
    }
    return true;
}

/* In their files the clients would take $WORD for a variable. */
static struct value *without_dollars(struct arena *arena, const char *url)
{
    AUTO_TEXT struct text escaped = {0};
    for (const char *at = url; *at; at++)
        text_addf(&escaped, "%.*s", *at == '$' ? 3 : 1, *at == '$' ? "%24" : at);
    return value_new_text(arena, text_string(&escaped));
}

static bool has_secret(struct arena *arena, const char *channel)
{
    return strstr(channel, "://") && !text_equal(url_public(arena, channel), channel);
}

static bool write_yaml(const char *path, const struct value *map, struct error *err)
{
    AUTO_TEXT struct text json = {0};
    value_to_json(map, true, &json);
    return file_replace(path, json.data, json.size, 0600, err);
}

/* mamba would read CONDARC in place of all the user's settings, but it takes an environment's file. */
static bool pass_in_file(const struct conda_client *client, const strings *channels, strings *arguments,
                         struct error *err)
{
    struct arena *arena = client->build->arena;
    const char *path = store_scratch_path(&client->build->store, "environment.yml");
    struct value *file = value_new_map(arena), *list = value_ensure_list(arena, file, "channels");
    value_set(arena, file, "dependencies", value_copy(arena, value_get(client->source->spec, "packages")));
    FOR_EACH (channel, channels)
        value_append(list, without_dollars(arena, *channel));
    value_append(list, value_new_text(arena, "nodefaults")); /* as --override-channels */
    vector_push(arena, arguments, "--file");
    vector_push(arena, arguments, path);
    return write_yaml(path, file, err);
}

/* conda adds CONDARC to the user's settings, so there a URL can get a name. */
static bool pass_as_arguments(struct conda_client *client, const strings *channels, strings *arguments,
                              struct error *err)
{
    struct arena *arena = client->build->arena;
    struct value *settings = value_new_map(arena),
                 *names = value_ensure_map(arena, settings, "custom_multichannels");
    vector_push(arena, arguments, "--override-channels");
    FOR_EACH (channel, channels) {
        const char *name = *channel;
        if (has_secret(arena, *channel)) {
            name = arena_format(arena, "airpack-channel-%td", channel - channels->items + 1);
            value_append(value_ensure_list(arena, names, name), without_dollars(arena, *channel));
        }
        vector_push(arena, arguments, "--channel");
        vector_push(arena, arguments, name);
    }
    FOR_EACH_VALUE (package, value_get(client->source->spec, "packages"))
        vector_push(arena, arguments, package->text);
    if (!names->first)
        return true;
    client->settings = store_scratch_path(&client->build->store, "settings");
    return folder_make(client->settings, err) && link_users_settings(arena, client->settings, err) &&
           write_yaml(arena_format(arena, "%s/airpack-channels.yml", client->settings), settings, err);
}

bool conda_client_pass_request(struct conda_client *client, const strings *channels, strings *arguments,
                               struct error *err)
{
    struct value *info = NULL;
    FOR_EACH (channel, channels)
        if (!info && has_secret(client->build->arena, *channel) &&
            !conda_client_info(client, "file:///airpack-no-channel", &info, err))
            return false;
    return info && !conda_client_is_conda(info) ? pass_in_file(client, channels, arguments, err)
                                                : pass_as_arguments(client, channels, arguments, err);
}
