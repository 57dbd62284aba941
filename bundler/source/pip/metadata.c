#include "bundler/source/pip/metadata.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "bundler/archive.h"
#include "bundler/source/pip/literals.h"
#include "bundler/source/pip/setup_py.h"
#include "core/os/file.h"
#include "core/version.h"

enum {
    MAX_FILE_SIZE = 16 << 20,
    MAX_LICENSE_LENGTH = 80 /* a longer one is the licence's text, not its name */
};

/* The values of one header, each with its continuation lines. The headers end at the first empty line. */
static strings header(struct arena *arena, const char *text, const char *name)
{
    strings values = {0};
    size_t name_length = strlen(name);
    for (const char *line = text; line && *line && *line != '\n' && *line != '\r';) {
        const char *end = strchrnul(line, '\n');
        while (*end && (end[1] == ' ' || end[1] == '\t'))
            end = strchrnul(end + 1, '\n');
        if (strncasecmp(line, name, name_length) == 0 && line[name_length] == ':') {
            const char *start = line + name_length + 1;
            strings lines =
                strings_split(arena, arena_copy_trimmed(arena, start, (size_t)(end - start)), "\r\n");
            if (lines.count)
                vector_push(arena, &values, strings_join(arena, &lines, ""));
        }
        line = end + (*end != '\0');
    }
    return values;
}

static const char *first_header(struct arena *arena, const char *text, const char *name)
{
    strings values = header(arena, text, name);
    return values.count ? values.items[0] : NULL;
}

static const char *license_of(struct arena *arena, const char *text)
{
    const char *expression = first_header(arena, text, "License-Expression");
    const char *name = first_header(arena, text, "License");
    if (expression || (name && !text_equal(name, "UNKNOWN") && strlen(name) <= MAX_LICENSE_LENGTH))
        return expression ? expression : name;
    strings classifiers = header(arena, text, "Classifier");
    FOR_EACH (classifier, &classifiers)
        if (text_starts_with(*classifier, "License :: ") && !text_ends_with(*classifier, ":: OSI Approved"))
            return arena_copy_trimmed(arena, strrchr(*classifier, ':') + 1,
                                      strlen(strrchr(*classifier, ':') + 1));
    return NULL;
}

/* METADATA or PKG-INFO. */
static struct pip_metadata parse_headers(struct arena *arena, const char *text)
{
    return (struct pip_metadata){.requires_python = first_header(arena, text, "Requires-Python"),
                                 .license = license_of(arena, text),
                                 .needs = header(arena, text, "Requires-Dist"),
                                 .extras = header(arena, text, "Provides-Extra")};
}

/* In requires.txt, "[extra:marker]" starts a section; either part may be absent. */
static const char *section_marker(struct arena *arena, const char *line)
{
    size_t length = strcspn(line + 1, ":]");
    const char *rest = line + 1 + length;
    strings terms = {0};
    if (length)
        vector_push(arena, &terms, arena_format(arena, "extra == \"%.*s\"", (int)length, line + 1));
    if (*rest == ':' && strlen(rest) > 2)
        vector_push(arena, &terms, arena_format(arena, "(%.*s)", (int)strlen(rest) - 2, rest + 1));
    return strings_join(arena, &terms, " and ");
}

static strings read_requires_txt(struct arena *arena, const char *text)
{
    strings needs = {0}, lines = strings_split(arena, text, "\r\n");
    const char *marker = "";
    FOR_EACH (raw, &lines) {
        const char *line = arena_copy_trimmed(arena, *raw, strlen(*raw));
        if (*line == '[')
            marker = section_marker(arena, line);
        else if (*line && *line != '#')
            vector_push(arena, &needs, *marker ? arena_format(arena, "%s ; %s", line, marker) : line);
    }
    return needs;
}

/* From format 2.2 on, PKG-INFO is complete unless it says otherwise. */
static bool promises_needs(struct arena *arena, const char *pkg_info)
{
    const char *format = first_header(arena, pkg_info, "Metadata-Version");
    strings dynamic = header(arena, pkg_info, "Dynamic");
    FOR_EACH (field, &dynamic)
        if (strcasecmp(*field, "Requires-Dist") == 0)
            return false;
    return format && version_compare(format, "2.2") >= 0;
}

static bool mentions(const char *text, const char *word)
{
    return text && strstr(text, word);
}

static void find_needs(struct arena *arena, const struct pip_source_files *files,
                       struct pip_metadata *metadata)
{
    if (metadata->needs.count)
        return;
    if (files->requires_txt)
        metadata->needs = read_requires_txt(arena, files->requires_txt);
    if (files->requires_txt || files->egg_info ||
        pip_literals_of_toml(arena, files->pyproject, "project.dependencies", &metadata->needs))
        return;
    metadata->needs_unknown =
        !pip_literals_of_python(arena, files->setup_py, "install_requires", &metadata->needs) ||
        mentions(files->setup_py, "extras_require") || mentions(files->setup_py, "pbr") ||
        mentions(files->setup_cfg, "_require") || mentions(files->pyproject, "dependencies");
}

