/* From an rpm or deb entry, and the inventories, to pins and plans. A plan is one solution: the target's
 * script takes the one that changes least there. */
#include "bundler/source/packages/packages.h"

#include <stdlib.h>
#include <string.h>

#include "bundler/source/packages/inventory.h"
#include "bundler/source/packages/pins.h"
#include "bundler/source/packages/request.h"
#include "bundler/source/packages/solve.h"

struct host {
    const char *path;
    const struct value *installed;
    struct phrase digest; /* of that list: nothing else bears on the solution */
};

typedef VECTOR(struct host) host_list;

static const char *request_problem(const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    struct package_request request;
    return package_request_parse(&arena, text, &request);
}

const struct shape packages_shape_requests = {
    .kind = SHAPE_LIST, .item = &(const struct shape){.kind = SHAPE_TEXT, .problem = request_problem}};

static const struct field key_fields[] = {
    {"url", &shape_urls, "the key's file, or a list of its mirrors", true},
    {"sha256", &shape_sha256, "the file's digest", false},
    {0},
};

const struct shape packages_shape_keys = {
    .kind = SHAPE_LIST,
    .item = &(const struct shape){.kind = SHAPE_FIELDS, .fields = key_fields, .short_key = "url"}};

const char *packages_without_epoch(const char *version)
{
    size_t digits = strspn(version, "0123456789");
    return version[digits] == ':' ? version + digits + 1 : version;
}

Id packages_first_name(Pool *pool, Id dependency)
{
    while (ISRELDEP(dependency))
        dependency = GETRELDEP(pool, dependency)->name;
    return dependency;
}

bool packages_is_modular(const Solvable *package)
{
    return package->repo && strstr(pool_id2str(package->repo->pool, package->evr), ".module");
}

bool packages_check(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                    struct error *err)
{
    (void)arena;
    const struct value *spec = value_get(entry, source_kind_of(entry)->name);
    bool filled = value_first(value_get(spec, "repos")) && value_first(value_get(spec, "packages"));
    FOR_EACH_VALUE (mirrors, value_get(spec, "repos"))
        filled = filled && mirrors->first;
    FOR_EACH_VALUE (key, value_get(spec, "keys"))
        filled = filled && value_first(value_get(key, "url"));
    if (!filled)
        return manifest_refuse(manifest, spec, err,
                               "artifact %s has an empty list of repos, packages or URLs", entry->key);
    return value_first(value_get(spec, "keys")) || value_is_true(spec, "allow_unsigned") ||
           manifest_refuse(manifest, spec, err,
                           "artifact %s has no keys to check signatures with. Give the URLs of the "
                           "repositories' keys under `keys`, or say \"allow_unsigned: true\".",
                           entry->key);
}

static const char *target_arch(const struct build *build)
{
    return manifest_target_arch(build->arena, value_get(build->manifest.recipe, "target"));
}

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct host *)a)->digest.text, ((const struct host *)b)->digest.text);
}

static void add_host(struct arena *arena, host_list *hosts, const char *path, const struct value *installed)
{
    struct hasher hasher;
    hasher_start(&hasher);
    value_hash(installed, &hasher);
    struct digest digest = hasher_finish(&hasher);
    struct host host = {path, installed, digest_hex(&digest)};
    FOR_EACH (other, hosts)
        if (compare_hosts(other, &host) == 0)
            return;
    vector_push(arena, hosts, host);
    qsort(hosts->items, hosts->count, sizeof(host), compare_hosts);
}

/* The inventories of the command line that have this kind of packages, in an order of their own. */
static bool read_hosts(struct build *build, const char *kind, host_list *hosts, struct error *err)
{
    const struct value *paths = value_get(build->line->flags, "inventory");
    FOR_EACH_VALUE (path, paths) {
        struct value *inventory = NULL;
        if (!inventory_read(build->arena, path->text, &inventory, err))
            return false;
        if (!text_equal(value_text(inventory, "arch"), target_arch(build)))
            return fail(err, "%s is of a host with the CPU type %s, but the bundle is for %s", path->text,
                        value_text_or(inventory, "arch", "(none)"), target_arch(build));
        if (value_get(inventory, kind) || !(value_get(inventory, "rpm") || value_get(inventory, "deb")))
            add_host(build->arena, hosts, path->text, value_get(inventory, kind));
    }
    return !paths || hosts->count ||
           fail(err, "%s lists no %s packages. Give the inventory of a host that this artifact is for.",
                paths->first->text, kind);
}

bool packages_extend_request(struct build *build, struct source *source, struct error *err)
{
    host_list hosts = {0};
    if (!read_hosts(build, source->kind->name, &hosts, err))
        return false;
    struct value *digests = value_new_list(build->arena);
    FOR_EACH (host, &hosts)
        value_append(digests, value_new_text(build->arena, host->digest.text));
    if (!hosts.count)
        digests = value_copy(build->arena, value_get(value_get(source->locked, "request"), "inventories"));
    value_set(build->arena, source->request, "inventories", digests);
    return true;
}

static bool add_plan(const struct resolver *resolver, const struct host *host, Queue *all, struct error *err)
{
    struct arena *arena = resolver->arena;
    const struct source *source = resolver->source;
    AUTO_QUEUE Queue chosen = {0};
    struct value *plan = value_append(value_get(source->resolved, "plans"), value_new_map(arena));
    struct value *wants = value_set(arena, plan, "wants", value_new_list(arena));
    if (!solve_requests(resolver, host->installed, &chosen, wants, err))
        return host->path ? fail_while(err, "for %s", host->path) : false;
    strings names = {0};
    for (int i = 0; i < chosen.count; i++) {
        vector_push(
            arena, &names,
            resolver->packaging->file_name(arena, pool_id2solvable(resolver->pool, chosen.elements[i])));
        queue_push(all, chosen.elements[i]);
    }
    strings_sort(&names);
    if (value_count(value_get(source->request, "inventories")) > 1)
        value_set(arena, plan, "packages", value_from_strings(arena, &names));
    return true;
}

void packages_free_pool(Pool **pool)
{
    pool_free(*pool);
}

bool packages_resolve(struct build *build, struct source *source, const struct packaging *packaging,
                      struct error *err)
{
    host_list hosts = {0};
    if (!read_hosts(build, packaging->name, &hosts, err))
        return false;
    if (!hosts.count && value_get(source->request, "inventories"))
        return fail(
            err,
            "it has changed, and its lock was solved against an inventory. Give --inventory again, or "
            "do without: airpack lock %s --update %s",
            build->manifest.path, source->name);
    if (!hosts.count)
        vector_push(build->arena, &hosts, (struct host){0});

    AUTO_POOL Pool *pool = pool_create();
    struct resolver resolver = {.build = build,
                                .source = source,
                                .arena = build->arena,
                                .packaging = packaging,
                                .pool = pool,
                                .allow_unsigned = value_is_true(source->spec, "allow_unsigned")};
    if (!packaging->load(&resolver, target_arch(build), err))
        return false;
    AUTO_QUEUE Queue all = {0};
    value_set(build->arena, source->resolved, "plans", value_new_list(build->arena));
    FOR_EACH (host, &hosts)
        if (!add_plan(&resolver, host, &all, err))
            return false;
    int needed = all.count;
    if (!hosts.items[0].path && !text_equal(value_text(source->spec, "upgrades"), "false"))
        solve_add_companions(pool, &all);
    return pins_add_packages(&resolver, &all, (size_t)(all.count - needed), err);
}
