#include "bundler/source/pip/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/route.h"
#include "bundler/fetch/url.h"
#include "core/os/file.h"
#include "core/path.h"
#include "core/version.h"

enum {
    MAX_PAGE_SIZE = 64 << 20
};

static const char default_index[] = "https://pypi.org/simple/";
static const char page_types[] = "Accept: application/vnd.pypi.simple.v1+json, "
                                 "application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

static struct pin pin_for(const struct pip_catalog *catalog, const char *name, const char *url,
                          const char *hash)
{
    struct pin pin = catalog->model;
    const char *digits = hash && strchr(hash, '=') ? strchr(hash, '=') + 1 : NULL;
    pin.name = name;
    vector_push(catalog->arena, &pin.urls, url);
    if (digits) {
        pin.pinned = text_starts_with(hash, "sha256=") && digest_from_hex(digits, &pin.sha256);
        pin.sha512 = text_starts_with(hash, "sha512=") ? digits : NULL;
        pin.sha1 = text_starts_with(hash, "sha1=") ? digits : NULL;
        pin.md5 = text_starts_with(hash, "md5=") ? digits : NULL;
    }
    return pin;
}

static struct pin *page_pin(const struct pip_catalog *catalog, const char *name, const char *url)
{
    struct arena *arena = catalog->arena;
    struct pin *pin = arena_alloc(arena, 1, sizeof(*pin));
    if (text_ends_with(url, "/") && url_has_scheme(route_url(&catalog->fetcher, arena, url), "file"))
        url = arena_format(arena, "%sindex.html", url);
    *pin = pin_for(catalog, arena_format(arena, "the page of %s", name), url, NULL);
    pin->is_page = true;
    pin->accept = page_types;
    return pin;
}

static bool read_page(struct arena *arena, const struct pin *page, pip_links *links, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    return file_read_all(page->path, MAX_PAGE_SIZE, &content, err) &&
           pip_page_parse(arena, page->moved_to ? page->moved_to : page->urls.items[0], text_string(&content),
                          content.size, links, err);
}

/* A source archive's name may have dashes before its version too. */
static void sort_loose_links(struct pip_catalog *catalog)
{
    struct arena *arena = catalog->arena;
    catalog->loose_by_name = value_new_map(arena);
    for (size_t i = 0; i < catalog->loose_links.count; i++) {
        const char *file = catalog->loose_links.items[i].name;
        for (const char *dash = file; (dash = strchr(dash, '-')) && dash - file < PATH_MAX_NAME; dash++) {
            const char *name = pip_normal_name(arena, arena_copy_bytes(arena, file, (size_t)(dash - file)));
            value_append(value_ensure_list(arena, catalog->loose_by_name, name), value_new_number(arena, i));
        }
    }
}

bool pip_catalog_open(struct pip_catalog *catalog, struct error *err)
{
    struct arena *arena = catalog->arena;
    if (!value_is_true(catalog->settings, "no_index")) {
        vector_push(arena, &catalog->indexes, value_text_or(catalog->settings, "index", default_index));
        FOR_EACH_VALUE (index, value_get(catalog->settings, "extra_index"))
            vector_push(arena, &catalog->indexes, index->text);
    }
    FOR_EACH_VALUE (url, value_get(catalog->settings, "find_links")) {
        struct pin *page = page_pin(catalog, "find_links", url->text);
        if (!fetch_pins(&catalog->fetcher, &page, 1, err) ||
            !read_page(arena, page, &catalog->loose_links, err))
            return false;
    }
    sort_loose_links(catalog);
    return true;
}

struct pip_project *pip_catalog_project(struct pip_catalog *catalog, const char *name)
{
    catalog->numbers = catalog->numbers ? catalog->numbers : value_new_map(catalog->arena);
    if (value_get(catalog->numbers, name))
        return catalog->projects.items[value_number(catalog->numbers, name)];
    value_set_number(catalog->arena, catalog->numbers, name, catalog->projects.count);
    struct pip_project *project = arena_alloc(catalog->arena, 1, sizeof(*project));
    *project = (struct pip_project){.name = name, .number = catalog->projects.count};
    vector_push(catalog->arena, &catalog->projects, project);
    return project;
}

static bool names(struct arena *arena, const struct value *list, const char *name)
{
    FOR_EACH_VALUE (item, list)
        if (text_equal(pip_normal_name(arena, item->text), name))
            return true;
    return false;
}

/* A project's own name under one key overrules ":all:" under the other. */
static bool bars_format(const struct pip_catalog *catalog, const struct pip_release *release)
{
    bool is_wheel = release->file.is_wheel;
    const struct value *barring = value_get(catalog->settings, is_wheel ? "no_binary" : "only_binary");
    const struct value *other = value_get(catalog->settings, is_wheel ? "only_binary" : "no_binary");
    return names(catalog->arena, barring, release->project->name) ||
           (value_lists(barring, ":all:") && !names(catalog->arena, other, release->project->name));
}

