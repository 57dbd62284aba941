#include "bundler/source/pip/script.h"

#include <string.h>

/* An `if` with its `elif` and `else`, or a `try` with its `except`. */
struct block {
    size_t indent;
    enum pip_verdict inside; /* the branch at hand, with the blocks around it */
    enum pip_verdict rest;   /* that no branch so far was taken */
};

struct reader {
    struct pip_conditions conditions;
    struct pip_token *tokens;
    VECTOR(struct block) blocks;
    const char *function; /* the last one defined */
    size_t setup_calls;
};

bool pip_token_is(const struct pip_token *token, const char *word)
{
    return token->kind == PIP_TOKEN_WORD && text_equal(token->text, word);
}

const struct pip_token *pip_statement_end(const struct pip_token *token)
{
    do
        token = token->next;
    while (!token->starts_statement);
    return token;
}

static bool opens_block(const struct pip_token *token)
{
    static const char *const words[] = {"if",  "elif",  "else", "try", "except", "finally",
                                        "for", "while", "with", "def", "class"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (pip_token_is(token, words[i]))
            return true;
    return false;
}

static bool link_brackets(struct pip_token *tokens, size_t count)
{
    struct pip_token *open[PIP_SCRIPT_MAX_DEPTH];
    size_t depth = 0;
    for (struct pip_token *token = tokens; token < tokens + count; token++) {
        token->next = token + 1;
        bool opens = strchr("([{", token->kind), closes = strchr(")]}", token->kind);
        if ((opens && depth == COUNT_OF(open)) || (closes && !depth))
            return false;
        if (opens)
            open[depth++] = token;
        else if (closes)
            open[--depth]->next = token + 1;
    }
    return !depth;
}

/* What follows `if x:` on its line counts as an indented statement. */
static struct pip_token *split(struct arena *arena, const char *text)
{
    struct pip_lexer lexer = {.arena = arena, .at = text_after_bom(text)};
    VECTOR(struct pip_token) tokens = {0};
    size_t indent = 0, first = 0;
    int last = 0;
    for (pip_lexer_advance(&lexer); lexer.kind != PIP_TOKEN_END;
         last = lexer.kind, pip_lexer_advance(&lexer)) {
        bool on_new_line = lexer.depth <= 0 && lexer.starts_line && last != '\\';
        bool after_head = lexer.depth <= 0 && last == ':' && opens_block(&tokens.items[first]);
        indent = on_new_line ? lexer.indent : indent + after_head;
        bool starts = on_new_line || after_head || last == ';' || !tokens.count;
        first = starts ? tokens.count : first;
        if (tokens.count == PIP_SCRIPT_MAX_TOKENS)
            return NULL;
        if (starts || (lexer.kind != '\\' && lexer.kind != ';'))
            vector_push(
                arena, &tokens,
                (struct pip_token){lexer.kind, lexer.text, .starts_statement = starts, .indent = indent});
    }
    size_t count = tokens.count;
    for (int i = 0; i < 4; i++) /* room to look ahead */
        vector_push(arena, &tokens, (struct pip_token){.starts_statement = true});
    return link_brackets(tokens.items, count) ? tokens.items : NULL;
}

static void mark(struct reader *reader, const struct pip_token *from, const struct pip_token *to,
                 enum pip_verdict verdict)
{
    for (; from < to; from++)
        reader->tokens[from - reader->tokens].verdict = MAX_OF(from->verdict, verdict);
}

static const struct pip_token *find(const struct pip_token *from, const struct pip_token *to,
                                    const char *word)
{
    while (from < to && !pip_token_is(from, word))
        from = from->next;
    return from;
}

/* `A if TEST else B`, and the older `TEST and A or B`. */
static void mark_choice(struct reader *reader, const struct pip_token *from, const struct pip_token *to)
{
    enum pip_verdict rest = PIP_AS_ANYWHERE;
    for (const struct pip_token *otherwise; (otherwise = find(from, to, "else")) < to; from = otherwise + 1) {
        const struct pip_token *test = find(from, otherwise, "if");
        enum pip_verdict verdict = test < otherwise
                                       ? pip_condition_judge(&reader->conditions, test + 1, otherwise)
                                       : PIP_AS_ANYWHERE;
        mark(reader, from, test, MAX_OF(rest, verdict));
        for (; test <= otherwise; test++)
            reader->tokens[test - reader->tokens].is_test = true;
        rest = MAX_OF(rest, pip_verdict_not(verdict));
    }
    mark(reader, from, to, rest);
    const struct pip_token *then = find(from, to, "and"), *otherwise = find(then, to, "or");
    if (otherwise < to) {
        enum pip_verdict verdict = pip_condition_judge(&reader->conditions, from, then);
        mark(reader, then, otherwise, verdict);
        mark(reader, otherwise, to, pip_verdict_not(verdict));
    }
}

static bool is_assignment(const struct pip_token *at, const struct pip_token *from)
{
    return at->kind == '=' && at[1].kind != '=' && at > from && !strchr("<>=!", at[-1].kind);
}

static void mark_choices(struct reader *reader, const struct pip_token *from, const struct pip_token *to)
{
    for (const struct pip_token *at = from;; at = at->next) {
        if (at >= to || at->kind == ',' || at->kind == ':' || is_assignment(at, from) ||
            pip_token_is(at, "return")) {
            mark_choice(reader, from, at);
            from = at + 1;
        }
        if (at >= to)
            return;
        if (at->next > at + 1)
            mark_choices(reader, at + 1, at->next - 1);
    }
}

static void note_names(struct reader *reader, const struct pip_token *from, const struct pip_token *to)
{
    if (pip_token_is(from, "def"))
        reader->function = from[1].text;
    if (pip_token_is(from, "return") && reader->function)
        pip_condition_bind(&reader->conditions, reader->function, false, from + 1, to);
    const struct pip_token *sign = from;
    while (sign < to && (sign->kind == PIP_TOKEN_WORD || sign->kind == ','))
        sign++;
    for (const struct pip_token *name = from; is_assignment(sign, from) && name < sign; name++)
        if (name->text)
            pip_condition_bind(&reader->conditions, name->text, sign == from + 1, sign + 1, to);
}

static enum pip_verdict innermost(const struct reader *reader)
{
    return reader->blocks.count ? reader->blocks.items[reader->blocks.count - 1].inside : PIP_AS_ANYWHERE;
}

/* Leaves the blocks that this statement ends, and gives the `rest` of the one that it may go on with. */
static enum pip_verdict leave_blocks(struct reader *reader, const struct pip_token *statement)
{
    enum pip_verdict rest = PIP_AS_ANYWHERE;
    while (reader->blocks.count && reader->blocks.items[reader->blocks.count - 1].indent >= statement->indent)
        rest = reader->blocks.items[--reader->blocks.count].rest;
    return rest;
}

static void enter_block(struct reader *reader, const struct pip_token *from, const struct pip_token *to,
                        enum pip_verdict rest)
{
    enum pip_verdict branch = PIP_AS_ANYWHERE;
    if (pip_token_is(from, "if") || pip_token_is(from, "elif")) {
        rest = pip_token_is(from, "if") ? PIP_AS_ANYWHERE : rest;
        enum pip_verdict test = pip_condition_judge(&reader->conditions, from + 1, MAX_OF(to - 1, from + 1));
        branch = MAX_OF(rest, test);
        rest = MAX_OF(rest, pip_verdict_not(test));
    } else if (pip_token_is(from, "else") || pip_token_is(from, "except")) {
        branch = rest;
        rest = pip_verdict_not(rest); /* for the `else` of a `try` */
    } else if (pip_token_is(from, "try") && (pip_token_is(to, "import") || pip_token_is(to, "from"))) {
        rest = pip_verdict_not(pip_condition_of_import(&reader->conditions, to));
    } else {
        rest = PIP_AS_ANYWHERE;
    }
    struct block block = {from->indent, MAX_OF(innermost(reader), branch), rest};
    vector_push(reader->conditions.arena, &reader->blocks, block);
}

static bool calls_setup(const struct pip_token *statement)
{
    const struct pip_token *name = statement[1].kind == '.' ? statement + 2 : statement;
    return pip_token_is(name, "setup") && name[1].kind == '(';
}

const struct pip_token *pip_script_read(struct arena *arena, const char *text,
                                        const struct pip_version *python)
{
    struct reader reader = {{arena, python, value_new_map(arena)}, .tokens = split(arena, text)};
    for (const struct pip_token *at = reader.tokens; at && at->kind; at = pip_statement_end(at))
        reader.setup_calls += calls_setup(at);
    for (const struct pip_token *from = reader.tokens, *to; from && from->kind; from = to) {
        to = pip_statement_end(from);
        enum pip_verdict rest = leave_blocks(&reader, from);
        /* The author's Python got to the only call too. */
        mark(&reader, from, to,
             calls_setup(from) && reader.setup_calls == 1 ? PIP_AS_ANYWHERE : innermost(&reader));
        note_names(&reader, from, to);
        if (opens_block(from))
            enter_block(&reader, from, to, rest);
        else
            mark_choices(&reader, from, to);
    }
    return reader.tokens;
}
