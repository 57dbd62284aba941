/* The manifest's shapes as a JSON Schema, so that editors complete and check keys. It cannot know all that
 * `airpack check` does. */
#include <stdio.h>

#include "bundler/command/command.h"
#include "bundler/manifest/manifest.h"
#include "bundler/source/source.h"

static struct value *of_types(struct arena *arena, const char *types)
{
    struct value *schema = value_new_map(arena);
    strings names = strings_split(arena, types, " ");
    value_set(arena, schema, "type", value_from_strings(arena, &names));
    return schema;
}

static struct value *either(struct arena *arena, struct value *one, struct value *other)
{
    struct value *schema = value_new_map(arena);
    struct value *forms = value_set(arena, schema, "anyOf", value_new_list(arena));
    value_append(forms, one);
    value_append(forms, other);
    return schema;
}

/* airpack takes any scalar as it was typed, where an editor sees a number or a boolean. */
static struct value *schema_of_scalar(struct arena *arena, const struct shape *shape)
{
    const char *types = "string number boolean null", *pattern = shape->pattern;
    if (shape->kind == SHAPE_BOOLEAN)
        types = "boolean string null",
        pattern = "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)?$";
    else if (shape->kind == SHAPE_NUMBER)
        types = "integer string null", pattern = "^[0-9]*$";
    else if (shape->kind == SHAPE_SIZE)
        types = "number string null", pattern = "^([0-9.]+ *[KkMmGgTt]?[Ii]?[Bb]?)?$";
    struct value *schema = of_types(arena, types);
    if (pattern)
        value_set_text(arena, schema, "pattern", pattern);
    return schema;
}

static struct value *schema_of(struct arena *arena, const struct shape *shape);

static struct value *schema_of_fields(struct arena *arena, const struct shape *shape)
{
    struct value *schema = of_types(arena, "object null");
    struct value *properties = value_set(arena, schema, "properties", value_new_map(arena));
    struct value *required = value_set(arena, schema, "required", value_new_list(arena));
    struct value *short_form = NULL;
    value_set_boolean(arena, schema, "additionalProperties", false);
    for (const struct field *field = shape->fields; field->key; field++) {
        struct value *property = value_set(arena, properties, field->key, schema_of(arena, field->shape));
        value_set_text(arena, property, "description", field->help);
        if (field->required)
            value_append(required, value_new_text(arena, field->key));
        if (text_equal(field->key, shape->short_key))
            short_form = value_copy(arena, property);
    }
    return short_form ? either(arena, schema, short_form) : schema;
}

static struct value *schema_of(struct arena *arena, const struct shape *shape)
{
    struct value *schema = NULL;
    switch (shape->kind) {
    case SHAPE_FIELDS:
        return schema_of_fields(arena, shape);
    case SHAPE_TABLE:
        schema = of_types(arena, "object null");
        value_set(arena, schema, "additionalProperties", schema_of(arena, shape->item));
        return schema;
    case SHAPE_LIST:
    case SHAPE_TEXT_OR_LIST:
        schema = of_types(arena, "array");
        value_set(arena, schema, "items", schema_of(arena, shape->item ? shape->item : &shape_text));
        return either(arena, schema, value_copy(arena, value_get(schema, "items")));
    default:
        return schema_of_scalar(arena, shape);
    }
}

static void require_source(struct arena *arena, struct value *schema)
{
    struct value *artifact =
        value_get(value_get(value_get(schema, "properties"), "artifacts"), "additionalProperties");
    struct value *choices = value_ensure_list(arena, artifact, "anyOf");
    for (const struct source_kind *const *kind = source_kinds; *kind; kind++)
        value_append(value_ensure_list(arena, value_append(choices, value_new_map(arena)), "required"),
                     value_new_text(arena, (*kind)->name));
    value_set_text(arena, artifact, "type", "object");
}

static bool run(struct arena *arena, const struct command_line *line, struct error *err)
{
    (void)line;
    (void)err;
    struct value *schema = schema_of(arena, manifest_shape(arena));
    require_source(arena, schema);
    value_set_text(arena, schema, "$schema", "http://json-schema.org/draft-07/schema#");
    value_set_text(arena, schema, "title", "airpack manifest");
    AUTO_TEXT struct text json = {0};
    value_to_json(schema, true, &json);
    puts(json.data);
    return true;
}

const struct command command_schema = {
    .name = "schema",
    .operands = "",
    .summary = "Print the manifest's JSON Schema, for editors.",
    .flags = (const struct flag[]){FLAG_HELP, {0}},
    .run = run,
};
