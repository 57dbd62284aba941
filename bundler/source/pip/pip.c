/* `pip`: Python packages with all that they need, as a folder for `pip install --no-index --find-links`. */
#include <stdio.h>
#include <string.h>

#include "bundler/build/build.h"
#include "bundler/source/pip/list.h"
#include "bundler/source/pip/resolve.h"
#include "bundler/source/purl.h"
#include "core/os/file.h"
#include "core/version.h"

static const char *requirement_problem(const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    struct pip_requirement requirement;
    return pip_requirement_parse(&arena, text, false, &requirement);
}

static const char *version_problem(const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    struct pip_version version;
    return pip_version_parse(&arena, text, &version) ? NULL : "it is no version, such as \"3.6\"";
}

static const struct shape version_shape = {.kind = SHAPE_TEXT, .problem = version_problem};
static const struct shape requirement_shape = {.kind = SHAPE_TEXT, .problem = requirement_problem};
static const struct shape requirements_shape = {.kind = SHAPE_LIST, .item = &requirement_shape};
static const struct shape dependencies_shape = {.kind = SHAPE_TABLE, .item = &requirements_shape};

static const struct field pip_fields[] = {
    {"python", &version_shape, "the target's Python: 3.6, or better 3.6.2", true},
    {"packages", &requirements_shape, "requirements, such as numpy<1.14", false},
    {"requirements", &shape_texts, "requirements files, relative to the manifest", false},
    {"constraints", &requirements_shape, "limits on versions that add no package", false},
    {"index", &shape_url, "the package index; PyPI unless given", false},
    {"extra_index", &shape_urls, "further indexes", false},
    {"find_links", &shape_urls, "pages that link to packages", false},
    {"platform", &shape_texts, "the newest platform tag that the target takes", false},
    {"abi", &shape_text, "the ABI tag of an unusual Python, such as cp27m", false},
    {"pip_version", &version_shape, "the target's pip; unless given, the one that its Python ships", false},
    {"dependencies", &shape_boolean, "false: only the packages that are named", false},
    {"dependencies_of", &dependencies_shape, "further dependencies, by package", false},
    {"build_packages", &requirements_shape, "what source packages need to build, but do not declare", false},
    {"pre", &shape_boolean, "take pre-releases too", false},
    {"prefer_binary", &shape_boolean, "take an older wheel before a newer source package", false},
    {"only_binary", &shape_texts, "packages that must come as wheels, or :all:", false},
    {"no_binary", &shape_texts, "packages that must come as source, or :all:", false},
    {0},
};

/* The spec, with what its requirements files say. */
static bool read_settings(struct arena *arena, const struct manifest *manifest, const struct value *spec,
                          struct value **settings, struct error *err)
{
    *settings = value_copy(arena, spec);
    FOR_EACH_VALUE (file, value_get(spec, "requirements"))
        if (!pip_list_read(arena, file_read_all, manifest_local_path(arena, manifest, file->text), "packages",
                           *settings, err))
            return false;
    return true;
}

static bool check_pip(struct arena *arena, const struct manifest *manifest, const struct value *entry,
                      struct error *err)
{
    const struct value *spec = value_get(entry, "pip");
    struct value *settings = NULL;
    struct pip_target target;
    if (!pip_target_make(arena, spec, value_get(manifest->recipe, "target"), &target, err) ||
        !read_settings(arena, manifest, spec, &settings, err))
        return manifest_refuse(manifest, spec, err, "artifact %s: %s", entry->key, err->text);
    return value_first(value_get(settings, "packages")) ||
           manifest_refuse(manifest, spec, err,
                           "artifact %s names no package. Give `packages` or `requirements`.", entry->key);
}

static bool add_requirements(struct arena *arena, const strings *texts, pip_requirements *requirements,
                             struct error *err)
{
    FOR_EACH (text, texts) {
        struct pip_requirement requirement;
        const char *problem = pip_requirement_parse(arena, *text, true, &requirement);
        if (problem)
            return fail(err, "a requirement cannot be met offline: %s", problem);
        vector_push(arena, requirements, requirement);
    }
    return true;
}

static bool add_listed(struct arena *arena, const struct value *settings, const char *key,
                       pip_requirements *requirements, struct error *err)
{
    strings texts = value_strings(arena, value_get(settings, key));
    return add_requirements(arena, &texts, requirements, err);
}

