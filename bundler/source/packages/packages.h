/* What the rpm and deb kinds share: from repositories and inventories to pins and plans, and from those to a
 * local repository with its install script. docs/packages.md describes both. */
#ifndef BUNDLER_SOURCE_PACKAGES_PACKAGES_H
#define BUNDLER_SOURCE_PACKAGES_PACKAGES_H

#include <solv/pool.h>
#include <solv/repo.h>

#include "bundler/build/build.h"

#define PACKAGES_FOLDER "packages/"
#define PACKAGES_KEYS_FOLDER "keys/"

/* One artifact while it is resolved. The appdata of each repository is the `strings` of its mirrors. */
struct resolver {
    struct build *build;
    struct source *source;
    struct arena *arena;
    const struct packaging *packaging;
    Pool *pool;
    const char *arch;    /* the target's, as the packages spell it */
    const char *keyring; /* a file with the artifact's keys; NULL if it has none */
    bool allow_unsigned;
};

/* What rpm and deb do differently. */
struct packaging {
    const char *name;
    /* Sets resolver->arch and the pool's rules, and reads the repositories. */
    bool (*load)(struct resolver *resolver, const char *target_arch, struct error *err);
    /* Adds one package of an inventory. */
    void (*add_installed)(const struct resolver *resolver, Repo *repo, const struct value *package);
    /* Adds the jobs that make the solver choose as the target's own tool would. */
    void (*add_preferences)(Pool *pool, Queue *jobs);
    const char *(*file_name)(struct arena *arena, Solvable *package);
    /* How the target's tool is asked for exactly this package, and for any version of it. */
    const char *(*exact_name)(struct arena *arena, Solvable *package);
    const char *(*installed_name)(struct arena *arena, Solvable *package);
    /* Looks into a downloaded package, and adds to its facts. Runs on any thread. */
    bool (*examine)(const struct resolver *resolver, struct pin *pin, struct error *err);
};

extern const struct shape packages_shape_requests, packages_shape_keys;

/* clang-format off */
#define PACKAGES_FIELDS \
    {"packages", &packages_shape_requests, "what to install: NAME, or NAME >= VERSION", true}, \
    {"keys", &packages_shape_keys, "the OpenPGP keys that sign the repositories", false}, \
    {"allow_unsigned", &shape_boolean, "also take what none of the keys has signed", false}, \
    {"upgrades", &shape_boolean, "without an inventory, carry what upgrades take (default: true)", false}
/* clang-format on */

/* For struct source_kind. */
MUST_CHECK bool packages_check(struct arena *arena, const struct manifest *manifest,
                               const struct value *entry, struct error *err);
MUST_CHECK bool packages_extend_request(struct build *build, struct source *source, struct error *err);
MUST_CHECK bool packages_resolve(struct build *build, struct source *source,
                                 const struct packaging *packaging, struct error *err);

/* Places the pins, the install script with `manager` as its part for the target's tool, and each plan's
 * plans/NUMBER/wants. */
MUST_CHECK bool packages_arrange(const struct build *build, struct source *source, const char *manager,
                                 struct error *err);

const char *packages_plan_path(struct source *source, const struct value *plan, const char *name);
pin_selection packages_of_plan(struct source *source, const struct value *plan); /* all of them for NULL */

const char *packages_without_epoch(const char *version);
Id packages_first_name(Pool *pool, Id dependency); /* "a" of "a >= 1 | b" */
/* Of a dnf module's stream, whose packages dnf hides until someone asks for it. */
bool packages_is_modular(const Solvable *package);

#define AUTO_POOL __attribute__((cleanup(packages_free_pool)))
void packages_free_pool(Pool **pool);

/* rpm.sh and deb.sh */
extern const char packages_rpm_script[], packages_deb_script[];

#endif
