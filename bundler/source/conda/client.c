#include "bundler/source/conda/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/fetch/url.h"
#include "bundler/json.h"
#include "bundler/process.h"
#include "core/os/file.h"
#include "core/version.h"

#define DEFAULT_GLIBC "2.17"

/* That of the oldest Enterprise Linux with such a glibc. */
static const char *kernel_for(const char *glibc)
{
    return version_compare(glibc, "2.17") < 0   ? "2.6.32"
           : version_compare(glibc, "2.28") < 0 ? "3.10"
                                                : "4.18";
}

/* Each virtual package is set, so that none is taken from this host. */
static strings target_environment(const struct conda_client *client)
{
    struct arena *arena = client->build->arena;
    const struct value *target = value_get(client->build->manifest.recipe, "target");
    const char *cpu = manifest_target_arch(arena, target);
    const char *glibc = value_text_or(target, "glibc", DEFAULT_GLIBC);
    const char *platform = arena_format(arena, "linux-%s", text_equal(cpu, "x86_64") ? "64" : cpu);
    const char *const settings[][2] = {
        {"CONDA_SUBDIR", platform},
        {"MAMBA_PLATFORM", platform},
        {"CONDA_OVERRIDE_GLIBC", glibc},
        {"CONDA_OVERRIDE_LINUX", kernel_for(glibc)},
        {"CONDA_OVERRIDE_ARCHSPEC", cpu},
        {"CONDA_OVERRIDE_CUDA", value_text_or(client->source->spec, "cuda", "")},
        {"CONDA_REGISTER_ENVS", "false"},
        {"MAMBA_REGISTER_ENVS", "false"},
        {"CONDA_PKGS_DIRS", client->packages},
        {"CONDARC", client->settings},
    };
    strings variables = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i][1])
            vector_push(arena, &variables, arena_format(arena, "%s=%s", settings[i][0], settings[i][1]));
    return variables;
}

/* Where the clients are shell functions, their shell hooks leave the programs' paths in variables. */
static bool start_any(struct process *process, const char **argv, struct error *err)
{
    const char *const usual[] = {"micromamba", "mamba", "conda", getenv("MAMBA_EXE"), getenv("CONDA_EXE")};
    argv[0] = getenv("AIRPACK_CONDA");
    if (argv[0] && *argv[0])
        return process_run(process, err) || fail_while(err, "AIRPACK_CONDA");
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        argv[0] = usual[i];
        if (!argv[0])
            continue;
        if (process_run(process, err))
            return true;
        if (err->os_error != ENOENT)
            return false;
        error_clear(err);
    }
    return fail(err, "conda packages are solved and downloaded by micromamba, mamba or conda, and none is on "
                     "PATH. Install one, or name it in the variable AIRPACK_CONDA.");
}

static bool refuse(struct arena *arena, const struct process *process, const struct value *answer,
                   struct error *err)
{
    strings messages = {0};
    if (value_text(answer, "message"))
        vector_push(arena, &messages, value_text(answer, "message"));
    FOR_EACH_VALUE (entry, value_get(answer, "log_history"))
        vector_push(arena, &messages, value_text_or(entry, "message", ""));
    if (!messages.count) {
        messages = value_strings(arena, value_get(answer, "solver_problems"));
        vector_push(arena, &messages,
                    text_string(process->errors.size ? &process->errors : &process->output));
    }
    return fail(err, "%s %s:\n%.8000s", process->argv[0], process->status ? "failed" : "gave no JSON answer",
                url_public_within(arena, strings_join(arena, &messages, "\n")));
}

static bool run_client(const struct conda_client *client, strings *argv, const char *variable,
                       struct value **answer, struct error *err)
{
    struct arena *arena = client->build->arena;
    strings environment = target_environment(client);
    vector_push(arena, &environment, variable);
    vector_push(arena, &environment, NULL);
    vector_push(arena, argv, NULL);
    AUTO_PROCESS struct process process = {.argv = argv->items, .env = environment.items};
    if (!start_any(&process, argv->items, err))
        return false;
    /* conda puts progress records before its answer, each ended by a zero byte. */
    const char *output = text_string(&process.output);
    const char *last = memrchr(output, 0, process.output.size);
    output = last ? last + 1 : output;
    AUTO_ERROR struct error unreadable = {0};
    struct value *given = NULL;
    if (!json_read(arena, "the answer", output, strlen(output), &given, &unreadable))
        given = NULL;
    if (answer)
        *answer = given;
    return ((given || !answer) && !process.status) || refuse(arena, &process, given, err);
}

bool conda_client_create(const struct conda_client *client, const strings *arguments, struct value **answer,
                         struct error *err)
{
    struct arena *arena = client->build->arena;
    strings argv = strings_split(arena, "conda create --yes --json --prefix", " ");
    vector_push(arena, &argv, store_scratch_path(&client->build->store, "environment"));
    FOR_EACH (argument, arguments)
        vector_push(arena, &argv, *argument);
    return run_client(client, &argv, "CONDA_CREATE_DEFAULT_PACKAGES=", answer, err);
}

bool conda_client_info(const struct conda_client *client, const char *channel, struct value **answer,
                       struct error *err)
{
    struct arena *arena = client->build->arena;
    strings argv = strings_split(arena, "conda info --json", " ");
    return run_client(client, &argv, arena_format(arena, "CONDA_CHANNELS=%s", channel), answer, err);
}

bool conda_client_is_conda(const struct value *info)
{
    return value_get(info, "pkgs_dirs") != NULL;
}
