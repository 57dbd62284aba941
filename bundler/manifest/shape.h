/* Shapes say what may stand where in a manifest, and bring it into its normal form. */
#ifndef BUNDLER_MANIFEST_SHAPE_H
#define BUNDLER_MANIFEST_SHAPE_H

#include "core/value.h"

enum shape_kind {
    SHAPE_TEXT,
    SHAPE_BOOLEAN,
    SHAPE_NUMBER,
    SHAPE_SIZE,         /* "2G" becomes a number of bytes */
    SHAPE_LIST,         /* of `item`; a single item becomes a list of one */
    SHAPE_TEXT_OR_LIST, /* of texts; stays what it is */
    SHAPE_FIELDS,       /* a map with the keys of `fields` */
    SHAPE_TABLE,        /* a map from the user's names to `item` */
};

struct shape {
    enum shape_kind kind;
    /* Optional, for a text or a table's key: NULL if it is good, else what is wrong. Must not quote it. */
    const char *(*problem)(const char *text);
    const char *pattern; /* optional, for editors: a regular expression that every good text matches */
    bool lower_case;     /* a text */
    const struct shape *item;
    const struct field *fields;
    const char *short_key; /* of fields: a text alone stands for this key's value */
};

struct field {
    const char *key; /* NULL ends a table */
    const struct shape *shape;
    const char *help;
    bool required;
};

extern const struct shape shape_text, shape_texts, shape_boolean, shape_number, shape_size;
extern const struct shape shape_name, shape_names; /* as index_name_is_valid takes them */
extern const struct shape shape_url, shape_urls;
extern const struct shape shape_sha256, shape_sha1, shape_md5;
extern const struct shape shape_inner_path, shape_inner_paths; /* relative, without ".." */

/* Checks `value` and changes it in place. A field with an empty value counts as absent. Errors start with
 * "file:line: ". */
MUST_CHECK bool shape_apply(struct arena *arena, const struct shape *shape, struct value *value,
                            const char *file, struct error *err);

#endif
