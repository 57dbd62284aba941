#include "bundler/source/conda/package.h"

#include <string.h>

#include "bundler/archive.h"
#include "bundler/json.h"
#include "core/os/file.h"
#include "core/path.h"

enum {
    MAX_INFO_SIZE = 256 << 20
};

/* A .conda file is a zip of two tar files: the content and info/. */
static bool unpack(const struct store *store, const struct pin *pin, struct tree *tree, struct error *err)
{
    const struct archive_request whole = {.path = pin->path, .name = "it"};
    if (!text_ends_with(pin->name, ".conda"))
        return archive_unpack(store, &whole, tree, err);
    struct tree outer = {.arena = tree->arena};
    const char *spool = NULL;
    if (!archive_unpack(store, &whole, &outer, err))
        return false;
    FOR_EACH (part, &outer.files) {
        if (!part->entry.size || !text_ends_with(part->entry.path, ".tar.zst"))
            continue;
        const struct archive_request inner = {.path = part->source,
                                              .offset = part->source_offset,
                                              .size = part->entry.size,
                                              .name = part->entry.path};
        spool = part->source;
        if (!archive_unpack(store, &inner, tree, err))
            return false;
    }
    return !spool || file_remove(spool, err);
}

static const struct tree_file *find_content(const struct tree *tree, const char *path)
{
    const struct tree_file *file = tree_find(tree, path);
    return file && file->entry.type == ENTRY_HARDLINK ? tree_find(tree, file->entry.link) : file;
}

/* *text is NULL where the package has no such file. */
static bool read_text(const struct tree *tree, const char *path, char **text, struct error *err)
{
    const struct tree_file *file = find_content(tree, path);
    *text = NULL;
    return !file || tree_read(tree->arena, file, MAX_INFO_SIZE, text, err);
}

static bool read_json(const struct tree *tree, const char *path, struct value **value, struct error *err)
{
    char *text = NULL;
    *value = NULL;
    return read_text(tree, path, &text, err) &&
           (!text || json_read(tree->arena, path, text, strlen(text), value, err));
}

/* The next word of a line of info/has_prefix, which may stand in double quotes. */
static const char *take_word(struct arena *arena, const char **line, bool to_end)
{
    const char *start = *line + strspn(*line, " \t");
    bool quoted = *start == '"';
    size_t length = strcspn(start + quoted, quoted ? "\"" : to_end ? "" : " \t");
    *line = start + quoted + length + (quoted && start[1 + length]);
    return arena_copy_bytes(arena, start + quoted, length);
}

/* A line is "PLACEHOLDER text PATH", "PLACEHOLDER binary PATH" or "PATH". */
static void note_placeholder(struct arena *arena, const char *line, struct value *paths)
{
    const char *rest = line;
    const char *placeholder = take_word(arena, &rest, false);
    const char *mode = take_word(arena, &rest, false);
    if (!text_equal(mode, "text") && !text_equal(mode, "binary")) {
        placeholder = CONDA_PLACEHOLDER;
        mode = "text";
        rest = line;
    }
    struct value *item = value_get(paths, take_word(arena, &rest, true));
    if (item) {
        value_set_text(arena, item, "prefix_placeholder", placeholder);
        value_set_text(arena, item, "file_mode", mode);
    }
}

/* Packages from before 2017 have two plain lists in place of info/paths.json. */
static bool read_old_paths(const struct tree *tree, struct value **paths, struct error *err)
{
    struct arena *arena = tree->arena;
    char *files = NULL;
    char *prefixed = NULL;
    if (!read_text(tree, "info/files", &files, err) || !read_text(tree, "info/has_prefix", &prefixed, err))
        return false;
    if (!files)
        return fail(err, "it has neither info/paths.json nor info/files");
    *paths = value_new_map(arena);
    strings lines = strings_split(arena, files, "\r\n");
    FOR_EACH (line, &lines)
        value_set_text(arena, value_ensure_map(arena, *paths, *line), "_path", *line);
    lines = strings_split(arena, prefixed ? prefixed : "", "\r\n");
    FOR_EACH (line, &lines)
        note_placeholder(arena, *line, *paths);
    return true;
}

static bool add_file(const struct tree *tree, const struct value *listed, struct conda_package *package,
                     struct error *err)
{
    char *path = arena_copy(tree->arena, value_text_or(listed, "_path", ""));
    path_tidy(path);
    const struct tree_file folder = {
        .entry = {.type = ENTRY_FOLDER, .mode = 0755, .mtime = TREE_FIXED_MTIME}};
    const struct tree_file *content = find_content(tree, path);
    if (!content && text_equal(value_text(listed, "path_type"), "directory"))
        content = &folder;
    if (!content)
        return fail(err, "it lists the file %s, but does not hold it", path);
    struct conda_file file = {.content = *content,
                              .binary = text_equal(value_text(listed, "file_mode"), "binary")};
    file.content.entry.path = path;
    /* Packages have the modes of their builder's umask, which often lets the group write. */
    if (content->entry.type != ENTRY_SYMLINK)
        file.content.entry.mode &= 0755;
    if (content->entry.size && *value_text_or(listed, "prefix_placeholder", ""))
        file.placeholder = value_text(listed, "prefix_placeholder");
    vector_push(tree->arena, &package->files, file);
    return true;
}

static bool read_info(const struct tree *tree, struct conda_package *package, struct error *err)
{
    struct value *link = NULL;
    if (!read_json(tree, "info/index.json", &package->index, err) ||
        !read_json(tree, "info/link.json", &link, err) ||
        (!link && !read_json(tree, "info/package_metadata.json", &link, err)))
        return false;
    static const char *const required[] = {"name", "version", "build"};
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        const char *word = value_text_or(package->index, required[i], "");
        if (!*word || strpbrk(word, "/ \t\r\n"))
            return fail(err, "its info/index.json has no valid %s", required[i]);
    }
    package->name = value_text(package->index, "name");
    package->noarch_python = text_equal(value_text(package->index, "noarch"), "python") ||
                             text_equal(value_text(value_get(link, "noarch"), "type"), "python");
    FOR_EACH_VALUE (point,
                    package->noarch_python ? value_get(value_get(link, "noarch"), "entry_points") : NULL)
        vector_push(tree->arena, &package->entry_points, point->text ? point->text : "");
    if (tree_find(tree, arena_format(tree->arena, "bin/.%s-pre-link.sh", package->name)))
        return fail(err, "it has a pre-link script, which needs conda on the target. Choose a newer build.");
    return true;
}

bool conda_package_read(const struct store *store, struct arena *arena, struct conda_package *package,
                        struct error *err)
{
    struct tree tree = {.arena = arena};
    struct value *paths = NULL;
    if (!unpack(store, package->pin, &tree, err) || !tree_finish(&tree, err) ||
        !read_info(&tree, package, err) || !read_json(&tree, "info/paths.json", &paths, err))
        return false;
    paths = value_get(paths, "paths");
    if (!paths && !read_old_paths(&tree, &paths, err))
        return false;
    FOR_EACH_VALUE (listed, paths)
        if (!add_file(&tree, listed, package, err))
            return false;
    return true;
}
