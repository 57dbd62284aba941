#include "bundler/json.h"

#include <jansson.h>
#include <string.h>

/* NULL where it is nested too deeply. */
static struct value *convert(struct arena *arena, json_t *json, unsigned depth)
{
    if (json_is_string(json) || json_is_null(json))
        return value_new_text(arena, json_is_null(json) ? "" : json_string_value(json));
    if (json_is_boolean(json))
        return value_new_boolean(arena, json_is_true(json));
    if (json_is_integer(json) && json_integer_value(json) >= 0)
        return value_new_number(arena, (uint64_t)json_integer_value(json));
    if (json_is_number(json))
        return value_new_text(arena, arena_format(arena, "%.17g", json_number_value(json)));
    /* Half of the limit, because what is read here is nested further in a bundle's index. */
    if (depth > VALUE_MAX_DEPTH / 2)
        return NULL;

    struct value *parent = json_is_array(json) ? value_new_list(arena) : value_new_map(arena);
    for (size_t i = 0; i < json_array_size(json); i++) {
        struct value *item = convert(arena, json_array_get(json, i), depth + 1);
        if (!item)
            return NULL;
        value_append(parent, item);
    }
    for (void *member = json_object_iter(json); member; member = json_object_iter_next(json, member)) {
        if (json_is_null(json_object_iter_value(member)))
            continue;
        struct value *item = convert(arena, json_object_iter_value(member), depth + 1);
        if (!item)
            return NULL;
        value_add(parent, arena_copy(arena, json_object_iter_key(member)), item);
    }
    return parent;
}

/* From above, and before jansson gives each one a hundred times the memory of its text. */
static size_t count_values(const char *bytes, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == ',' || bytes[i] == '[' || bytes[i] == '{';
    return count;
}

bool json_read(struct arena *arena, const char *name, const char *bytes, size_t size, struct value **value,
               struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skipped = size >= 3 && memcmp(bytes, byte_order_mark, 3) == 0 ? 3 : 0;
    if (count_values(bytes, size) > VALUE_MAX_COUNT)
        return fail(err, "%s has more than the limit of %d values", name, VALUE_MAX_COUNT);
    json_error_t problem;
    json_t *json = json_loadb(size ? bytes + skipped : "", size - skipped, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        return fail(err, "%s:%d: not valid JSON: %s", name, problem.line, problem.text);
    *value = convert(arena, json, 1);
    json_decref(json);
    return *value || fail(err, "%s is nested deeper than the limit of %d levels", name, VALUE_MAX_DEPTH / 2);
}
