/* The installer. The launcher starts it as `stub FOLDER BUNDLE ARGUMENTS...`, or with none to see if it runs.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/format/base.h"
#include "core/path.h"
#include "core/pool.h"
#include "stub/host/signals.h"
#include "stub/modes/modes.h"
#include "stub/state/state.h"
#include "stub/ui.h"

const struct flag installer_flags[] = {
    {"prefix", 'p', "DIR", "install into DIR", NULL},
    {"set", 0, "NAME=VALUE", "choose an option; the prefix remembers it", NULL},
    {"tmpdir", 0, "DIR", "build in a folder below DIR", NULL},
    {"jobs", 'j', "N", "run N jobs at once (default: by cores and memory)", NULL},
    {"accept", 0, NULL, "accept the licences and ask nothing", NULL},
    {"allow-upgrade", 0, NULL, "let packages upgrade glibc or OpenSSL, or replace others", NULL},
    {"keep", 0, NULL, "keep the work folder after success", NULL},
    {"pass-env", 0, "NAME", "let the steps see a variable of yours, such as PATH", NULL},
    {"isolate", 0, NULL, "run the steps with no network but loopback", NULL},
    {"quiet", 'q', NULL, "print only warnings and errors", NULL},
    {"json", 0, NULL, "print events for scripts, one JSON object a line", NULL},
    {"dry-run", 0, NULL, "check this host and show the plan; change nothing", NULL},
    {"info", 0, NULL, "show what the bundle holds, needs and does", NULL},
    {"list", 0, NULL, "list its files", NULL},
    {"licenses", 0, NULL, "print the licences that must be accepted", NULL},
    {"notices", 0, NULL, "print the licences of the installer program itself", NULL},
    {"check", 0, NULL, "check it for damage", NULL},
    {"inventory", 0, NULL, "describe this host, for `airpack build --inventory`", NULL},
    {"extract-only", 'x', NULL, "unpack each artifact to a folder; run no step", NULL},
    {"noexec", 0, NULL, NULL, "extract-only"},
    {"target", 0, "DIR", "extract to DIR (default: the bundle's name)", NULL},
    {"only", 0, "NAME", "extract or list this artifact alone; may be repeated", NULL},
    {"base", 0, "FILE", "take missing or damaged blocks from FILE; repeatable", NULL},
    {"rebuild", 0, "FILE", "write the whole, intact bundle to FILE or DIR/", NULL},
    {"sanity", 0, NULL, "check an install's files, and rerun its checks", NULL},
    {"uninstall", 0, NULL, "remove an install, and keep what you added", NULL},
    {"repack", 0, "FILE", "write a finished install as a bundle for other hosts", NULL},
    {"each-host", 0, "STEP", "with --repack: let every host run this step too", NULL},
    {"cpu", 0, "same|any", "with --repack: whether hosts need this CPU's features", NULL},
    {"level", 0, "N", "with --repack: compression, 0 to 19 (default: 1)", NULL},
    {"split", 0, "SIZE", "with --repack: no file above SIZE, fat32 or dvd", NULL},
    {"help", 'h', NULL, "show this help", NULL},
    {0},
};

enum need {
    NEEDS_RECIPE = 0,
    NEEDS_ENTRIES = 1,
    NEEDS_BLOCKS = 2,
    NEEDS_ALL = NEEDS_ENTRIES | NEEDS_BLOCKS,
};

struct mode {
    const char *flag;
    mode_function *run;
    const char *takes; /* its other flags, beside those of every mode */
    enum need needs;
};

#define EVERY_MODE_TAKES "quiet json jobs tmpdir accept base"
#define INSTALL_TAKES "prefix set keep pass-env isolate allow-upgrade"

/* The first whose flag was given runs; the last needs none. */
static const struct mode modes[] = {
    {"info", mode_info, "", NEEDS_ENTRIES},
    {"list", mode_list, "only", NEEDS_ENTRIES},
    {"licenses", mode_licenses, "", NEEDS_RECIPE},
    {"notices", mode_notices, "", NEEDS_RECIPE},
    {"inventory", mode_inventory, "", NEEDS_RECIPE},
    {"check", mode_check, "", NEEDS_ALL},
    {"rebuild", mode_rebuild, "", NEEDS_BLOCKS},
    {"sanity", mode_sanity, "prefix pass-env isolate", NEEDS_RECIPE},
    {"uninstall", mode_uninstall, "prefix dry-run", NEEDS_RECIPE},
    {"repack", mode_repack, "prefix each-host cpu level split", NEEDS_ALL},
    {"extract-only", mode_extract, "target only keep", NEEDS_ALL},
    {"target", mode_extract, "only keep", NEEDS_ALL},
    {"only", mode_extract, "keep", NEEDS_ALL},
    {"dry-run", mode_install, INSTALL_TAKES, NEEDS_ALL},
    {NULL, mode_install, INSTALL_TAKES, NEEDS_ALL},
};

