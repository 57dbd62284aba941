/* The part of a local repository that rpm and deb lay out alike. */
#include <string.h>

#include "bundler/source/packages/packages.h"
#include "core/path.h"

#define EMBED(symbol, file)                                                                                  \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"bundler/source/packages/" file \
            "\"\n.byte 0\n.popsection")

EMBED(packages_install_script, "install.sh");
EMBED(packages_rpm_script, "rpm.sh");
EMBED(packages_deb_script, "deb.sh");
extern const char packages_install_script[];

const char *packages_plan_path(struct source *source, const struct value *plan, const char *name)
{
    unsigned number = 1;
    for (const struct value *at = value_first(value_get(source->resolved, "plans")); at != plan;
         at = at->next)
        number++;
    return arena_format(source->tree.arena, "plans/%u/%s", number, name);
}

pin_selection packages_of_plan(struct source *source, const struct value *plan)
{
    struct arena *arena = source->tree.arena;
    struct value *only = value_get(plan, "packages") ? value_new_map(arena) : NULL;
    FOR_EACH_VALUE (name, value_get(plan, "packages"))
        value_set_boolean(arena, only, name->text ? name->text : "", true);
    pin_selection selection = {0};
    FOR_EACH (pin, &source->pins)
        if (text_starts_with(pin->name, PACKAGES_FOLDER) && (!only || value_get(only, path_name(pin->name))))
            vector_push(arena, &selection, pin);
    return selection;
}

bool packages_arrange(const struct build *build, struct source *source, const char *manager,
                      struct error *err)
{
    if (!source_place_pins(source, err))
        return false;
    FOR_EACH_VALUE (plan, value_get(source->resolved, "plans"))
        if (!source_place_lines(build, source, packages_plan_path(source, plan, "wants"),
                                value_get(plan, "wants"), err))
            return false;
    value_set_text(source->tree.arena, source->facts, "transaction", "install");
    return source_place_text(build, source, "manager.sh", manager, err) &&
           source_place_generated(build, source, "install", packages_install_script,
                                  strlen(packages_install_script), true, err);
}
