/* repodata/, in the form that every yum and dnf reads: XML, gzip and SHA-256, without SQLite. */
#include <fcntl.h>
#include <inttypes.h>
#include <solv/repo_rpmdb.h>
#include <solv/solv_xfopen.h>
#include <string.h>

#include "bundler/source/packages/rpm.h"
#include "bundler/source/packages/solve.h"
#include "core/path.h"

#define XML_START "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
#define SCHEMA "http://linux.duke.edu/metadata/"

struct lists {
    struct text primary, files;
    size_t count;
};

static void free_lists(struct lists *lists)
{
    text_free(&lists->primary);
    text_free(&lists->files);
}

/* libsolv has made the text UTF-8. */
static void add_escaped(struct text *xml, const char *before, const char *text, const char *after)
{
    text_add(xml, before);
    for (; text && *text; text++) {
        if (strchr("<>&\"", *text))
            text_addf(xml, "&#%d;", *text);
        else
            text_add_bytes(xml, (unsigned char)*text < ' ' ? " " : text, 1);
    }
    text_add(xml, after);
}

static void add_version(struct text *xml, const char *full)
{
    const char *version = packages_without_epoch(full), *dash = strrchr(version, '-');
    AUTO_FREE char *alone =
        text_format("%.*s", (int)(dash ? (size_t)(dash - version) : strlen(version)), version);
    text_addf(xml, " epoch=\"%.*s\"", version == full ? 1 : (int)(version - full - 1),
              version == full ? "0" : full);
    add_escaped(xml, " ver=\"", alone, "\"");
    if (dash)
        add_escaped(xml, " rel=\"", dash + 1, "\"");
}

static void add_relation(struct text *xml, Pool *pool, Id relation)
{
    static const char *const names[] = {NULL, "GT", "EQ", "GE", "LT", NULL, "LE"};
    const Reldep *parts = ISRELDEP(relation) ? GETRELDEP(pool, relation) : NULL;
    if (!parts) {
        add_escaped(xml, "<rpm:entry name=\"", pool_id2str(pool, relation), "\"");
    } else if ((size_t)parts->flags < COUNT_OF(names) && names[parts->flags]) {
        add_escaped(xml, "<rpm:entry name=\"", pool_id2str(pool, parts->name), "\"");
        text_addf(xml, " flags=\"%s\"", names[parts->flags]);
        add_version(xml, pool_id2str(pool, parts->evr));
    } else {
        add_escaped(xml, "<rpm:entry name=\"(", pool_dep2str(pool, relation), ")\"");
    }
}

static void add_relations(struct text *xml, const char *element, Solvable *package, Id key)
{
    AUTO_QUEUE Queue relations = {0};
    bool before_install = false;
    solvable_lookup_idarray(package, key, &relations);
    text_addf(xml, "<rpm:%s>\n", element);
    for (int i = 0; i < relations.count; i++) {
        if (relations.elements[i] == SOLVABLE_PREREQMARKER) {
            before_install = true;
            continue;
        }
        add_relation(xml, package->repo->pool, relations.elements[i]);
        text_add(xml, before_install ? " pre=\"1\"/>\n" : "/>\n");
    }
    text_addf(xml, "</rpm:%s>\n", element);
}

static void add_files(struct lists *lists, Repo *repo, Id id)
{
    Dataiterator files;
    dataiterator_init(&files, repo->pool, repo, id, SOLVABLE_FILELIST, NULL, SEARCH_FILES);
    while (dataiterator_step(&files)) {
        const char *path = files.kv.str;
        add_escaped(&lists->files, "<file>", path, "</file>\n");
        /* yum looks for these in the primary list alone. */
        if (strstr(path, "bin/") || text_starts_with(path, "/etc/") || text_equal(path, "/usr/lib/sendmail"))
            add_escaped(&lists->primary, "<file>", path, "</file>\n");
    }
    dataiterator_free(&files);
}

