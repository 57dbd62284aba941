/* `rpm`: packages from yum repositories, with all that they need. */
#include "bundler/source/packages/rpm.h"

#include <solv/pool_parserpmrichdep.h>
#include <solv/poolarch.h>
#include <solv/repo_repomdxml.h>
#include <solv/repo_rpmmd.h>
#include <solv/solver.h>
#include <string.h>

#include "bundler/source/packages/keyring.h"
#include "bundler/source/packages/repository.h"
#include "bundler/source/packages/request.h"
#include "bundler/source/packages/solve.h"

/* repomd.xml holds the digests of all else, so it alone needs a safe way here, or a signature. */
static bool fetch_repomd(const struct resolver *resolver, const Repo *repo, struct pin *repomd,
                         struct error *err)
{
    *repomd = repository_pin(resolver, repo, "repodata/repomd.xml");
    if (repository_fetch(resolver, repomd, err))
        return true;
    AUTO_ERROR struct error why = {0};
    struct pin signature = repository_pin(resolver, repo, "repodata/repomd.xml.asc");
    if (!resolver->keyring || repomd->allow_http || !repository_is_unprotected(repo))
        return false;
    if (!repository_fetch_signed(resolver, &signature, &why))
        return fail_hint(err, "Plain http would do with a repodata/repomd.xml.asc, but there is none.");
    error_clear(err);
    return repository_fetch_signed(resolver, repomd, err) &&
           (keyring_verify(resolver, signature.path, repomd->path, err) || fail_while(err, "repomd.xml"));
}

static int read_packages(Repo *repo, FILE *file, int flags)
{
    return repo_add_rpmmd(repo, file, NULL, flags);
}

static bool load_part(const struct resolver *resolver, Repo *repo, const char *part, int flags,
                      struct error *err)
{
    Pool *pool = resolver->pool;
    struct pin pin = {0};
    Dataiterator search;
    dataiterator_init(&search, pool, repo, SOLVID_META, REPOSITORY_REPOMD_TYPE, part, SEARCH_STRING);
    dataiterator_prepend_keyname(&search, REPOSITORY_REPOMD);
    if (dataiterator_step(&search)) {
        dataiterator_setpos_parent(&search);
        Id type = 0;
        const char *location = pool_lookup_str(pool, SOLVID_POS, REPOSITORY_REPOMD_LOCATION);
        const char *digest = pool_lookup_checksum(pool, SOLVID_POS, REPOSITORY_REPOMD_CHECKSUM, &type);
        if (location && digest) {
            pin = repository_pin(resolver, repo, location);
            repository_expect_digest(resolver->arena, &pin, type, digest);
        }
    }
    dataiterator_free(&search);
    if (!pin.name)
        return flags == REPO_EXTEND_SOLVABLES || fail(err, "its repomd.xml names no list of packages");
    return repository_fetch(resolver, &pin, err) && repository_read(repo, &pin, read_packages, flags, err);
}

/* The list of packages holds only the files of /etc and of bin folders. */
static bool needs_file_lists(const struct resolver *resolver)
{
    AUTO_QUEUE Queue files = {0};
    pool_addfileprovides_queue(resolver->pool, &files, NULL);
    FOR_EACH_VALUE (request, value_get(resolver->source->spec, "packages"))
        if (request->text[0] == '/')
            queue_push(&files, pool_str2id(resolver->pool, request->text, 1));
    for (int i = 0; i < files.count; i++) {
        const char *path = pool_id2str(resolver->pool, files.elements[i]);
        if (!strstr(path, "bin/") && !text_starts_with(path, "/etc/"))
            return true;
    }
    return false;
}

static bool load(struct resolver *resolver, const char *target_arch, struct error *err)
{
    Pool *pool = resolver->pool;
    resolver->arch = target_arch;
    pool_setdisttype(pool, DISTTYPE_RPM);
    pool_setarch(pool, target_arch);
    pool_set_flag(pool, POOL_FLAG_IMPLICITOBSOLETEUSESCOLORS, 1); /* x86_64 and i686 side by side */
    if (!keyring_load(resolver, true, err))
        return false;
    VECTOR(Repo *) repos = {0};
    FOR_EACH_VALUE (entry, value_get(resolver->source->spec, "repos")) {
        strings mirrors = value_strings(resolver->arena, entry);
        Repo *repo = repository_create(resolver, &mirrors);
        struct pin repomd;
        if (!fetch_repomd(resolver, repo, &repomd, err) ||
            !repository_read(repo, &repomd, repo_add_repomdxml, 0, err) ||
            !load_part(resolver, repo, "primary", 0, err))
            return fail_while(err, "repository %s", repo->name);
        vector_push(resolver->arena, &repos, repo);
    }
    bool needed = needs_file_lists(resolver);
    FOR_EACH (repo, &repos)
        if (needed && !load_part(resolver, *repo, "filelists", REPO_EXTEND_SOLVABLES, err))
            return fail_while(err, "repository %s", (*repo)->name);
    return true;
}

