#include "bundler/manifest/yaml.h"

#include <string.h>
#include <yaml.h>

enum {
    MAX_ANCHORS = 1000,
    MAX_KEYS = 10 * 1000,
    MAX_EXPANDED_SIZE = 4 * YAML_MAX_SIZE
};

struct anchor {
    const char *name;
    const struct value *value;
};

struct reader {
    struct arena *arena;
    const char *name;
    const char *bytes;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    VECTOR(struct anchor) anchors;
    size_t value_count, text_size; /* with aliases counted in full */
};

static const char *line_at(struct reader *reader, size_t number)
{
    const char *line = arena_copy_bytes(reader->arena, reader->bytes, reader->size);
    for (; number && strchr(line, '\n'); number--)
        line = strchr(line, '\n') + 1;
    return arena_copy_bytes(reader->arena, line, strcspn(line, "\n"));
}

static const char *advice_for(const char *problem, const char *line)
{
    if (memchr(line, '\t', strspn(line, " \t")) || strstr(problem, "tab character"))
        return "The line is indented with a tab, and YAML takes only spaces.";
    if (strstr(line, "\xc2\xa0"))
        return "The line has a no-break space, as text copied from a web page does. Type a plain space.";
    if (text_starts_with(line, "<<<<<<<"))
        return "A merge conflict is left in the file.";
    if (text_starts_with(line, "```"))
        return "Remove the Markdown fence around the manifest.";
    if (strstr(problem, "escape"))
        return "A backslash is special between double quotes. Use single ones.";
    if (strstr(problem, "end of stream"))
        return "A quote is not closed.";
    if (strstr(line, "run: ") || strstr(line, "check: "))
        return "Write the script below \"run: |\" or \"check: |\", indented further. There it needs no "
               "quoting.";
    return "Check the indentation, and put quotes around a value that has \": \" or \" #\" in it or starts "
           "with a symbol.";
}

static bool refuse_syntax(struct reader *reader, struct error *err)
{
    const yaml_parser_t *parser = &reader->parser;
    size_t line = parser->problem_mark.line;
    size_t start = parser->context ? parser->context_mark.line : line;
    /* The scanner notices an open quote or a missing colon only lines later. */
    if (parser->error == YAML_SCANNER_ERROR && parser->context &&
        (strstr(parser->problem, "end of stream") || strstr(parser->context, "simple key")))
        line = start;
    /* After a colon, a no-break space runs the key into the next line. */
    if (line && strstr(line_at(reader, line - 1), ":\xc2\xa0"))
        start = --line;
    const char *context =
        start == line ? "" : arena_format(reader->arena, ", %s from line %zu", parser->context, start + 1);
    return fail(err, "%s:%zu: not valid YAML: %s%s. %s", reader->name, line + 1, parser->problem, context,
                advice_for(parser->problem, line_at(reader, line)));
}

static bool next_event(struct reader *reader, struct error *err)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return fail(err, "cannot read %s: out of memory", reader->name);
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < reader->size; i++)
            line += reader->bytes[i] == '\n';
        return fail(err, "%s:%zu: not UTF-8 text: %s. Save the file as UTF-8.", reader->name, line,
                    parser->problem);
    }
    return refuse_syntax(reader, err);
}

static unsigned current_line(const struct reader *reader)
{
    return (unsigned)reader->event.start_mark.line + 1;
}

#define refuse(reader, err, format, ...)                                                                     \
    fail(err, "%s:%u: " format, (reader)->name, current_line(reader), __VA_ARGS__)

/* Counts a value and all in it against the limits. */
static bool admit(struct reader *reader, const struct value *value, unsigned depth, struct error *err)
{
    reader->text_size += (value->text ? strlen(value->text) : 0) + (value->key ? strlen(value->key) : 0);
    if (depth > YAML_MAX_DEPTH)
        return refuse(reader, err, "nested deeper than the limit of %d levels", YAML_MAX_DEPTH);
    if (++reader->value_count > YAML_MAX_VALUES || reader->text_size > MAX_EXPANDED_SIZE)
        return refuse(reader, err, "more than the limit of %d values or %d MiB of text", YAML_MAX_VALUES,
                      MAX_EXPANDED_SIZE >> 20);
    FOR_EACH_VALUE (item, value)
        if (!admit(reader, item, depth + 1, err))
            return false;
    return true;
}

static bool read_value(struct reader *reader, unsigned depth, struct value **value, struct error *err);

static bool read_alias(struct reader *reader, unsigned depth, struct value **value, struct error *err)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct value *found = NULL;
    FOR_EACH (anchor, &reader->anchors)
        found = text_equal(anchor->name, name) ? anchor->value : found;
    if (!found)
        return refuse(reader, err, "*%s names no anchor. Put quotes around a text that starts with \"*\".",
                      name);
    if (!admit(reader, found, depth, err))
        return false;
    *value = value_copy(reader->arena, found);
    return true;
}

static bool read_items(struct reader *reader, unsigned depth, struct value *list, struct error *err)
{
    while (next_event(reader, err)) {
        struct value *item = NULL;
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_value(reader, depth + 1, &item, err))
            return false;
        value_append(list, item);
    }
    return false;
}

