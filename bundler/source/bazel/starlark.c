#include "bundler/source/bazel/starlark.h"

#include <ctype.h>
#include <string.h>

#include "bundler/source/bazel/string_ops.h"
#include "bundler/source/bazel/token.h"

/* A few lines can double a value again and again. Real files need a thousandth of this. */
enum {
    WORK_BUDGET = 64 << 20,
    WORK_PER_VALUE = 128
};

struct scanner {
    struct arena *arena;
    const struct token *at;
    struct starlark_file *file;
    struct value *locals; /* NULL outside a function */
    starlark_loader *load;
    void *context;
    unsigned depth;
    size_t work;
    bool past_limit;
};

static struct value *unknown(const struct scanner *scanner)
{
    return value_new_boolean(scanner->arena, false);
}

static bool is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && text_equal(token->text, text);
}

static bool take(struct scanner *scanner, const char *text)
{
    bool found = is(scanner->at, text);
    scanner->at += found;
    return found;
}

static bool ends_expression(const struct token *token)
{
    return token->kind >= TOKEN_NEWLINE || (token->kind == TOKEN_SIGN && strchr(",:;)]}", *token->text));
}

/* Counts a value that was made or copied against the limits. */
static bool afford(struct scanner *scanner, const struct value *value, unsigned depth)
{
    scanner->work +=
        WORK_PER_VALUE + (value->text ? strlen(value->text) : 0) + (value->key ? strlen(value->key) : 0);
    scanner->past_limit |= scanner->work > WORK_BUDGET || depth > STARLARK_MAX_DEPTH;
    for (const struct value *item = value->first; item && !scanner->past_limit; item = item->next)
        afford(scanner, item, depth + 1);
    return !scanner->past_limit;
}

static struct value *copy_of(struct scanner *scanner, const struct value *value)
{
    return value && afford(scanner, value, 0) ? value_copy(scanner->arena, value) : unknown(scanner);
}

static struct value *text_or_unknown(struct scanner *scanner, const char *text)
{
    return copy_of(scanner, text ? &(struct value){.text = text} : NULL);
}

static const struct value *member_of(struct scanner *scanner, const struct value *map, const char *key)
{
    scanner->work += value_count(map);
    scanner->past_limit |= scanner->work > WORK_BUDGET;
    return scanner->past_limit ? NULL : value_get(map, key);
}

static const struct value *variable(struct scanner *scanner, const char *name)
{
    const struct value *local = member_of(scanner, scanner->locals, name);
    return local ? local : member_of(scanner, scanner->file->globals, name);
}

static void bind(struct scanner *scanner, const char *name, struct value *value)
{
    variable(scanner, name); /* pays for the search */
    if (!scanner->past_limit)
        value_set(scanner->arena, scanner->locals ? scanner->locals : scanner->file->globals, name, value);
}

static struct value *expression(struct scanner *scanner);

/* Reads up to the closing bracket. `key: x` and `key = x` go to `named`, the rest to `positional`. */
static void read_items(struct scanner *scanner, struct value *positional, struct value *named)
{
    while (scanner->at->kind != TOKEN_END && !take(scanner, ")") && !take(scanner, "]") &&
           !take(scanner, "}")) {
        if (ends_expression(scanner->at)) {
            scanner->at++;
            continue;
        }
        const char *key = NULL;
        if (scanner->at->kind == TOKEN_WORD && is(scanner->at + 1, "=")) {
            key = scanner->at->text;
            scanner->at += 2;
        }
        struct value *item = expression(scanner);
        if (!key && take(scanner, ":")) {
            key = item->kind == VALUE_TEXT ? item->text : "";
            item = expression(scanner);
        }
        value_add(key ? named : positional, key, item);
    }
}

static void load_variables(struct scanner *scanner, const struct value *positional, const struct value *named)
{
    const struct value *label = value_first(positional);
    if (!label || label->kind != VALUE_TEXT)
        return;
    const struct value *loaded = scanner->load ? scanner->load(scanner->context, label->text) : NULL;
    for (const struct value *name = label->next; name; name = name->next)
        if (name->text)
            bind(scanner, name->text, copy_of(scanner, member_of(scanner, loaded, name->text)));
    FOR_EACH_VALUE (alias, named)
        if (alias->text)
            bind(scanner, alias->key, copy_of(scanner, member_of(scanner, loaded, alias->text)));
}

/* `receiver` is what stands before the dot, or NULL. */
static struct value *call(struct scanner *scanner, const struct value *receiver, const struct token *function)
{
    struct value *positional = value_new_list(scanner->arena);
    struct value *named = value_new_map(scanner->arena);
    read_items(scanner, positional, named);
    if (receiver && receiver->kind == VALUE_TEXT)
        return text_or_unknown(
            scanner, starlark_method(scanner->arena, receiver->text, function->text, positional, named));
    /* maybe(RULE, NAME, ...) */
    if (text_ends_with(function->text, "maybe") && positional->first && positional->first->next &&
        !value_get(named, "name"))
        value_add(named, "name", copy_of(scanner, positional->first->next));
    if (is(function, "load"))
        load_variables(scanner, positional, named);
    else if (is(function, "struct") || (is(function, "dict") && !positional->first))
        return named;
    else if (text_ends_with(function->text, "mirror_urls"))
        return positional; /* TensorFlow 2's way to put its mirror before a URL */
    else if (value_get(named, "name"))
        vector_push(scanner->arena, &scanner->file->calls,
                    (struct starlark_call){function->text, function->line, named});
    return unknown(scanner);
}

