#include "bundler/manifest/shape.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "bundler/fetch/url.h"
#include "core/format/index.h"
#include "core/path.h"

static const char *name_problem(const char *text)
{
    return index_name_is_valid(text)
               ? NULL
               : "a name takes up to 100 letters, digits, \".\", \"_\", \"+\" and \"-\", "
                 "and starts with a letter or digit";
}

static bool is_hex(const char *text, size_t digits)
{
    return strspn(text, "0123456789abcdef") == digits && !text[digits];
}

static const char *sha256_problem(const char *text)
{
    if (is_hex(text, 32) || is_hex(text, 40))
        return "this is as long as an MD5 or a SHA-1, which go under md5 and sha1";
    return is_hex(text, 64) ? NULL : "a SHA-256 is 64 hex digits, with nothing before or after them";
}

static const char *sha1_problem(const char *text)
{
    return is_hex(text, 40) ? NULL : "a SHA-1 is 40 hex digits";
}

static const char *md5_problem(const char *text)
{
    return is_hex(text, 32) ? NULL : "an MD5 is 32 hex digits";
}

static const char *inner_path_problem(const char *text)
{
    AUTO_FREE char *tidy = text_format("%s", text);
    path_tidy(tidy);
    if (*tidy == '/' || *tidy == '$' || *tidy == '~')
        return "it must be a relative path, such as lib/jdk";
    if (strpbrk(tidy, "*$") || strstr(tidy, ", "))
        return "it must be one path, spelled out: patterns and variables have no meaning here";
    return *tidy ? path_problem(tidy) : NULL;
}

const struct shape shape_text = {.kind = SHAPE_TEXT};
const struct shape shape_texts = {.kind = SHAPE_LIST, .item = &shape_text};
const struct shape shape_boolean = {.kind = SHAPE_BOOLEAN};
const struct shape shape_number = {.kind = SHAPE_NUMBER};
const struct shape shape_size = {.kind = SHAPE_SIZE};
const struct shape shape_name = {
    .kind = SHAPE_TEXT, .problem = name_problem, .pattern = "^([A-Za-z0-9][A-Za-z0-9._+-]{0,99})?$"};
const struct shape shape_names = {.kind = SHAPE_LIST, .item = &shape_name};
const struct shape shape_url = {.kind = SHAPE_TEXT, .problem = url_problem};
const struct shape shape_urls = {.kind = SHAPE_LIST, .item = &shape_url};
const struct shape shape_sha256 = {
    .kind = SHAPE_TEXT, .problem = sha256_problem, .pattern = "^([0-9A-Fa-f]{64})?$", .lower_case = true};
const struct shape shape_sha1 = {
    .kind = SHAPE_TEXT, .problem = sha1_problem, .pattern = "^([0-9A-Fa-f]{40})?$", .lower_case = true};
const struct shape shape_md5 = {
    .kind = SHAPE_TEXT, .problem = md5_problem, .pattern = "^([0-9A-Fa-f]{32})?$", .lower_case = true};
const struct shape shape_inner_path = {.kind = SHAPE_TEXT, .problem = inner_path_problem};
const struct shape shape_inner_paths = {.kind = SHAPE_LIST, .item = &shape_inner_path};

struct place {
    struct arena *arena;
    const char *file;
    const struct shape *root;
    const char *keys; /* "artifacts.jdk.url" */
};

static bool refuse(const struct place *place, const struct value *value, const char *problem,
                   struct error *err)
{
    return fail(err, "%s:%u: %s: %s", place->file, value->line, *place->keys ? place->keys : "the manifest",
                problem);
}

static struct place place_of(const struct place *parent, const char *key)
{
    return (struct place){parent->arena, parent->file, parent->root,
                          arena_format(parent->arena, "%s%s%s", parent->keys, *parent->keys ? "." : "", key)};
}

static const struct field *find_field(const struct shape *shape, const char *key)
{
    for (const struct field *field = shape->fields; field && field->key; field++)
        if (text_equal(field->key, key))
            return field;
    return NULL;
}

static bool is_empty(const struct value *value)
{
    return value->text && !*value->text;
}

/* Turns a value into a list or map that holds what it was. An empty value becomes an empty one. */
static void wrap(struct arena *arena, struct value *value, enum value_kind kind, const char *key)
{
    struct value *inner = arena_alloc(arena, 1, sizeof(*inner));
    *inner = *value;
    value->kind = kind;
    value->text = NULL;
    value->first = value->last = NULL;
    if (!is_empty(inner))
        value_add(value, key, inner);
}