static bool has_other_hash(const struct pip_catalog *catalog, const struct pip_release *release)
{
    const struct value *hashes = value_get(value_get(catalog->settings, "hashes"), release->project->name);
    return hashes && release->pin.pinned && !value_lists(hashes, digest_hex(&release->pin.sha256).text);
}

static const char *refusal_of(const struct pip_catalog *catalog, const struct pip_release *release)
{
    if (release->rank == SIZE_MAX)
        return "wheels for another Python or platform";
    if (!pip_target_runs(&catalog->target, release->link.requires_python))
        return arena_format(catalog->arena, "needs Python %s", release->link.requires_python);
    if (bars_format(catalog, release))
        return release->file.is_wheel ? "wheels, which no_binary rules out"
                                      : "source, which only_binary rules out";
    return has_other_hash(catalog, release) ? "files whose SHA-256 no --hash gives" : NULL;
}

static void offer(struct pip_catalog *catalog, struct pip_project *project, const struct pip_link *link)
{
    struct arena *arena = catalog->arena;
    struct pip_file_name file;
    if (strchr(link->name, '/') || !pip_file_name_parse(arena, link->name, project->name, &file))
        return;
    struct pip_release *release = arena_alloc(arena, 1, sizeof(*release));
    *release = (struct pip_release){.project = project,
                                    .link = *link,
                                    .file = file,
                                    .rank = pip_target_rank(&catalog->target, &file),
                                    .last_resort =
                                        !file.is_wheel && value_is_true(catalog->settings, "prefer_binary"),
                                    .preferred = value_get(catalog->locked, link->name) != NULL,
                                    .pin = pin_for(catalog, link->name, link->url, link->hash)};
    const char *refusal = refusal_of(catalog, release);
    if (refusal)
        vector_push(arena, &project->refusals, (struct pip_refusal){&release->file.version, refusal});
    else
        vector_push(arena, &project->releases, release);
}

static int compare_releases(const void *left, const void *right)
{
    const struct pip_release *a = *(struct pip_release *const *)left,
                             *b = *(struct pip_release *const *)right;
    int order = (a->link.yanked != NULL) - (b->link.yanked != NULL);
    order = order ? order : a->last_resort - b->last_resort;
    order = order ? order : pip_version_compare(&b->file.version, &a->file.version);
    order = order ? order : (a->rank > b->rank) - (a->rank < b->rank);
    order = order ? order : strverscmp(b->file.build, a->file.build);
    order = order ? order : strcmp(a->link.name, b->link.name);
    return order ? order : strcmp(a->link.url, b->link.url);
}

static void keep_best_files(pip_releases *releases)
{
    if (releases->count)
        qsort(releases->items, releases->count, sizeof(*releases->items), compare_releases);
    size_t kept = 0;
    FOR_EACH (release, releases) {
        size_t same = 0;
        while (same < kept &&
               pip_version_compare(&releases->items[same]->file.version, &(*release)->file.version))
            same++;
        if (same == kept)
            releases->items[kept++] = *release;
    }
    releases->count = kept;
}

static void add_pages(const struct pip_catalog *catalog, const struct pip_project *project,
                      pin_selection *pages)
{
    struct arena *arena = catalog->arena;
    const char *folder = arena_format(arena, "%s/", project->name);
    FOR_EACH (index, &catalog->indexes)
        vector_push(arena, pages, page_pin(catalog, project->name, url_below(arena, *index, folder)));
}

/* An index that does not have a project is no failure. One that does not answer is: taking what the others
 * have would give another result on another day. */
static void take_pages(struct pip_catalog *catalog, struct pip_project *project, struct pin *const *pages,
                       const struct error *fetching)
{
    AUTO_ERROR struct error err = {0};
    pip_links links = {0};
    project->is_listed = true;
    for (size_t i = 0; pages && i < catalog->indexes.count; i++)
        if (pages[i]->path ? !read_page(catalog->arena, pages[i], &links, &err) : !pages[i]->absent)
            project->failure = arena_copy(catalog->arena, pages[i]->path ? err.text : fetching->text);
    FOR_EACH (link, &links)
        offer(catalog, project, link);
    FOR_EACH_VALUE (place, value_get(catalog->loose_by_name, project->name))
        offer(catalog, project, &catalog->loose_links.items[strtoul(place->text, NULL, 10)]);
    keep_best_files(&project->releases);
}

