#include "stub/state/recovery.h"

#include "core/path.h"
#include "stub/host/disk.h"
#include "stub/host/keeper.h"
#include "stub/state/survey.h"

/* On a busy disk the keeper may miss a pulse while unpacking goes on. */
#define STALL_NANOSECONDS (UINT64_C(1000) * 1000 * 1000)

/* Of what was to be unpacked, a path that was never reached, or was written only later, is not ours. */
static bool settle(struct state *state, uint64_t until, uint64_t perhaps_until, struct error *err)
{
    AUTO_BENEATH struct beneath prefix = {.root = state->prefix};
    FOR_EACH (row, &state->ledger->rows) {
        struct stat status;
        if (!row_is_unconfirmed(*row))
            continue;
        if (!beneath_stat(&prefix, (*row)->path, &status) ||
            (!S_ISDIR(status.st_mode) && disk_changed_at(&status) > until + STALL_NANOSECONDS))
            ledger_forget(*row);
    }
    strings changed = {0};
    return survey_after(state, until, perhaps_until, &changed, err);
}

bool recovery_run(struct state *state, bool may_kill, struct error *err)
{
    const char *step = value_text(value_get(state->facts, "running"), "step");
    if (step && may_kill) {
        struct family family;
        family_set_run(&family, value_text(state->facts, "run"), value_text(state->facts, "work"));
        family_set_step(&family, step, state_log(state, step));
        pid_t left = family_end(&family);
        if (left)
            return fail(err, "process %d, which an earlier run started, does not end. Try again once it has",
                        (int)left);
    }
    /* A step that outlived even the keeper has gone on writing its log. So might a server, for days. */
    return settle(state, keeper_last_pulse(state_path(state, "pulse")),
                  step ? keeper_last_pulse(state_log(state, step)) : 0, err);
}

void recovery_run_at_once(const struct state *old)
{
    AUTO_ERROR struct error unheard = {0};
    struct state state;
    uint64_t now;
    if (state_load(&state, old->arena, old->prefix, path_name(old->folder), false, &unheard) &&
        state.exists && state_catch_up(&state, &unheard)) {
        state.lock = old->lock;
        bool saved = disk_now(state.folder, &now, &unheard) && settle(&state, now, now, &unheard) &&
                     state_begin(&state, &unheard) && state_save(&state, false, &unheard);
        (void)saved; /* else the next run goes by the pulse */
    }
}
