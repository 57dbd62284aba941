/* Every key of the manifest. A source kind brings the shape of its own. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "bundler/manifest/manifest.h"
#include "bundler/source/source.h"
#include "core/condition.h"
#include "core/format/index.h"
#include "core/path.h"
#include "core/version.h"

#define TEXT_WHERE(check) (&(const struct shape){.kind = SHAPE_TEXT, .problem = (check)})
#define LIST_OF(shape_of_item) (&(const struct shape){.kind = SHAPE_LIST, .item = (shape_of_item)})
#define FIELDS(key, ...)                                                                                     \
    (&(const struct shape){                                                                                  \
        .kind = SHAPE_FIELDS, .short_key = (key), .fields = (const struct field[]){__VA_ARGS__, {0}}})

#define DIGITS "0123456789"
static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static const char *variable_problem(const char *name)
{
    bool valid = *name && !isdigit((unsigned char)*name) && !name[strspn(name, LETTERS)];
    return valid ? NULL
                 : "a variable's name takes letters, digits and \"_\", and does not start with a digit";
}

static const char *settable_variable_problem(const char *name)
{
    if (text_equal(name, "PREFIX") || text_equal(name, "ARTIFACTS") || text_starts_with(name, "OPT_"))
        return "the installer sets this variable itself";
    return variable_problem(name);
}

static const char *option_problem(const char *name)
{
    return variable_problem(name)
               ? "an option's name takes letters, digits and \"_\", as it becomes a variable"
               : NULL;
}

static const char *artifact_name_problem(const char *name)
{
    return text_equal(name, "SHA256SUMS") ? "extraction needs this name for its checksum list"
                                          : shape_name.problem(name);
}

static const char *when_problem(const char *when)
{
    AUTO_ARENA struct arena arena = {0};
    condition tests = {0};
    if (strlen(when) > 1000)
        return "it is longer than the limit of 1000 bytes";
    bool valid = condition_parse(&arena, when, &tests) && !strstr(when, " and ") && !strstr(when, " or ") &&
                 !strstr(when, "&&") && !strstr(when, "||");
    FOR_EACH (test, &tests)
        valid = valid && *test->value != '"' && *test->value != '\'';
    return valid
               ? NULL
               : "a condition looks like gpu=yes, or \"gpu=yes,mode!=small\" where both must hold. It has no "
                 "\"and\", no \"or\", and no quotes around a value.";
}

static const char *range_problem(const char *range)
{
    return version_range_is_valid(range) ? NULL : "a range of versions looks like \">=4.8,<6\"";
}

static const char *named_range_problem(const char *requirement)
{
    AUTO_ARENA struct arena arena = {0};
    struct named_range split = version_split(&arena, requirement);
    if (*split.name && version_range_is_valid(split.range))
        return NULL;
    return "it must be a name with an optional range, in quotes: \"gcc>=4.8,<6\"";
}

static const char *distro_problem(const char *requirement)
{
    AUTO_ARENA struct arena arena = {0};
    const char *name = version_split(&arena, requirement).name;
    if (strcasecmp(name, "redhat") == 0)
        return "Red Hat's ID is rhel";
    return named_range_problem(requirement) || strpbrk(name, DIGITS)
               ? "it must be the ID of /etc/os-release with an optional range, as in \"centos==7\" or "
                 "\"ubuntu>=18.04\""
               : NULL;
}

static const char *feature_problem(const char *feature)
{
    return feature[strspn(feature, DIGITS)] ? shape_name.problem(feature)
                                            : "it must be a feature such as avx, not a number of cores";
}

static const char *glibc_problem(const char *version)
{
    return text_starts_with(version, "2.") && isdigit((unsigned char)version[2]) &&
                   !version[strspn(version, DIGITS ".")]
               ? NULL
               : "a version of glibc looks like 2.12";
}

static const char *prefix_problem(const char *prefix)
{
    if (strchr(prefix, '$'))
        return "variables have no meaning here. For the user's home folder, write ~/NAME";
    return *prefix == '/' || path_is_within(prefix, "~") || text_starts_with(prefix, "./")
               ? NULL
               : "it must start with /, with ~/ for the user's home, or with ./ for the current folder";
}

static const char *shell_problem(const char *shell)
{
    return text_equal(shell, "bash") || text_equal(shell, "sh") ? NULL : "it must be bash or sh";
}

static const char *file_name_problem(const char *name)
{
    return strchr(name, '/') ? "a file name has no \"/\"" : path_problem(name);
}

static const struct shape shell = {.kind = SHAPE_TEXT, .problem = shell_problem, .pattern = "^(bash|sh)?$"};
static const struct shape when = {.kind = SHAPE_TEXT, .problem = when_problem};

#define WHEN                                                                                                 \
    {                                                                                                        \
        "when", &when, "applies only with these options, such as gpu=yes", false                             \
    }
#define REQUIREMENT(key, ...)                                                                                \
    LIST_OF(FIELDS(key, __VA_ARGS__, WHEN, {"warn", &shape_boolean, "only warn where it is not met", false}, \
                   {"each_host", &shape_boolean, "whether it holds for a repacked bundle too", false}))

static const struct shape environment = {.kind = SHAPE_TABLE,
                                         .problem = settable_variable_problem,
                                         .item = &(const struct shape){.kind = SHAPE_TEXT_OR_LIST}};

/* clang-format off */
static const struct field requirement_fields[] = {
    {"commands", REQUIREMENT("name", {"name", TEXT_WHERE(named_range_problem), "a command and its versions", true}),
     "commands that must be there, such as make or \"gcc>=4.8,<6\"", false},
    {"distro", REQUIREMENT("name", {"name", TEXT_WHERE(distro_problem), "a distribution and its versions", true}),
     "distributions, of which the host must be one, such as \"centos>=6.5,<7\"", false},
    {"cpu", REQUIREMENT("feature", {"feature", TEXT_WHERE(feature_problem), "a flag of /proc/cpuinfo", true}),
     "CPU features, such as avx", false},
    {"memory", REQUIREMENT("size", {"size", &shape_size, "such as 2G", true}), "the least memory", false},
    {"memory_per_job", REQUIREMENT("size", {"size", &shape_size, "such as 2G", true}),
     "memory for each compiler job, which bounds JOBS", false},
    {"root", REQUIREMENT("needed", {"needed", &shape_boolean, "true or false", true}), "needs root", false},
    {"plain_paths", REQUIREMENT("needed", {"needed", &shape_boolean, "true or false", true}),
     "needs paths without spaces or special characters", false},
    {"disk", REQUIREMENT(NULL, {"work", &shape_size, "what the steps add to the work folder", false},
                               {"prefix", &shape_size, "what the steps add to the prefix", false}),
     "space beyond the artifacts' own size", false},
    {"driver", REQUIREMENT("version", {"version", TEXT_WHERE(range_problem), "such as \">=375.26\"", true}),
     "the NVIDIA driver", false},
    {"checks", REQUIREMENT(NULL, {"run", &shape_text, "a script that must succeed", true},
                                 {"message", &shape_text, "what to do if it fails", true}),
     "the manifest's own tests of the host", false},
    {0},
};