static void add_description(struct text *xml, Solvable *package, const struct pin *pin)
{
    add_escaped(xml, "<package type=\"rpm\">\n<name>", solvable_lookup_str(package, SOLVABLE_NAME),
                "</name>");
    add_escaped(xml, "<arch>", solvable_lookup_str(package, SOLVABLE_ARCH), "</arch><version");
    add_version(xml, solvable_lookup_str(package, SOLVABLE_EVR));
    text_addf(xml, "/>\n<checksum type=\"sha256\" pkgid=\"YES\">%s</checksum>\n",
              digest_hex(&pin->sha256).text);
    add_escaped(xml, "<summary>", solvable_lookup_str(package, SOLVABLE_SUMMARY), "</summary>\n");
    text_addf(xml, "<description/><packager/><url/><time file=\"%d\" build=\"%llu\"/>\n", TREE_FIXED_MTIME,
              solvable_lookup_num(package, SOLVABLE_BUILDTIME, 0));
    text_addf(xml, "<size package=\"%" PRIu64 "\" installed=\"%llu\" archive=\"0\"/>\n", pin->size,
              solvable_lookup_num(package, SOLVABLE_INSTALLSIZE, 0));
    add_escaped(xml, "<location href=\"", pin->name, "\"/>\n<format>\n");
    add_escaped(xml, "<rpm:license>", solvable_lookup_str(package, SOLVABLE_LICENSE), "</rpm:license>");
    add_escaped(xml, "<rpm:vendor>", solvable_lookup_str(package, SOLVABLE_VENDOR), "</rpm:vendor>");
    add_escaped(xml, "<rpm:sourcerpm>", solvable_lookup_sourcepkg(package), "</rpm:sourcerpm>\n");
}

static bool add_package(struct lists *lists, Repo *repo, const struct pin *pin, struct error *err)
{
    struct rpm_layout layout;
    if (!rpm_read_layout(pin, &layout, err))
        return false;
    Id id = repo_add_rpm(repo, pin->path, RPM_ADD_NO_RPMLIBREQS);
    if (!id)
        return fail(err, "cannot read %s: %s", path_name(pin->name), pool_errstr(repo->pool));
    Solvable *package = pool_id2solvable(repo->pool, id);
    add_description(&lists->primary, package, pin);
    text_addf(&lists->primary, "<rpm:header-range start=\"%" PRIu64 "\" end=\"%" PRIu64 "\"/>\n",
              layout.header_start, layout.header_end);
    add_relations(&lists->primary, "provides", package, SOLVABLE_PROVIDES);
    add_relations(&lists->primary, "requires", package, SOLVABLE_REQUIRES);
    add_relations(&lists->primary, "conflicts", package, SOLVABLE_CONFLICTS);
    add_relations(&lists->primary, "obsoletes", package, SOLVABLE_OBSOLETES);

    text_addf(&lists->files, "<package pkgid=\"%s\"", digest_hex(&pin->sha256).text);
    add_escaped(&lists->files, " name=\"", solvable_lookup_str(package, SOLVABLE_NAME), "\"");
    add_escaped(&lists->files, " arch=\"", solvable_lookup_str(package, SOLVABLE_ARCH), "\"><version");
    add_version(&lists->files, solvable_lookup_str(package, SOLVABLE_EVR));
    text_add(&lists->files, "/>\n");
    add_files(lists, repo, id);
    text_add(&lists->primary, "</format>\n</package>\n");
    text_add(&lists->files, "</package>\n");
    lists->count++;
    return true;
}

