#include "stub/scratch.h"

#include <stdlib.h>

#include "core/os/folder.h"
#include "stub/host/disk.h"
#include "stub/host/signals.h"
#include "stub/ui.h"

bool scratch_make(const struct session *session, bool for_programs, const char **folder, struct error *err)
{
    const char *const places[] = {flags_text(&session->line, "tmpdir"), getenv("TMPDIR"), "/var/tmp", "/tmp",
                                  getenv("HOME")};
    signals_hold(true);
    *folder = NULL;
    for (size_t i = 0; !*folder && i < COUNT_OF(places); i++) {
        const char *place = places[i] && *places[i] ? session_absolute(session, places[i]) : NULL;
        if (place && (!for_programs || disk_runs_programs(place)))
            *folder = mkdtemp(arena_format(session->arena, "%s/airpack-XXXXXX", place));
    }
    signals_set_scratch(*folder);
    signals_hold(*folder != NULL);
    return *folder || fail(err, "found no folder for the checks to work in. Name one with --tmpdir DIR");
}

void scratch_remove(const char *folder)
{
    AUTO_ERROR struct error err = {0};
    if (folder && !folder_remove_tree(folder, &err))
        ui_warn("%s", err.text);
    signals_set_scratch(NULL);
    signals_hold(false);
}
