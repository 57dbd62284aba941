#include <signal.h>
#include <stdio.h>

#include "bundler/command/command.h"
#include "bundler/libraries.h"

/* clang-format off */
static const struct command *const commands[] = {
    &command_build,
    &command_check,
    &command_lock,
    &command_init,
    &command_list,
    &command_verify,
    &command_inspect,
    &command_diff,
    &command_cache,
    &command_schema,
};
/* clang-format on */

static void print_overview(FILE *stream)
{
    fputs("Usage: airpack COMMAND [OPTION...]\n\n"
          "Turns a manifest into one .run file that installs and builds it all with no network.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`airpack COMMAND --help` gives a command's options, and `airpack --version` the version.\n",
          stream);
}

static void print_help(const struct command *command)
{
    AUTO_TEXT struct text flags = {0};
    flags_describe(command->flags, &flags);
    printf("Usage: airpack %s [OPTION...] %s\n\n%s\n%s%s\n%s", command->name, command->operands,
           command->summary, command->details ? command->details : "", command->details ? "\n" : "",
           flags.data);
}

static bool find_command(const char *name, const struct command **command, struct error *err)
{
    const char *names[COUNT_OF(commands) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        *command = commands[i];
        names[i] = commands[i]->name;
        if (text_equal(names[i], name))
            return true;
    }
    const char *near = text_near(name, names);
    if (near)
        return fail(err, "unknown command \"%s\". Did you mean %s?", name, near);
    return fail(err, "unknown command \"%s\". `airpack --help` lists them all.%s", name,
                text_equal(name, "install") || text_equal(name, "run") || text_equal(name, "extract")
                    ? " A bundle needs no airpack: see `sh NAME.run --help`."
                    : "");
}

static bool run_command(int argc, char **argv, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct command *command = NULL;
    struct command_line line;
    if (!find_command(argv[0], &command, err) || !flags_parse(&arena, command->flags, argc, argv, &line, err))
        return false;
    if (flags_has(&line, "help")) {
        print_help(command);
        return true;
    }
    if (line.operands.count < command->least_operands || line.operands.count > command->most_operands)
        return fail(err, "too %s arguments. Usage: airpack %s [OPTION...] %s",
                    line.operands.count < command->least_operands ? "few" : "many", command->name,
                    command->operands);
    return command->run(&arena, &line, err);
}

static bool run(int argc, char **argv, struct error *err)
{
    const struct command *command = NULL;
    bool wants_help =
        text_equal(argv[1], "--help") || text_equal(argv[1], "-h") || text_equal(argv[1], "help");
    if (text_equal(argv[1], "--version") || text_equal(argv[1], "version"))
        puts("airpack " AIRPACK_VERSION);
    else if (!wants_help)
        return run_command(argc - 1, argv + 1, err);
    else if (argc == 2)
        print_overview(stdout);
    else if (find_command(argv[2], &command, err))
        print_help(command);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    /* A limit on file size then shows as an error from write. */
    signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        print_overview(stderr);
        return STATUS_ERROR;
    }
    AUTO_ERROR struct error err = {0};
    bool done = libraries_start(&err) && run(argc, argv, &err) &&
                ((fflush(stdout) == 0 && !ferror(stdout)) || fail_errno(&err, "cannot write the output"));
    return done ? STATUS_DONE : error_report(&err, "airpack");
}
