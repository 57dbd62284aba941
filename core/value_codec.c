/* Values as bytes: the stored form, and JSON for people and scripts. */
#include <ctype.h>
#include <string.h>

#include "core/value.h"

static void encode_text(const char *text, struct text *out)
{
    text_addf(out, "%zu:%s", strlen(text), text);
}

void value_encode(const struct value *value, struct text *out)
{
    switch (value->kind) {
    case VALUE_TEXT:
        encode_text(value->text, out);
        break;
    case VALUE_NUMBER:
        text_addf(out, "i%se", value->text);
        break;
    case VALUE_BOOLEAN:
        text_add_bytes(out, value->text, 1);
        break;
    case VALUE_LIST:
    case VALUE_MAP:
        text_add(out, value->kind == VALUE_MAP ? "d" : "l");
        FOR_EACH_VALUE (item, value) {
            if (value->kind == VALUE_MAP)
                encode_text(item->key, out);
            value_encode(item, out);
        }
        text_add(out, "e");
        break;
    }
}

void value_hash(const struct value *value, struct hasher *hasher)
{
    AUTO_TEXT struct text encoded = {0};
    if (value)
        value_encode(value, &encoded);
    hasher_add_string(hasher, encoded.data);
}

struct decoder {
    struct arena *arena;
    const char *at, *end;
    size_t count;
};

static bool take(struct decoder *decoder, char wanted)
{
    if (decoder->at == decoder->end || *decoder->at != wanted)
        return false;
    decoder->at++;
    return true;
}

static bool decode_number(struct decoder *decoder, char closer, uint64_t *number)
{
    unsigned digits = 0;
    *number = 0;
    for (; decoder->at < decoder->end && isdigit((unsigned char)*decoder->at) && digits < 19; digits++)
        *number = *number * 10 + (uint64_t)(*decoder->at++ - '0');
    return digits && take(decoder, closer);
}

static const char *decode_text(struct decoder *decoder)
{
    uint64_t size = 0;
    if (!decode_number(decoder, ':', &size) || size > (uint64_t)(decoder->end - decoder->at) ||
        memchr(decoder->at, 0, size))
        return NULL;
    decoder->at += size;
    return arena_copy_bytes(decoder->arena, decoder->at - size, size);
}

static struct value *decode(struct decoder *decoder, unsigned depth);

static struct value *decode_members(struct decoder *decoder, struct value *parent, unsigned depth)
{
    while (!take(decoder, 'e')) {
        const char *key = parent->kind == VALUE_MAP ? decode_text(decoder) : NULL;
        struct value *item = key || parent->kind == VALUE_LIST ? decode(decoder, depth + 1) : NULL;
        if (!item)
            return NULL;
        value_add(parent, key, item);
    }
    return parent;
}

static struct value *decode(struct decoder *decoder, unsigned depth)
{
    struct arena *arena = decoder->arena;
    uint64_t number = 0;
    if (depth > VALUE_MAX_DEPTH || ++decoder->count > VALUE_MAX_COUNT)
        return NULL;
    if (take(decoder, 'd'))
        return decode_members(decoder, value_new_map(arena), depth);
    if (take(decoder, 'l'))
        return decode_members(decoder, value_new_list(arena), depth);
    if (take(decoder, 'i'))
        return decode_number(decoder, 'e', &number) ? value_new_number(arena, number) : NULL;
    if (take(decoder, 't') || take(decoder, 'f'))
        return value_new_boolean(arena, decoder->at[-1] == 't');
    struct value *value = arena_alloc(arena, 1, sizeof(*value));
    value->text = decode_text(decoder);
    return value->text ? value : NULL;
}

bool value_decode(struct arena *arena, const void *bytes, size_t size, struct value **value,
                  struct error *err)
{
    if (!size)
        return fail(err, "the record is empty");
    struct decoder decoder = {arena, bytes, (const char *)bytes + size, 0};
    *value = decode(&decoder, 1);
    if (!*value || decoder.at != decoder.end)
        return fail(err, "the record is malformed, or past the limits of size and nesting, at byte %td",
                    decoder.at - (const char *)bytes);
    return true;
}

static void start_json_line(bool indented, int depth, struct text *out)
{
    if (indented)
        text_addf(out, "\n%*s", 2 * depth, "");
}

static void add_json(const struct value *value, bool indented, int depth, struct text *out)
{
    if (value->kind == VALUE_TEXT) {
        text_add_json_string(out, value->text);
        return;
    }
    if (value->text) {
        text_add(out, value->text);
        return;
    }
    bool is_map = value->kind == VALUE_MAP;
    text_add(out, is_map ? "{" : "[");
    FOR_EACH_VALUE (item, value) {
        start_json_line(indented, depth + 1, out);
        if (is_map) {
            text_add_json_string(out, item->key);
            text_add(out, indented ? ": " : ":");
        }
        add_json(item, indented, depth + 1, out);
        if (item->next)
            text_add(out, ",");
    }
    start_json_line(indented && value->first, depth, out);
    text_add(out, is_map ? "}" : "]");
}

void value_to_json(const struct value *value, bool indented, struct text *out)
{
    add_json(value, indented, 0, out);
}
