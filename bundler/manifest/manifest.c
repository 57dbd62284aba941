#include "bundler/manifest/manifest.h"

#include <string.h>
#include <sys/utsname.h>

#include "bundler/manifest/stacks.h"
#include "bundler/manifest/yaml.h"
#include "bundler/source/source.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/path.h"

const char *manifest_local_path(struct arena *arena, const struct manifest *manifest, const char *path)
{
    AUTO_FREE char *joined = path_join(manifest->folder, path);
    return arena_copy(arena, joined);
}

bool manifest_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                    struct manifest *manifest, struct error *err)
{
    AUTO_FREE char *folder = path_folder(path);
    *manifest = (struct manifest){.path = path, .folder = arena_copy(arena, folder)};
    if (!yaml_read(arena, path, bytes, size, &manifest->recipe, err) ||
        !shape_apply(arena, manifest_shape(arena), manifest->recipe, path, err))
        return false;
    manifest->name = value_text(manifest->recipe, "name");
    manifest->artifacts = value_get(manifest->recipe, "artifacts");
    value_set(arena, manifest->recipe, "artifacts", NULL);
    FOR_EACH_VALUE (artifact, manifest->artifacts)
        if (!source_check_keys(manifest, artifact, err))
            return false;
    return manifest_check_limits(manifest, err) && manifest_check_references(arena, manifest, err) &&
           manifest_check_variables(arena, manifest, err) && manifest_complete_uses(arena, manifest, err);
}

bool manifest_read(struct arena *arena, const char *path, struct manifest *manifest, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    return file_read_all(path, YAML_MAX_SIZE, &content, err) &&
           manifest_parse(arena, path, content.data, content.size, manifest, err);
}

bool manifest_has_ending(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
}

const char *manifest_target_arch(struct arena *arena, const struct value *target)
{
    struct utsname host = {0};
    uname(&host);
    return value_text_or(target, "arch", arena_copy(arena, host.machine));
}

/* The stub is built for this host's CPU type, so no bundle can be for another. */
static bool check_arch(struct arena *arena, const struct manifest *manifest, struct error *err)
{
    const struct value *arch = value_get(value_get(manifest->recipe, "target"), "arch");
    const char *own = manifest_target_arch(arena, NULL);
    if (!arch || text_equal(arch->text, own))
        return true;
    return manifest_refuse(manifest, arch, err,
                           "target.arch is %s, but this airpack makes bundles for %s only", arch->text, own);
}

static bool refuse_missing(struct arena *arena, const char *argument, struct error *err)
{
    const char *file = arena_format(arena, "%s.yaml", argument);
    if (file_exists(file))
        return fail(err, "%s is no manifest. Did you mean %s?", argument, file);
    if (folder_exists(argument))
        return fail(err, "%s is a folder. Give the manifest's file.", argument);
    strings names = stacks_names(arena);
    if (!names.count || strchr(argument, '/') || manifest_has_ending(argument))
        return fail(err, "there is no manifest %s. `airpack init` writes one to start from.", argument);
    return fail(err, "%s is neither a manifest file nor a shipped stack. The stacks are: %s.", argument,
                strings_join(arena, &names, ", "));
}

bool manifest_load(struct arena *arena, const char *argument, struct manifest *manifest, struct error *err)
{
    bool is_file = file_exists(argument) && !folder_exists(argument);
    const char *path = is_file ? argument : stacks_path(arena, argument);
    if (!is_file && !path)
        return refuse_missing(arena, argument, err);
    if (text_ends_with(path, ".run") || text_ends_with(path, ".lock"))
        return fail(err, "%s is what a build writes. Give the manifest, NAME.yaml.", path);
    if (!manifest_read(arena, path, manifest, err))
        return false;
    manifest->shipped = !is_file;
    FOR_EACH_VALUE (artifact, manifest->artifacts)
        if (!source_check(arena, manifest, artifact, err))
            return false;
    return check_arch(arena, manifest, err) && manifest_check_scripts(manifest, err);
}
