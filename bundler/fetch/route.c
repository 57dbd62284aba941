#include "bundler/fetch/route.h"

#include <string.h>

#include "bundler/fetch/url.h"

/* FROM may hold a "=" of its own, so the rule is cut at the last one before the second "://". */
static const char *rule_separator(const char *rule)
{
    const char *first = strstr(rule, "://");
    const char *second = first ? strstr(first + 3, "://") : NULL;
    return second ? memrchr(first, '=', (size_t)(second - first)) : NULL;
}

bool fetch_add_mirror(struct fetcher *fetcher, const char *rule, struct error *err)
{
    const char *separator = rule_separator(rule);
    if (!separator) {
        error_set(err, STATUS_ERROR, "--mirror needs FROM=TO, where both are the start of a URL");
        return fail_hint(err, "For example: --mirror https://example.org/=file:///srv/mirror/");
    }
    const char *to = separator + 1;
    const char *problem =
        url_problem(text_ends_with(to, "://") ? arena_format(fetcher->arena, "%slocalhost/x", to)
                                              : arena_format(fetcher->arena, "%s/x", to));
    if (problem)
        return fail(err, "the TO of --mirror FROM=TO is not the start of a URL: %s", problem);
    vector_push(fetcher->arena, &fetcher->mirrors, arena_copy(fetcher->arena, rule));
    return true;
}

/* The URL and each folder above it, without secrets: the nearest first, and the bare server last. */
static strings places_of(struct arena *arena, const char *url)
{
    const char *origin = url_origin(arena, url), *path = url_split(arena, url).path;
    strings places = {0};
    for (size_t end = strlen(path) + 1; *origin && end-- > 0;)
        if (!path[end] || path[end] == '/')
            vector_push(arena, &places, arena_format(arena, "%s%.*s", origin, (int)end, path));
    return places;
}

static void remember(struct fetcher *fetcher, const char *kind, const char *place, const char *secret)
{
    struct value *known = value_ensure_map(fetcher->arena, fetcher->secrets, kind);
    if (*secret && !value_get(known, place))
        value_set_text(fetcher->arena, known, place, secret);
}

/* A login serves the whole server. A token is part of the path, so it serves only its top folder, the
 * channel. */
void fetch_remember_url(struct fetcher *fetcher, const char *url)
{
    AUTO_ARENA struct arena arena = {0};
    struct url_parts parts = url_split(&arena, url);
    if (!*parts.login && !*parts.token && !*parts.query)
        return;
    fetcher->secrets = fetcher->secrets ? fetcher->secrets : value_new_map(fetcher->arena);
    remember(fetcher, "queries", url_public(&arena, url), *parts.query ? url : "");
    strings places = places_of(&arena, url);
    for (size_t i = 0; i < places.count; i++) {
        remember(fetcher, "logins", places.items[i], parts.login);
        if (i + 1 < places.count || text_equal(parts.path, "/"))
            remember(fetcher, "tokens", places.items[i], parts.token);
    }
}

static const char *with_query(const struct fetcher *fetcher, const char *url)
{
    return url_hides_query(url) ? value_text_or(value_get(fetcher->secrets, "queries"), url, url) : url;
}

/* Where a server has several accounts in the manifest, that of the nearest path is meant. */
static const char *with_credentials(const struct fetcher *fetcher, struct arena *arena, const char *url)
{
    struct url_parts parts = url_split(arena, url);
    strings places = fetcher->secrets ? places_of(arena, url) : (strings){0};
    FOR_EACH (place, &places) {
        if (!*parts.login)
            parts.login = value_text_or(value_get(fetcher->secrets, "logins"), *place, "");
        if (!*parts.token)
            parts.token = value_text_or(value_get(fetcher->secrets, "tokens"), *place, "");
    }
    parts.fragment = "";
    return url_join(arena, &parts);
}

static const char *without_credentials(struct arena *arena, const char *url)
{
    struct url_parts parts = url_split(arena, url);
    parts.login = parts.token = "";
    return url_join(arena, &parts);
}

/* The longest FROM wins. The first server's credentials do not go to its mirror. */
static const char *mirrored(const struct fetcher *fetcher, struct arena *arena, const char *url)
{
    const char *bare = without_credentials(arena, url);
    size_t longest = 0;
    FOR_EACH (rule, &fetcher->mirrors) {
        const char *separator = rule_separator(*rule);
        const char *from =
            without_credentials(arena, arena_copy_bytes(arena, *rule, (size_t)(separator - *rule)));
        if (!text_starts_with(bare, from) || strlen(from) < longest)
            continue;
        longest = strlen(from);
        const char *to = separator + 1, *rest = bare + longest;
        /* People type the final slash on one side only. */
        bool lacks_slash = text_ends_with(from, "/") && !text_ends_with(to, "/");
        bool doubles_slash = *rest == '/' && text_ends_with(to, "/");
        url = arena_format(arena, "%s%s%s", to, lacks_slash ? "/" : "", rest + doubles_slash);
    }
    return url;
}

const char *route_url(const struct fetcher *fetcher, struct arena *arena, const char *url)
{
    AUTO_ARENA struct arena pieces = {0};
    url = mirrored(fetcher, &pieces, with_query(fetcher, url));
    return arena_copy(arena, with_credentials(fetcher, &pieces, url));
}
