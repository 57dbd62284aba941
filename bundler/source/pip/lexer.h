/* The tokens of Python and of TOML, as far as lists of strings need them. */
#ifndef BUNDLER_SOURCE_PIP_LEXER_H
#define BUNDLER_SOURCE_PIP_LEXER_H

#include "core/memory.h"

enum pip_token_kind {
    PIP_TOKEN_END,
    PIP_TOKEN_WORD = 'w',   /* a number too */
    PIP_TOKEN_STRING = 's', /* any other kind is the sign itself */
};

/* Starts as {.arena = ..., .at = ...}, before the first token. */
struct pip_lexer {
    struct arena *arena;
    const char *at;
    bool is_toml;

    int kind;
    const char *text; /* of a word or a string */
    bool starts_line;
    size_t indent; /* of a token that starts its line */
    long depth;    /* of the brackets that are open before this token */
};

void pip_lexer_advance(struct pip_lexer *lexer);

#endif
