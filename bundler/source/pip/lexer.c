#include "bundler/source/pip/lexer.h"

#include <ctype.h>
#include <string.h>

#include "core/text.h"

static void take_string(struct pip_lexer *lexer)
{
    char quote = *lexer->at;
    size_t width = lexer->at[1] == quote && lexer->at[2] == quote ? 3 : 1;
    const char *mark = lexer->at, *at = mark + width;
    bool escapes = quote == '"' || !lexer->is_toml;
    AUTO_TEXT struct text content = {0};
    for (; *at && strncmp(at, mark, width) != 0 && (width == 3 || *at != '\n'); at++) {
        at += escapes && *at == '\\' && at[1];
        text_add_bytes(&content, at, 1);
    }
    lexer->at = *at == quote ? at + width : at;
    lexer->kind = PIP_TOKEN_STRING;
    lexer->text = arena_copy(lexer->arena, text_string(&content));
}

void pip_lexer_advance(struct pip_lexer *lexer)
{
    if (lexer->kind != PIP_TOKEN_END)
        lexer->depth += (strchr("([{", lexer->kind) != NULL) - (strchr(")]}", lexer->kind) != NULL);
    lexer->starts_line = lexer->kind == PIP_TOKEN_END;
    while (isspace((unsigned char)*lexer->at) || *lexer->at == '#') {
        lexer->starts_line |= *lexer->at == '\n';
        lexer->indent = *lexer->at == '\n'   ? 0
                        : *lexer->at == '\t' ? (lexer->indent | 7) + 1
                                             : lexer->indent + 1;
        lexer->at += *lexer->at == '#' ? strcspn(lexer->at, "\n") : 1;
    }
    const char *start = lexer->at;
    while (isalnum((unsigned char)*lexer->at) || *lexer->at == '_' || (lexer->is_toml && *lexer->at == '-'))
        lexer->at++;
    lexer->text = NULL;
    if (lexer->at > start) {
        lexer->kind = PIP_TOKEN_WORD;
        lexer->text = arena_copy_bytes(lexer->arena, start, (size_t)(lexer->at - start));
    } else if (*start == '"' || *start == '\'') {
        take_string(lexer);
    } else {
        lexer->kind = (unsigned char)*start;
        lexer->at += *start != '\0';
    }
}