static const struct field step_fields[] = {
    {"name", &shape_name, "names the step and its log", true},
    {"run", &shape_text, "the script", true},
    {"in", &shape_name, "start in this artifact's folder", false},
    {"uses", &shape_names, "the other artifacts that it reads", false},
    {"provides", &shape_texts, "commands that the preflight need not find yet", false},
    {"creates", &shape_inner_paths, "must exist afterwards, below the prefix", false},
    {"check", &shape_text, "a script that must succeed afterwards, and with --sanity", false},
    WHEN,
    {"env", &environment, "variables for this step only", false},
    {"each_host", &shape_boolean, "runs again where a repacked bundle is installed", false},
    {"changes", &shape_texts, "what it alters outside the prefix", false},
    {0},
};

static const struct field artifact_fields[] = {
    {"sha256", &shape_sha256, "the file's pin", false},
    {"sha1", &shape_sha1, "upstream's SHA-1, as a cross-check", false},
    {"md5", &shape_md5, "upstream's MD5, as a cross-check", false},
    {"filename", TEXT_WHERE(file_name_problem), "the file's name in the artifact", false},
    {"executable", &shape_boolean, "give the file mode 0755", false},
    {"unpack", &shape_boolean, "unpack the tar or zip archive", false},
    {"strip", &shape_number, "leading folders to drop when unpacking", false},
    {"into", &shape_inner_path, "its folder below the prefix, where it stays", false},
    WHEN,
    {"license", &shape_text, "a file with a licence that must be accepted", false},
    {"spdx", &shape_text, "its licence's SPDX name, for the audit", false},
    {"allow_http", &shape_boolean, "may be pinned at first download over plain http or ftp", false},
    {"glibc_ignore", &shape_texts, "patterns of files that the glibc audit passes over", false},
    {0},
};