static bool add_settings_to_request(struct build *build, struct source *source, struct error *err)
{
    struct arena *arena = build->arena;
    struct value *settings = NULL;
    pip_requirements wanted = {0};
    if (!read_settings(arena, &build->manifest, source->spec, &settings, err) ||
        !add_listed(arena, settings, "packages", &wanted, err))
        return false;
    /* The request loses the fragments of its URLs, where their digests stand. */
    struct value *digests = value_new_list(arena);
    FOR_EACH (requirement, &wanted) {
        if (!requirement->url)
            continue;
        const char *hash = pip_link_of(arena, requirement->url).hash;
        fetch_remember_url(&build->fetcher, requirement->url);
        value_append(digests, value_new_text(arena, hash ? hash : ""));
    }
    value_set(arena, settings, "url_digests", digests->first ? digests : NULL);
    value_set(arena, source->request, "pip", settings);
    return true;
}

static bool note_urls(struct pip_catalog *catalog, const pip_requirements *requirements, struct error *err)
{
    FOR_EACH (requirement, requirements) {
        if (!requirement->url || !pip_target_wants(&catalog->target, requirement, ""))
            continue;
        struct pip_project *project = pip_catalog_project(catalog, requirement->name);
        if (project->url && !text_equal(project->url, requirement->url))
            return fail(err, "%s is asked for by two different URLs", project->name);
        project->url = requirement->url;
    }
    return true;
}

static bool refuse_unknown(struct arena *arena, const struct pip_release *release, struct error *err)
{
    const char *file = release->link.name, *name = release->project->name;
    const char *doubtful = strings_join(arena, &release->metadata.doubtful, ", ");
    if (*doubtful)
        return fail(
            err,
            "%s comes only as source, and on some systems its setup.py also asks for: %s.\n"
            "If the target is one, add `dependencies_of: {%s: [%s]}`; if not, `dependencies_of: {%s: []}`.",
            file, doubtful, name, doubtful, name);
    return fail(err,
                "%s comes only as source, and only running its code would tell its dependencies.\n"
                "Look them up in its setup.py, and state them: `dependencies_of: {%s: [...]}`.",
                file, name);
}

/* Adds those that `carried` lacks. A later solution takes them again where it can. */
static bool carry(struct arena *arena, const pip_releases *chosen, bool alone, pip_releases *carried,
                  struct error *err)
{
    FOR_EACH (item, chosen) {
        struct pip_release *release = *item;
        if (release->metadata.needs_unknown && !alone)
            return refuse_unknown(arena, release, err);
        bool is_new = release->preferred = true;
        FOR_EACH (other, carried)
            is_new &= *other != release;
        if (is_new)
            vector_push(arena, carried, release);
    }
    return true;
}

/* pip builds each source package in an environment of its own, so each gets a solution of its own. */
static bool resolve_build(struct pip_catalog *catalog, const struct pip_release *release, pip_releases *tools,
                          struct error *err)
{
    struct pip_question question = {.asker = "its build"};
    strings needs = release->metadata.build_needs;
    /* pip's own demand, for the backend that it falls back on. */
    if (!release->metadata.names_backend && version_compare(catalog->target.pip, "19") >= 0)
        vector_push(catalog->arena, &needs, "setuptools>=40.8.0");
    if (!add_requirements(catalog->arena, &needs, &question.wanted, err))
        return false;
    FOR_EACH (requirement, &question.wanted)
        if (requirement->url)
            return fail(err, "it needs %s by its URL, which pip would download", requirement->name);
    return add_listed(catalog->arena, catalog->settings, "build_packages", &question.wanted, err) &&
           pip_resolve(catalog, &question, tools, err);
}

static void tell_of(const struct pip_catalog *catalog, const struct pip_release *release)
{
    const char *artifact = catalog->model.artifact, *name = release->link.name;
    if (release->link.yanked)
        fprintf(stderr, "%s: %s was yanked by its authors\n", artifact, name);
    if (!release->file.is_wheel)
        fprintf(stderr, "%s: %s is source, which the target will have to build\n", artifact, name);
    if (release->metadata.build_needs_unsure && !value_get(catalog->settings, "build_packages"))
        fprintf(stderr, "%s: %s computes its setup_requires: list them under `build_packages`\n", artifact,
                name);
}

static void add_pin(struct arena *arena, struct source *source, const struct pip_release *release)
{
    struct pin *pin = source_add_pin(source, release->link.name);
    *pin = release->pin;
    pin->facts = value_new_map(arena);
    purl_set(arena, pin, "pypi", release->project->name, release->file.version.text, NULL);
    if (release->metadata.license)
        value_set_text(arena, pin->facts, "license", release->metadata.license);
}

/* One line for each project. Old pips find a source archive only by the name as its file spells it. */
static struct value *exact_lines(struct arena *arena, const pip_releases *releases)
{
    strings lines = {0}, names = {0};
    FOR_EACH (release, releases) {
        if (strings_contain(&names, (*release)->project->name))
            continue;
        char *line = arena_format(arena, "%s==%s", (*release)->file.spelled, (*release)->file.version.text);
        for (char *at = strchr(line, '_'); at; at = strchr(at, '_'))
            *at = '-';
        vector_push(arena, &names, (*release)->project->name);
        vector_push(arena, &lines, line);
    }
    strings_sort(&lines);
    return value_from_strings(arena, &lines);
}

