#include "stub/state/survey.h"

#include <unistd.h>

#include "stub/host/disk.h"
#include "stub/state/claim.h"

struct survey {
    struct state *state;
    struct beneath prefix;
    const char *step; /* NULL before the step */
    struct claim claim;
    strings *changed;
};

static bool changed_in_step(const struct survey *survey, const struct stat *status)
{
    return survey->step && disk_changed_at(status) >= survey->claim.since &&
           disk_changed_at(status) <= survey->claim.until;
}

static void note_change(struct survey *survey, struct row *row, const struct stat *status)
{
    struct content content = beneath_content(&survey->prefix, row->path, status);
    if (row->owner == OWNER_ARTIFACT && !*row->editor && !content_equal(&content, &row->content))
        row->editor = survey->step;
    row->content = content;
    row->since = disk_changed_at(status) + 1;
    row->gone = false;
    row->unsaved = true;
    bool flushable = content.type == ENTRY_FILE || content.type == ENTRY_FOLDER;
    if (flushable && survey->changed->count <= SURVEY_FEW_CHANGES)
        vector_push(survey->state->arena, survey->changed,
                    arena_format(survey->state->arena, "%s/%s", survey->prefix.root, row->path));
}

static void set_missed(struct row *row, bool missed)
{
    row->unsaved |= row->missed != missed;
    row->missed = missed;
}

static void examine(struct survey *survey, struct row *row, const struct stat *status)
{
    if (!survey->step)
        set_missed(row, disk_changed_at(status) >= row->since &&
                            !beneath_holds(&survey->prefix, row->path, status, &row->content));
    else if (!row->missed && changed_in_step(survey, status))
        note_change(survey, row, status);
}

static void examine_users(const struct survey *survey, struct row *row, const struct stat *status)
{
    if (row->origin == claim_mark(status) && !changed_in_step(survey, status))
        return;
    row->origin = claim_mark(status);
    if (changed_in_step(survey, status))
        row->since = disk_changed_at(status) + 1;
    row->unsaved = true;
}

static void examine_missing(struct survey *survey, struct row *row)
{
    if (row->owner != OWNER_ARTIFACT && (row->owner == OWNER_USER || (survey->step && !row->missed))) {
        ledger_forget(row);
    } else if (!survey->step) {
        set_missed(row, true);
    } else if (!row->missed) {
        row->editor = *row->editor ? row->editor : survey->step;
        row->gone = row->unsaved = true;
    }
}

static struct row *add_new(struct survey *survey, struct row *gone, const struct walk_item *item)
{
    struct ledger *ledger = survey->state->ledger;
    if (!ledger_takes_path(item->relative) || !claim_covers(&survey->claim, item->relative))
        return NULL;
    enum claimant claimant = survey->step ? claim_judge(&survey->claim, item) : CLAIMANT_USER;
    struct row fresh = {.path = item->relative,
                        .maker = claimant == CLAIMANT_USER ? NULL : survey->step,
                        .owner = claimant == CLAIMANT_STEP ? OWNER_STEP : OWNER_USER};
    if (claimant != CLAIMANT_STEP) {
        fresh.origin = claim_mark(&item->status);
        fresh.since = disk_changed_at(&item->status) + 1;
        return ledger_put(ledger, fresh);
    }
    struct row *row = gone ? gone : ledger_put(ledger, fresh);
    note_change(survey, row, &item->status);
    return row;
}

static bool visit(void *context, struct walk_item *item, struct error *err)
{
    (void)err;
    struct survey *survey = context;
    struct row *row = ledger_find(survey->state->ledger, item->relative);
    if (row_is_installed(row))
        examine(survey, row, &item->status);
    else if (!row || row->gone)
        row = add_new(survey, row, item);
    else
        examine_users(survey, row, &item->status);
    if (row)
        row->seen = true;
    item->skip = !row || (row->owner == OWNER_USER && !claim_declares(&survey->claim, row->path)) ||
                 (S_ISDIR(item->status.st_mode) && !disk_can_enter(item->path));
    return true;
}

static bool run_survey(struct survey *survey, struct error *err)
{
    struct state *state = survey->state;
    FOR_EACH (row, &state->ledger->rows)
        (*row)->seen = false;
    bool walked = folder_walk(state->prefix, visit, survey, err);
    FOR_EACH (each, &state->ledger->rows) {
        struct row *row = *each;
        struct stat status;
        if (!walked || row->seen || row->owner == OWNER_NONE || row->gone)
            continue;
        if (!beneath_stat(&survey->prefix, row->path, &status))
            examine_missing(survey, row);
        else if (row->owner != OWNER_USER)
            examine(survey, row, &status);
    }
    beneath_close(&survey->prefix);
    return walked;
}

bool survey_before(struct state *state, const char *step, const struct value *creates, struct error *err)
{
    struct value *running = value_new_map(state->arena);
    value_set_text(state->arena, running, "step", step);
    value_set_number(state->arena, running, "user", geteuid());
    value_set(state->arena, running, "creates", value_copy(state->arena, creates));
    if (!state_catch_up(state, err))
        return false;
    AUTO_ARENA struct arena arena = {0};
    struct survey survey = {state, {.root = state->prefix}, NULL, claim_of(&arena, state, running), NULL};
    uint64_t since;
    if (!run_survey(&survey, err) || !disk_next_tick(state->folder, &since, err))
        return false;
    value_set_number(state->arena, running, "since", since);
    value_set(state->arena, state->facts, "running", running);
    return state_save(state, false, err);
}

bool survey_after(struct state *state, uint64_t until, uint64_t perhaps_until, strings *changed,
                  struct error *err)
{
    const struct value *running = value_get(state->facts, "running");
    if (!value_text(running, "step"))
        return true;
    AUTO_ARENA struct arena arena = {0};
    struct survey survey = {state,
                            {.root = state->prefix},
                            value_text(running, "step"),
                            claim_of(&arena, state, running),
                            changed};
    survey.claim.until = until;
    survey.claim.perhaps_until = perhaps_until;
    if (!run_survey(&survey, err))
        return false;
    value_set_number(state->arena, state->facts, "stepped", until);
    value_set_number(state->arena, state_map(state, "ended"), survey.step, until);
    if (!value_get(state_map(state, "started"), survey.step))
        value_set_number(state->arena, state_map(state, "started"), survey.step, survey.claim.since);
    value_set(state->arena, state->facts, "running", NULL);
    return true;
}