/* "<<: *defaults" or "<<: [*first, *second]" gives a map the keys that it lacks. */
static void merge_defaults(struct arena *arena, struct value *map)
{
    const struct value *given = value_get(map, "<<");
    bool several = given && given->kind == VALUE_LIST;
    FOR_EACH_VALUE (item, several ? given : NULL)
        if (item->kind != VALUE_MAP)
            return;
    if (!given || given->text)
        return;
    value_set(arena, map, "<<", NULL);
    for (const struct value *defaults = several ? given->first : given; defaults;
         defaults = several ? defaults->next : NULL)
        FOR_EACH_VALUE (member, defaults)
            if (!value_get(map, member->key))
                value_append(map, value_copy(arena, member));
}

/* Without "|", YAML makes one line of "make" and "make install". Quotes around "\n" are a generator's. */
static bool joins_script_lines(const char *key, const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT || !(text_equal(key, "run") || text_equal(key, "check")))
        return false;
    yaml_scalar_style_t style = event->data.scalar.style;
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
        return style == YAML_FOLDED_SCALAR_STYLE;
    return event->end_mark.line != event->start_mark.line &&
           (style == YAML_PLAIN_SCALAR_STYLE || !strchr((const char *)event->data.scalar.value, '\n'));
}

static bool read_members(struct reader *reader, unsigned depth, struct value *map, struct error *err)
{
    for (size_t count = 0; next_event(reader, err); count++) {
        struct value *key = NULL;
        struct value *member = NULL;
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            merge_defaults(reader->arena, map);
            return true;
        }
        if (!read_value(reader, depth + 1, &key, err))
            return false;
        if (count == MAX_KEYS)
            return refuse(reader, err, "more than the limit of %d keys in one map", MAX_KEYS);
        if (!key->text)
            return refuse(reader, err, "%s",
                          "a key must be plain text. A manifest is no template: {{ }} has no meaning.");
        const struct value *earlier = value_get(map, key->text);
        if (earlier)
            return refuse(reader, err, "the key \"%s\" stands twice; the first is on line %u", key->text,
                          earlier->line);
        if (!next_event(reader, err) || !read_value(reader, depth + 1, &member, err))
            return false;
        if (joins_script_lines(key->text, &reader->event))
            return fail(err,
                        "%s:%u: YAML would join this script's lines into one. Write \"%s: |\", with the "
                        "lines below it.",
                        reader->name, key->line, key->text);
        member->line = key->line;
        value_add(map, key->text, member);
    }
    return false;
}

static bool read_value(struct reader *reader, unsigned depth, struct value **value, struct error *err)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, value, err);
    if (event->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)event->data.scalar.value;
        if (strlen(text) != event->data.scalar.length)
            return refuse(reader, err, "%s", "a text cannot hold a zero byte");
        /* YAML would drop the "!" of `run: ! grep ...`, and so turn the test around. */
        if (event->data.scalar.tag && *event->data.scalar.tag == '!')
            return refuse(reader, err, "%s", "put quotes around a text that starts with \"!\"");
        *value = value_new_text(reader->arena, text);
        anchor = event->data.scalar.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        *value = value_new_list(reader->arena);
        anchor = event->data.sequence_start.anchor;
    } else {
        *value = value_new_map(reader->arena);
        anchor = event->data.mapping_start.anchor;
    }
    (*value)->line = current_line(reader);
    const char *name = anchor ? arena_copy(reader->arena, (const char *)anchor) : NULL;
    if (!admit(reader, *value, depth, err) ||
        ((*value)->kind == VALUE_LIST && !read_items(reader, depth, *value, err)) ||
        ((*value)->kind == VALUE_MAP && !read_members(reader, depth, *value, err)))
        return false;
    if (name && reader->anchors.count == MAX_ANCHORS)
        return refuse(reader, err, "more than the limit of %d anchors", MAX_ANCHORS);
    if (name)
        vector_push(reader->arena, &reader->anchors, (struct anchor){name, *value});
    return true;
}

static bool skip_to_event(struct reader *reader, unsigned count, struct error *err)
{
    for (; count; count--)
        if (!next_event(reader, err))
            return false;
    return true;
}

static bool read_document(struct reader *reader, struct value **value, struct error *err)
{
    if (!skip_to_event(reader, 2, err))
        return false;
    if (reader->event.type != YAML_DOCUMENT_START_EVENT)
        return fail(err, "%s is empty. `airpack init` writes a manifest to start from.", reader->name);
    if (!next_event(reader, err) || !read_value(reader, 1, value, err) || !skip_to_event(reader, 2, err))
        return false;
    return reader->event.type == YAML_STREAM_END_EVENT ||
           refuse(reader, err, "%s",
                  "a second document starts here, but a manifest is one. Remove the \"---\".");
}

bool yaml_read(struct arena *arena, const char *name, const char *bytes, size_t size, struct value **value,
               struct error *err)
{
    struct reader reader = {.arena = arena, .name = name, .bytes = size ? bytes : "", .size = size};
    if (!yaml_parser_initialize(&reader.parser))
        memory_required(NULL);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.bytes, size);
    bool done = read_document(&reader, value, err);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return done;
}
