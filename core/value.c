#include "core/value.h"

#include <inttypes.h>
#include <stdio.h>

const struct value *value_first(const struct value *parent)
{
    return parent ? parent->first : NULL;
}

size_t value_count(const struct value *parent)
{
    size_t count = 0;
    FOR_EACH_VALUE (item, parent)
        count++;
    return count;
}

/* The link that leads to the key's member, or the empty one where it would go. The bits of the key's hash
 * (FNV-1a) pick the branches, so the tree is shallow without ever being balanced. */
static struct value **find_link(struct value **link, const char *key)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = key; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    for (hash *= 0x9e3779b97f4a7c15; *link && !text_equal((*link)->key, key); hash <<= 1)
        link = &(*link)->branches[hash >> 63];
    return link;
}

struct value *value_get(const struct value *map, const char *key)
{
    struct value *root = map && key && map->kind == VALUE_MAP ? map->first : NULL;
    return root ? *find_link(&root, key) : NULL;
}

const char *value_text(const struct value *map, const char *key)
{
    return value_text_or(map, key, NULL);
}

const char *value_text_or(const struct value *map, const char *key, const char *otherwise)
{
    const struct value *member = value_get(map, key);
    return member && member->text ? member->text : otherwise;
}

uint64_t value_number(const struct value *map, const char *key)
{
    uint64_t number = 0;
    return text_to_number(value_text_or(map, key, ""), &number) ? number : 0;
}

bool value_is_true(const struct value *map, const char *key)
{
    return text_equal(value_text(map, key), "true");
}

bool value_lists(const struct value *list, const char *text)
{
    FOR_EACH_VALUE (item, list)
        if (text_equal(item->text, text))
            return true;
    return false;
}

bool value_equal(const struct value *a, const struct value *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || !text_equal(a->text, b->text))
        return false;
    const struct value *map = a->kind == VALUE_MAP ? b : NULL;
    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
        if (!value_equal(a, map && !text_equal(a->key, b->key) ? value_get(map, a->key) : b))
            return false;
    return a == b;
}

strings value_strings(struct arena *arena, const struct value *list)
{
    strings texts = {0};
    FOR_EACH_VALUE (item, list)
        if (item->text)
            vector_push(arena, &texts, item->text);
    return texts;
}

static struct value *new_value(struct arena *arena, enum value_kind kind, const char *text)
{
    struct value *value = arena_alloc(arena, 1, sizeof(*value));
    value->kind = kind;
    value->text = text ? arena_copy(arena, text) : NULL;
    return value;
}

struct value *value_new_text(struct arena *arena, const char *text)
{
    return new_value(arena, VALUE_TEXT, text);
}

struct value *value_new_number(struct arena *arena, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof(digits), "%" PRIu64, number);
    return new_value(arena, VALUE_NUMBER, digits);
}

struct value *value_new_boolean(struct arena *arena, bool truth)
{
    return new_value(arena, VALUE_BOOLEAN, truth ? "true" : "false");
}

struct value *value_new_list(struct arena *arena)
{
    return new_value(arena, VALUE_LIST, NULL);
}

struct value *value_new_map(struct arena *arena)
{
    return new_value(arena, VALUE_MAP, NULL);
}

struct value *value_from_strings(struct arena *arena, const strings *list)
{
    struct value *value = value_new_list(arena);
    FOR_EACH (item, list)
        value_append(value, value_new_text(arena, *item));
    return value;
}

struct value *value_copy(struct arena *arena, const struct value *value)
{
    if (!value)
        return NULL;
    struct value *copy = new_value(arena, value->kind, value->text);
    copy->line = value->line;
    copy->key = value->key ? arena_copy(arena, value->key) : NULL;
    FOR_EACH_VALUE (item, value)
        value_append(copy, value_copy(arena, item));
    return copy;
}

struct value *value_append(struct value *list, struct value *item)
{
    item->next = item->branches[0] = item->branches[1] = NULL;
    struct value **link = list->kind == VALUE_MAP ? find_link(&list->first, item->key) : NULL;
    if (link && !*link)
        *link = item;
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
    return item;
}

struct value *value_add(struct value *map, const char *key, struct value *item)
{
    item->key = key;
    return value_append(map, item);
}

static void relink_without(struct value *map, const struct value *dropped)
{
    struct value *next = map->first;
    map->first = map->last = NULL;
    for (struct value *member = next; member; member = next) {
        next = member->next;
        if (member != dropped)
            value_append(map, member);
    }
}

void value_reindex(struct value *map)
{
    relink_without(map, NULL);
}

static void replace_member(struct value *map, const struct value *old, struct value *item)
{
    struct value **in_order = &map->first;
    while (*in_order != old)
        in_order = &(*in_order)->next;
    item->next = old->next;
    item->branches[0] = old->branches[0];
    item->branches[1] = old->branches[1];
    *find_link(&map->first, old->key) = item;
    *in_order = item;
    if (map->last == old)
        map->last = item;
}

struct value *value_set(struct arena *arena, struct value *map, const char *key, struct value *item)
{
    const struct value *old = value_get(map, key);
    if (item)
        item->key = arena_copy(arena, key);
    if (old && item)
        replace_member(map, old, item);
    else if (old)
        relink_without(map, old);
    else if (item)
        value_append(map, item);
    return item;
}

void value_set_text(struct arena *arena, struct value *map, const char *key, const char *text)
{
    value_set(arena, map, key, text ? value_new_text(arena, text) : NULL);
}

void value_set_number(struct arena *arena, struct value *map, const char *key, uint64_t number)
{
    value_set(arena, map, key, value_new_number(arena, number));
}

void value_set_boolean(struct arena *arena, struct value *map, const char *key, bool truth)
{
    value_set(arena, map, key, value_new_boolean(arena, truth));
}

static struct value *ensure_member(struct arena *arena, struct value *map, const char *key,
                                   enum value_kind kind)
{
    struct value *member = value_get(map, key);
    return member ? member : value_set(arena, map, key, new_value(arena, kind, NULL));
}

struct value *value_ensure_list(struct arena *arena, struct value *map, const char *key)
{
    return ensure_member(arena, map, key, VALUE_LIST);
}

struct value *value_ensure_map(struct arena *arena, struct value *map, const char *key)
{
    return ensure_member(arena, map, key, VALUE_MAP);
}
