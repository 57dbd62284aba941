#include "stub/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/os/file.h"
#include "core/path.h"

const char *session_quote(const struct session *session, const char *word)
{
    AUTO_TEXT struct text quoted = {0};
    text_add_shell_word(&quoted, word);
    return arena_copy(session->arena, text_string(&quoted));
}

const char *session_command(const struct session *session)
{
    const char *command = arena_format(session->arena, "sh %s", session_quote(session, session->path));
    FOR_EACH (argument, &session->arguments)
        command = arena_format(session->arena, "%s %s", command, session_quote(session, *argument));
    return command;
}

const char *session_join(const struct session *session, const char *folder, const char *below)
{
    AUTO_FREE char *path = path_join(folder, below);
    return arena_copy(session->arena, path);
}

static const char *with_home(const struct session *session, const char *path)
{
    static const char *const spellings[] = {"~", "$HOME", "${HOME}"};
    const char *home = getenv("HOME");
    for (size_t i = 0; home && i < COUNT_OF(spellings); i++) {
        if (path_is_within(path, spellings[i]))
            return arena_format(session->arena, "%s%s", home, path + strlen(spellings[i]));
    }
    return path;
}

const char *session_absolute(const struct session *session, const char *path)
{
    AUTO_FREE char *current = get_current_dir_name();
    if (!current)
        memory_check_errno();
    const char *whole = session_join(session, current ? current : "/proc/self/cwd", with_home(session, path));
    strings names = strings_split(session->arena, whole, "/");
    const char *result = "/";
    FOR_EACH (name, &names) {
        if (!text_equal(*name, "..")) {
            result = session_join(session, result, *name);
            continue;
        }
        AUTO_FREE char *real = file_real_path(result);
        AUTO_FREE char *above = path_folder(real ? real : result);
        result = arena_copy(session->arena, above);
    }
    return result;
}

const char *session_prefix(const struct session *session)
{
    const char *prefix = flags_text(&session->line, "prefix");
    if (!prefix)
        prefix = session->home_prefix ? session->home_prefix : value_text(session->recipe, "prefix");
    if (!prefix)
        prefix = session_join(session, geteuid() == 0 || !getenv("HOME") ? "/opt" : "~", session->name);
    return session_absolute(session, prefix);
}

void session_note_change(const struct session *session)
{
    value_set_boolean(session->arena, session->result, "changed", true);
}
