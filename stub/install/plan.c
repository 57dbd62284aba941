#include "stub/install/plan.h"

#include "stub/install/implied.h"
#include "stub/install/placement.h"
#include "stub/install/work.h"
#include "stub/licenses.h"
#include "stub/state/recovery.h"
#include "stub/ui.h"

bool plan_make(struct install *install, struct error *err)
{
    if (!implied_load(install, err) || !recovery_run(&install->state, install->state.lock >= 0, err))
        return false;
    work_take_over(install);
    /* A step that starts over needs its files afresh, and with those goes what earlier steps did to them. */
    for (size_t first = SIZE_MAX; first != install->first_step;) {
        first = install->first_step;
        placement_plan(install);
        work_plan(install);
    }
    install->licenses = value_new_map(install->arena);
    FOR_EACH (item, &install->items)
        licenses_add(install->arena, install->licenses, item->artifact,
                     value_get(install->state.facts, "licenses"));
    return true;
}

bool plan_writes_files(const struct install *install)
{
    FOR_EACH (item, &install->items) {
        if (item->unpack)
            return true;
    }
    return false;
}

static void show_line(const char *label, const char *text)
{
    if (text && *text)
        ui_say("  %-12s %s", label, text);
}

static void show_files(const struct install *install, struct value *event)
{
    struct arena *arena = install->arena;
    strings unpacked = {0}, idle = {0};
    uint64_t size = 0;
    FOR_EACH (item, &install->items) {
        if (item->unpack)
            vector_push(arena, &unpacked, item->artifact->name);
        else if (!item->into && !install->steps.count)
            vector_push(arena, &idle, item->artifact->name);
        FOR_EACH (entry, &item->artifact->entries)
            size += item->unpack && !item->skip[entry - item->artifact->entries.items] ? entry->size : 0;
    }
    size_t dropped = 0;
    FOR_EACH (row, &install->placement.removals)
        dropped += !(*row)->seen && (*row)->content.type != ENTRY_FOLDER;
    if (unpacked.count)
        show_line("Unpack", arena_format(arena, "%s (%s)", strings_join(arena, &unpacked, ", "),
                                         text_of_size(size).text));
    if (dropped)
        show_line("Remove",
                  arena_format(arena, "%zu file%s of the earlier install", dropped, text_plural(dropped)));
    if (idle.count)
        show_line("Not used", arena_format(arena, "%s (no step and no place in the prefix; -x extracts)",
                                           strings_join(arena, &idle, ", ")));
    value_set(arena, event, "unpack", value_from_strings(arena, &unpacked));
}

static void show_steps(const struct install *install, struct value *event)
{
    struct arena *arena = install->arena;
    struct value *list = value_set(arena, event, "steps", value_new_list(arena));
    for (size_t i = 0; i < install->steps.count; i++) {
        const struct step *step = &install->steps.items[i];
        bool done = i < install->first_step,
             again = value_get(value_get(install->state.facts, "steps"), step->name);
        show_line(i ? "" : "Steps", arena_format(arena, "%zu. %s%s%s", i + 1, step->name,
                                                 value_get(step->recipe, "run") ? "" : " (only its check)",
                                                 done    ? " (done)"
                                                 : again ? " (again)"
                                                         : ""));
        FOR_EACH_VALUE (change, done ? NULL : value_get(step->recipe, "changes"))
            show_line("", arena_format(arena, "   changes outside the prefix: %s",
                                       change->text ? change->text : ""));
        struct value *member = value_append(list, value_new_map(arena));
        value_set_text(arena, member, "name", step->name);
        value_set_boolean(arena, member, "done", done);
    }
}

static const char *purpose(const struct install *install)
{
    const struct value *facts = install->state.facts;
    const char *version = value_text(facts, "version");
    if (!install->state.exists)
        return "";
    if (!install_is_same_bundle(install))
        return version && !text_equal(version, value_text(install->recipe, "version"))
                   ? arena_format(install->arena, ", in place of version %s", version)
                   : ", in place of an earlier bundle";
    if (install->settings_changed)
        return text_equal(value_text(facts, "prefix"), install->prefix) ? ", with changed options"
                                                                        : ", which was moved";
    return value_get(facts, "finished") ? ", mending files after a reboot" : ", going on where it stopped";
}

void plan_show(const struct install *install)
{
    struct arena *arena = install->arena;
    struct value *event = ui_event(arena, "plan");
    value_set_text(arena, event, "name", install->session->name);
    value_set(arena, event, "version", value_copy(arena, value_get(install->recipe, "version")));
    value_set_text(arena, event, "prefix", install->prefix);
    value_set(arena, event, "options", value_copy(arena, install->settings));

    ui_say("Install %s into %s%s", install->session->title, install->prefix, purpose(install));
    strings settings = {0};
    FOR_EACH_VALUE (setting, install->settings)
        vector_push(
            arena, &settings,
            arena_format(arena, "%s=%s", setting->key, session_quote(install->session, setting->text)));
    show_line("Options", strings_join(arena, &settings, " "));
    show_line("Licences", licenses_names(arena, install->licenses));
    show_files(install, event);
    show_steps(install, event);
    if (!text_equal(work_recorded(&install->state), install->work))
        show_line("Discard", work_recorded(&install->state));
    if (install_has_steps_left(install) && install->work) {
        show_line("Work folder", install->work);
        show_line("Jobs", arena_format(arena, "%u", install->jobs));
        value_set_text(arena, event, "work", install->work);
        value_set_number(arena, event, "jobs", install->jobs);
    }
    ui_say("%s", "");
    ui_emit(event);
}
