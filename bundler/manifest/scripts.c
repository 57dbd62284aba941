/* Has this host's shell read every script without running it: a missing "fi" must not cross the gap. */
#include <string.h>

#include "bundler/manifest/manifest.h"
#include "bundler/process.h"

/* The shell takes these for letters. */
static const char *pasted_sign(const char *at)
{
    if (text_starts_with(at, "\u201c") || text_starts_with(at, "\u2018"))
        return "a curly quote";
    return text_starts_with(at, " \u2013") || text_starts_with(at, " \u2014") ? "a long dash" : NULL;
}

/* In quotes, comments and here-documents such signs may be meant, so it looks only where none can be open. */
static bool check_pasted(const struct manifest *manifest, const struct value *script, struct error *err)
{
    const char *space = strstr(script->text, "\xc2\xa0");
    if (space)
        return manifest_refuse(manifest, script, err,
                               "the script has a no-break space (U+00A0) before \"%.*s\", as text pasted "
                               "from a web page does. Type a plain space.",
                               (int)strcspn(space + 2, " \n"), space + 2);
    unsigned line = 1;
    char closer = 0;
    for (const char *at = script->text; *at && !text_starts_with(at, "<<"); line += *at++ == '\n') {
        if (*at == '\\' && closer != '\'' && closer != '\n' && at[1]) {
            size_t blanks = strspn(++at, " \t");
            if (!closer && blanks && at[blanks] == '\n')
                return manifest_refuse(
                    manifest, script, err,
                    "line %u of the script has a space after its backslash, so the command "
                    "would end there. Remove the space.",
                    line);
        } else if (closer) {
            closer = (char)(*at == closer ? 0 : closer);
        } else if (strchr("#'\"", *at)) {
            closer = (char)(*at == '#' ? '\n' : *at);
        } else if (pasted_sign(at)) {
            return manifest_refuse(
                manifest, script, err,
                "line %u of the script has %s, as text pasted from a web page does. Type the "
                "plain sign, or put quotes around one that is meant.",
                line, pasted_sign(at));
        }
    }
    return true;
}

static bool check_syntax(const struct manifest *manifest, const struct value *script, struct error *err)
{
    if (!script)
        return true;
    if (!check_pasted(manifest, script, err))
        return false;
    const char *bash[] = {"bash", "-O", "extglob", "-n", "-c", "--", script->text, "script", NULL};
    const char *sh[] = {"sh", "-n", "-c", "--", script->text, "script", NULL};
    AUTO_PROCESS struct process shell = {
        .argv = text_equal(value_text(manifest->recipe, "shell"), "sh") ? sh : bash,
        .env = (const char *[]){"BASH_ENV", "ENV", "LC_ALL=C", NULL}};
    if (!process_run(&shell, err))
        return fail_while(err, "cannot check the scripts of %s", manifest->path);
    const char *complaint = text_string(&shell.errors);
    /* bash only warns, and then takes the rest of the script for the document. */
    if (strstr(complaint, "delimited by end-of-file"))
        return manifest_refuse(
            manifest, script, err,
            "a here-document in the script has no end. Its last word must stand alone, and be "
            "indented exactly as the script's first line is.");
    return !shell.status || manifest_refuse(manifest, script, err, "%s cannot read this %.*s", shell.argv[0],
                                            (int)strcspn(complaint, "\n"), complaint);
}

bool manifest_check_scripts(const struct manifest *manifest, struct error *err)
{
    FOR_EACH_VALUE (check, value_get(value_get(manifest->recipe, "requires"), "checks"))
        if (!check_syntax(manifest, value_get(check, "run"), err))
            return false;
    FOR_EACH_VALUE (step, value_get(manifest->recipe, "steps"))
        if (!check_syntax(manifest, value_get(step, "run"), err) ||
            !check_syntax(manifest, value_get(step, "check"), err))
            return false;
    return true;
}