static void find_build_needs(struct arena *arena, const struct pip_source_files *files,
                             const struct pip_version *python, struct pip_metadata *metadata)
{
    strings *needs = &metadata->build_needs, backend = {0};
    bool declared = pip_literals_of_toml(arena, files->pyproject, "build-system.requires", needs);
    pip_literals_of_toml(arena, files->pyproject, "build-system.build-backend", &backend);
    metadata->names_backend = backend.count > 0;
    metadata->lacks_setup_py = !files->setup_py;
    if (declared && backend.count && !text_starts_with(backend.items[0], "setuptools"))
        return;
    /* setuptools asks for wheel and for setup_requires only once it runs. */
    vector_push(arena, needs, "setuptools");
    vector_push(arena, needs, "wheel");
    pip_literals_of_ini(arena, files->setup_cfg, "setup_requires", needs);
    metadata->build_needs_unsure = !pip_setup_py_build_needs(arena, files->setup_py, python, needs);
}

struct pip_metadata pip_metadata_of_source(struct arena *arena, const struct pip_source_files *files,
                                           const struct pip_version *python)
{
    struct pip_metadata metadata = parse_headers(arena, files->pkg_info);
    if (!promises_needs(arena, files->pkg_info)) {
        find_needs(arena, files, &metadata);
        pip_setup_py_adjust(arena, files->setup_py, python, &metadata);
    }
    find_build_needs(arena, files, python, &metadata);
    return metadata;
}

static bool may_hold_metadata(const char *path)
{
    static const char *const endings[] = {"/METADATA",       "/PKG-INFO", "/requires.txt",
                                          "/pyproject.toml", "/setup.py", "/setup.cfg"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(path, endings[i]))
            return true;
    return false;
}

/* Leaves *text as it is where it is set already, or no file matches. */
static bool read_match(struct arena *arena, const struct tree *tree, const char *pattern, const char **text,
                       struct error *err)
{
    FOR_EACH (file, &tree->files) {
        char *content = NULL;
        if (*text || file->entry.type != ENTRY_FILE || fnmatch(pattern, file->entry.path, FNM_PATHNAME) != 0)
            continue;
        if (!tree_read(arena, file, MAX_FILE_SIZE, &content, err))
            return false;
        *text = content;
    }
    return true;
}

static bool read_source(struct arena *arena, const struct tree *tree, const struct pip_version *python,
                        struct pip_metadata *metadata, struct error *err)
{
    struct pip_source_files files = {0};
    const struct {
        const char *pattern, **text;
    } places[] = {
        {"*/PKG-INFO", &files.pkg_info},
        {"*/pyproject.toml", &files.pyproject},
        {"*/setup.py", &files.setup_py},
        {"*/setup.cfg", &files.setup_cfg},
        {"*/*.egg-info/PKG-INFO", &files.egg_info},
        {"*/*.egg-info/requires.txt", &files.requires_txt},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (!read_match(arena, tree, places[i].pattern, places[i].text, err))
            return false;
    /* Below src/ or lib/. */
    if (!files.egg_info &&
        (!read_match(arena, tree, "*/*/*.egg-info/PKG-INFO", &files.egg_info, err) ||
         !read_match(arena, tree, "*/*/*.egg-info/requires.txt", &files.requires_txt, err)))
        return false;
    *metadata = pip_metadata_of_source(arena, &files, python);
    return files.setup_py || files.pyproject ||
           fail(err, "it has no setup.py and no pyproject.toml, so pip cannot build it");
}

bool pip_metadata_read(struct arena *arena, const struct store *store, const char *path, const char *name,
                       enum pip_container container, const struct pip_version *python,
                       struct pip_metadata *metadata, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    AUTO_TEXT struct text content = {0};
    struct tree tree = {.arena = &scratch};
    const struct archive_request request = {.path = path, .name = name, .wants = may_hold_metadata};
    if (container == PIP_METADATA_FILE ? !file_read_all(path, MAX_FILE_SIZE, &content, err)
                                       : !archive_unpack(store, &request, &tree, err))
        return false;
    if (container == PIP_SOURCE_ARCHIVE)
        return read_source(arena, &tree, python, metadata, err) || fail_while(err, "%s", name);
    const char *text = content.data;
    if (!read_match(&scratch, &tree, "*.dist-info/METADATA", &text, err))
        return false;
    *metadata = parse_headers(arena, text);
    return first_header(&scratch, text, "Name") || fail(err, "%s has no valid METADATA", name);
}
