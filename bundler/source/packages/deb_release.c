/* An apt repository: the signed Release holds the digests of the lists, which hold those of the packages. */
#include <solv/repo.h>
#include <string.h>
#include <time.h>

#include "bundler/source/packages/deb.h"
#include "bundler/source/packages/keyring.h"
#include "bundler/source/packages/repository.h"

enum {
    MAX_RELEASE_SIZE = 32 << 20
};

struct release {
    const struct resolver *resolver;
    Repo *repo;
    const char *suite;
    const char *folder; /* "dists/SUITE/", or that of a flat repository */
    const char *text;   /* NULL if the repository has no Release */
};

static struct pin pin_of(const struct release *release, const char *name)
{
    return repository_pin(release->resolver, release->repo,
                          arena_format(release->resolver->arena, "%s%s", release->folder, name));
}

static void carry(const struct release *release, const struct pin *pin, const char *name)
{
    const struct resolver *resolver = release->resolver;
    if (!value_is_true(resolver->source->spec, "signed_index"))
        return;
    struct pin carried = *pin;
    carried.name = arena_format(resolver->arena, DEB_INDEX_FOLDER "%d/%s", release->repo->repoid, name);
    vector_push(resolver->arena, &resolver->source->pins, carried);
}

static bool read_release(struct release *release, const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    if (!file_read_all(path, MAX_RELEASE_SIZE, &content, err))
        return false;
    release->text = arena_copy(release->resolver->arena, text_string(&content));
    return true;
}

static bool fetch_signed_release(struct release *release, struct error *err)
{
    const struct resolver *resolver = release->resolver;
    struct pin both = pin_of(release, "InRelease"), text = pin_of(release, "Release"),
               signature = pin_of(release, "Release.gpg");
    AUTO_ERROR struct error absent = {0};
    if (repository_fetch_signed(resolver, &both, err)) {
        if (!keyring_verify_inline(resolver, both.path, &text.path, err))
            return fail_while(err, "%s", both.name);
        carry(release, &both, "InRelease");
    } else if (repository_fetch_signed(resolver, &signature, &absent)) {
        error_clear(err);
        if (!repository_fetch_signed(resolver, &text, err) ||
            !keyring_verify(resolver, signature.path, text.path, err))
            return fail_while(err, "%s", text.name);
        carry(release, &text, "Release");
        carry(release, &signature, "Release.gpg");
    } else {
        return fail_hint(
            err, "Check the suite's name. A repository that is not signed needs \"allow_unsigned: true\".");
    }
    return read_release(release, text.path, err);
}

/* Over plain http, anyone on the way can serve another Release that the same key once signed. */
static bool check_is_current(const struct release *release, struct error *err)
{
    struct arena *arena = release->resolver->arena;
    if (!repository_is_unprotected(release->repo) ||
        value_is_true(release->resolver->source->entry, "allow_http"))
        return true;
    const char *until = deb_field(arena, release->text, "Valid-Until");
    const char *suite = deb_field(arena, release->text, "Suite");
    const char *codename = deb_field(arena, release->text, "Codename");
    struct tm end = {0};
    if (until && strptime(until, "%a, %d %b %Y %H:%M:%S", &end) && timegm(&end) < time(NULL))
        return fail_as(
            err, STATUS_DAMAGED,
            "its Release expired on %s, and came over plain http. Use https, or for an archive say "
            "\"allow_http: true\".",
            until);
    const char *asked = arena_copy_bytes(arena, release->suite, strcspn(release->suite, "/"));
    if (!text_ends_with(release->suite, "/") && (suite || codename) && !text_equal(suite, asked) &&
        !text_equal(codename, asked) && !text_equal(suite, release->suite) &&
        !text_equal(codename, release->suite))
        return fail_as(err, STATUS_DAMAGED, "its Release is that of %s, not of %s, and came over plain http",
                       codename ? codename : suite, release->suite);
    return true;
}

static bool fetch_release(struct release *release, struct error *err)
{
    const struct resolver *resolver = release->resolver;
    if (resolver->keyring && fetch_signed_release(release, err))
        return check_is_current(release, err);
    if (!resolver->allow_unsigned)
        return false;
    struct pin text = pin_of(release, "Release");
    error_clear(err);
    if (repository_fetch(resolver, &text, err))
        return read_release(release, text.path, err);
    if (text.absent)
        error_clear(err);
    return text.absent;
}