static Offset add_relations(struct arena *arena, Repo *repo, Offset list, const char *relations)
{
    for (const char *at = relations; *at;) {
        const char *end = strstr(at, ", ");
        const char *item = arena_copy_bytes(arena, at, end ? (size_t)(end - at) : strlen(at));
        struct package_request request;
        Id id = 0;
        if (*item == '(')
            id = pool_parserpmrichdep(repo->pool, item);
        else if (!package_request_parse(arena, item, &request))
            id = package_request_dependency(repo->pool, &request);
        else if (*item)
            id = pool_str2id(repo->pool, item, 1);
        list = id ? repo_addid_dep(repo, list, id, 0) : list;
        at = end ? end + 2 : "";
    }
    return list;
}

static void add_installed(const struct resolver *resolver, Repo *repo, const struct value *facts)
{
    AUTO_ARENA struct arena arena = {0};
    Pool *pool = resolver->pool;
    Solvable *package = pool_id2solvable(pool, repo_add_solvable(repo));
    const char *version = value_text(facts, "version");
    package->name = pool_str2id(pool, value_text(facts, "name"), 1);
    package->evr = pool_str2id(pool, version + (text_starts_with(version, "0:") ? 2 : 0), 1);
    package->arch = pool_str2id(pool, value_text(facts, "arch"), 1);
    Offset provides = repo_addid_dep(repo, 0, pool_rel2id(pool, package->name, package->evr, REL_EQ, 1), 0);
    provides = add_relations(&arena, repo, provides, value_text_or(facts, "provides", ""));
    package->provides = add_relations(&arena, repo, provides, value_text_or(facts, "files", ""));
    package->requires = add_relations(&arena, repo, 0, value_text_or(facts, "requires", ""));
    package->conflicts = add_relations(&arena, repo, 0, value_text_or(facts, "conflicts", ""));
    package->obsoletes = add_relations(&arena, repo, 0, value_text_or(facts, "obsoletes", ""));
}

static void add_preferences(Pool *pool, Queue *jobs)
{
    static const char *const side_by_side[] = {"kernel", "kernel-devel", "installonlypkg(kernel)",
                                               "installonlypkg(kernel-module)"};
    for (size_t i = 0; i < COUNT_OF(side_by_side); i++)
        queue_push2(jobs, SOLVER_MULTIVERSION | SOLVER_SOLVABLE_PROVIDES,
                    pool_str2id(pool, side_by_side[i], 1));
    Id id = 0;
    FOR_POOL_SOLVABLES (id) {
        const Solvable *package = pool_id2solvable(pool, id);
        if (package->repo != pool->installed && packages_is_modular(package))
            queue_push2(jobs, SOLVER_DISFAVOR | SOLVER_SOLVABLE, id);
    }
}

static const char *exact_name(struct arena *arena, Solvable *package)
{
    Pool *pool = package->repo->pool;
    return arena_format(arena, "%s-%s.%s", pool_id2str(pool, package->name),
                        packages_without_epoch(pool_id2str(pool, package->evr)),
                        pool_id2str(pool, package->arch));
}

static const char *file_name(struct arena *arena, Solvable *package)
{
    return arena_format(arena, "%s.rpm", exact_name(arena, package));
}

static const char *installed_name(struct arena *arena, Solvable *package)
{
    Pool *pool = package->repo->pool;
    return arena_format(arena, "%s.%s", pool_id2str(pool, package->name), pool_id2str(pool, package->arch));
}

static bool resolve_rpm(struct build *build, struct source *source, struct error *err)
{
    static const struct packaging rpm = {"rpm",     load,       add_installed,  add_preferences,
                                         file_name, exact_name, installed_name, rpm_check_signature};
    return packages_resolve(build, source, &rpm, err);
}

static const struct field rpm_fields[] = {
    {"repos", &(const struct shape){.kind = SHAPE_LIST, .item = &shape_urls},
     "the folders that hold repodata/: each a URL, or a list of its mirrors", true},
    PACKAGES_FIELDS,
    {0},
};

const struct source_kind source_kind_rpm = {
    .name = "rpm",
    .help = "RPM packages with their dependencies, as a local repository",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = rpm_fields},
    .check = packages_check,
    .extend_request = packages_extend_request,
    .resolve = resolve_rpm,
    .arrange = rpm_arrange,
};
