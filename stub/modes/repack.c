/* --repack: a finished install becomes a bundle for other hosts. */
#include "stub/repack/repack.h"
#include "core/format/base.h"
#include "core/format/check.h"
#include "core/format/layout.h"
#include "core/os/file.h"
#include "core/os/folder.h"
#include "core/pack/pack.h"
#include "core/path.h"
#include "stub/install/implied.h"
#include "stub/modes/modes.h"
#include "stub/ui.h"

enum {
    /* The bundle crosses a fast network, where a higher level costs more time than it saves. */
    DEFAULT_LEVEL = 1
};

static bool check_choices(const struct install *install, struct error *err)
{
    const struct command_line *line = &install->session->line;
    const char *cpu = flags_text(line, "cpu");
    if (cpu && !text_equal(cpu, "same") && !text_equal(cpu, "any"))
        return fail(err, "--cpu takes same or any, not '%s'", cpu);
    FOR_EACH_VALUE (name, value_get(line->flags, "each-host")) {
        if (!install_find_step(install, name->text))
            return fail(err, "this install has no step '%s'. --info lists the steps", name->text);
    }
    return true;
}

/* What a slip of the tab key names may have taken a day to bring here. */
static bool check_name(const struct session *session, const char *path, struct error *err)
{
    if (base_reads_file(&session->bundle, path))
        return fail(err, "%s is this bundle itself, or its base. Give the new one another name", path);
    AUTO_FREE char *folder = path_folder(path);
    if (folder_exists(path) || !folder_exists(folder))
        return fail(err, "--repack needs a file's name in a folder that exists, such as built.run, not %s",
                    path);
    AUTO_BUNDLE struct bundle old = {0};
    AUTO_ERROR struct error ignored = {0};
    if (!file_exists(path) ||
        (bundle_open_without_entries(&old, path, &ignored) && value_get(old.index.recipe, "repacked") &&
         text_equal(value_text(old.index.recipe, "name"), session->name)))
        return true;
    return fail(
        err,
        "--repack would overwrite %s, which is no earlier repack of %s. Move it away, or name another file",
        path, session->name);
}

static bool repack_install(struct repack *repack, struct session *session, struct error *err)
{
    struct install *install = &repack->install;
    const char *path = flags_text(&session->line, "repack");
    unsigned level = DEFAULT_LEVEL;
    uint64_t split_size = 0;
    if (value_get(session->recipe, "repacked"))
        return fail(err, "this bundle is repacked already. Copy it to the other hosts as it is");
    if (!check_name(session, path, err) ||
        !flags_number(&session->line, "level", 0, PACK_MAX_LEVEL, &level, err) ||
        !layout_parse_split(flags_text(&session->line, "split"), &split_size, err) ||
        !check_frame(&session->bundle, session->threads, err) || !install_open(install, session, true, err) ||
        !install_require_finished(install, err) || !check_choices(install, err))
        return false;
    if (install->state.lock < 0)
        return fail(err, "cannot lock %s. Run this as the user who installed it", install->prefix);
    bundle_forget_tables(&session->bundle);
    if (!implied_load(install, err) || !disk_next_tick(install->state.folder, &repack->began, err) ||
        !repack_check_unclaimed(repack, err) || !repack_select(repack, err) ||
        !repack_write(repack, path, level, split_size, err))
        return false;
    session_note_change(session);
    value_set_text(session->arena, session->result, "output", session_absolute(session, path));
    ui_say("It installs %s into %s, on hosts like this one.", session->title, install->prefix);
    return true;
}

bool mode_repack(struct session *session, struct error *err)
{
    struct repack repack = {.arena = session->arena};
    bool done = repack_install(&repack, session, err);
    install_close(&repack.install);
    return done;
}