static const struct field recipe_fields[] = {
    {"name", &shape_name, "names the bundle and its lock", true},
    {"version", &shape_text, "the bundle's version", false},
    {"description", &shape_text, "one line for --help and --info", false},
    {"prefix", TEXT_WHERE(prefix_problem), "the default install folder", false},
    {"target", FIELDS(NULL, {"arch", &shape_name, "the CPU type: x86_64", false},
                            {"glibc", TEXT_WHERE(glibc_problem), "the oldest glibc, such as 2.12", false}),
     "the hosts that the bundle is for", false},
    {"options", &(const struct shape){.kind = SHAPE_TABLE, .problem = option_problem,
                    .item = FIELDS("default", {"default", &shape_text, "its value without --set", true},
                                              {"choices", &shape_texts, "the values that it takes", false},
                                              {"help", &shape_text, "one line for --help", false})},
     "what the user can choose with --set", false},
    {"requires", &(const struct shape){.kind = SHAPE_FIELDS, .fields = requirement_fields},
     "checked before anything is written", false},
    {"steps", LIST_OF((&(const struct shape){.kind = SHAPE_FIELDS, .fields = step_fields})),
     "scripts that run in order", false},
    {"env", &environment, "variables for the steps, the activate script and the module file", false},
    {"pass_env", LIST_OF(TEXT_WHERE(settable_variable_problem)), "the user's variables that steps may see", false},
    {"shell", &shell, "bash, or sh for hosts without it", false},
    {0},
};
/* clang-format on */

typedef VECTOR(struct field) field_list;

static const struct shape *finish_fields(struct arena *arena, field_list *list, const struct field *rest)
{
    do
        vector_push(arena, list, *rest);
    while ((rest++)->key);
    struct shape *shape = arena_alloc(arena, 1, sizeof(*shape));
    *shape = (struct shape){.kind = SHAPE_FIELDS, .fields = list->items};
    return shape;
}

const struct shape *manifest_shape(struct arena *arena)
{
    field_list of_artifact = {0};
    for (const struct source_kind *const *kind = source_kinds; *kind; kind++)
        vector_push(arena, &of_artifact, (struct field){(*kind)->name, (*kind)->shape, (*kind)->help, false});
    struct shape *artifacts = arena_alloc(arena, 1, sizeof(*artifacts));
    *artifacts = (struct shape){.kind = SHAPE_TABLE,
                                .problem = artifact_name_problem,
                                .item = finish_fields(arena, &of_artifact, artifact_fields)};
    field_list of_manifest = {0};
    vector_push(arena, &of_manifest, recipe_fields[0]);
    vector_push(arena, &of_manifest, (struct field){"artifacts", artifacts, "named folders of files", true});
    return finish_fields(arena, &of_manifest, recipe_fields + 1);
}
