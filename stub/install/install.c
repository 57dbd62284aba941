#include "stub/install/install.h"

#include "core/condition.h"
#include "core/path.h"
#include "stub/conda/conda.h"
#include "stub/install/options.h"

bool install_applies(const struct install *install, const struct value *with_when)
{
    return condition_holds(value_text(with_when, "when"), install->settings);
}

bool install_has_steps_left(const struct install *install)
{
    return install->first_step < install->steps.count;
}

const struct item *install_find_item(const struct install *install, const char *name)
{
    FOR_EACH (item, &install->items) {
        if (text_equal(item->artifact->name, name))
            return item;
    }
    return NULL;
}

const struct step *install_find_step(const struct install *install, const char *name)
{
    FOR_EACH (step, &install->steps) {
        if (text_equal(step->name, name))
            return step;
    }
    return NULL;
}

const char *install_item_folder(const struct install *install, const struct item *item)
{
    return item->into ? session_join(install->session, install->prefix, item->into)
                      : arena_format(install->arena, "%s/artifacts/%s", install->work, item->artifact->name);
}

const char *install_kept_command(const struct install *install, const char *flag)
{
    const char *path = state_path(&install->state, STATE_INSTALLER);
    return arena_format(install->arena, "sh %s %s", session_quote(install->session, path), flag);
}

bool step_uses(const struct step *step, const char *artifact)
{
    return text_equal(value_text(step->recipe, "in"), artifact) ||
           value_lists(value_get(step->recipe, "uses"), artifact);
}

void install_redo_from(struct install *install, const char *step)
{
    const struct step *found = install_find_step(install, step);
    if (found)
        install->first_step = MIN_OF(install->first_step, (size_t)(found - install->steps.items));
}

bool install_step_is_undone(const struct install *install, const char *step)
{
    const struct step *found = install_find_step(install, step);
    if (!found || install->settings_changed)
        return true;
    for (const struct step *each = install->steps.items + install->first_step; each <= found; each++) {
        if (value_get(value_get(install->state.facts, "steps"), each->name))
            return true;
    }
    return false;
}

struct phrase install_identity(const struct install *install)
{
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, install->session->bundle.header.index_digest.bytes, DIGEST_SIZE);
    hasher_add_string(&hasher, install->prefix);
    value_hash(install->settings, &hasher);
    struct digest digest = hasher_finish(&hasher);
    return digest_hex(&digest);
}

static bool add_items(struct install *install, struct error *err)
{
    FOR_EACH (artifact, &install->session->bundle.index.artifacts) {
        if (!install_applies(install, artifact->facts))
            continue;
        struct item item = {.artifact = artifact, .digest = artifact_digest(artifact)};
        item.skip = arena_alloc(install->arena, artifact->entries.count + 1, sizeof *item.skip);
        if (value_text(artifact->facts, "into")) {
            char *into = arena_copy(install->arena, value_text(artifact->facts, "into"));
            path_tidy(into);
            if (*into ? !ledger_takes_path(into) : artifact_find_entry(artifact, STATE_FOLDER) != NULL)
                return fail(err, "the artifact %s would land outside the prefix, or in its " STATE_FOLDER,
                            artifact->name);
            item.into = into;
        }
        vector_push(install->arena, &install->items, item);
    }
    return true;
}

static struct phrase identify_step(const struct install *install, const struct step *step,
                                   const char *previous)
{
    static const char *const own[] = {"name", "run", "in", "env", "creates", "check"};
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, previous);
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        hasher_add_string(&hasher, own[i]);
        value_hash(value_get(step->recipe, own[i]), &hasher);
    }
    hasher_add_string(&hasher, value_text(install->recipe, "shell"));
    value_hash(value_get(install->recipe, "env"), &hasher);
    FOR_EACH (item, &install->items) {
        if (step_uses(step, item->artifact->name)) {
            hasher_add_string(&hasher, item->artifact->name);
            hasher_add_string(&hasher, item->into);
            hasher_add(&hasher, item->digest.bytes, DIGEST_SIZE);
        }
    }
    struct digest digest = hasher_finish(&hasher);
    return digest_hex(&digest);
}

static void add_steps(struct install *install)
{
    struct phrase previous = {0};
    FOR_EACH_VALUE (recipe, value_get(install->recipe, "steps")) {
        if (!install_applies(install, recipe))
            continue;
        struct step step = {.recipe = recipe, .name = value_text(recipe, "name")};
        if (!step.name)
            step.name = arena_format(install->arena, "step-%zu", install->steps.count + 1);
        previous = step.identity = identify_step(install, &step, previous.text);
        const char *done = value_text(value_get(install->state.facts, "steps"), step.name);
        if (install->first_step == install->steps.count && !install->settings_changed &&
            text_equal(done, step.identity.text))
            install->first_step++;
        vector_push(install->arena, &install->steps, step);
    }
}

bool install_open(struct install *install, struct session *session, bool to_change, struct error *err)
{
    *install = (struct install){.session = session, .arena = session->arena, .recipe = session->recipe};
    if (!state_load(&install->state, install->arena, session_prefix(session), session->name, to_change, err))
        return false;
    const char *recorded = value_text(install->state.facts, "prefix");
    install->prefix = install->state.prefix;
    value_set_text(install->arena, session->result, "prefix", install->prefix);
    if (!options_settle(install, err) || !add_items(install, err))
        return false;
    install->settings_changed =
        recorded && (!text_equal(recorded, install->prefix) || options_changed(install));
    conda_adopt(install);
    add_steps(install);
    return true;
}

bool install_is_same_bundle(const struct install *install)
{
    return text_equal(value_text(install->state.facts, "bundle"),
                      digest_hex(&install->session->bundle.header.index_digest).text);
}

bool install_require_finished(const struct install *install, struct error *err)
{
    const struct session *session = install->session;
    if (!install->state.exists)
        return fail(err, "%s is not installed in %s. Name its folder with --prefix DIR", session->name,
                    install->prefix);
    if (!value_get(install->state.facts, "finished"))
        return fail(err, "the install in %s is not finished. Run the .run file to go on with it",
                    install->prefix);
    if (!install_is_same_bundle(install))
        return fail(err,
                    "another bundle of %s is installed in %s. Use that one's .run file, or for --sanity: %s",
                    session->name, install->prefix, install_kept_command(install, "--sanity"));
    if (install->settings_changed) /* its programs and its activate script still name the old place */
        return fail(err, "the install was moved from %s. Move it back, or run the .run file on it first",
                    value_text(install->state.facts, "prefix"));
    return true;
}

void install_close(struct install *install)
{
    keeper_stop(&install->keeper);
    state_close(&install->state);
}