static bool check_flags(const struct session *session, const struct mode *mode, struct error *err)
{
    strings taken =
        strings_split(session->arena, arena_format(session->arena, EVERY_MODE_TAKES " %s", mode->takes), " ");
    FOR_EACH_VALUE (flag, session->line.flags) {
        if (!text_equal(flag->key, mode->flag) && !strings_contain(&taken, flag->key))
            return fail(err, "--%s does not go with %s%s; see --help", flag->key, mode->flag ? "--" : "",
                        mode->flag ? mode->flag : "an install");
    }
    if (session->line.operands.count)
        return fail(err, "unexpected argument '%s'. A folder goes after --prefix or --target; see --help",
                    session->line.operands.items[0]);
    return true;
}

static bool open_bundle(struct session *session, enum need needs, struct error *err)
{
    if (!(needs & NEEDS_ENTRIES ? bundle_open : bundle_open_without_entries)(&session->bundle, session->path,
                                                                             err))
        return false;
    if (!(needs & NEEDS_BLOCKS))
        bundle_forget_tables(&session->bundle);
    session->recipe = session->bundle.index.recipe;
    session->name = value_text_or(session->recipe, "name", "bundle");
    const char *version = value_text(session->recipe, "version");
    session->title = version ? arena_format(session->arena, "%s %s", session->name, version) : session->name;

    const char *path = session_absolute(session, session->path);
    const char *kept = arena_format(session->arena, "/" STATE_FOLDER "/%s/" STATE_INSTALLER, session->name);
    if (text_ends_with(path, kept))
        session->home_prefix = arena_copy_bytes(session->arena, path, strlen(path) - strlen(kept) + 1);
    return true;
}

/* --check alone speaks of the file itself, even of an update. */
static bool attach_bases(struct session *session, const struct mode *mode, struct error *err)
{
    strings bases = value_strings(session->arena, value_get(session->line.flags, "base"));
    bool needed = bases.count || (header_is_update(&session->bundle.header) && mode->run != mode_check);
    return !(mode->needs & NEEDS_BLOCKS) || !needed || base_attach(&session->bundle, &bases, err);
}

/* `argv[0]` is the bundle. */
static bool run(struct session *session, int argc, char **argv, struct error *err)
{
    for (int i = 1; i < argc; i++)
        vector_push(session->arena, &session->arguments, argv[i]);
    ui_set_up(false, strings_contain(&session->arguments, "--json")); /* for a mistake among the flags */
    if (!flags_parse(session->arena, installer_flags, argc, argv, &session->line, err))
        return false;
    ui_set_up(flags_has(&session->line, "quiet"), flags_has(&session->line, "json"));
    if (flags_has(&session->line, "help"))
        return open_bundle(session, NEEDS_RECIPE, err) && mode_help(session, err);

    const struct mode *mode = modes;
    while (mode->flag && !flags_has(&session->line, mode->flag))
        mode++;
    unsigned threads = 0;
    if (!check_flags(session, mode, err) || !flags_threads(&session->line, &threads, err) ||
        !open_bundle(session, mode->needs, err))
        return false;
    session->threads = MIN_OF(threads, pool_default_threads());
    if (session->home_prefix && (mode->needs & NEEDS_BLOCKS))
        return fail(err, "this copy holds no files. It serves for --uninstall, --sanity, --info and --list; "
                         "for anything else run the .run file");
    if (!attach_bases(session, mode, err) || !mode->run(session, err))
        return false;
    return mode->run == mode_install || (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(err, "cannot write to standard output");
}

static void settle_in(const char *folder)
{
    AUTO_FREE char *self = path_join(folder, "stub");
    if (unlink(self) == 0)
        rmdir(folder);
    /* With a standard stream closed, the next file to be opened would get our output. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(STATUS_ERROR);
    }
    signal(SIGCHLD, SIG_DFL);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 0;
    settle_in(argv[1]);
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    struct session session = {.arena = &arena, .path = argv[2], .result = ui_event(&arena, "result")};
    value_set_boolean(&arena, session.result, "changed", false);

    bool done = run(&session, argc - 2, argv + 2, &err);
    int status = done ? STATUS_DONE : session.interruption ? 128 + session.interruption : (int)err.status;
    value_set_number(&arena, session.result, "status", (uint64_t)status);
    if (!done)
        value_set_text(&arena, session.result, "message", err.text);
    ui_emit(session.result);
    if (!done)
        error_report(&err, path_name(session.path));
    if (session.interruption)
        signals_die(session.interruption);
    bundle_close(&session.bundle);
    return status;
}