static bool apply_boolean(const struct place *place, struct value *value, struct error *err)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(value->text, words[i]) == 0) {
            value->kind = VALUE_BOOLEAN;
            value->text = words[i % 2];
            return true;
        }
    }
    return refuse(place, value, "it must be true or false", err);
}

static bool apply_text(const struct place *place, const struct shape *shape, struct value *value,
                       struct error *err)
{
    char *text = arena_copy(place->arena, value->text);
    for (char *letter = text; shape->lower_case && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (text_starts_with(text, "\u201c") || text_starts_with(text, "\u2018"))
        return refuse(place, value,
                      "it starts with a curly quote, which YAML takes as text. Use plain quotes.", err);
    const char *problem = shape->problem ? shape->problem(text) : NULL;
    if (shape == &shape_inner_path)
        path_tidy(text);
    value->text = shape == &shape_inner_path && !*text ? "." : text;
    return !problem || refuse(place, value, problem, err);
}

static bool apply_scalar(const struct place *place, const struct shape *shape, struct value *value,
                         struct error *err)
{
    uint64_t number = 0;
    if (value->kind == VALUE_LIST && (text_equal(value->key, "run") || text_equal(value->key, "check")))
        return refuse(place, value,
                      "a script is one text. Put \"|\" after the colon, and its lines below, with no dashes.",
                      err);
    if (!value->text)
        return refuse(place, value,
                      "it must be a single value. Put quotes around a text that has \": \" in it or starts "
                      "with a bracket.",
                      err);
    if (shape->kind == SHAPE_BOOLEAN)
        return apply_boolean(place, value, err);
    if (shape->kind != SHAPE_NUMBER && shape->kind != SHAPE_SIZE)
        return apply_text(place, shape, value, err);
    if (shape->kind == SHAPE_NUMBER && !text_to_number(value->text, &number))
        return refuse(place, value, "it must be a whole number", err);
    if (shape->kind == SHAPE_SIZE && !text_to_size(value->text, &number))
        return refuse(place, value, "it must be a size, such as 500M or 1.5G", err);
    if (shape->kind == SHAPE_SIZE && number && number < 1 << 20 &&
        !value->text[strspn(value->text, "0123456789.")])
        return refuse(place, value, "a number alone counts bytes. Give its unit, as in 500M or 8G.", err);
    value->kind = VALUE_NUMBER;
    value->text = value_new_number(place->arena, number)->text;
    return true;
}

static bool apply(const struct place *place, const struct shape *shape, struct value *value,
                  struct error *err);

static bool apply_list(const struct place *place, const struct shape *item_shape, struct value *value,
                       struct error *err)
{
    if (value->kind == VALUE_MAP && item_shape->fields && value->first && value->first->kind == VALUE_MAP &&
        !find_field(item_shape, value->first->key) && find_field(item_shape, "name"))
        return refuse(place, value, "it must be a list, in which each item starts with \"- name: ...\"", err);
    if (value->kind != VALUE_LIST)
        wrap(place->arena, value, VALUE_LIST, NULL);
    for (struct value *item = value->first; item; item = item->next)
        if (!apply(place, item_shape, item, err))
            return false;
    return true;
}

/* The first place at or below this one that takes the key, as "artifacts.NAME.git"; else NULL. */
static const char *home_of(const struct place *place, const struct shape *shape, const char *key)
{
    if (shape->item) {
        struct place inner = shape->kind == SHAPE_TABLE ? place_of(place, "NAME") : *place;
        return home_of(&inner, shape->item, key);
    }
    if (find_field(shape, key))
        return place->keys;
    const char *home = NULL;
    for (const struct field *field = shape->fields; !home && field && field->key; field++) {
        struct place inner = place_of(place, field->key);
        home = home_of(&inner, field->shape, key);
    }
    return home;
}

static const char *advice_for_key(const struct place *place, const struct shape *shape, const strings *keys,
                                  const struct value *member)
{
    if (strstr(member->key, "\xc2\xa0"))
        return " It has a no-break space in it: type a plain space.";
    if (strchr(member->key, ':'))
        return " A colon needs a space after it.";
    const char *near = text_near(member->key, keys->items);
    if (near)
        return arena_format(place->arena, " Did you mean \"%s\"?", near);
    const char *home = home_of(place, shape, member->key);
    if (!home)
        home = home_of(&(struct place){place->arena, place->file, place->root, ""}, place->root, member->key);
    if (home)
        return *home ? arena_format(place->arena, " It belongs under %s.", home)
                     : " It belongs at the top level.";
    return is_empty(member) ? " Between { and }, put quotes around a value that has a comma." : "";
}

static bool refuse_key(const struct place *place, const struct shape *shape, const struct value *member,
                       struct error *err)
{
    strings keys = {0};
    for (const struct field *field = shape->fields; field->key; field++)
        vector_push(place->arena, &keys, field->key);
    const char *all = strings_join(place->arena, &keys, ", ");
    vector_push(place->arena, &keys, NULL);
    /* In "{url:https://user:password@...}" the whole text is the key. */
    int shown = (int)strcspn(member->key, ":@/");
    return fail(err, "%s:%u: unknown key \"%.*s\"%s%s.%s\nThe keys here are: %s.", place->file, member->line,
                shown, member->key, *place->keys ? " in " : "", place->keys,
                advice_for_key(place, shape, &keys, member), all);
}

static bool refuse_non_map(const struct place *place, const struct shape *shape, const struct value *value,
                           struct error *err)
{
    const char *problem =
        value->key && find_field(shape, value->key)
            ? "this key belongs below an entry's name. Indent it further."
        : value->key && find_field(place->root, value->key) && strchr(place->keys, '.')
            ? "this key belongs at the top level. Do not indent it."
            : arena_format(place->arena, "it must be a map of keys, such as \"%s: ...\"", shape->fields->key);
    return refuse(place, value, problem, err);
}

static bool apply_fields(const struct place *place, const struct shape *shape, struct value *value,
                         struct error *err)
{
    if (is_empty(value) || (shape->short_key && value->kind != VALUE_MAP))
        wrap(place->arena, value, VALUE_MAP, shape->short_key);
    if (value->kind != VALUE_MAP)
        return refuse_non_map(place, shape, value, err);

