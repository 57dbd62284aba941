/* The user's micromamba, mamba or conda. It knows the channels' addresses, logins and proxies. */
#ifndef BUNDLER_SOURCE_CONDA_CLIENT_H
#define BUNDLER_SOURCE_CONDA_CLIENT_H

#include "bundler/build/build.h"

/* Starts as {.build = ..., .source = ...}. */
struct conda_client {
    const struct build *build;
    const struct source *source;
    const char *packages; /* the package cache to use; NULL for the user's own */
    const char *settings; /* for CONDARC, or NULL */
};

/* Adds the arguments that ask for the source's packages, from these channels and no others. Other users can
 * read a command line, so a URL with a secret goes into a private file. */
MUST_CHECK bool conda_client_pass_request(struct conda_client *client, const strings *channels,
                                          strings *arguments, struct error *err);

/* `create` for the target, in a folder that is thrown away. Gives the client's JSON answer, unless `answer`
 * is NULL: conda has none for a download. */
MUST_CHECK bool conda_client_create(const struct conda_client *client, const strings *arguments,
                                    struct value **answer, struct error *err);
/* `info`, whose "channels" are then the URLs of that channel's platform folders. */
MUST_CHECK bool conda_client_info(const struct conda_client *client, const char *channel,
                                  struct value **answer, struct error *err);
/* By its `info`. mamba 1 counts too, which is built on conda. */
bool conda_client_is_conda(const struct value *info);

/* The `resolve` and `fetch` of the source kind. A pin's name is PLATFORM/FILE. From a channel that was given
 * by URL it has that URL; else it has none, and its fact `channel` is for the client. */
MUST_CHECK bool conda_solve(struct build *build, struct source *source, struct error *err);
MUST_CHECK bool conda_download(struct build *build, struct source *source, struct error *err);

#endif