/* Gives the pin the strongest digest that the Release has for `name`. */
static bool find_listed(const struct release *release, const char *name, struct pin *pin)
{
    static const struct {
        const char *heading;
        Id type;
    } sections[] = {{"\nSHA256:", REPOKEY_TYPE_SHA256},
                    {"\nSHA512:", REPOKEY_TYPE_SHA512},
                    {"\nSHA1:", REPOKEY_TYPE_SHA1},
                    {"\nMD5Sum:", REPOKEY_TYPE_MD5}};
    struct arena *arena = release->resolver->arena;
    const char *text = arena_format(arena, "\n%s", release->text);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const char *line = strcasestr(text, sections[i].heading);
        while (line && (line = strchr(line + 1, '\n')) && line[1] == ' ') {
            AUTO_ARENA struct arena scratch = {0};
            strings words = strings_split(
                &scratch, arena_copy_bytes(&scratch, line + 1, strcspn(line + 1, "\n")), " \t\r");
            if (words.count != 3 ||
                !text_equal(words.items[2] + (text_starts_with(words.items[2], "./") ? 2 : 0), name) ||
                !text_to_number(words.items[1], &pin->size))
                continue;
            repository_expect_digest(arena, pin, sections[i].type, words.items[0]);
            return true;
        }
    }
    return false;
}

/* *found stays false where the Release has no list in `folder`. */
static bool load_list(const struct release *release, const char *folder, bool *found, struct error *err)
{
    static const char *const endings[] = {".xz", ".gz", ".bz2", ".zst", ""};
    struct arena *arena = release->resolver->arena;
    AUTO_ERROR struct error first = {0};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *name = arena_format(arena, "%sPackages%s", folder, endings[i]);
        struct pin pin = pin_of(release, name);
        if (release->text && !find_listed(release, name, &pin))
            continue;
        *found = true;
        if (pin.pinned && text_equal(deb_field(arena, release->text, "Acquire-By-Hash"), "yes"))
            repository_add_urls(arena, release->repo,
                                arena_format(arena, "%s%sby-hash/SHA256/%s", release->folder, folder,
                                             digest_hex(&pin.sha256).text),
                                &pin);
        AUTO_ERROR struct error later = {0};
        if (!repository_fetch(release->resolver, &pin, first.text ? &later : &first))
            continue;
        char *flat = arena_copy(arena, name);
        for (char *slash = flat; (slash = strchr(slash, '/'));)
            *slash = '_';
        carry(release, &pin, flat);
        return repository_read(release->repo, &pin, deb_read_list, 0, err);
    }
    if (*found)
        error_move(err, &first);
    return !*found;
}

static bool load_component(const struct release *release, const char *component, struct error *err)
{
    struct arena *arena = release->resolver->arena;
    const char *arch = release->resolver->arch;
    bool found = false, found_all = false;
    if (!load_list(release, component ? arena_format(arena, "%s/binary-%s/", component, arch) : "", &found,
                   err))
        return false;
    if (component && release->text && !deb_field(arena, release->text, "No-Support-for-Architecture-all") &&
        !load_list(release, arena_format(arena, "%s/binary-all/", component), &found_all, err))
        return false;
    const char *components = deb_field(arena, release->text, "Components");
    return found || found_all ||
           fail(err, "its Release lists no %s packages in %s. Its components are: %s", arch,
                component ? component : release->suite, components ? components : "none");
}

bool deb_load_repository(const struct resolver *resolver, const struct value *lines, struct error *err)
{
    struct arena *arena = resolver->arena;
    strings mirrors = {0}, words = strings_split(arena, lines->first->text, " \t");
    FOR_EACH_VALUE (line, lines)
        vector_push(arena, &mirrors, strings_split(arena, line->text, " \t").items[0]);
    bool flat = words.count == 2;
    struct release release = {.resolver = resolver,
                              .repo = repository_create(resolver, &mirrors),
                              .suite = words.items[1],
                              .folder =
                                  flat ? words.items[1] : arena_format(arena, "dists/%s/", words.items[1])};
    bool loaded = fetch_release(&release, err) && (!flat || load_component(&release, NULL, err));
    for (size_t i = 2; loaded && i < words.count; i++)
        loaded = load_component(&release, words.items[i], err);
    if (!loaded)
        return fail_while(err, "repository %s %s", release.repo->name, release.suite);
    const char *origin = deb_field(arena, release.text, "Origin");
    if (origin) {
        repo_set_str(release.repo, SOLVID_META, SOLVABLE_VENDOR, origin);
        repo_internalize(release.repo);
    }
    return true;
}
