/* `url`: one file, from any of its mirrors. */
#include "bundler/fetch/url.h"
#include "bundler/build/build.h"
#include "core/path.h"

#include <string.h>

static bool check_url(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                      struct error *err)
{
    const struct value *first = value_first(value_get(entry, "url"));
    if (!first)
        return manifest_refuse(manifest, entry, err, "artifact %s: its list of URLs is empty", entry->key);
    const char *name = url_file_name(arena, first->text);
    if (value_get(entry, "filename") || value_is_true(entry, "unpack") ||
        (!path_problem(name) && !strchr(name, '/')))
        return true;
    return manifest_refuse(manifest, first, err,
                           "artifact %s: the URL does not end in a file name. Give one with `filename`.",
                           entry->key);
}

/* The same file where mirrors were only added or only removed. A replaced URL may mean another version. */
static bool names_same_file(const struct value *locked_urls, const strings *urls)
{
    AUTO_ARENA struct arena arena = {0};
    size_t shared = 0;
    FOR_EACH (url, urls)
        shared += value_lists(locked_urls, url_public(&arena, *url));
    return shared && (shared == urls->count || shared == value_count(locked_urls));
}

static void adopt_locked_pin(const struct value *locked, struct pin *pin)
{
    const struct value *file = value_first(value_get(locked, "files"));
    struct digest digest;
    if (!digest_from_hex(value_text(file, "sha256"), &digest))
        return;
    if (pin->pinned ? digest_equal(&digest, &pin->sha256)
                    : names_same_file(value_get(file, "urls"), &pin->urls)) {
        pin->pinned = true;
        pin->sha256 = digest;
        pin->size = value_number(file, "size");
    }
}

/* By `airpack lock MANIFEST --update NAME...` */
static bool is_named_for_update(const struct build *build, const struct source *source)
{
    const strings *operands = &build->line->operands;
    return strings_contain(&(strings){operands->items + 1, operands->count - 1, 0}, source->name);
}

static const struct value *former_urls(struct build *build)
{
    if (build->former_urls)
        return build->former_urls;
    build->former_urls = value_new_map(build->arena);
    FOR_EACH_VALUE (locked, value_get(build->old_lock, "artifacts"))
        if (text_equal(value_text(locked, "kind"), "url") &&
            !value_get(build->manifest.artifacts, locked->key))
            FOR_EACH_VALUE (url, value_get(value_first(value_get(locked, "files")), "urls"))
                value_append(value_ensure_list(build->arena, build->former_urls, url->text),
                             value_new_text(build->arena, locked->key));
    return build->former_urls;
}

/* An artifact that was renamed keeps its pin. One that is still there lends none: the lock hides logins, so
 * the same URL in it need not be the same file. */
static void adopt_pin_of_former_name(struct build *build, struct pin *pin)
{
    FOR_EACH (url, &pin->urls)
        FOR_EACH_VALUE (name, value_get(former_urls(build), url_public(build->arena, *url)))
            if (!pin->pinned)
                adopt_locked_pin(value_get(value_get(build->old_lock, "artifacts"), name->text), pin);
}

static bool resolve_url(struct build *build, struct source *source, struct error *err)
{
    (void)err;
    const char *name = url_file_name(build->arena, source->spec->first->text);
    struct pin *pin = source_add_single_pin(source, path_problem(name) ? source->name : name);
    pin->urls = value_strings(build->arena, source->spec);
    if (is_named_for_update(build, source))
        return true;
    adopt_locked_pin(source->locked, pin);
    if (!pin->pinned)
        adopt_pin_of_former_name(build, pin);
    return true;
}

const struct source_kind source_kind_url = {
    .name = "url",
    .help = "a file to download, or a list of its mirrors",
    .shape = &shape_urls,
    .single_file = true,
    .check = check_url,
    .resolve = resolve_url,
    .arrange = source_arrange_single,
};
