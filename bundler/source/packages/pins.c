#include "bundler/source/packages/pins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/packages/repository.h"
#include "bundler/source/purl.h"
#include "core/pool.h"

struct named_package {
    const char *file_name;
    Solvable *package;
    bool companion;
};

struct examination {
    const struct resolver *resolver;
    pin_selection pins;
};

/* A name from a repository goes into file names, yum's settings and command lines. */
static bool is_plain(const char *name)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || (*at && at != name && strchr("._+-~^:", *at)))
        at++;
    return !*at;
}

/* An rpm's vendor gives the namespace. A deb repository states its origin. */
static void set_purl(const struct resolver *resolver, Solvable *package, struct pin *pin)
{
    Pool *pool = resolver->pool;
    bool rpm = pool->disttype == DISTTYPE_RPM;
    const char *vendor = rpm ? solvable_lookup_str(package, SOLVABLE_VENDOR)
                             : repo_lookup_str(package->repo, SOLVID_META, SOLVABLE_VENDOR);
    const char *full = pool_id2str(pool, package->evr), *version = rpm ? packages_without_epoch(full) : full;
    const char *epoch = version == full ? NULL : arena_copy_bytes(resolver->arena, full, strcspn(full, ":"));
    AUTO_TEXT struct text type = {0};
    text_addf(&type, "%s/", resolver->packaging->name);
    if (!vendor || !isalnum((unsigned char)*vendor))
        vendor = "unknown";
    for (vendor = text_starts_with(vendor, "Red Hat") ? "redhat" : vendor; isalnum((unsigned char)*vendor);)
        text_addf(&type, "%c", tolower((unsigned char)*vendor++));
    purl_set(resolver->arena, pin, type.data, pool_id2str(pool, package->name), version,
             (const char *[]){"arch", pool_id2str(pool, package->arch), "epoch", epoch, NULL});
}

static bool add_pin(const struct resolver *resolver, const struct named_package *named, struct error *err)
{
    struct arena *arena = resolver->arena;
    Solvable *package = named->package;
    const char *base = solvable_lookup_str(package, SOLVABLE_MEDIABASE);
    const char *location = solvable_lookup_location(package, NULL);
    if (!location || !is_plain(named->file_name))
        return fail(err, "%s lists a package with no file or with an unusable name", package->repo->name);
    struct pin *pin =
        source_add_pin(resolver->source, arena_format(arena, PACKAGES_FOLDER "%s", named->file_name));
    if (base)
        location = url_below(arena, base, location);
    repository_add_urls(arena, package->repo, base ? "repodata" : location, pin);
    FOR_EACH (url, &pin->urls)
        if (base && !(*url = url_resolve(arena, *url, location)))
            return fail(err, "%s gives no valid URL for %s", package->repo->name, named->file_name);

    Id type = 0;
    const char *digest = solvable_lookup_checksum(package, SOLVABLE_CHECKSUM, &type);
    if (digest)
        repository_expect_digest(arena, pin, type, digest);
    pin->size = solvable_lookup_num(package, SOLVABLE_DOWNLOADSIZE, 0);
    pin->facts = value_new_map(arena);
    set_purl(resolver, package, pin);
    const char *license = solvable_lookup_str(package, SOLVABLE_LICENSE);
    if (license)
        value_set_text(arena, pin->facts, "license", license);
    return true;
}

static int compare_packages(const void *left, const void *right)
{
    const struct named_package *a = left, *b = right;
    int order = strcmp(a->file_name, b->file_name);
    order = order ? order : a->companion - b->companion;
    return order ? order : (a->package > b->package) - (a->package < b->package);
}

static bool examine_one(void *context, size_t item, unsigned worker, struct error *err)
{
    (void)worker;
    const struct examination *examination = context;
    return examination->resolver->packaging->examine(examination->resolver, examination->pins.items[item],
                                                     err);
}

static bool fetch_and_examine(const struct resolver *resolver, struct error *err)
{
    struct examination examination = {resolver, packages_of_plan(resolver->source, NULL)};
    struct build *build = resolver->build;
    const struct pool_work work = {examination.pins.count, build->threads, &examination, examine_one, NULL};
    return !work.count ||
           (fetch_pins(&build->fetcher, examination.pins.items, work.count, err) && pool_run(&work, err));
}

bool pins_add_packages(const struct resolver *resolver, const Queue *chosen, size_t companions,
                       struct error *err)
{
    const struct source *source = resolver->source;
    size_t count = (size_t)chosen->count;
    struct named_package *sorted = arena_alloc(resolver->arena, count, sizeof(*sorted));
    for (size_t i = 0; i < count; i++) {
        Solvable *package = pool_id2solvable(resolver->pool, chosen->elements[i]);
        sorted[i] = (struct named_package){resolver->packaging->file_name(resolver->arena, package), package,
                                           i >= count - companions};
    }
    qsort(sorted, count, sizeof(*sorted), compare_packages);
    VECTOR(size_t) extra = {0};
    for (size_t i = 0; i < count; i++) {
        bool again = i && text_equal(sorted[i].file_name, sorted[i - 1].file_name);
        if (again && sorted[i].package->evr != sorted[i - 1].package->evr)
            return fail(err, "%s is needed in two epochs. Make a bundle for each inventory.",
                        sorted[i].file_name);
        if (!again && sorted[i].companion)
            vector_push(resolver->arena, &extra, source->pins.count);
        if (!again && !add_pin(resolver, &sorted[i], err))
            return false;
    }
    if (!fetch_and_examine(resolver, err))
        return false;
    uint64_t size = 0;
    FOR_EACH (number, &extra)
        size += source->pins.items[*number].size;
    if (extra.count)
        fprintf(stderr,
                "%s: %zu package%s (%s) only in case the target must upgrade; --inventory saves that.\n",
                source->name, extra.count, text_plural(extra.count), text_of_size(size).text);
    return true;
}