static bool place_list(const struct build *build, struct source *source, const char *type, const char *xml,
                       struct text *repomd, struct error *err)
{
    struct tree_file file = {.source = store_scratch_path(&build->store, "repodata"), .temporary = true};
    file.entry = (struct entry){.path = arena_format(source->tree.arena, "repodata/%s.xml.gz", type),
                                .type = ENTRY_FILE,
                                .mode = 0644,
                                .mtime = TREE_FIXED_MTIME};
    AUTO_CLOSE int fd = -1;
    if (!file_open(file.source, O_WRONLY | O_CREAT | O_EXCL, 0600, &fd, err))
        return false;
    FILE *stream = memory_required(solv_xfopen_fd(file.entry.path, fd, "w"));
    fd = -1;
    bool written = fputs(xml, stream) >= 0;
    if (fclose(stream) != 0 || !written)
        return fail_errno(err, "cannot write %s", file.source);
    struct digest plain = digest_of(xml, strlen(xml));
    if (!digest_of_file(file.source, &file.entry.digest, &file.entry.size, err))
        return false;
    text_addf(repomd,
              "<data type=\"%s\">\n<checksum type=\"sha256\">%s</checksum>\n"
              "<open-checksum type=\"sha256\">%s</open-checksum>\n<location href=\"%s\"/>\n"
              "<timestamp>%d</timestamp><size>%" PRIu64 "</size><open-size>%zu</open-size>\n</data>\n",
              type, digest_hex(&file.entry.digest).text, digest_hex(&plain).text, file.entry.path,
              TREE_FIXED_MTIME, file.entry.size, strlen(xml));
    return tree_add(&source->tree, &file, err);
}

static bool place_repodata(const struct build *build, struct source *source, const struct lists *lists,
                           struct error *err)
{
    AUTO_FREE char *primary = text_format(XML_START "<metadata xmlns=\"" SCHEMA "common\" xmlns:rpm=\"" SCHEMA
                                                    "rpm\" packages=\"%zu\">\n%s</metadata>\n",
                                          lists->count, text_string(&lists->primary));
    AUTO_FREE char *files =
        text_format(XML_START "<filelists xmlns=\"" SCHEMA "filelists\" packages=\"%zu\">\n%s</filelists>\n",
                    lists->count, text_string(&lists->files));
    AUTO_TEXT struct text repomd = {0};
    text_add(&repomd, XML_START "<repomd xmlns=\"" SCHEMA "repo\">\n");
    if (!place_list(build, source, "primary", primary, &repomd, err) ||
        !place_list(build, source, "filelists", files, &repomd, err))
        return false;
    text_add(&repomd, "</repomd>\n");
    return source_place_text(build, source, "repodata/repomd.xml", repomd.data, err);
}

/* The plan's packages that are signed, or those that are not: yum checks signatures by repository. */
static bool place_names(const struct build *build, struct source *source, const struct value *plan,
                        bool without_signature, struct error *err)
{
    AUTO_TEXT struct text names = {0};
    pin_selection packages = packages_of_plan(source, plan);
    FOR_EACH (pin, &packages) {
        const char *name = path_name((*pin)->name);
        if (value_is_true((*pin)->facts, "unsigned") == without_signature)
            text_addf(&names, "%.*s\n", (int)(strlen(name) - strlen(".rpm")), name);
    }
    return source_place_text(build, source,
                             packages_plan_path(source, plan, without_signature ? "unsigned" : "signed"),
                             text_string(&names), err);
}

bool rpm_arrange(const struct build *build, struct source *source, struct error *err)
{
    __attribute__((cleanup(free_lists))) struct lists lists = {0};
    AUTO_POOL Pool *pool = pool_create();
    pool_setdisttype(pool, DISTTYPE_RPM);
    FOR_EACH (pin, &source->pins) {
        if (!text_starts_with(pin->name, PACKAGES_FOLDER))
            continue;
        Repo *repo = repo_create(pool, "local");
        if (!add_package(&lists, repo, pin, err))
            return false;
        repo_free(repo, 1);
    }
    FOR_EACH_VALUE (plan, value_get(source->resolved, "plans"))
        if (!place_names(build, source, plan, false, err) || !place_names(build, source, plan, true, err))
            return false;
    return place_repodata(build, source, &lists, err) &&
           packages_arrange(build, source, packages_rpm_script, err);
}
