#include "bundler/source/pip/literals.h"

#include <ctype.h>
#include <string.h>

#include "bundler/source/pip/lexer.h"
#include "core/text.h"

static bool take(struct pip_lexer *lexer, int kind)
{
    bool found = lexer->kind == kind;
    if (found)
        pip_lexer_advance(lexer);
    return found;
}

/* A string, or strings in brackets. Adds nothing unless it is all of that. */
static bool take_strings(struct pip_lexer *lexer, strings *found)
{
    size_t before = found->count;
    bool is_list = take(lexer, '[') || take(lexer, '(');
    while (lexer->kind == PIP_TOKEN_STRING) {
        vector_push(lexer->arena, found, lexer->text);
        pip_lexer_advance(lexer);
        if (!is_list)
            return true;
        if (!take(lexer, ','))
            break;
    }
    if (is_list && (take(lexer, ']') || take(lexer, ')')))
        return true;
    found->count = before;
    return false;
}

/* Follows a dotted name along `key`: returns what is left of that, or NULL where they part. */
static const char *take_key(struct pip_lexer *lexer, const char *key)
{
    while (lexer->text) {
        size_t length = strlen(lexer->text);
        bool follows = key && text_starts_with(key, lexer->text) && (key[length] == '.' || !key[length]);
        key = follows ? key + length + (key[length] == '.') : NULL;
        pip_lexer_advance(lexer);
        if (!take(lexer, '.'))
            break;
    }
    return key;
}

static void skip_value(struct pip_lexer *lexer, bool to_comma)
{
    for (int depth = 0; lexer->kind != PIP_TOKEN_END;) {
        depth += (lexer->kind == '[' || lexer->kind == '{') - (lexer->kind == ']' || lexer->kind == '}');
        pip_lexer_advance(lexer);
        if (depth <= 0 && (lexer->starts_line || (to_comma && lexer->kind == ',')))
            return;
    }
}

/* KEY = VALUE, where the value may be a table in braces. */
static bool take_pair(struct pip_lexer *lexer, const char *key, bool in_braces, strings *found)
{
    const char *rest = take_key(lexer, key);
    if (take(lexer, '=') && rest && rest != key) {
        if (!*rest)
            return take_strings(lexer, found);
        for (bool more = take(lexer, '{'); more; more = take(lexer, ','))
            if (take_pair(lexer, rest, true, found))
                return true;
        if (lexer->starts_line)
            return false;
    }
    skip_value(lexer, in_braces);
    return false;
}

bool pip_literals_of_toml(struct arena *arena, const char *text, const char *key, strings *found)
{
    struct pip_lexer lexer = {.arena = arena, .at = text_after_bom(text ? text : ""), .is_toml = true};
    pip_lexer_advance(&lexer);
    for (const char *in_table = key; lexer.kind != PIP_TOKEN_END;) {
        if (take(&lexer, '[')) {
            in_table = take_key(&lexer, take(&lexer, '[') ? NULL : key);
            while (take(&lexer, ']'))
                ;
        } else if (take_pair(&lexer, in_table, false, found)) {
            return true;
        }
    }
    return false;
}

bool pip_literals_of_python(struct arena *arena, const char *text, const char *name, strings *found)
{
    struct pip_lexer lexer = {.arena = arena, .at = text ? text : ""};
    bool sure = true, assigned = false;
    for (pip_lexer_advance(&lexer); lexer.kind != PIP_TOKEN_END;) {
        bool is_name = text_equal(lexer.text, name);
        pip_lexer_advance(&lexer);
        if (!is_name)
            continue;
        take(&lexer, ']');
        bool is_given = take(&lexer, '=') || take(&lexer, ':');
        if (is_given && assigned && text_equal(lexer.text, name))
            pip_lexer_advance(&lexer); /* setup(name=name) */
        else
            sure &= is_given && (assigned = take_strings(&lexer, found));
        /* Within brackets, an expression goes on in the next line. */
        sure &= (lexer.starts_line && lexer.depth <= 0) || strchr(",)}", lexer.kind);
    }
    return sure;
}

void pip_literals_of_ini(struct arena *arena, const char *text, const char *key, strings *found)
{
    strings lines = strings_split(arena, text ? text : "", "\r\n");
    bool inside = false;
    FOR_EACH (line, &lines) {
        const char *value = *line;
        bool is_first = !isspace((unsigned char)*value) && *value != '#';
        if (is_first) {
            size_t length = strcspn(value, "=:");
            inside = value[length] && text_equal(arena_copy_trimmed(arena, value, length), key);
            value += length + inside;
        }
        /* On the key's own line a semicolon separates; below it, it starts a marker. */
        strings pieces = strings_split(
            arena, inside ? arena_copy_bytes(arena, value, strcspn(value, "#")) : "", is_first ? ";" : "");
        FOR_EACH (piece, &pieces)
            if (*arena_copy_trimmed(arena, *piece, strlen(*piece)))
                vector_push(arena, found, arena_copy_trimmed(arena, *piece, strlen(*piece)));
    }
}
