/* What upgrading takes. A host with an older glibc may have glibc.i686, or nscd, which needs exactly its own
 * release of glibc: those companions are upgraded with it. What their old releases needed is not known, so
 * all that the new ones need is carried. */
#include <solv/evr.h>
#include <solv/policy.h>
#include <string.h>

#include "bundler/source/packages/solve.h"

struct search {
    Pool *pool;
    Queue *chosen;
    Queue ties;     /* pairs: a package, and one that is upgraded with it */
    Queue upgrades; /* the chosen that may replace an older release */
    Map is_chosen, is_upgrade;
};

static bool is_for_debugging(const char *name)
{
    return text_ends_with(name, "-dbg") || text_ends_with(name, "-dbgsym") || strstr(name, "-debuginfo") ||
           text_ends_with(name, "-debugsource");
}

static const Id *relations(const Solvable *package, Offset list)
{
    static const Id none = 0;
    return list ? package->repo->idarraydata + list : &none;
}

/* "= 1.2-3" holds a package to its release, and so do "= 1.2" and "<< 1.2-3.1~". "python(abi) = 2.6" and
 * "<< 3.12" do not. */
static bool holds_to_release(Pool *pool, const Reldep *need, const Solvable *package)
{
    return need->flags == REL_EQ
               ? pool_evrcmp(pool, package->evr, need->evr, EVRCMP_MATCH) == 0
               : text_starts_with(pool_id2str(pool, need->evr), pool_id2str(pool, package->evr));
}

static void note_ties(struct search *search, Id id)
{
    Pool *pool = search->pool;
    const Solvable *package = pool_id2solvable(pool, id);
    Id other = 0, cursor = 0;
    for (const Id *need = relations(package, package->requires); *need; need++) {
        if (!ISRELDEP(*need) || GETRELDEP(pool, *need)->flags > (REL_LT | REL_EQ) ||
            GETRELDEP(pool, *need)->flags & REL_GT)
            continue;
        FOR_PROVIDES (other, cursor, *need) {
            if (holds_to_release(pool, GETRELDEP(pool, *need), pool_id2solvable(pool, other)))
                queue_push2(&search->ties, other, id);
        }
    }
}

static void choose(struct search *search, Id id, bool is_upgrade)
{
    if (!MAPTST(&search->is_chosen, id))
        queue_push(search->chosen, id);
    MAPSET(&search->is_chosen, id);
    if (is_upgrade && !MAPTST(&search->is_upgrade, id)) {
        queue_push(&search->upgrades, id);
        MAPSET(&search->is_upgrade, id);
    }
}

/* The packages of that name and this package's release. */
static void choose_in_step(struct search *search, Id name, const Solvable *package)
{
    Pool *pool = search->pool;
    Id id = 0, cursor = 0;
    FOR_PROVIDES (id, cursor, name) {
        if (pool_id2solvable(pool, id)->name == name && pool_id2solvable(pool, id)->evr == package->evr)
            choose(search, id, true);
    }
}

static void add_companions(struct search *search, Id id)
{
    Pool *pool = search->pool;
    const Solvable *package = pool_id2solvable(pool, id);
    choose_in_step(search, package->name, package);
    for (const Id *clash = relations(package, package->conflicts); *clash; clash++)
        if (ISRELDEP(*clash) && GETRELDEP(pool, *clash)->flags == REL_LT &&
            GETRELDEP(pool, *clash)->evr == package->evr)
            choose_in_step(search, GETRELDEP(pool, *clash)->name, package);
    for (int i = 0; i < search->ties.count; i += 2)
        if (search->ties.elements[i] == id)
            choose(search, search->ties.elements[i + 1], true);
}

/* Whether an older release of the same distribution can fall short of `need`. An RPM's bounds are written by
 * hand. Debian's are mostly generated, and only those at today's upstream version are news. */
