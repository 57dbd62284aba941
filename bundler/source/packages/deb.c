/* `deb`: packages from apt repositories, with all that they need. */
#include "bundler/source/packages/deb.h"

#include <solv/poolarch.h>
#include <solv/solver.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/source/packages/keyring.h"
#include "bundler/source/packages/solve.h"

static const char *debian_arch(const char *arch)
{
    static const char *const names[][2] = {
        {"x86_64", "amd64"}, {"aarch64", "arm64"}, {"i686", "i386"}, {"ppc64le", "ppc64el"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(arch, names[i][0]))
            return names[i][1];
    return arch;
}

static bool load(struct resolver *resolver, const char *target_arch, struct error *err)
{
    Pool *pool = resolver->pool;
    resolver->arch = debian_arch(target_arch);
    pool_setdisttype(pool, DISTTYPE_DEB);
    pool_setarchpolicy(pool, resolver->arch);
    if (!keyring_load(resolver, false, err))
        return false;
    FOR_EACH_VALUE (lines, value_get(resolver->source->spec, "repos"))
        if (!deb_load_repository(resolver, lines, err))
            return false;
    /* On the target apt may remove nothing, so no package can take another's place. */
    for (Id id = 0; id < pool->nsolvables; id++)
        pool_id2solvable(pool, id)->obsoletes = 0;
    return true;
}

static void add_installed(const struct resolver *resolver, Repo *repo, const struct value *facts)
{
    static const char *const fields[][2] = {{"name", "Package"},        {"version", "Version"},
                                            {"arch", "Architecture"},   {"provides", "Provides"},
                                            {"requires", "Depends"},    {"conflicts", "Conflicts"},
                                            {"multiarch", "Multi-Arch"}};
    const char *arch = value_text(facts, "arch");
    if (!text_equal(arch, resolver->arch) && !text_equal(arch, "all"))
        return;
    AUTO_TEXT struct text control = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (value_get(facts, fields[i][0]))
            text_addf(&control, "%s: %s\n", fields[i][1], value_text(facts, fields[i][0]));
    deb_add_paragraphs(repo, &control);
}

static void add_name(Queue *names, bool *seen, Id name)
{
    if (!seen[name])
        queue_push(names, name);
    seen[name] = true;
}

/* apt takes the first of "gcc | c-compiler", and a real package before one that only provides the name.
 * libsolv would take any. So the packages that those first choices reach are favoured, the nearest most. */
static void add_preferences(Pool *pool, Queue *jobs)
{
    AUTO_QUEUE Queue names = {0};
    AUTO_FREE bool *seen = memory_alloc((size_t)pool->ss.nstrings, sizeof(*seen));
    for (int i = 0; i < jobs->count; i += 2)
        if ((jobs->elements[i] & SOLVER_JOBMASK) == SOLVER_INSTALL)
            add_name(&names, seen,
                     pool_id2solvable(pool, pool->whatprovidesdata[jobs->elements[i + 1]])->name);
    for (int i = 0; i < names.count; i++) {
        Id id = 0, cursor = 0;
        FOR_PROVIDES (id, cursor, names.elements[i]) {
            const Solvable *package = pool_id2solvable(pool, id);
            if (package->name != names.elements[i] || !package->requires)
                continue;
            for (const Id *need = package->repo->idarraydata + package->requires; *need; need++)
                add_name(&names, seen, packages_first_name(pool, *need));
        }
    }
    while (names.count)
        queue_push2(jobs, SOLVER_FAVOR | SOLVER_SOLVABLE_NAME, queue_pop(&names));
}

static const char *installed_name(struct arena *arena, Solvable *package)
{
    return arena_copy(arena, solvable_lookup_str(package, SOLVABLE_NAME));
}

static const char *exact_name(struct arena *arena, Solvable *package)
{
    return arena_format(arena, "%s=%s", installed_name(arena, package),
                        solvable_lookup_str(package, SOLVABLE_EVR));
}

static const char *file_name(struct arena *arena, Solvable *package)
{
    Pool *pool = package->repo->pool;
    return arena_format(arena, "%s_%s_%s.deb", pool_id2str(pool, package->name),
                        packages_without_epoch(pool_id2str(pool, package->evr)),
                        pool_id2str(pool, package->arch));
}

static bool resolve_deb(struct build *build, struct source *source, struct error *err)
{
    static const struct packaging deb = {"deb",     load,       add_installed,  add_preferences,
                                         file_name, exact_name, installed_name, deb_examine};
    return packages_resolve(build, source, &deb, err);
}

static const char *line_problem(const char *line)
{
    AUTO_ARENA struct arena arena = {0};
    strings words = strings_split(&arena, line, " \t");
    if (words.count && text_equal(words.items[0], "deb"))
        return "leave out the word \"deb\" and any [options]";
    if (words.count < 2 || text_ends_with(words.items[1], "/") != (words.count == 2))
        return "write \"URL SUITE COMPONENT...\", or for a flat repository \"URL FOLDER/\"";
    return url_problem(words.items[0]);
}

static const char *after_url(struct arena *arena, const char *line)
{
    strings words = strings_split(arena, line, " \t");
    words.items[0] = "";
    return strings_join(arena, &words, " ");
}

static bool check_deb(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                      struct error *err)
{
    const struct value *spec = value_get(entry, "deb");
    FOR_EACH_VALUE (lines, value_get(spec, "repos"))
        FOR_EACH_VALUE (line, lines)
            if (!text_equal(after_url(arena, line->text), after_url(arena, lines->first->text)))
                return manifest_refuse(manifest, line, err,
                                       "artifact %s: the mirrors of a repository may differ only in the URL",
                                       entry->key);
    if (value_is_true(spec, "signed_index") && value_is_true(spec, "allow_unsigned"))
        return manifest_refuse(manifest, spec, err,
                               "artifact %s: signed_index does not go with allow_unsigned", entry->key);
    return packages_check(arena, manifest, entry, err);
}

static const struct shape mirrors_shape = {
    .kind = SHAPE_LIST, .item = &(const struct shape){.kind = SHAPE_TEXT, .problem = line_problem}};

static const struct field deb_fields[] = {
    {"repos", &(const struct shape){.kind = SHAPE_LIST, .item = &mirrors_shape},
     "each \"URL SUITE COMPONENT...\", or a list of such mirrors", true},
    PACKAGES_FIELDS,
    {"signed_index", &shape_boolean, "carry the signed lists of packages, and check them on the target",
     false},
    {0},
};

const struct source_kind source_kind_deb = {
    .name = "deb",
    .help = "Debian packages with their dependencies, as a local repository",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = deb_fields},
    .check = check_deb,
    .extend_request = packages_extend_request,
    .resolve = resolve_deb,
    .arrange = deb_arrange,
};