    for (struct value *member = value->first; member; member = member->next) {
        const struct field *field = find_field(shape, member->key);
        if (!field)
            return refuse_key(place, shape, member, err);
        struct place inner = place_of(place, member->key);
        if (is_empty(member) && field->shape != &shape_text && field->shape->kind != SHAPE_TABLE)
            value_set(place->arena, value, member->key, NULL);
        else if (!apply(&inner, field->shape, member, err))
            return false;
    }
    for (const struct field *field = shape->fields; field->key; field++)
        if (field->required && !value_get(value, field->key))
            return refuse(place, value,
                          arena_format(place->arena, "\"%s\" is missing (%s)", field->key, field->help), err);
    return true;
}

static bool apply_table(const struct place *place, const struct shape *shape, struct value *value,
                        struct error *err)
{
    if (is_empty(value) || (value->kind == VALUE_LIST && !value->first))
        value->kind = VALUE_MAP, value->text = NULL;
    if (value->kind != VALUE_MAP)
        return refuse(place, value, "it must be a map, with \"NAME: ...\" for each, and no dashes", err);
    for (struct value *member = value->first; member; member = member->next) {
        struct place inner = place_of(place, member->key);
        const char *problem = shape->problem ? shape->problem(member->key) : NULL;
        if (problem)
            return refuse(&inner, member, problem, err);
        if (!apply(&inner, shape->item, member, err))
            return false;
    }
    return true;
}

static bool apply(const struct place *place, const struct shape *shape, struct value *value,
                  struct error *err)
{
    switch (shape->kind) {
    case SHAPE_LIST:
        return apply_list(place, shape->item, value, err);
    case SHAPE_TEXT_OR_LIST:
        return value->kind == VALUE_LIST ? apply_list(place, &shape_text, value, err)
                                         : apply_scalar(place, shape, value, err);
    case SHAPE_FIELDS:
        return apply_fields(place, shape, value, err);
    case SHAPE_TABLE:
        return apply_table(place, shape, value, err);
    default:
        return apply_scalar(place, shape, value, err);
    }
}

bool shape_apply(struct arena *arena, const struct shape *shape, struct value *value, const char *file,
                 struct error *err)
{
    return apply(&(struct place){arena, file, shape, ""}, shape, value, err);
}