static bool forces_upgrade(Pool *pool, Id need, const Solvable *provider)
{
    if (!ISRELDEP(need) || GETRELDEP(pool, need)->flags > (REL_GT | REL_EQ))
        return false;
    const char *bound = pool_id2str(pool, GETRELDEP(pool, need)->evr);
    const char *version = pool_id2str(pool, provider->evr);
    return pool->disttype == DISTTYPE_RPM || strncmp(bound, version, strcspn(version, "-+~")) == 0;
}

/* As the target's tool would choose: the package of that very name, none of a dnf module, the newest. */
static Id best_provider(Pool *pool, Id need)
{
    AUTO_QUEUE Queue best = {0};
    Id name = packages_first_name(pool, need), id = 0, cursor = 0;
    int best_rank = 0;
    FOR_PROVIDES (id, cursor, need) {
        const Solvable *package = pool_id2solvable(pool, id);
        int rank = 2 * !packages_is_modular(package) + (package->name == name);
        if (rank > best_rank)
            queue_empty(&best);
        best_rank = MAX_OF(best_rank, rank);
        if (rank == best_rank)
            queue_push(&best, id);
    }
    pool_best_solvables(pool, &best, 0);
    return best.count ? best.elements[0] : 0;
}

/* A need that no repository meets is left to the host, which may have it from elsewhere. */
static void meet(struct search *search, Id need, bool of_upgrade)
{
    Pool *pool = search->pool;
    const Reldep parts = ISRELDEP(need) ? *GETRELDEP(pool, need) : (Reldep){0};
    /* Of "a if b else c", the host decides which. */
    if (parts.flags == REL_AND || parts.flags == REL_COND || parts.flags == REL_UNLESS) {
        const Reldep *rest = ISRELDEP(parts.evr) ? GETRELDEP(pool, parts.evr) : NULL;
        Id second = parts.flags == REL_AND ? parts.evr : rest && rest->flags == REL_ELSE ? rest->evr : 0;
        meet(search, parts.name, of_upgrade);
        if (second)
            meet(search, second, of_upgrade);
        return;
    }
    Id provider = 0, id = 0, cursor = 0;
    FOR_PROVIDES (id, cursor, need) {
        provider = !provider && MAPTST(&search->is_chosen, id) ? id : provider;
    }
    provider = provider ? provider : best_provider(pool, need);
    if (provider && provider != SYSTEMSOLVABLE)
        choose(search, provider, of_upgrade && forces_upgrade(pool, need, pool_id2solvable(pool, provider)));
}

static void meet_all(struct search *search, Id id)
{
    const Solvable *package = pool_id2solvable(search->pool, id);
    for (const Id *need = relations(package, package->requires); *need; need++)
        if (*need != SOLVABLE_PREREQMARKER)
            meet(search, *need, MAPTST(&search->is_upgrade, id));
}

void solve_add_companions(Pool *pool, Queue *chosen)
{
    struct search search = {.pool = pool, .chosen = chosen};
    map_init(&search.is_chosen, pool->nsolvables);
    map_init(&search.is_upgrade, pool->nsolvables);
    for (int i = 0; i < chosen->count; i++)
        MAPSET(&search.is_chosen, chosen->elements[i]);
    for (int i = 0; i < chosen->count; i++)
        choose(&search, chosen->elements[i], true);
    Id id = 0;
    FOR_POOL_SOLVABLES (id) {
        const Solvable *package = pool_id2solvable(pool, id);
        if (pool_arch2score(pool, package->arch) && !is_for_debugging(pool_id2str(pool, package->name)))
            note_ties(&search, id);
    }
    /* Companions come first, so that a need takes one of them before a stranger. */
    for (int accompanied = 0, upgraded = 0, installed = 0; installed < chosen->count;) {
        if (accompanied < search.upgrades.count)
            add_companions(&search, search.upgrades.elements[accompanied++]);
        else if (upgraded < search.upgrades.count)
            meet_all(&search, search.upgrades.elements[upgraded++]);
        else
            meet_all(&search, chosen->elements[installed++]);
    }
    queue_free(&search.ties);
    queue_free(&search.upgrades);
    map_free(&search.is_chosen);
    map_free(&search.is_upgrade);
}
