/* What the parts of a repack share. */
#include "stub/repack/repack.h"

bool repack_runs_on_each_host(const struct repack *repack, const struct step *step)
{
    return step && (value_is_true(step->recipe, "each_host") ||
                    value_lists(value_get(repack->install.session->line.flags, "each-host"), step->name));
}

bool repack_has_build_steps(const struct repack *repack)
{
    FOR_EACH (step, &repack->install.steps) {
        if (!repack_runs_on_each_host(repack, step))
            return true;
    }
    return false;
}