static struct value *bracketed(struct scanner *scanner, const struct token *opening)
{
    struct value *list = value_new_list(scanner->arena);
    struct value *map = value_new_map(scanner->arena);
    read_items(scanner, list, map);
    if (is(opening, "{"))
        return map;
    bool only_grouped =
        is(opening, "(") && list->first && list->first == list->last && !is(scanner->at - 2, ",");
    return map->first ? unknown(scanner) : only_grouped ? list->first : list;
}

static struct value *atom(struct scanner *scanner)
{
    const struct token *token = scanner->at;
    if (ends_expression(token))
        return unknown(scanner);
    scanner->at++;
    if (token->kind == TOKEN_STRING || isdigit((unsigned char)*token->text))
        return value_new_text(scanner->arena, token->text);
    if (token->kind == TOKEN_WORD)
        return take(scanner, "(") ? call(scanner, NULL, token)
                                  : copy_of(scanner, variable(scanner, token->text));
    return strchr("([{", *token->text) ? bracketed(scanner, token) : unknown(scanner);
}

static struct value *postfix(struct scanner *scanner)
{
    struct value *value = atom(scanner);
    for (;;) {
        const struct token *token = scanner->at;
        if (is(token, ".") && token[1].kind == TOKEN_WORD) {
            scanner->at += 2;
            value = take(scanner, "(") ? call(scanner, value, token + 1)
                                       : copy_of(scanner, member_of(scanner, value, token[1].text));
        } else if (take(scanner, "[")) {
            const struct value *key = bracketed(scanner, token)->first;
            value = copy_of(scanner,
                            key && key->kind == VALUE_TEXT ? member_of(scanner, value, key->text) : NULL);
        } else {
            return value;
        }
    }
}

static struct value *product(struct scanner *scanner)
{
    struct value *value = postfix(scanner);
    while (take(scanner, "%")) {
        const struct value *arguments = postfix(scanner);
        value = text_or_unknown(scanner, value->kind == VALUE_TEXT
                                             ? starlark_percent(scanner->arena, value->text, arguments)
                                             : NULL);
    }
    return value;
}

static struct value *sum_of(struct scanner *scanner, struct value *left, struct value *right)
{
    if (left->kind == VALUE_TEXT && right->kind == VALUE_TEXT) {
        AUTO_FREE char *joined = text_format("%s%s", left->text, right->text);
        return text_or_unknown(scanner, joined);
    }
    /* Of a list of mirrors, the known part is still of use. */
    if (left->kind != VALUE_LIST)
        return right->kind == VALUE_LIST ? right : unknown(scanner);
    FOR_EACH_VALUE (item, right->kind == VALUE_LIST ? right : NULL)
        value_append(left, copy_of(scanner, item));
    return left;
}

/* Takes at least one token unless the expression is empty. */
static struct value *expression(struct scanner *scanner)
{
    scanner->past_limit |= scanner->depth >= STARLARK_MAX_DEPTH;
    while (scanner->past_limit && scanner->at->kind != TOKEN_END)
        scanner->at++;
    scanner->depth++;
    struct value *value = product(scanner);
    while (take(scanner, "+"))
        value = sum_of(scanner, value, product(scanner));
    /* Conditions, comprehensions and other operators: the value is unknown, but calls in them still count. */
    for (; !ends_expression(scanner->at); value = unknown(scanner))
        postfix(scanner);
    scanner->depth--;
    return value;
}

/* The names in the head of a `def` or `for` hide variables of the same name. */
static void bind_unknown_until(struct scanner *scanner, const char *end)
{
    for (; scanner->at->kind < TOKEN_NEWLINE && !is(scanner->at, end); scanner->at++)
        if (scanner->at->kind == TOKEN_WORD && !is(scanner->at - 1, "="))
            bind(scanner, scanner->at->text, unknown(scanner));
}

static void statement(struct scanner *scanner)
{
    const struct token *first = scanner->at;
    if (ends_expression(first)) {
        scanner->at++;
        return;
    }
    if (first->at_margin)
        scanner->locals = NULL;
    if (take(scanner, "def")) {
        scanner->locals = value_new_map(scanner->arena);
        bind_unknown_until(scanner, "\n");
    } else if (take(scanner, "for")) {
        bind_unknown_until(scanner, "in");
    } else if (first->kind == TOKEN_WORD && (is(first + 1, "=") || is(first + 1, "+="))) {
        scanner->at += 2;
        struct value *value = expression(scanner);
        if (is(first + 1, "+="))
            value = sum_of(scanner, copy_of(scanner, variable(scanner, first->text)), value);
        bind(scanner, first->text, value);
    } else {
        expression(scanner);
    }
}

bool starlark_scan(struct arena *arena, const char *source, starlark_loader *load, void *context,
                   struct starlark_file *file, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    struct starlark_file found = {.globals = file->globals ? value_copy(&scratch, file->globals)
                                                           : value_new_map(&scratch)};
    struct scanner scanner = {.arena = &scratch,
                              .at = token_split(&scratch, source),
                              .file = &found,
                              .load = load,
                              .context = context};
    while (scanner.at->kind != TOKEN_END)
        statement(&scanner);
    if (scanner.past_limit)
        return fail(err, "it is nested deeper than the limit of %d levels, or its values grow past %d MiB",
                    STARLARK_MAX_DEPTH, WORK_BUDGET >> 20);

    *file = (struct starlark_file){.globals = value_copy(arena, found.globals)};
    FOR_EACH (item, &found.calls)
        vector_push(arena, &file->calls,
                    (struct starlark_call){arena_copy(arena, item->function), item->line,
                                           value_copy(arena, item->arguments)});
    return true;
}