bool pip_catalog_list(struct pip_catalog *catalog, const pip_projects *projects, struct error *err)
{
    pin_selection pages = {0};
    pip_projects asked = {0};
    FOR_EACH (item, projects) {
        struct pip_project *project = *item;
        if (!project->is_listed && project->url) {
            struct pip_link link = pip_link_of(catalog->arena, project->url);
            offer(catalog, project, &link);
            project->is_listed = true;
        } else if (!project->is_listed) {
            vector_push(catalog->arena, &asked, project);
            add_pages(catalog, project, &pages);
        }
    }
    AUTO_ERROR struct error fetching = {0};
    if (pages.count && !fetch_pins(&catalog->fetcher, pages.items, pages.count, &fetching) &&
        catalog->fetcher.offline)
        return fail(err,
                    "--offline: the lock does not have these packages, and finding them needs the index");
    for (size_t i = 0; i < asked.count; i++)
        take_pages(catalog, asked.items[i], pages.count ? pages.items + i * catalog->indexes.count : NULL,
                   &fetching);
    return !projects->items[0]->failure || fail(err, "%s", projects->items[0]->failure);
}

/* A source archive is always fetched, for what it needs to build; so is a file that only its bytes can hold
 * against --hash. */
static struct pin *telling_pin(const struct pip_catalog *catalog, struct pip_release *release)
{
    struct arena *arena = catalog->arena;
    if (!release->link.metadata || !release->file.is_wheel || !release->pin.pinned ||
        release->metadata_pin.absent)
        return &release->pin;
    if (!release->metadata_pin.name) {
        struct url_parts parts = url_split(arena, release->link.url);
        parts.path = arena_format(arena, "%s.metadata", parts.path);
        release->metadata_pin = pin_for(catalog, arena_format(arena, "%s.metadata", release->link.name),
                                        url_join(arena, &parts), release->link.metadata);
        release->metadata_pin.is_page = true; /* not worth a line of its own */
    }
    return &release->metadata_pin;
}

/* One that cannot be read gets no name. It does no harm unless its marker holds. */
static void read_needs(struct arena *arena, struct pip_release *release)
{
    FOR_EACH (text, &release->metadata.needs) {
        struct pip_requirement need;
        const char *problem = pip_requirement_parse(arena, *text, true, &need), *marker = strrchr(*text, ';');
        bool holds = false;
        if (problem)
            need = (struct pip_requirement){
                .text = arena_format(arena, "one of its requirements is of no use offline: %s", problem),
                .marker = marker && pip_marker_evaluate(marker + 1, NULL, "", &holds) ? marker + 1 : NULL};
        vector_push(arena, &release->needs, need);
    }
}

static bool take_metadata(struct pip_catalog *catalog, struct pip_release *release, const struct pin *pin,
                          struct error *err)
{
    struct arena *arena = catalog->arena;
    struct pip_metadata *metadata = &release->metadata;
    enum pip_container container = release->file.is_wheel ? PIP_WHEEL : PIP_SOURCE_ARCHIVE;
    if (!pip_metadata_read(arena, catalog->fetcher.store, pin->path, pin->name,
                           pin == &release->pin ? container : PIP_METADATA_FILE, &catalog->target.python,
                           metadata, err))
        return false;
    release->is_read = true;
    FOR_EACH_VALUE (stated, value_get(catalog->settings, "dependencies_of")) {
        if (!text_equal(pip_normal_name(arena, stated->key), release->project->name))
            continue;
        FOR_EACH_VALUE (need, stated)
            vector_push(arena, &metadata->needs, need->text);
        metadata->needs_unknown = false;
    }
    if (has_other_hash(catalog, release))
        release->problem = "no --hash gives its SHA-256";
    else if (!pip_target_runs(&catalog->target, metadata->requires_python))
        release->problem = arena_format(arena, "it needs Python %s", metadata->requires_python);
    else if (metadata->lacks_setup_py && version_compare(catalog->target.pip, "19") < 0)
        release->problem =
            "it has no setup.py, so building it takes pip 19.0. If the target has that, set `pip_version`";
    read_needs(catalog->arena, release);
    return true;
}

bool pip_catalog_read(struct pip_catalog *catalog, const pip_releases *releases, struct error *err)
{
    struct pip_release *needed = releases->items[0];
    struct pin *pin = telling_pin(catalog, needed);
    pin_selection wanted = {0};
    FOR_EACH (release, releases)
        if (!pin->path && !telling_pin(catalog, *release)->path)
            vector_push(catalog->arena, &wanted, telling_pin(catalog, *release));
    if (wanted.count && !fetch_pins(&catalog->fetcher, wanted.items, wanted.count, err) && !pin->path)
        return pin != telling_pin(catalog, needed) && pip_catalog_read(catalog, releases, err);
    error_clear(err);
    return take_metadata(catalog, needed, pin, err);
}