static bool has_extra(const struct pip_catalog *catalog, const struct pip_release *release, const char *extra)
{
    FOR_EACH (declared, &release->metadata.extras)
        if (text_equal(pip_normal_name(catalog->arena, *declared), extra))
            return true;
    FOR_EACH (need, &release->needs)
        if (pip_target_wants(&catalog->target, need, extra) && !pip_target_wants(&catalog->target, need, ""))
            return true;
    return !release->file.is_wheel; /* an old source package need not declare them */
}

/* pip only warns, and the gap would show on the target. Others' lists keep stale extras, so only the
 * manifest's own are held to this. */
static bool check_extras(const struct pip_catalog *catalog, const struct source *source,
                         const pip_releases *chosen, struct error *err)
{
    pip_requirements wanted = {0};
    if (!add_listed(catalog->arena, source->spec, "packages", &wanted, err))
        return false;
    FOR_EACH (requirement, &wanted)
        FOR_EACH (extra, &requirement->extras)
            FOR_EACH (release, chosen)
                if (text_equal((*release)->project->name, requirement->name) &&
                    pip_target_wants(&catalog->target, requirement, "") &&
                    !has_extra(catalog, *release, *extra))
                    return fail(err, "%s has no extra \"%s\". It declares: [%s]", (*release)->link.name,
                                *extra, strings_join(catalog->arena, &(*release)->metadata.extras, ", "));
    return true;
}

static bool resolve_all(struct pip_catalog *catalog, struct source *source, struct error *err)
{
    struct arena *arena = catalog->arena;
    const struct value *settings = catalog->settings;
    struct pip_question question = {.asker = "the manifest",
                                    .alone = text_equal(value_text(settings, "dependencies"), "false")};
    pip_releases chosen = {0}, carried = {0}, all_tools = {0};
    if (!add_listed(arena, settings, "packages", &question.wanted, err) ||
        !add_listed(arena, settings, "constraints", &question.constraints, err) ||
        !note_urls(catalog, &question.wanted, err) || !note_urls(catalog, &question.constraints, err) ||
        !pip_resolve(catalog, &question, &chosen, err) || !check_extras(catalog, source, &chosen, err) ||
        !carry(arena, &chosen, question.alone, &carried, err))
        return false;
    for (size_t i = 0; i < carried.count; i++) {
        const struct pip_release *release = carried.items[i];
        pip_releases tools = {0};
        if (!release->file.is_wheel &&
            !(resolve_build(catalog, release, &tools, err) && carry(arena, &tools, false, &carried, err) &&
              carry(arena, &tools, false, &all_tools, err)))
            return fail_while(err, "to build %s", release->link.name);
        tell_of(catalog, release);
        add_pin(arena, source, release);
    }
    value_set(arena, source->resolved, "requirements.txt", exact_lines(arena, &chosen));
    value_set(arena, source->resolved, "build-requirements.txt", exact_lines(arena, &all_tools));
    return true;
}

static bool resolve_pip(struct build *build, struct source *source, struct error *err)
{
    struct arena *arena = build->arena;
    struct value *settings = NULL;
    if (!read_settings(arena, &build->manifest, source->spec, &settings, err))
        return false;
    struct pip_catalog catalog = {
        .arena = arena,
        .fetcher = build->fetcher,
        .settings = settings,
        .model = {.artifact = source->name, .allow_http = value_is_true(source->entry, "allow_http")}};
    catalog.locked = value_new_map(arena);
    FOR_EACH_VALUE (file, value_get(source->locked, "files"))
        value_set_boolean(arena, catalog.locked, value_text(file, "name"), true);
    return pip_target_make(arena, settings, value_get(build->manifest.recipe, "target"), &catalog.target,
                           err) &&
           pip_catalog_open(&catalog, err) && resolve_all(&catalog, source, err);
}

static bool arrange_pip(const struct build *build, struct source *source, struct error *err)
{
    static const char *const lists[] = {"requirements.txt", "build-requirements.txt"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!source_place_lines(build, source, lists[i], value_get(source->resolved, lists[i]), err))
            return false;
    return source_place_pins(source, err);
}

const struct source_kind source_kind_pip = {
    .name = "pip",
    .help = "Python packages from an index, with their dependencies",
    .shape = &(const struct shape){.kind = SHAPE_FIELDS, .fields = pip_fields},
    .check = check_pip,
    .extend_request = add_settings_to_request,
    .resolve = resolve_pip,
    .arrange = arrange_pip,
};
