/* A tree of texts, lists and maps: the manifest once read, the recipe in a bundle, installed state.
 * Maps keep their order. Every reader takes NULL as "absent", so look-ups chain. */
#ifndef CORE_VALUE_H
#define CORE_VALUE_H

#include "core/digest.h"
#include "core/memory.h"
#include "core/text.h"

enum {
    VALUE_MAX_DEPTH = 32,
    VALUE_MAX_COUNT = 2 * 1000 * 1000
};

enum value_kind {
    VALUE_TEXT,
    VALUE_NUMBER,  /* text of decimal digits */
    VALUE_BOOLEAN, /* text "true" or "false" */
    VALUE_LIST,
    VALUE_MAP,
};

struct value {
    enum value_kind kind;
    unsigned line;    /* in the file that it was read from; else 0 */
    const char *key;  /* of a map's member */
    const char *text; /* NULL for lists and maps */
    struct value *first, *last, *next;
    struct value *branches[2]; /* a map's members also form a search tree, whose root is the first */
};

#define FOR_EACH_VALUE(item, parent)                                                                         \
    for (const struct value *item = value_first(parent); item; item = item->next)

const struct value *value_first(const struct value *parent);
size_t value_count(const struct value *parent);
/* As strchr does, this leaves it to the caller to keep a constant tree constant. */
struct value *value_get(const struct value *map, const char *key);
const char *value_text(const struct value *map, const char *key);
const char *value_text_or(const struct value *map, const char *key, const char *otherwise);
uint64_t value_number(const struct value *map, const char *key); /* 0 if absent */
bool value_is_true(const struct value *map, const char *key);
bool value_lists(const struct value *list, const char *text);
bool value_equal(const struct value *a, const struct value *b); /* maps in any order */
strings value_strings(struct arena *arena, const struct value *list);

/* Texts and keys are copied. A value can stand in only one list or map: use value_copy for a second. */
struct value *value_new_text(struct arena *arena, const char *text);
struct value *value_new_number(struct arena *arena, uint64_t number);
struct value *value_new_boolean(struct arena *arena, bool truth);
struct value *value_new_list(struct arena *arena);
struct value *value_new_map(struct arena *arena);
struct value *value_from_strings(struct arena *arena, const strings *list);
struct value *value_copy(struct arena *arena, const struct value *value); /* deep; NULL for NULL */

/* These return the item. Setting replaces a member in its place; setting NULL removes it. */
struct value *value_append(struct value *list, struct value *item);
/* Does not copy the key. Where it is in the map already, look-ups go on finding the earlier member. */
struct value *value_add(struct value *map, const char *key, struct value *item);
struct value *value_set(struct arena *arena, struct value *map, const char *key, struct value *item);
void value_set_text(struct arena *arena, struct value *map, const char *key, const char *text);
void value_set_number(struct arena *arena, struct value *map, const char *key, uint64_t number);
void value_set_boolean(struct arena *arena, struct value *map, const char *key, bool truth);

/* To be called after a member's key was changed in place. */
void value_reindex(struct value *map);

/* The member under `key`, which is added, empty, where it is absent. */
struct value *value_ensure_list(struct arena *arena, struct value *map, const char *key);
struct value *value_ensure_map(struct arena *arena, struct value *map, const char *key);

/* The stored form: bencode, with maps in their own order and `t` and `f` for booleans. */
void value_encode(const struct value *value, struct text *out);
MUST_CHECK bool value_decode(struct arena *arena, const void *bytes, size_t size, struct value **value,
                             struct error *err);
void value_hash(const struct value *value, struct hasher *hasher); /* takes NULL */
/* On one line, or indented by two spaces; with no final newline. */
void value_to_json(const struct value *value, bool indented, struct text *out);

#endif
